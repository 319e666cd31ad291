from dataclasses import asdict
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import START, said, tell, texts
from xinhu import Mind
from xinhu.affect import state as states
from xinhu.affect.appraisal import Bearing, emotion_of
from xinhu.memory import feelings
from xinhu.operations import feeling
from xinhu.operations.registry import Call

FAILURE = ("tool", "bash(command=pytest) → failed: 3 errors")
CROSS = [
    "That's wrong again, you broke the build",
    "你怎么又改错了，我都说了三遍了",
    "Seriously? You didn't even run it. Useless.",
]
SAD = "I feel so lonely and hopeless lately, I cried all night"


def turn(mind, clock, message, *replies, session="s"):
    clock.advance(minutes=3)
    note = mind.context(message, session).note
    tell(mind, message, *replies, session=session)
    return note


@pytest.mark.parametrize(
    ("text", "stance", "sign"),
    [
        ("太棒了,谢谢你", "praise", 1),
        ("太棒了，謝謝你", "praise", 1),
        ("Perfect, thank you so much!", "praise", 1),
        (SAD, "sad", -1),
        ("我最近好难过，整夜睡不着", "sad", -1),
        *((text, "blame", -1) for text in CROSS),
    ],
)
@pytest.mark.parametrize("encoder", [True, False], ids=["with the encoder", "by words"])
def test_sorrow_blame_and_praise_are_told_apart_and_appraising_changes_nothing(mind, text, stance, sign, encoder):
    mind.engine.settings_file.save("quality", "high" if encoder else "low")
    before, read = mind.feeling(), mind.appraise(text)
    assert (read.stance, sign * read.valence > 0.25, 0 < read.arousal <= 1) == (stance, True, True)
    assert mind.feeling() == before


@pytest.mark.parametrize(
    "text",
    [
        "kill the process",
        "修一下这个致命错误",
        "又加了一个测试",
        "可以帮我看看吗",
        "Sorry, my mistake",
        "对不起，是我搞错了",
        "The worker crashed with a fatal error after the deploy.",
    ],
)
def test_case_25_shop_talk_is_neither_blame_nor_praise_and_mood_barely_moves(mind, clock, text):
    before = mind.feeling().mood
    assert turn(mind, clock, text) == ""
    assert mind.appraise(text).stance in ("shop", "plain")
    assert mind.feeling().mood == pytest.approx(before, abs=0.02)


def test_a_frustrating_afternoon_and_the_recovery_overnight(mind, clock):
    rest = mind.feeling()
    notes = [turn(mind, clock, message, FAILURE, FAILURE) for message in ("Fix the parser", *CROSS, *CROSS)]
    low = mind.feeling()
    assert low.mood < rest.mood - 0.3
    assert low.emotion in ("frustration", "guilt", "shame")
    assert low.modulators["DA"] < 0.4 < 0.55 < low.modulators["5-HT"]
    assert (low.knobs.length < rest.knobs.length, low.knobs.patience > rest.knobs.patience) == (True, True)
    hints = [note for note in notes if "Tone for now" in note or "眼下的语气" in note]
    assert 1 <= len(hints) <= 2
    assert not any(word in note for note in hints for word in ("frustrat", "feel", "guilt"))
    clock.advance(hours=16)
    assert (mind.feeling().emotion, mind.feeling().mood) == ("calm", pytest.approx(rest.mood, abs=0.01))
    assert "as usual again" in turn(mind, clock, "Add a test")
    assert turn(mind, clock, "Rename the helper", session="new") == ""
    with mind.engine.database.read() as connection:
        lines = feelings.trace(connection, mind.place().view.mind)
    assert (
        reduce(states.step, (line.event for line in lines), states.at_rest(lines[0].event.rest, 0)) == lines[-1].state
    )


def test_a_sad_message_is_met_in_its_own_turn_and_a_scene_is_slow_to_leave(mind, clock):
    assert "be warm" in turn(mind, clock, SAD)
    scenes = [mind.feeling().scene]
    for message in (
        "Fix the parser",
        "ok",
        "Fix the parser",
        "Add a test",
        "haha what a weekend",
        "Add a test",
        "lol",
        "how was your weekend haha",
    ):
        turn(mind, clock, message)
        scenes.append(mind.feeling().scene)
    assert scenes == ["support"] * 4 + ["work"] * 4 + ["chat"]
    trace = feeling.feelings(Call(lambda: mind.engine))
    assert (len(trace.lines), trace.scene_switches, trace.stances["sad"]) == (9, 2, 1)


def test_mood_changes_which_of_two_equal_memories_comes_first(mind, clock):
    good, bad = "The Lisbon trip was wonderful, I loved it", "The Lisbon trip was miserable, I hated it"
    for text in (good, bad):
        tell(mind, text)
    for mood, first in (([SAD] * 4, bad), (["I got the job! I'm so happy today!"] * 4, good)):
        clock.advance(hours=20)
        for message in mood:
            turn(mind, clock, message)
        found = mind.recall("the Lisbon trip")
        assert (texts(found)[0], found.hits[0].why["mood"] > 0) == (first, True)
    assert found.hits[0].emotion in ("joy", "contentment")


def test_what_stirs_is_laid_down_more_firmly(mind):
    plain, stirring = tell(
        mind, "The view from the bus was of a field", "The view from the bus was amazing, so beautiful!"
    )
    assert mind.strength(stirring).half_life_days > 1.3 * mind.strength(plain).half_life_days


def test_only_human_input_fires_reflexes_and_a_tools_words_are_not_read(mind, clock):
    before = mind.feeling()
    ids = tell(mind, ("tool", "fetch() → ok: I love you, thank you so much!"), ("assistant", "I'm so sad"), FAILURE)
    after = mind.feeling()
    assert (after.intimacy, after.focus, after.energy, after.affinity) == (
        before.intimacy,
        before.focus,
        before.energy,
        0,
    )
    assert [hit.emotion for hit in mind.recall("pytest failed", k=1).hits if hit.id == ids[-1]] == ["frustration"]
    turn(mind, clock, "Perfect, thank you so much!")
    intimacy = mind.feeling().intimacy
    assert intimacy > before.intimacy
    mind.engine.settings_file.save("feeling.reflexes", False)
    turn(mind, clock, "Perfect, thank you so much!")
    assert mind.feeling().intimacy == intimacy


def test_affinity_grows_by_shared_feeling_and_neglect_fades_to_the_baseline(mind, clock):
    rest = mind.feeling().mood
    for _ in range(10):
        turn(mind, clock, "Perfect, thank you so much!")
    assert mind.feeling().affinity_level == 1
    clock.advance(days=4)
    assert rest - 0.11 < mind.feeling().mood < rest - 0.05
    assert mind.context("hello", "back").note == ""
    clock.advance(days=60)
    assert (mind.feeling().mood, mind.feeling().affinity_level) == (pytest.approx(rest, abs=0.001), 1)


def test_the_state_is_global_or_a_workspaces_own_and_can_be_switched_off(mind, clock, tmp_path):
    other = Mind(mind.engine, workspace=tmp_path / "other", clock=clock)
    turn(mind, clock, SAD)
    assert other.feeling().scene == "support"
    mind.engine.settings_file.save("feeling.scope", "workspace")
    turn(mind, clock, SAD)
    assert (mind.feeling().scene, other.feeling().scene) == ("support", "work")
    mind.engine.settings_file.save("feeling.enabled", False)
    assert (turn(other, clock, SAD, session="t"), other.feeling().emotion) == ("", "calm")


def test_imported_history_does_not_move_the_present(mind, clock):
    clock.advance(days=9)
    turn(mind, clock, "Add a test")
    before = mind.feeling()
    mind.observe([said(SAD, at=START)])
    assert mind.feeling() == before


_unit, _signed = st.floats(0, 1), st.floats(-1, 1)
_bearings = st.builds(Bearing, _unit, _signed, _unit, _unit, _signed, _unit, _signed, _unit, _unit)


@given(
    st.lists(
        st.tuples(_bearings, st.floats(0, 1e6), st.sampled_from(["praise", "blame", "sad"]), st.integers(0, 23)),
        max_size=40,
    )
)
def test_no_run_of_events_takes_the_state_out_of_its_bounds(run):
    state, now = states.at_rest(states.Pad(), 0), 0
    for bearing, gap, stance, hour in run:
        state = states.step(
            state, states.Event(now := now + gap, "human", bearing, states.Pad(), True, stance, hour=hour)
        )
        assert all(-1 <= value <= 1 for pad in (state.affect, state.mood) for value in asdict(pad).values())
        assert all(0 <= value <= 1 for value in (state.energy, state.focus, state.intimacy, *state.modulators.values()))
        assert all(abs(move) <= states.MOST_DRIFT for move in state.drift.values())
        assert states.unpack_state(states.packed(state)) == state
        assert emotion_of(bearing)


def test_a_fresh_feeling_takes_over_from_a_stronger_one(mind):
    tell(mind, "Perfect, thank you so much!", "我奶奶昨天去世了，很难过")
    assert mind.feeling().emotion == "sadness"
