"""Writes docs/reference.md from the operations and settings."""

from pathlib import Path
from typing import Literal, get_args, get_origin

from xinhu.operations import OPERATIONS
from xinhu.settings import Settings, flatten

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"


def _choices(kind):
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for part in get_args(kind) for choice in _choices(part)]


def _entry(operation):
    command, route = f"`xinhu {operation.command or operation.name}`", f"`POST /api/{operation.name}`"
    ways = {"terminal": command, "http": route, "model": f"`{operation.name}`"}
    ways["mcp"] = f"`{operation.name}` (MCP without hooks)"
    lines = [f"### {', '.join(way for caller, way in ways.items() if caller in operation.callers)}", ""]
    lines += [" ".join(operation.description.split()), ""]
    for item in operation.parameters:
        choices = f" One of {', '.join(_choices(item.type))}." if _choices(item.type) else ""
        default = " Required." if item.required else f" Default: {item.default}." if item.default else ""
        lines.append(f"- `{item.name}`: {item.description}{choices}{default}")
    return "\n".join(lines).strip()


def render():
    sections = {"Commands": [], "Operations for hosts": [], "Tools that a model sees": []}
    for operation in OPERATIONS.values():
        place = 0 if "terminal" in operation.callers else 1 if "http" in operation.callers else 2
        list(sections.values())[place].append(_entry(operation))
    settings = [f"| `{key}` | `{value!r}` | {meaning} |" for key, value, meaning in flatten(Settings.model_construct())]
    parts = [
        "# Reference",
        "Generated from the code. On the command line a required argument is positional, and any other is a flag:\n"
        "`all_workspaces` is `--all-workspaces`. Where they apply, commands also take `--mind`, `--workspace`,\n"
        "`--session` and `--json`. `xinhu serve` is described under [Interfaces](interfaces.md#http), and\n"
        "`xinhu mcp` and `xinhu hook` under [Other hosts](hosts.md).",
        *(part for title, entries in sections.items() for part in (f"## {title}", *entries)),
        "## Settings",
        "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *settings]),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
