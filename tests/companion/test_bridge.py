import time
from datetime import datetime

import httpx
import pytest

from tests.companion.stand_ins import DshPet, picture
from tests.support import eventually, launch, loopback
from xinhu.companion import assets
from xinhu.companion.bridge import Bridge
from xinhu.engine import Engine
from xinhu.hosts import service
from xinhu.operations import Call
from xinhu.operations.companion import interact
from xinhu.operations.pet_bridge import Brain
from xinhu.store import history


@pytest.fixture(autouse=True)
def never_quiet(words_only, monkeypatch):
    monkeypatch.setenv("XINHU_HEARTBEAT__QUIET_UNTIL", "23")


@pytest.fixture
def engine(home):
    engine = Engine(home)
    yield engine
    engine.close()


@pytest.fixture
def drive(engine):
    """Takes a few steps of one bridge against a pet."""
    skipped = [0]
    bridge = Bridge(engine.settings_file, Brain(engine), lambda: time.monotonic() + skipped[0])
    pets = []

    def steps(pet, count=2, after_seconds=0):
        pets[:] = [pet]
        skipped[0] += after_seconds
        return [bridge.step() for _ in range(count)]

    steps.bridge = bridge
    with loopback(lambda request: pets[0](request)) as url:
        bridge.look_at(url)
        yield steps
        bridge.leave()


def feel(engine, text):
    Call(lambda: engine, workspace=str(engine.home.parent)).mind.temperament(create=True).undergo(text)


def test_a_change_of_feeling_is_said_once_under_a_lock_that_is_released(engine, drive):
    engine.settings_file.save("pet.autonomy", False)
    drive(pet := DshPet())
    assert pet.said == []
    feel(engine, "Thank you so much, that is wonderful!")
    drive(pet)
    assert [request for request in pet.requests if request.startswith("POST")][1:] == [
        f"POST /{route}" for route in ("lock", "broadcast", "anim", "lock/release")
    ]
    feel(engine, "This is terrible, I am so sad and miserable")
    drive(pet)
    assert len(pet.lines) == 1
    drive(pet, after_seconds=21)
    assert len(set(pet.lines)) == len(pet.lines) == 2 and pet.lock is None


def test_the_menu_is_answered_and_offered_again_when_the_pet_forgets_it(engine, drive):
    drive(pet := DshPet())
    assert pet.menus == {"Xinhu": ["Brain panel", "Pat", "Feed", "Praise", "Scold", "How are you?", "Sort memories"]}
    pet.menus.clear()
    drive(pet)
    for label in ("Feed", "How are you?", "Sort memories"):
        pet.clicked = {label}
        drive(pet)
    fed, status, slept = pet.lines
    assert (fed, slept) == ("Fuel! Thank you.", "All sorted and put away.") and "0 memories" in status
    engine.settings_file.save("pet.menu", False)
    drive(pet)
    assert pet.menus == {}


def test_a_pet_that_is_held_or_taken_away_is_left_alone_and_tried_again(engine, drive):
    pet = DshPet()
    pet.lock = "another program's"
    interact(Call(lambda: engine), "pet")
    drive(pet)
    assert "POST /broadcast" not in pet.requests
    pet.lock, pet.loses_locks = None, True
    drive(pet)
    assert pet.said == [] and pet.lock == "the user's"
    pet.lock, pet.loses_locks = None, False
    drive(pet)
    assert len(pet.said) == 1


@pytest.mark.parametrize(("version", "status", "lines"), [("unlocked", "found", 1), ("old", "too old", 0)])
def test_an_older_pet_gets_what_it_can_take_and_uses_up_no_reminder_that_it_cannot_say(
    engine, drive, version, status, lines
):
    call = Call(lambda: engine, workspace=str(engine.home.parent))
    reminder = call.mind.intend("water the plants", due=datetime.now().astimezone())
    drive(pet := DshPet(version), 4)
    assert (drive.bridge.status, pet.lines) == (status, ["You asked to be reminded: water the plants"][:lines])
    assert pet.requests.count("POST /lock") <= 1 == pet.requests.count("POST /menu/item")
    with engine.database.read() as connection:
        assert len(history.of(connection, reminder.id)) == lines


@pytest.mark.parametrize("reply", [(404, {}, b""), (200, {}, b"<!doctype html>"), (200, {}, b""), (500, {}, b"{}")])
def test_where_there_is_no_pet_the_looking_stops(drive, reply):
    assert drive(lambda _request: reply, 4) == [2, 10, 60, None]
    assert drive.bridge.status == "absent"


def test_a_pet_that_hangs_is_let_go_and_found_again(drive, monkeypatch):
    monkeypatch.setattr("xinhu.companion.dsh_pet._TIMEOUT_SECONDS", 0.3)
    drive(pet := DshPet())
    drive(lambda request: time.sleep(0.4) or pet(request), 1)
    assert drive.bridge.status == "absent"
    drive(pet)
    assert drive.bridge.status == "found"


def test_without_speaks_only_the_menu_is_answered(engine, drive):
    engine.settings_file.save("pet.speaks", False)
    feel(engine, "Thank you so much, that is wonderful!")
    drive(pet := DshPet())
    pet.clicked = {"Pat"}
    drive(pet)
    assert pet.lines == ["Input received. Pleasant, too."]


def test_the_service_drives_a_configured_pet_with_its_token_and_serves_it_the_asset(engine, home, monkeypatch):
    assets.add(home, picture(), "joy", "added")
    with loopback(pet := DshPet(token="t0ken")) as url:
        for name, value in {"XINHU_PET__URL": url, "XINHU_PET__KEY_VARIABLE": "PET", "PET": "t0ken"}.items():
            monkeypatch.setenv(name, value)
        address = launch(home)
        eventually(lambda: pet.menus)
        assert "companion" in str(service.call(address, "open_session", {"session": "s"})["tools"])
        pet.clicked = {"Feed"}
        assert httpx.get(eventually(lambda: pet.said)[0]["url"], trust_env=False).content == picture()
        service.stop(home)
        assert pet.menus == {}
    assert (home / "service.log").read_text(encoding="utf-8") == ""
