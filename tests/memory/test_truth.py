from datetime import timedelta

import pytest

from tests.support import START, rules, tell, texts

CHANGES = [
    ("I work at Larkspur", "I now work at Tidewell", "Where do I work?", "Where did I work in February?"),
    ("我住在杭州", "我搬到成都了", "我住在哪里", "二月的时候我住在哪里"),
    (
        "Our CI runs on Jenkins",
        "We switched the CI from Jenkins to Buildkite",
        "What does our CI run on?",
        "What did our CI run on in February?",
    ),
    ("我们的消息队列用的是 RabbitMQ", "消息队列从 RabbitMQ 换成 Kafka 了", "消息队列用的什么", "二月消息队列用的什么"),
]


def change(mind, clock, old, new):
    ids = tell(mind, old)
    clock.advance(days=90)
    ids += tell(mind, new)
    clock.advance(days=30)
    return ids


@pytest.mark.parametrize(("old", "new", "question", "about_february"), CHANGES)
def test_case_19_the_new_is_first_and_the_past_stays_askable(mind, clock, old, new, question, about_february):
    old_id, new_id = change(mind, clock, old, new)
    found = mind.recall(question)
    assert [(hit.id, hit.superseded_by) for hit in found.hits] == [(new_id, None), (old_id, new_id)]
    assert all(sum(hit.why.values()) == pytest.approx(hit.score, abs=0.02) for hit in found.hits)
    assert texts(mind.recall(question, k=1)) == texts(mind.recall(old, k=1)) == [new]
    assert texts(mind.recall(about_february))[0] == old
    assert mind.show(old_id).superseded_at == START + timedelta(days=90)
    assert old not in rules(mind)
    for number, message in enumerate((question, old, about_february)):
        told = mind.context(message, f"s{number}")
        assert new in told.stable + told.note
        assert all(old not in line or "OUTDATED" in line or "已过时" in line for line in told.note.splitlines())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm allergic to penicillin", "I'm also allergic to kiwi now"),
        ("我住在杭州", "我姐搬到成都了"),
        ("我住在杭州", "我想搬到成都去"),
        ("The staging database is on port 6543", "The production database is on port 5432"),
        ("Our CI runs on Jenkins", "Should we switch the CI from Jenkins to Buildkite?"),
        ("Our CI runs on Jenkins", "We almost switched from Jenkins to Buildkite, but we're staying"),
        ("I ran 5 km today", "I ran 8 km today"),
    ],
)
def test_two_facts_that_can_both_be_true_do_not_retire_each_other(mind, clock, old, new):
    old_id, _ = change(mind, clock, old, new)
    assert mind.show(old_id).superseded_by is None


def test_when_unsure_both_stay_with_their_dates_and_the_conflict_is_flagged(mind, clock):
    old_id, new_id = change(mind, clock, "The weekly sync is on Tuesday at 10", "The weekly sync is on Thursday at 3")
    note = mind.context("When is the weekly sync?", "later").note
    assert note.index("2027-04-06") < note.index("2027-01-06")
    assert f"[{old_id}] (may be outdated by [{new_id}])" in note
    mind.revise(old_id, "replaced_by", new_id)
    assert (mind.show(old_id).superseded_by, mind.show(old_id).disputed_by) == (new_id, None)


def test_a_change_of_one_thing_in_a_message_leaves_the_other_first(mind, clock):
    old = "I work at Larkspur. The spare key is under the blue flowerpot."
    change(mind, clock, old, "I now work at Tidewell")
    assert texts(mind.recall("where is the spare key"))[0] == old


def test_supersession_is_undone_by_reinstating_or_by_forgetting_the_new(mind, clock):
    old_id, new_id = change(mind, clock, "我住在杭州", "我搬到成都了")
    mind.forget(new_id)
    assert (rules(mind), mind.show(old_id).superseded_by) == (["我住在杭州"], None)
    mind.restore(new_id)
    assert (rules(mind), mind.show(old_id).superseded_by) == (["我搬到成都了"], new_id)
    mind.revise(old_id, "reinstate")
    assert rules(mind) == ["我住在杭州", "我搬到成都了"]


def test_in_a_chain_the_last_is_first_even_when_the_middle_is_erased(mind, clock):
    first, middle = change(mind, clock, "I work at Larkspur", "I now work at Tidewell")
    (last,) = tell(mind, "I now work at Oakhollow")
    assert mind.recall("Do I work at Larkspur?").hits[0].id == last
    mind.forget(middle, erase=True)
    assert (mind.show(first).superseded_by, rules(mind)) == (last, ["I now work at Oakhollow"])


def test_a_correction_keeps_the_id_the_strength_and_the_old_wording(mind, clock):
    memory = mind.remember("The staging port is 6543", title="staging port")
    clock.advance(days=20)
    mind.recall("staging port", rehearse=True)
    before = mind.strength(memory.id)
    corrected = mind.revise("staging port", "correct", "The staging port is 6544")
    assert (corrected.id, corrected.uses, mind.strength(memory.id)) == (memory.id, 1, before)
    assert texts(mind.recall("staging port 6543")) == ["The staging port is 6544"]
    assert [item.text for item in mind.forget(memory.id, erase=True).memories] == [corrected.text, memory.text]


def test_a_corrected_rule_reaches_an_open_session(mind):
    rule = mind.remember("Deploy on Mondays", kind="rule")
    mind.context("hello", "open")
    mind.revise(rule.id, "correct", "Deploy on Tuesdays")
    note = mind.context("ok", "open").note
    assert note.index("no longer in force: Deploy on Mondays") < note.index("Deploy on Tuesdays")


def test_a_doubted_memory_comes_only_when_asked_until_it_is_confirmed(mind):
    memory = mind.remember("My bike is green")
    mind.revise(memory.id, "doubt")
    assert mind.context("What colour is my bike?").note == ""
    assert mind.recall("What colour is my bike?").hits[0].details.doubted
    mind.revise(memory.id, "confirm")
    assert "green" in mind.context("What colour is my bike?").note


def test_a_pinned_date_is_the_one_that_a_period_finds(mind):
    memory = mind.remember("We signed the lease", kind="event")
    mind.remember("We bought a kettle", kind="event")
    assert mind.revise(memory.id, "date", "2026-03-05").at.date().isoformat() == "2026-03-05"
    assert texts(mind.recall("what happened in March 2026")) == [memory.text]
    assert mind.strength(memory.id).brightness == 1


def test_case_23_revising_what_does_not_exist_is_an_error_and_changes_nothing(mind):
    plans = [mind.remember(f"Ship {name}", kind="plan", title=name) for name in ("plan-a", "plan-b")]
    with pytest.raises(KeyError):
        mind.revise("plan-c", "correct", "Ship nothing")
    with pytest.raises(ValueError, match="itself"):
        mind.revise("plan-a", "replaced_by", "plan-a")
    assert [mind.show(plan.id) for plan in plans] == plans


def test_a_sibling_subject_is_no_change(mind, clock):
    old = "第三章用的是 Landsat 8 数据，样本量是 240。"
    change(mind, clock, old, "第四章现在用的是 Sentinel-2 数据。")
    first = mind.recall("第三章用的什么数据？").hits[0]
    assert (first.text, first.superseded_by, first.disputed_by) == (old, None, None)


def test_the_reply_that_agreed_is_outdated_with_what_it_answered(mind, clock):
    _, reply = tell(mind, "Our CI runs on Jenkins", ("assistant", "OK, Jenkins."))
    clock.advance(days=9)
    (new,) = tell(mind, "We switched the CI from Jenkins to Buildkite")
    assert mind.show(reply).superseded_by == new
