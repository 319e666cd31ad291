"""Rules, intentions, summaries and the optional model, in real DSH."""

import json
import time
from datetime import UTC, datetime, timedelta

from tests.hosts.dsh.harness import Call, needs_dsh, run_xinhu, wait_for

pytestmark = needs_dsh


def test_a_rule_said_in_passing_and_the_last_sessions_summary_open_the_next(quick_host):
    with quick_host.start() as dsh:
        dsh.say("monday", "The CSV export drops the header row. By the way, never push to main.", "I fixed the writer.")
        dsh.say("monday", "Add a test for the export", "The export now has a test.")
    with quick_host.start() as dsh:
        system = dsh.say("tuesday", "Good morning").requests[0].system
    assert "- never push to main. [" in system
    assert "The CSV export drops the header row" in system
    assert "The export now has a test." in system


def test_an_intention_fires_on_its_trigger_and_at_its_deadline_once(quick_host):
    with quick_host.start() as dsh:
        dsh.say("monday", "Remind me to renew the certificate next time we deploy")
        due = datetime.now(UTC) + timedelta(seconds=4)
        dsh.say(
            "monday",
            "Keep an eye on the kettle",
            Call("memory_intend", {"action": "remind", "text": "Tea is ready", "due": due.isoformat()}),
        )
        early = dsh.say("monday", "ok")
        assert "Tea" not in early.note or datetime.now(UTC) >= due
        time.sleep(max((due - datetime.now(UTC)).total_seconds(), 0))
        notes = [
            early.note,
            *(dsh.say(session, "Let's deploy the shop").note for session in ("tuesday", "tuesday", "friday")),
        ]
    due_lines = [note.partition("Due now")[2].partition("Recalled")[0] for note in notes]
    assert ["renew the certificate" in lines for lines in due_lines] == [False, True, False, False]
    assert sum("Tea is ready" in lines for lines in due_lines) == 1


def test_the_optional_models_job_runs_through_the_host(quick_host):
    wry = "Semicolons at the end of a line have no place in anything of mine"

    def answer(request):
        given = json.loads(request.body["messages"][0]["content"][0]["text"])
        return json.dumps({"items": [{"type": "rule", "source": given["messages"][0]["id"], "quote": wry}]})

    quick_host.model.outside_turns = answer
    run_xinhu("config", "llm.enabled", "true")
    with quick_host.start() as dsh:
        dsh.say("monday", wry)
        dsh.say("monday", "Tidy up your memory", Call("memory_sleep", {}))
        used = wait_for(lambda: (found := json.loads(run_xinhu("llm", "--json")))["done"] and found)
        assert wry in dsh.say("tuesday", "Good morning").requests[0].system
    assert (used["tokens_today"], used["problem"]) == (2, None)
