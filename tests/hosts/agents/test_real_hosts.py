"""Claude Code and Codex themselves, each with a scripted model on loopback."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.hosts.agents.models import Messages, Responses
from tests.support import loopback, program
from xinhu.hosts import service

FACT, QUESTION = "Our staging database runs on port 6543", "Which port does the staging database use?"
CODEX_SETTINGS = """model = "stand-in"
model_provider = "loopback"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 0
analytics.enabled = false
features = {{ plugins = false, apps = false }}
model_providers.loopback = {{ name = "loopback", base_url = "{url}/v1", wire_api = "responses" }}
"""


@pytest.fixture
def home(home, monkeypatch):
    """Its name has to survive a shell, and the hosts do not pass their environment on."""
    awkward = home.with_name("林 小满's $1")
    awkward.mkdir()
    (awkward / "config.toml").write_text('last_session = false\nencoder.model = "none"\n', encoding="utf-8")
    monkeypatch.setenv("XINHU_HOME", str(awkward))
    yield awkward
    service.stop(awkward)


def runner(command, workspace, **variables):
    passed = ("PATH", "PYTHONPATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "SYSTEMROOT")
    environment = {name: os.environ[name] for name in passed if name in os.environ} | {"HOME": str(workspace.parent)}

    def say(prompt, *flags):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 90}
        result = subprocess.run([*command, *flags, prompt], cwd=workspace, env=environment | variables, **options)
        assert result.returncode == 0, result.stdout + result.stderr

    return say


@pytest.fixture
def claude(home, workspace, xinhu):
    command = [program("claude"), "--allowedTools", "mcp__xinhu", "-p"]
    xinhu("install", "claude-code")
    with loopback(model := Messages()) as url:
        quiet = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "x", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        yield runner(command, workspace, **quiet), model


@pytest.fixture
def codex(home, workspace, xinhu):
    # A person trusts the hooks in Codex's own screen. The only hooks here are those that this test installs.
    command = [program("codex"), "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
    with loopback(model := Responses()) as url:
        (folder := Path(os.environ["CODEX_HOME"])).mkdir()
        (folder / "config.toml").write_text(CODEX_SETTINGS.format(url=url), encoding="utf-8")
        xinhu("install", "codex")
        yield runner(command, workspace), model


def listed(xinhu, kind):
    return json.loads(xinhu("list", "--kind", kind, "--json").stdout)["memories"][::-1]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_host_remembers_and_its_tools_know_what_the_human_said(name, request, xinhu):
    say, model = request.getfixturevalue(name)
    liking = "I prefer tables to long lists"
    model.steps = [("memory_write", {"text": "Likes tables", "kind": "preference", "quote": liking}), "Saved it."]
    say(f"{FACT}. {liking}.")
    assert "Saved [" in model.heard, model.requests[-1]["input"][-1]
    assert [item["text"] for item in listed(xinhu, "message")] == [f"{FACT}. {liking}.", "Saved it."]
    say(QUESTION)
    assert model.heard.count("long-term memory, Xinhu") == 1
    assert FACT in model.heard


def test_claude_codes_steps_are_kept_and_its_transcript_then_imports_as_nothing_new(claude, workspace, xinhu):
    say, model = claude
    (file := workspace / "a.txt").write_text("alpha", encoding="utf-8")
    model.steps = [("Read", {"file_path": str(file)}), "It says alpha."]
    say("Read the file")
    say("Thanks", "--continue")
    assert model.heard.count("long-term memory, Xinhu") == 1
    assert [item["role"] for item in listed(xinhu, "message")] == ["user", "tool", "assistant", "user", "assistant"]
    (transcript,) = Path(os.environ["CLAUDE_CONFIG_DIR"]).glob("projects/*/*.jsonl")
    assert json.loads(xinhu("import", transcript, "--json").stdout)["added"] == 0


def test_a_fork_copies_nothing_and_keeps_a_pause(claude, xinhu):
    say, _ = claude
    say(FACT)
    say(QUESTION, "--continue", "--fork-session")
    say("xinhu off", "--continue")
    say("My salary is low", "--continue", "--fork-session")
    assert [item["text"] for item in listed(xinhu, "message")] == [FACT, "Fine.", QUESTION, "Fine."]
