from collections import Counter
from datetime import timedelta
from random import Random
from typing import get_args

import pytest

from tests.companion.stand_ins import picture
from tests.support import START, files_holding, tell
from xinhu import Mind
from xinhu.companion import assets
from xinhu.companion.expression import Manner
from xinhu.errors import NotFoundError, TooOftenError
from xinhu.memory.writing import Draft
from xinhu.operations import Call
from xinhu.operations.persona import preset
from xinhu.pet import Pet
from xinhu.store import records
from xinhu.values import Details, Emotion
from xinhu.values.temper import CAUSES, Interaction, Preset


@pytest.fixture
def mind(home, workspace, clock, words_only):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


@pytest.fixture
def pet(mind):
    def now(language=None):
        return Pet(mind.engine, mind.place(create=True), mind.now(), language)

    now().stage.random = Random(1)
    return now


def thoughts(mind):
    with mind.engine.database.read() as connection:
        return [item for item in records.newest(connection, records.IS_ACTIVE) if item.kind == "thought"]


def test_each_emotion_and_interaction_has_its_own_line_in_each_tone_and_language():
    manners = [Manner(tone, language) for tone in get_args(Preset) for language in ("en", "zh")]
    lines = [manner.line(emotion) for manner in manners for emotion in get_args(Emotion)]
    lines += [manner.answer(kind) for manner in manners for kind in get_args(Interaction)]
    assert len(set(lines)) == 8 * 19


def test_interactions_move_the_one_state_in_the_personas_tone(mind, pet, clock):
    calm, felt = mind.feeling(), {}
    for kind in get_args(Interaction):
        clock.advance(hours=1)
        felt[kind] = pet().interact(kind)
        assert felt[kind].emotion == mind.feeling().emotion
    assert [hints.emotion for hints in felt.values()] == ["contentment", "joy", "pride", "guilt"]
    assert 0 < felt["pet"].affinity < felt["feed"].affinity < felt["praise"].affinity > felt["scold"].affinity
    assert mind.feeling().mood < calm.mood and felt["scold"].pitch < 1 < felt["praise"].pitch
    preset(Call(lambda: mind.engine), "stoic-guardian")
    assert pet("zh").interact("praise").line == "分内之事。"


def test_thirty_interactions_count_in_a_minute_and_each_less_than_the_last(pet, clock):
    gains = [pet().interact("praise").affinity for _ in range(30)]
    assert gains[-1] < 8 * gains[0]
    with pytest.raises(TooOftenError, match="30"):
        pet().interact("feed")
    clock.advance(seconds=61)
    assert pet().interact("feed").reason == "feed"


def test_a_week_of_company(mind, pet, clock, home):
    """Good news comes three times a day and once at night. One picture is always answered, and the rest never."""
    loved, ignored = (assets.add(home, picture(kind), "gratitude", "added") for kind in ("PNG", "GIF"))
    night = START.replace(hour=23, minute=30)
    causes = [mind.intend(text, due=night + timedelta(days=2)) for text in ("water the plants", "renew the domain")]
    causes.append(mind.write(Draft("Send Mei the report", "promise", "workspace", details=Details(due=night))))
    cues = {}
    for day in range(7):
        for hour in (2, 9, 12, 15, 18, 21):
            clock.now = START.replace(hour=hour) + timedelta(days=day + 1)
            tell(mind, "Thank you so much, that is wonderful, great work!")
            for _ in range(12):
                hints = pet().watch()
                if hints.cue and hints.cue not in cues:
                    cues[hints.cue] = clock.now, hints
                    if hints.reason == "urge" and hints.asset == f"/assets/{loved.file}":
                        pet().interact("pet")
                clock.advance(seconds=45)
    weights = {action.id: action for action in pet().actions()}
    assert weights[loved.id].weight == 1
    assert weights[ignored.id].weight < 0.3 > weights["gratitude"].weight
    assert weights[ignored.id].is_retired or weights["gratitude"].is_retired
    assert all(8 <= at.hour < 23 for at, _ in cues.values())
    remarks = [(at, hints.line) for at, hints in cues.values() if hints.reason in CAUSES]
    assert (
        Counter(cause.text for cause in causes for _, line in remarks if cause.text in line).total()
        == len(remarks)
        == 3
    )
    assert remarks[2][0] - remarks[1][0] >= timedelta(minutes=90)
    assert "water the plants" in mind.context("hello", "next").note


def test_an_ignored_action_retires_and_kindness_brings_it_back(mind, pet, clock):
    urges = 0
    for _ in range(10):
        clock.advance(days=1)
        tell(mind, "Thank you so much, that is wonderful, great work!")
        urges += pet().watch().reason == "urge"
    assert urges == 6
    pet().interact("pet")
    assert not any(action.is_retired for action in pet().actions())


def test_a_contradiction_is_raised_once(mind, pet, clock):
    rule = mind.remember("Always deploy on Tuesdays", "rule")
    clock.advance(minutes=1)
    later = mind.remember("We deploy on Thursdays")
    with mind.engine.database.write() as connection:
        record = records.find(connection, rule.id)
        records.change(connection, record.mind_key, [record.key], disputed_by=later.id)
    assert pet().watch().line == "Does this still hold? Always deploy on Tuesdays"
    clock.advance(hours=3)
    assert pet().watch().cue is None


def test_a_remark_waits_for_a_pet_that_is_held_and_goes_with_its_memory(mind, pet, clock):
    reminder = mind.intend("water the plants", due=clock.now)
    for _ in range(4):
        assert pet().watch().reason == "reminder"
        pet().stage.prolong(clock.now)
        clock.advance(seconds=50)
    mind.forget(reminder.id)
    assert "plants" not in str(pet().watch())


def test_an_idle_spell_has_one_thought_which_goes_with_its_source(mind, pet, clock, home):
    _, decision = tell(
        mind, "ok", "We decided to rewrite the quokka scheduler in Rust, because the old one leaks memory"
    )
    before = mind.strength(decision).half_life_days
    for count in (0, 1, 1):
        pet().watch()
        assert len(thoughts(mind)) == count
        clock.advance(minutes=11)
    assert "rewrite the quokka" in thoughts(mind)[0].text and len(thoughts(mind)[0].text) <= 60
    assert mind.strength(decision).half_life_days == before
    assert "turning over" not in str(mind.context("What about the quokka scheduler?"))
    mind.forget(decision, erase=True)
    assert files_holding(home, "quokka") == []


@pytest.mark.parametrize("setting", ["pet.autonomy", "heartbeat.speak_up", "heartbeat.thoughts"])
def test_each_part_can_be_switched_off(mind, pet, clock, setting):
    mind.engine.settings_file.save(setting, False)
    tell(mind, "The importer has to handle files of two gigabytes", "Thank you so much, that is wonderful, great work!")
    seen = {pet().watch().reason}
    mind.intend("water the plants", due=clock.now)
    clock.advance(minutes=20)
    seen.add(pet().watch().reason)
    happened = {"pet.autonomy": "urge" in seen, "heartbeat.speak_up": "reminder" in seen}
    happened["heartbeat.thoughts"] = bool(thoughts(mind))
    assert [name for name, did in happened.items() if not did] == [setting]


def test_with_pets_off_there_are_no_hints(mind, pet):
    mind.engine.settings_file.save("pet.enabled", "off")
    with pytest.raises(NotFoundError, match="switched off"):
        pet().watch()
