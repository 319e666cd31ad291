import pytest
from hypothesis import given
from hypothesis import strategies as st

from xinhu.language.passages import PASSAGE_WEIGHT, passages
from xinhu.language.script import weight
from xinhu.language.terms import terms_of
from xinhu.language.traits import Trait, traits_of

pieces = st.sampled_from(["word ", "x" * 300, "句子", "汉" * 250, "。", ". ", "\n", "，", "🚄"])


@given(st.lists(pieces, min_size=1, max_size=60).map("".join))
def test_passages_cover_the_text_and_fit_the_encoder(text):
    cut = [text[start:end] for start, end in passages(text)]
    assert "".join(cut) == text
    assert all(0 < weight(passage) <= PASSAGE_WEIGHT for passage in cut)


@pytest.mark.parametrize(
    ("one", "other"),
    [("簽名校驗", "签名校验"), ("ＪＷＴ", "jwt"), ("bought", "buying"), ("café", "Cafe"), ("Lin’s", "lin")],
)
def test_spellings_of_one_thing_have_the_same_terms(one, other):
    assert terms_of(one) == terms_of(other) != []


def test_code_is_kept_whole_and_split():
    assert set(terms_of("HTTPServer user_id")) == {"httpserver", "http", "server", "user_id", "user", "id"}


@pytest.mark.parametrize(
    ("text", "trait", "holds"),
    [
        ("Thanks, that works!", Trait.FILLER, True),
        ("好的，继续", Trait.FILLER, True),
        ("7731", Trait.FILLER, False),
        ("银行", Trait.FILLER, False),
        ("My heartbeat was irregular last night", Trait.FILLER, False),
        ("我的车牌号是多少", Trait.ONLY_ASKS, True),
        ("I'm allergic to shrimp, what should I order?", Trait.ONLY_ASKS, False),
    ],
)
def test_traits(text, trait, holds):
    assert (trait in traits_of(text)) == holds
