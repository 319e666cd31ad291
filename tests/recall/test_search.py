from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import START, said, texts
from xinhu.index import vectors
from xinhu.language.encoding.encoder import quantise
from xinhu.operations import Call, finding, verdicts
from xinhu.operations.tools import call_tool
from xinhu.recall.confidence import measures
from xinhu.recall.network import fitted
from xinhu.recall.ranking import describe

CHORES = [
    "The gutters need clearing before autumn",
    "Renew the domain in June",
    "买了两斤橘子",
    "The printer is out of toner",
]


def apart(*lines):
    return [said(text, session=text, at=START - timedelta(days=len(lines) - place)) for place, text in enumerate(lines)]


@pytest.fixture
def call(mind, workspace):
    call = Call(lambda: mind.engine, None, str(workspace), "s")
    call.mind = mind
    mind.observe(apart(*CHORES))
    return call


def test_the_saved_weights_are_for_the_features_that_are_computed(call, mind):
    with mind.engine.searching(mind.place(), "printer", None, START) as ready:
        features = describe(ready.index, ready.search.cues, 10, ready.index.active.values.__getitem__)
        judged = list(measures(features, np.zeros(len(features.evidence.slots)), np.array([0])))
    names = [f"{title}: {name}" for title, group in features.groups.items() for name in group]
    assert fitted("ranker").features == fitted("ranker-words").features == names, "run `python -m benchmarks.fit`"
    assert fitted("confidence").features == fitted("confidence-words").features == judged


def test_case_16_what_was_never_stored_gets_no_note_and_an_unsure_recall(call, mind):
    mind.observe(apart("我的猫叫麻薯", "我对花生过敏", "我住在杭州", "好的"))
    assert [mind.context(message, "s").note for message in ("我的车牌号是多少", "好的")] == ["", ""]
    assert mind.recall("我的车牌号是多少").unsure
    assert mind.recall("好的").unsure


def test_case_18_a_long_session_on_one_topic_sees_each_memory_once(call, mind, clock):
    mind.observe(
        apart(
            "The billing job runs at 02:00 UTC",
            "Billing retries a failed card three times",
            "Priya owns the billing service",
        )
    )
    questions = [
        "When does the billing job run?",
        "How often does billing retry a card?",
        "Who owns the billing service?",
    ]
    shown = []
    for turn in range(45):
        clock.advance(minutes=20)
        shown += [hit.id for hit in mind.context(questions[turn % 3], "long").hits]
        mind.observe([said(questions[turn % 3], session="long", at=clock.now)])
    assert len(shown) == len(set(shown)) == 3


@pytest.mark.parametrize(
    ("topic", "follow_up", "expected"),
    [
        ("Let's look at the Redis cache", "and what's its port?", "6380"),
        ("来看看 Grafana 面板", "那它的端口呢？", "3300"),
    ],
)
def test_a_question_that_leans_back_takes_its_subject_from_the_last_turns(call, mind, topic, follow_up, expected):
    mind.observe(apart("The Redis cache uses port 6380", "Grafana 面板的端口是 3300", "The mail relay uses port 2525"))
    mind.observe([said(topic, session="now"), said("ok", "assistant", "now")])
    assert expected in texts(mind.context(follow_up, "now"))[0]


def test_recent_turns_tip_the_balance(call, mind):
    mind.observe(apart("The timeout for photo uploads is 40 seconds", "The timeout for bank payments is 15 seconds"))
    for session, topic, expected in (
        ("a", "Users post pictures from their cameras", "40"),
        ("b", "We charge credit cards for money owed", "15"),
    ):
        mind.observe([said(topic, session=session)])
        assert expected in next(
            text for text in texts(mind.recall("timeout seconds", session=session)) if "timeout" in text
        )


@pytest.mark.parametrize("name", ["Josephine", "Jo", "Ms Oduya", "Posy"])
def test_a_speaker_is_known_by_a_short_form_or_by_the_name_they_gave(call, mind, name):
    chat = [
        ("Josephine Oduya", "call me Posy btw"),
        ("Dominic Hark", "adopted a terrier"),
        ("Josephine Oduya", "adopted a rabbit"),
    ]
    mind.observe([said(text, speaker=speaker, session=text) for speaker, text in chat])
    assert texts(mind.recall(f"What did {name} adopt?"))[0] == "adopted a rabbit"


def test_a_typing_slip_on_either_side_is_bridged(words_only, call, mind):
    mind.observe(apart("my physiotherapsit is on Elm Street", "the dermatologist moved"))
    assert "Elm" in texts(mind.recall("physiotherapist"))[0]
    assert "moved" in texts(mind.recall("dermatolgist"))[0]


def test_a_story_is_told_oldest_first_and_keeps_to_its_subject(call, mind):
    steps = [
        "We planned the kitchen renovation",
        "The kitchen renovation began with the floor",
        "The kitchen renovation is finished",
    ]
    mind.observe(apart(*steps)[::-1])
    assert texts(finding.story(call, "the kitchen renovation")) == steps


def test_evidence_comes_with_the_turns_around_it(call, mind):
    exchange = [said("Should the queue be Kafka or SQS?"), said("SQS: nobody here can operate a broker.", "assistant")]
    mind.observe(exchange)
    assert texts(finding.ask(call, "Why not Kafka?", k=2)) == [message.text for message in exchange]


def test_an_analogy_is_the_same_situation_in_other_words(call, mind):
    mind.observe(
        apart("The server ran out of disk space and crashed", "Our machine went down because storage was full")
    )
    assert texts(finding.analogy(call, "The server ran out of disk space and crashed again"))[0].startswith(
        "Our machine"
    )


def test_listing_and_counting_are_exact(call, mind):
    mind.remember("The printer is on the second floor")
    assert finding.count(call).by_kind == {"message": 4, "fact": 1}
    assert [finding.count(call, words).total for words in ("printer", "printer toner", "橘子")] == [2, 1, 1]
    assert [memory.text for memory in finding.list_(call, period="昨天").memories] == CHORES[-1:]
    with pytest.raises(ValueError, match="no period"):
        finding.list_(call, period="whenever")


def test_a_trace_leads_from_a_models_fact_to_the_message(call, mind):
    (source,) = mind.observe([said("Our staging host is called heron", session="s")])
    call_tool(call, "memory_write", {"text": "The staging host is heron"})
    (fact,) = finding.trace(call, source).derived
    assert f"[{source}]" in call_tool(call, "memory_recall", {"mode": "trace", "id": fact.id}).text


def test_a_verdict_changes_like_queries_only_and_counts_toward_the_users_own_figure(call, mind):
    first, *_, last = mind.recall("printer toner").hits
    verdicts.feedback(call, "printer toner", "wrong", first.id)
    verdicts.feedback(call, "printer toner", "miss", last.id)
    hits = mind.recall("the printer's toner").hits
    assert (hits[0].id, hits[-1].id, hits[-1].confidence) == (last.id, first.id, 0)
    assert finding.why(call, "printer toner", last.id).hit.why["feedback"] > 0
    assert mind.recall("Is anything out of toner at the office today?").hits[0].id == first.id
    assert verdicts.score(call).recall_at == {}
    for _ in range(9):
        verdicts.feedback(call, "gutters", "hit", mind.recall("gutters").hits[0].id)
    assert verdicts.score(call).recall_at[1] == 0.9


def test_quality_is_switched_live(call, mind):
    mind.observe(apart("My sister is called Ingeborg", "Ingeborg has moved to Tromsø"))
    question = "What is my sister called, and where does she live?"
    mind.engine.settings_file.save("quality", "max")
    assert "Tromsø" in mind.context(question).note
    mind.engine.settings_file.save("quality", "low")
    found = mind.recall(question)
    assert (texts(found), "words only" in found.degraded[0]) == (["My sister is called Ingeborg"], True)
    assert mind.context(question).note == ""


def test_a_near_miss_gives_a_probe_that_finds_it(call, mind):
    mind.observe(apart("The locksmith Brzezinski rekeyed the cellar door"))
    vague = [
        "something about a door",
        "who repaired the lock",
        "the basement key",
        "that man who came",
        "door handle",
        "locks",
        "What did the plumber do in the cellar?",
        "Who painted the front door?",
    ]
    probes = [found.probe for query in vague if (found := mind.recall(query)).probe and found.unsure]
    probe = next(probe for probe in probes if "Brzezinski" in probe)
    assert not mind.recall(probe).unsure


def test_the_coarse_pass_keeps_the_nearest_vectors():
    chance = np.random.default_rng(0)
    rows = quantise(chance.standard_normal((2 * vectors.EXACT_UP_TO, 384), np.float32))
    table = vectors.VectorTable("any")
    table.grow_to(len(rows))
    table.put(np.arange(len(rows)), rows.tobytes())
    for target in chance.integers(len(rows), size=20):
        query = quantise(rows[target] + 2 * rows[target].std() * chance.standard_normal(384, np.float32))
        passages, cosines = table.near(query, 10)
        assert (passages[cosines.argmax()], len(passages) < len(rows) / 4) == (target, True)


PIECES = [
    "the",
    "的",
    "printer",
    "橘子",
    "🚄",
    "?",
    " ",
    "\n",
    "yesterday",
    "2月30日",
    "Jo",
    "my",
    "0",
    "`",
    "昨天",
    "\ud83d",
    "x" * 400,
]


@given(
    query=st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=6).map("".join),
    k=st.sampled_from([1, 3, 1000]),
)
@settings(max_examples=60)
def test_any_query_gets_at_most_k_distinct_hits_with_sound_numbers(call, mind, query, k):
    for mode in ("search", "story", "ask", "analogy"):
        hits = mind.recall(query, k, mode=mode).hits
        assert len({hit.id for hit in hits}) == len(hits) <= k
        assert all(
            0 <= hit.confidence <= 1 and hit.score == pytest.approx(sum(hit.why.values()), abs=0.02) for hit in hits
        )
    assert len(mind.context(query).note) <= 900


def test_the_question_itself_is_no_answer(mind):
    question, answer = "Which port does the search service use?", "The search service listens on port 9200."
    mind.observe(apart(*CHORES, question))
    assert mind.recall(question).unsure
    mind.observe(apart(answer))
    assert texts(mind.recall(question, k=1)) == [answer]
