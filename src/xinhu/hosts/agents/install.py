"""Registering the hooks and the MCP server in the user's own settings of Claude Code or Codex."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xinhu.errors import InputError
from xinhu.hosts import editing, failures
from xinhu.hosts.agents import entries
from xinhu.values import Check

Edits = dict[Path, Callable[[str], str]]


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    title: str
    variable: str
    """It moves the host's folder."""
    hooks_file: Path
    servers_file: Path
    with_server: Callable[[str, dict[str, Any]], str]
    without_server: Callable[[str], str]


def agent_named(name: str) -> Agent:
    variable = "CODEX_HOME" if name == "codex" else "CLAUDE_CONFIG_DIR"
    moved = Path(value).expanduser().absolute() if (value := os.environ.get(variable, "").strip()) else None
    if name == "codex":
        folder = moved or Path.home() / ".codex"
        in_toml = entries.with_toml_server, entries.without_toml_server
        return Agent(name, "Codex", variable, folder / "hooks.json", folder / "config.toml", *in_toml)
    files = (moved or Path.home() / ".claude") / "settings.json", (moved or Path.home()) / ".claude.json"
    return Agent(name, "Claude Code", variable, *files, entries.with_json_server, entries.without_json_server)


def install(home: Path, agent: Agent) -> list[Path]:
    editing.require_lasting_interpreter(agent.name)
    edits = _installing(home, agent)
    for file, text in _edited(agent, edits).items():
        with editing.explaining(file, agent.variable):
            editing.write(file, text)
    failures.clear(home, agent.name)
    return list(edits)


def uninstall(agent: Agent) -> bool:
    """Whether there was anything to remove."""
    changed = _edited(agent, _uninstalling(agent))
    for file, text in changed.items():
        with editing.explaining(file, agent.variable):
            if entries.is_empty(text) and not file.is_symlink():
                file.unlink()
            else:
                editing.write(file, text)
    return bool(changed)


def check(home: Path, agent: Agent) -> list[Check]:
    """Nothing, where Xinhu was never installed."""
    advice = f"Run `xinhu install {agent.name}`, then restart {agent.title}."
    try:
        if not _edited(agent, _uninstalling(agent)):
            return []
        stale = _edited(agent, _installing(home, agent))
    except InputError as error:
        return [Check(agent.name, False, str(error), "Mend the file.")]
    if stale:
        detail = f"{' and '.join(map(str, stale))}: an entry is missing, or names another Python or home"
        return [Check(agent.name, False, detail, advice)]
    if entries.are_hooks_off(editing.read(agent.hooks_file)):
        return [
            Check(agent.name, False, f"{agent.hooks_file} has `disableAllHooks`", "Remove it: Xinhu hears nothing.")
        ]
    installed = Check(agent.name, True, f"installed in {agent.hooks_file.parent}")
    return [installed, *failures.checks(home, agent.name, agent.title)]


def _installing(home: Path, agent: Agent) -> Edits:
    # With -P, a project's own `xinhu` or `json` folder is not what runs. Git Bash would eat a backslash.
    python, module = Path(sys.executable).as_posix(), ["-P", "-m", "xinhu"]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    command = join([python, *module, "hook", agent.name, "--home", home.as_posix()])
    server = {"command": python, "args": [*module, "mcp", "--hooked"], "env": {"XINHU_HOME": str(home)}}
    return {
        agent.hooks_file: lambda text: entries.with_hooks(text, command),
        agent.servers_file: lambda text: agent.with_server(text, server),
    }


def _uninstalling(agent: Agent) -> Edits:
    return {agent.hooks_file: entries.without_hooks, agent.servers_file: agent.without_server}


def _edited(agent: Agent, edits: Edits) -> dict[Path, str]:
    """The new text of each file that changes. All are worked out before any is written."""
    changed = {}
    for file, edit in edits.items():
        with editing.explaining(file, agent.variable):
            if (after := edit(before := editing.read(file))) != before:
                changed[file] = after
    return changed
