"""What the model is sent, in real DSH."""

import json
from itertools import pairwise

import pytest

from tests.hosts.dsh.harness import Call, needs_dsh, run_xinhu
from tests.hosts.dsh.inspection import files_holding, markers, said, service, stored
from tests.support import USUAL_TOOLS
from xinhu.persona.library import card_path

pytestmark = needs_dsh

BIKE, ABOUT_BIKE = "My bike is green and I keep it in the basement", "What colour is my bike?"


@pytest.mark.parametrize(
    ("fact", "question", "unrelated", "service_runs"),
    [
        (
            "Our staging database runs on port 6543",
            "Which port does the staging database use?",
            "Write a haiku about autumn rain",
            True,
        ),
        ("我的猫叫团子，今年三岁了", "我的猫叫什么名字？", "帮我写一个快速排序", False),
    ],
    ids=["en, service running", "zh, no service"],
)
def test_a_fact_reaches_the_turn_that_needs_it_in_a_new_process(host, home, fact, question, unrelated, service_runs):
    with host.start() as dsh:
        dsh.say("monday", fact)
    if not service_runs:
        run_xinhu("stop")
    assert bool(service(home)) is service_runs
    with host.start() as dsh:
        assert fact in dsh.say("tuesday", question).requests[0].text
        aside = dsh.say("wednesday", unrelated)
    assert aside.note == ""
    assert fact not in aside.requests[0].text


def test_headless_dsh_remembers_and_exits(host):
    host.run_headless(BIKE)
    assert BIKE in host.run_headless(ABOUT_BIKE).text


def test_another_workspace_gets_nothing(host):
    with host.start("work/api") as dsh:
        dsh.say("s1", BIKE)
        assert BIKE in dsh.say("s2", ABOUT_BIKE).note
    with host.start("hobby/api") as dsh:
        turn = dsh.say("s3", ABOUT_BIKE, Call("memory_recall", {"query": "bike"}))
    assert len(turn.requests) == 2
    assert all("basement" not in request.text for request in turn.requests)


def test_case_2_the_prefix_holds_over_20_turns_and_the_note_is_not_stored(host, home):
    rule = "Always answer in British English"
    with host.start() as dsh:
        dsh.say("earlier", BIKE)
        turns = [dsh.say("long", f"Let us get to step {number} of the refactoring") for number in range(5)]
        turns.append(dsh.say("long", rule, Call("memory_write", {"text": rule, "kind": "rule", "quote": rule})))
        turns += [dsh.say("long", ABOUT_BIKE, "Your bike is green.") for _ in range(7)]
    run_xinhu("stop")
    with host.start() as dsh:
        dsh.resume("long")
        turns += [dsh.say("long", ABOUT_BIKE, "Your bike is green.") for _ in range(7)]
        assert rule in dsh.say("later", "Hello").requests[0].system
    bodies = [request.body for turn in turns for request in turn.requests]
    for before, after in pairwise(bodies):
        assert (after["system"], after["tools"]) == (before["system"], before["tools"])
        assert after["messages"][: len(before["messages"])] == before["messages"]
    assert all(message["role"] != "system" for message in bodies[-1]["messages"])
    assert sum(BIKE in turn.note for turn in turns) == 1
    assert [session for session, _, text in stored(home) if BIKE in text] == ["earlier"]


def test_a_tool_call_writes_and_recalls_and_its_result_is_not_captured(quick_host, home):
    with quick_host.start() as dsh:
        dsh.say("s1", "Note that down", Call("memory_write", {"text": "Invoices go out on the 25th 🚄"}))
        turn = dsh.say("s2", "Look it up", Call("memory_recall", {"query": "invoices"}), Call("memory_recall", {}))
    assert turn.requests[0].tools >= USUAL_TOOLS
    assert "Invoices go out on the 25th 🚄" in turn.requests[1].text
    assert turn.results[1].startswith("Error")
    assert "query" in turn.results[1]
    assert said(home, "tool") == []
    assert not (home / "dsh-failure.json").exists()


def test_a_call_that_needs_approval_does_not_run_without_it(quick_host):
    with quick_host.start() as dsh:
        turn = dsh.say("s1", "Tidy up", Call("mind_manage", {"action": "release"}))
        assert "approval" in turn.results[0]
        assert dsh.say("s2", "Hello").requests[0].tools >= USUAL_TOOLS


def test_case_13_template_braces_stay_intact(quick_host, home):
    memory, output = "The greeting template is Hello {{user}}", "docker inspect -f {{.State.Status}}"
    (quick_host.workspace() / "notes.txt").write_text(output, encoding="utf-8")
    with quick_host.start() as dsh:
        dsh.say("s1", memory, Call("read", {"file_path": "notes.txt"}))
        card_path(home, "main").write_text("You call {{user}} captain.", encoding="utf-8")
        turn = dsh.say("s2", "What is the greeting template?", Call("memory_recall", {"query": "docker inspect"}))
        last = dsh.say("s2", "Thanks").requests[0]
    assert "You call {{user}} captain." in last.system
    assert memory in turn.note
    assert output in turn.results[0]
    assert output in last.text


def test_case_14_the_store_grows_by_outcomes_and_holds_no_key(quick_host, home):
    key = "sk-" + "a1B2c3D4" * 5
    lines = [f"API_KEY={key}", *(f"line {number} {'of the build log ' * 6}" for number in range(1000))]
    (quick_host.workspace() / "build.log").write_text("\n".join(lines), encoding="utf-8")
    with quick_host.start() as dsh:
        turns = [dsh.say("s1", "Read the log", Call("read", {"file_path": "build.log"})) for _ in range(3)]
    assert all(len(turn.results[0]) > 20_000 for turn in turns)
    assert len(quick_host.model.requests) == 6
    outcomes = said(home, "tool")
    assert len(outcomes) == 3
    assert all(text.startswith("read(file_path=build.log) → ok: ") and len(text) < 320 for text in outcomes)
    assert files_holding(home, key) == []


def test_a_branch_keeps_the_prefix_and_stores_only_its_own_turns(quick_host, home):
    with quick_host.start() as dsh:
        dsh.say("earlier", BIKE)
        trunk = dsh.say("trunk", ABOUT_BIKE)
        dsh.fork("trunk", "branch")
        branch = dsh.say("branch", "And where do I keep my bike?")
    assert BIKE in trunk.note
    assert BIKE not in branch.note
    assert branch.requests[0].system == trunk.requests[0].system
    assert [text for session, _, text in stored(home) if session == "branch"] == ["And where do I keep my bike?", "OK."]


def test_a_subagent_gets_text_and_tools_but_no_note_and_is_not_captured(quick_host, home):
    with quick_host.start() as dsh:
        dsh.say("earlier", BIKE)
        parent = dsh.say("parent", "Delegate it", Call("subagent", {"description": "Ask", "prompt": ABOUT_BIKE}))
        child = quick_host.model.request_of_stranger()
    assert child.tools >= USUAL_TOOLS
    assert "memory_recall" in parent.requests[0].system
    assert "memory_recall" in child.system
    assert BIKE not in child.text
    assert {session for session, _, _ in stored(home)} == {"earlier", "parent"}


def test_compaction_brings_back_the_note_and_renews_the_stable_text(quick_host):
    rule = "Deploy only from main"
    with quick_host.start() as dsh:
        dsh.say("earlier", BIKE)
        assert BIKE in dsh.say("long", ABOUT_BIKE, "It is green. " * 200).note
        run_xinhu("remember", rule, "--kind", "rule", cwd=quick_host.workspace())
        assert rule not in dsh.say("long", "Go on").requests[0].system
        assert dsh.command("long", "/compact")["kind"] == "success"
        assert BIKE in dsh.say("long", ABOUT_BIKE).note
        request = dsh.say("long", "Go on").requests[0]
    updates = [message for message in request.body["messages"] if message["role"] == "system"]
    assert rule in request.system + json.dumps(updates)


def test_an_unclaimed_workspace_has_no_xinhu_until_it_is_claimed(quick_host, home, monkeypatch):
    monkeypatch.setenv("XINHU_PRESENCE", "claimed")
    with quick_host.start() as dsh:
        before = dsh.say("s1", "before the claim").requests[0]
        assert dsh.command("s1", "/xinhu claim")["kind"] == "success"
        during = dsh.say("s1", "while claimed").requests[0]
        dsh.command("s1", "/xinhu release")
        after = dsh.say("s1", "after the release").requests[0]
    assert "memory_recall" not in before.text
    assert during.tools >= USUAL_TOOLS
    assert not after.tools & USUAL_TOOLS
    assert said(home) == ["while claimed"]
    assert markers(home) == []


def test_case_12_the_command_remembers_recalls_and_pauses_under_gbk(quick_host, home, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "gbk")
    with quick_host.start() as dsh:
        dsh.say("s1", "before")
        dsh.command("s1", "/xinhu remember 明天出发🚄")
        assert "明天出发🚄" in dsh.command("s1", "/xinhu recall 出发")["text"]
        assert dsh.command("s1", "/xinhu forget no-such-id")["kind"] == "error"
        dsh.command("s1", "/xinhu off")
        dsh.say("s1", "hidden")
        dsh.fork("s1", "branch")
        dsh.say("branch", "hidden in the branch")
        dsh.command("s1", "/xinhu on")
        dsh.say("s1", "after")
    assert said(home) == ["before", "after"]


def test_import_finds_what_was_not_captured_and_nothing_twice(bare_dsh, home, words_only):
    with bare_dsh.start("work/api") as dsh:
        dsh.say("old", BIKE)
    run_xinhu("install", "dsh")
    with bare_dsh.start() as dsh:
        dsh.say("new", "Look around", Call("glob", {"pattern": "*"}))
        dsh.fork("new", "branch")
        dsh.say("branch", "Delegate it", Call("subagent", {"description": "Greet", "prompt": "Say hello"}))
        bare_dsh.model.request_of_stranger()
        dsh.command("new", "/xinhu off")
        dsh.say("new", "hidden")
    run_xinhu("stop")
    live = stored(home)
    for _ in range(2):
        run_xinhu("import", bare_dsh.path)
        assert stored(home) == [("old", "user", BIKE), ("old", "assistant", "OK."), *live]
    assert BIKE in run_xinhu("recall", "bike", "--json", cwd=bare_dsh.workspace("work/api"))
    assert BIKE not in run_xinhu("recall", "bike", "--json", cwd=bare_dsh.workspace())


def test_dsh_boots_on_the_users_rows_after_install_and_after_uninstall(bare_dsh, home, words_only):
    run_xinhu("install", "dsh")
    assert bare_dsh.run_headless(BIKE).tools >= USUAL_TOOLS
    run_xinhu("uninstall", "dsh")
    assert "memory_recall" not in bare_dsh.run_headless(ABOUT_BIKE).text
    assert said(home) == [BIKE]

    own_rows = "\ufeff# 我的\r\n  - id: tool-todo\r\n    disabled: !!js 1 + 1 === 2"
    (bare_dsh.path / "cordis.patch.yml").write_bytes(own_rows.encode())
    run_xinhu("install", "dsh")
    request = bare_dsh.run_headless(ABOUT_BIKE)
    assert BIKE in request.text
    assert "todo_write" not in request.tools
