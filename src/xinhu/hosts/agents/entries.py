"""Xinhu's entries in the text of a host's settings: its hooks, and its MCP server."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit

from xinhu.errors import InputError
from xinhu.hosts.agents import json_text

SERVER = "xinhu"
_OURS = re.compile(r"\bxinhu(\.exe)?['\"]? hook (claude-code|codex)\b")
_TABLE_OR_END = re.compile(r"(?:\s|#.*+)*+(?:\[|\Z)")
_BOM = "\ufeff"
# A tool's event tells the service which session the MCP call that follows is from.
_EVENTS = {"SessionStart": None, "UserPromptSubmit": None, "PreToolUse": f"mcp__{SERVER}__.*", "Stop": None}
_TIMEOUT_SECONDS = 15


def with_hooks(text: str, command: str) -> str:
    # Codex asks for trust again when a hook changes its place.
    if hook_commands(text) == dict.fromkeys(_EVENTS, command):
        return text
    text = _or_empty(without_hooks(text))
    for event, matcher in _EVENTS.items():
        handler = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
        group = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
        text = json_text.added(text, ("hooks", event), None, group)
    return text


def without_hooks(text: str) -> str:
    for event, group, place, _ in reversed(list(_our_hooks(text))):
        is_alone = len(_parsed(text)["hooks"][event][group]["hooks"]) == 1
        text = json_text.removed(text, ("hooks", event, group, *(() if is_alone else ("hooks", place))))
    return text


def hook_commands(text: str) -> dict[str, str]:
    return {event: command for event, _, _, command in _our_hooks(text)}


def are_hooks_off(text: str) -> bool:
    return _parsed(text).get("disableAllHooks") is True


def with_json_server(text: str, server: dict[str, Any]) -> str:
    """What the user has added to the entry stays."""
    present = json_server(text)
    if (wanted := _merged(present, {"type": "stdio"} | server)) == present:
        return text
    return json_text.added(_or_empty(without_json_server(text)), ("mcpServers",), SERVER, wanted)


def without_json_server(text: str) -> str:
    return text if json_server(text) is None else json_text.removed(text, ("mcpServers", SERVER))


def json_server(text: str) -> dict[str, Any] | None:
    return _server_in(_parsed(text), "mcpServers")


def with_toml_server(text: str, server: dict[str, Any]) -> str:
    present = toml_server(text)
    if (wanted := _merged(present, server)) == present:
        return text
    text = without_toml_server(text)
    table = "\n" * bool(text) + tomlkit.dumps({"mcp_servers": {SERVER: wanted}})
    text += table.replace("\n", "\r\n") if "\r\n" in text else table
    try:
        toml_server(text)
    except InputError as error:
        raise InputError("write `mcp_servers` as [mcp_servers.NAME] tables, and try again") from error
    return text


def without_toml_server(text: str) -> str:
    if (present := toml_server(text)) is None:
        return text
    appended = tomlkit.dumps({"mcp_servers": {SERVER: present}})
    for table in (f"\n{appended}".replace("\n", "\r\n"), f"\n{appended}", appended):
        before, found, after = text.rpartition(table)
        # Taken out as it was put in, since tomlkit would take the next table's comments along.
        if found and _TABLE_OR_END.match(after):
            return before + ("\n" if after and before[-1:] not in ("", "\n") else "") + after
    document: Any = tomlkit.parse(text.removeprefix(_BOM))
    del document["mcp_servers"][SERVER]
    return _BOM * text.startswith(_BOM) + tomlkit.dumps(document)


def toml_server(text: str) -> dict[str, Any] | None:
    try:
        settings = tomllib.loads(text.removeprefix(_BOM))
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid TOML ({error})") from error
    return _server_in(settings, "mcp_servers")


def is_empty(text: str) -> bool:
    return text.strip() in ("", "{}")


def _merged(present: dict[str, Any] | None, server: dict[str, Any]) -> dict[str, Any]:
    present = present or {}
    return present | server | {"env": _member(present, "env", dict) | server["env"]}


def _server_in(settings: dict[str, Any], key: str) -> dict[str, Any] | None:
    servers = _member(settings, key, dict)
    return _member(servers, SERVER, dict) if SERVER in servers else None


def _our_hooks(text: str) -> Iterator[tuple[str, int, int, str]]:
    """Each one's event, the place of its group, its place in that, and its command."""
    hooks = _member(_parsed(text), "hooks", dict)
    for event in _EVENTS:
        for number, group in enumerate(_member(hooks, event, list)):
            for place, handler in enumerate(_member(group, "hooks", list)):
                if _OURS.search(command := _member(handler, "command", str)):
                    yield event, number, place, command


def _member(container: object, key: str, kind: type) -> Any:
    if not isinstance(container, dict) or not isinstance(value := container.get(key, kind()), kind):
        raise InputError(f"`{key}` does not have the shape that its host documents")
    return value


def _parsed(text: str) -> Any:
    try:
        return json.loads(_or_empty(text).removeprefix(_BOM))
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error})") from error


def _or_empty(text: str) -> str:
    return text if text.removeprefix(_BOM).strip() else "{}\n"
