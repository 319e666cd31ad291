"""Real DSH while the service is dead, hung or impossible to start."""

import os
import sys
from contextlib import ExitStack

import pytest

from tests.hosts.dsh.harness import Call, is_alive, needs_dsh, run_xinhu, wait_for
from tests.hosts.dsh.inspection import doctor, files_holding, markers, said, service, stop_for_good
from xinhu.hosts.dsh.install import install

pytestmark = needs_dsh

BIKE, ABOUT_BIKE = "My bike is green and I keep it in the basement", "What colour is my bike?"
RECALL = Call("memory_recall", {"query": "bike"})
# What DSH's own work on a turn may take on a busy machine.
SLACK_SECONDS = 0.8


def lose_python(home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", str(home.parent / "deleted venv" / "python"))
        install(home)


def test_a_killed_service_comes_back_and_stores_the_turn_that_it_missed(quick_host, home):
    with quick_host.start() as dsh:
        system = dsh.say("s1", "Hello").requests[0].system
        service(home).kill()
        missed = dsh.say("s1", BIKE)
        wait_for(lambda: said(home) == ["Hello", BIKE])
        assert dsh.say("s1", "Thanks").requests[0].system == missed.requests[0].system == system
        assert BIKE in dsh.say("s2", ABOUT_BIKE).note
    assert missed.seconds < 1 + SLACK_SECONDS
    assert "recovered" in doctor()["dsh connection"]["detail"]
    assert markers(home) == []


def test_a_hung_service_costs_a_turn_one_second_in_all(quick_host, home):
    with quick_host.start() as dsh:
        dsh.say("earlier", BIKE)
        dsh.say("s1", "Hello")
        hung = service(home)
        hung.suspend()
        try:
            turn = dsh.say("s1", ABOUT_BIKE, RECALL, RECALL, RECALL)
            status = dsh.command("s1", "/xinhu off")
            dsh.command("s1", "/xinhu on")
        finally:
            hung.resume()
        assert turn.seconds < 1 + SLACK_SECONDS
        assert turn.note == ""
        assert all("unavailable" in text for text in [*turn.results, status["text"]])
        wait_for(lambda: not markers(home))
        assert BIKE in dsh.say("s1", "So which colour is my bike?").note
    assert ABOUT_BIKE in said(home)


def test_a_service_that_stays_hung_is_replaced(quick_host, home):
    with quick_host.start() as dsh:
        dsh.say("s1", "Hello")
        hung = service(home)
        hung.suspend()
        assert dsh.say("s1", BIKE).seconds < 1 + SLACK_SECONDS
        wait_for(lambda: not is_alive(hung) and not markers(home), seconds=60)
        assert BIKE in dsh.say("s2", ABOUT_BIKE).note


@pytest.mark.parametrize("ending", ["exits", "is killed"])
def test_without_python_the_turn_completes_and_is_stored_after_dsh(quick_host, home, ending):
    key = "sk-" + "a1B2c3D4" * 5
    lose_python(home)
    with quick_host.start() as dsh:
        dsh.say("s1", BIKE)
        dsh.say("s1", f"The key is {key}")
        status = dsh.command("s1", "/xinhu status")
        if ending == "is killed":
            dsh.flush_log("s1")
            dsh.kill()
    assert status["kind"] == "error"
    assert "deleted venv" in status["text"]
    assert files_holding(home, "basement") == []
    assert os.name == "nt" or [marker.stat().st_mode & 0o777 for marker in markers(home)] == [0o600]
    assert {name for name, finding in doctor().items() if not finding["ok"]} >= {"dsh", "dsh connection", "dsh backlog"}

    run_xinhu("install", "dsh")
    with quick_host.start() as dsh:
        assert BIKE in dsh.say("s2", ABOUT_BIKE).requests[0].text
    assert said(home) == [BIKE, "The key is [secret]", ABOUT_BIKE]
    assert files_holding(home, key) == markers(home) == []
    assert all(finding["ok"] for name, finding in doctor().items() if name.startswith("dsh"))


def test_a_pause_holds_through_an_outage_and_a_restart(quick_host, home):
    with quick_host.start() as dsh:
        dsh.say("s1", "before")
        dsh.command("s1", "/xinhu off")
        stop_for_good(home)
        dsh.say("s1", "hidden")
        assert dsh.command("s1", "/xinhu on")["kind"] == "success"
        assert "unavailable" in dsh.say("s1", "between", RECALL).results[0]
        assert dsh.command("s1", "/xinhu off")["kind"] == "success"
        dsh.say("s1", "hidden again")
        assert "config.toml" in dsh.command("s1", "/xinhu status")["text"]
    (home / "config.toml").unlink()
    with quick_host.start() as dsh:
        dsh.resume("s1")
        dsh.say("s1", "still hidden")
        dsh.say("s1", "/xinhu on")
        dsh.say("s1", "after")
    assert said(home) == ["before", "between", "after"]


def test_a_compaction_during_an_outage_counts_after_a_restart(quick_host, home):
    with quick_host.start() as dsh:
        dsh.say("earlier", BIKE)
        assert BIKE in dsh.say("long", ABOUT_BIKE, "It is green. " * 200).note
        dsh.say("long", "Go on")
        stop_for_good(home)
        assert dsh.command("long", "/compact")["kind"] == "success"
    (home / "config.toml").unlink()
    with quick_host.start() as dsh:
        dsh.resume("long")
        assert BIKE in dsh.say("long", ABOUT_BIKE).note
    assert list(home.glob("pending/*")) == []


def test_case_9_hosts_share_one_service_which_leaves_after_the_last(quick_host, home, monkeypatch):
    monkeypatch.setenv("XINHU_SERVICE__IDLE_SECONDS", "2")
    services = set()
    with ExitStack() as hosts:
        running = [hosts.enter_context(quick_host.start()) for _ in range(4)]
        for number, dsh in enumerate(running):
            dsh.say(f"s{number}", f"Message number {number}")
            services.add(service(home))
        wait_for(lambda: not markers(home))
        for dsh in running[:2]:
            dsh.kill()
        (only,) = services
        with pytest.raises(AssertionError, match="in vain"):
            wait_for(lambda: not is_alive(only), seconds=3)
    wait_for(lambda: not is_alive(only))
    assert service(home) is None
    assert len(said(home)) == 4
