"""Each mechanism of forgetting, seen through the public API."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import tell, texts
from xinhu.memory import retention

BIKE, OVEN = "My bike is green", "The oven timer is broken"


def half_life(mind, memory_id):
    return mind.strength(memory_id).half_life_days


@given(st.floats(0.25, 3650), st.floats(0, 5000), st.floats(0, 5000))
def test_brightness_only_falls_halves_at_its_half_life_and_use_never_weakens(stability, days, more):
    assert 0 < retention.brightness(stability, days + more) <= retention.brightness(stability, days) <= 1
    assert retention.brightness(stability, 12.8 * stability) == pytest.approx(0.5, abs=0.001)
    assert (
        retention.rehearsed(stability, days + more, retrieved=True)
        >= retention.rehearsed(stability, days, retrieved=True)
        >= stability
    )


def test_kind_and_importance_choose_the_first_ring_and_the_memory_says_why(mind):
    kinds = {"milestone": "core", "lesson": "frame", "fact": "recent", "feeling": "surface"}
    assert {kind: mind.strength(mind.remember(f"A {kind}", kind).id).ring for kind in kinds} == kinds
    trifle = mind.strength(mind.remember(OVEN, importance=0.1).id)
    assert (trifle.ring, trifle.half_life_days, trifle.reason) == ("foam", 4, "It was given an importance of 0.1.")


def test_spaced_beats_massed(mind, clock):
    massed, spaced = mind.remember(BIKE), mind.remember(OVEN)
    for day in range(1, 61):
        clock.advance(days=1)
        if day <= 3:
            mind.recall(BIKE, rehearse=True)
        if day % 20 == 0:
            mind.recall(OVEN, rehearse=True)
    assert mind.show(massed.id).uses == mind.show(spaced.id).uses == 3
    assert half_life(mind, spaced.id) > 1.5 * half_life(mind, massed.id)


def test_recalling_beats_hearing_again(mind, clock):
    recalled, restated = mind.remember(BIKE), mind.remember(OVEN)
    clock.advance(days=30)
    mind.recall(BIKE, rehearse=True)
    assert mind.remember("the oven timer is broken.").id == restated.id
    assert half_life(mind, recalled.id) > half_life(mind, restated.id) > 45


def test_near_neighbours_stay_apart(mind):
    said = ["The port is 8080", "The port is 8081", "Ana owes Bo", "Bo owes Ana", "It is on", "It is off", "-5", "5"]
    assert len({mind.remember(text).id for text in said}) == len(said)


def test_a_salient_event_saves_its_neighbours(mind, clock):
    (ordinary,) = tell(mind, OVEN, session="an ordinary day")
    clock.advance(days=2)
    (neighbour,) = tell(mind, BIKE, session="that day")
    clock.advance(minutes=10)
    tell(mind, "My dad is in hospital, I'm terrified", session="that day")
    mind.sleep()
    assert half_life(mind, neighbour) > 1.5 * half_life(mind, ordinary)
    assert "striking" in mind.strength(neighbour).reason


def test_a_like_memory_interferes(mind, clock):
    crowded, alone = tell(mind, "The parcel for Ana is on shelf B", OVEN)
    clock.advance(days=1)
    tell(mind, "The parcel for Bo is on shelf B too")
    assert half_life(mind, crowded) < half_life(mind, alone)


def test_recalling_one_dims_its_close_rival(mind):
    ids = {mind.remember(text).id for text in ("My road bike is green", "My old bike is red")}
    before = {memory_id: half_life(mind, memory_id) for memory_id in ids}
    winner, rival = (hit.id for hit in mind.recall("what colour is my bike", rehearse=True).hits)
    assert half_life(mind, rival) < before[rival]
    assert half_life(mind, winner) > before[winner]


def test_what_was_relearnt_over_months_stays_for_decades(mind, clock):
    relearnt, once = mind.remember(BIKE), mind.remember(OVEN, kind="lesson")
    for _ in range(5):
        clock.advance(days=45)
        mind.recall(BIKE, rehearse=True)
    clock.advance(days=365 * 30)
    assert (mind.strength(relearnt.id).sunk, mind.strength(once.id).sunk) == (False, True)


def test_an_answer_that_takes_a_memory_up_is_a_use_and_an_injection_alone_is_not(mind, clock):
    memory = mind.remember("The spare key is under the blue flowerpot")
    for session, answer, uses in (
        ("a", "Sorry, I can't help with the spare key.", 0),
        ("b", "Under the blue flowerpot.", 1),
    ):
        clock.advance(days=2)
        assert mind.context("Where is the spare key?", session).note
        tell(mind, "Where is the spare key?", ("assistant", answer), session=session)
        assert mind.show(memory.id).uses == uses


def test_a_faded_memory_comes_less_unasked_and_a_question_still_finds_it(mind, clock):
    things = ["I keep my bike in the basement", "The oven timer is broken", "The boiler was serviced in autumn"]
    remarks = ["Going to fetch the bike", "The timer would be handy for this cake", "The boiler is making a noise"]
    ids = tell(mind, *things)
    fresh = sum(bool(mind.context(remark).note) for remark in remarks)
    clock.advance(days=3650)
    assert all(mind.strength(memory_id).sunk for memory_id in ids)
    assert sum(bool(mind.context(remark).note) for remark in remarks) < fresh
    assert texts(mind.context("Where do I keep my bike?")) == things[:1]
    mind.revise(ids[0], "confirm")
    assert not mind.strength(ids[0]).sunk


def test_in_recall_brightness_only_breaks_ties(mind, clock):
    mind.remember(BIKE, importance=0)
    clock.advance(days=3650)
    mind.remember("The bike shop is closed on Mondays", kind="milestone")
    first = mind.recall("what colour is my bike").hits[0]
    assert first.text == BIKE
    assert -0.1 < first.why["activation"] < 0


def test_a_plan_that_is_done_and_an_internalised_rule_sink_after_thirty_days(mind, clock):
    plan, rule = mind.remember("Renew the lease", kind="plan"), mind.remember("Sign your commits", kind="rule")
    mind.revise(plan.id, "done"), mind.revise(rule.id, "internalised")
    for days, sunk in ((29, False), (1, True)):
        clock.advance(days=days)
        assert mind.strength(plan.id).sunk == mind.strength(rule.id).sunk == sunk
        assert ("Sign your commits" not in mind.context("hello").stable) == sunk
