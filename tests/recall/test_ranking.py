import pytest

from tests.support import said, texts
from xinhu import Mind

OTHERS = [
    "今天把首页的轮播图换掉了",
    "周五之前要交季度报告",
    "The staging server was rebooted",
    "支持了深色模式",
    "签到功能上线了",
]


@pytest.fixture(params=["with the encoder", "by words only"])
def either_mind(request, home, workspace, model):
    if request.param == "by words only":
        request.getfixturevalue("words_only")
    with Mind(home, workspace=workspace) as mind:
        mind.observe([said(text, session=f"other {text}") for text in OTHERS])
        yield mind


@pytest.mark.parametrize("query", ["签名", "支付回调", "簽名"])
def test_case_3_part_of_a_chinese_sentence_finds_it_in_either_script(either_mind, query):
    either_mind.observe([said("修复了支付回调的签名校验")])
    assert texts(either_mind.recall(query))[0] == "修复了支付回调的签名校验"


@pytest.mark.parametrize("query", ["D盘", "jwt", "轮换"])
def test_case_4_mixed_scripts_are_found_by_each_part(either_mind, query):
    either_mind.observe([said("把D盘的JWT密钥轮换了")])
    assert texts(either_mind.recall(query))[0] == "把D盘的JWT密钥轮换了"


@pytest.mark.parametrize("query", ["parseInvoiceDate", "invoice date", "parse_invoice_date"])
def test_an_identifier_is_found_whole_and_by_its_parts(either_mind, query):
    either_mind.observe([said("parseInvoiceDate() chokes on leap days")])
    assert texts(either_mind.recall(query))[0].startswith("parseInvoiceDate")


def test_recall_by_words_says_so(home, words_only):
    with Mind(home) as mind:
        mind.remember("The cat is called Mochi")
        assert "words only" in mind.recall("cat").degraded[0]


def test_one_language_finds_the_other(mind):
    mind.observe([said(text, session=text) for text in [*OTHERS, "我对花生过敏", "My daughter plays the violin"]])
    assert texts(mind.recall("Which food am I allergic to?"))[0] == "我对花生过敏"
    assert texts(mind.recall("我女儿学的是什么乐器"))[0] == "My daughter plays the violin"


def test_a_long_message_is_shown_by_the_passage_that_matters(mind):
    padding = "The committee reviewed the minutes and moved on to the next item. " * 40
    mind.observe([said(f"{padding}The spare key is under the blue flowerpot. {padding}")])
    (text,) = texts(mind.recall("where is the spare key"))
    assert "blue flowerpot" in text
    assert len(text) <= 600


def test_an_answer_is_found_through_its_question(mind):
    mind.observe(
        [said(f"We talked about release {number} and its schedule", session=f"s{number}") for number in range(20)]
    )
    mind.observe([said("Which city did you grow up in?", "assistant"), said("Quanzhou, until I was twelve.")])
    assert "Quanzhou, until I was twelve." in texts(mind.recall("Which city did I grow up in?", k=2))


def test_the_speaker_asked_about_comes_first(mind):
    mind.observe(
        [
            said("I adopted a grey rabbit", speaker="Noor", session="a"),
            said("I adopted a brown terrier", "assistant", speaker="Piet", session="b"),
        ]
    )
    assert [mind.recall(f"What did {name} adopt?").hits[0].speaker for name in ("Noor", "Piet")] == ["Noor", "Piet"]
