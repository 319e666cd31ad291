"""Xinhu's row in DSH's home patch.

The patch is a YAML list that may hold `!!js` tags and comments, so it is edited as text and the user's rows are
never parsed.
"""

import json
import re
from dataclasses import dataclass

from xinhu.errors import InputError

BUNDLE_FOLDER = "xinhu-bundle"

_ENTRY = f"./{BUNDLE_FOLDER}/index.js"
_BOM = "\ufeff"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ROW_START = re.compile(r"( *)-(?:\s|$)")
_EMPTY_LIST = re.compile(r"\s*\[\s*\]\s*(#.*)?", re.DOTALL)
_DOCUMENT_START = re.compile(r"---\s*(#.*)?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Row:
    python: str
    home: str


def with_row(patch: str, row: Row) -> str:
    """The row goes first, so that a row of the user's can override or disable it."""
    bom, lines = _split(patch)
    content = _content(lines)
    indent = ""
    if not content:
        if lines and not lines[-1].endswith("\n"):
            lines.append(_newline(patch))
        place = slice(len(lines), None)
    elif len(content) == 1 and (empty := _EMPTY_LIST.fullmatch(lines[content[0]])):
        lines[content[0]] = empty[1] or ""
        place = slice(content[0], content[0])
    else:
        indent = _list_indent(lines)
        place = _own_lines(lines) or slice(_body_start(lines), _body_start(lines))
    lines[place] = [indent + line + _newline(patch) for line in _render(row)]
    return bom + "".join(lines)


def without_row(patch: str) -> str:
    bom, lines = _split(patch)
    if place := _own_lines(lines):
        # DSH does not start on a patch that is empty or only comments.
        alone = not _content(lines[: place.start] + lines[place.stop :])
        lines[place] = ["[]" + _newline(patch)] if alone else []
    return bom + "".join(lines)


def read_row(patch: str) -> Row | None:
    _, lines = _split(patch)
    if not (place := _own_lines(lines)):
        return None
    text = "".join(lines[place])
    return Row(_setting(text, "python"), _setting(text, "home"))


def _render(row: Row) -> list[str]:
    return [
        "- insert:  # Written by `xinhu install dsh`, removed by `xinhu uninstall dsh`.",
        "    - id: xinhu",
        f"      name: {_ENTRY}",
        "      config:",
        f"        python: {json.dumps(row.python, ensure_ascii=False)}",
        f"        home: {json.dumps(row.home, ensure_ascii=False)}",
    ]


def _setting(row: str, name: str) -> str:
    """An editor that rewrites the patch may change the quoting."""
    found = re.search(rf"""^ *{name}: ++(?:("(?:[^"\\]|\\["\\])*")|'(.*)'|(.*\S|))\s*$""", row, re.MULTILINE)
    if not found:
        return ""
    return str(json.loads(found[1], strict=False)) if found[1] else (found[2] or found[3] or "").replace("''", "'")


def _split(patch: str) -> tuple[str, list[str]]:
    return _BOM if patch.startswith(_BOM) else "", _LINE.findall(patch.removeprefix(_BOM))


def _newline(patch: str) -> str:
    return "\r\n" if "\r\n" in patch else "\n"


def _is_content(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _body_start(lines: list[str]) -> int:
    for number, line in enumerate(lines):
        if _is_content(line) and not line.startswith("%"):
            return number + 1 if _DOCUMENT_START.fullmatch(line) else 0
    return 0


def _content(lines: list[str]) -> list[int]:
    return [number for number in range(_body_start(lines), len(lines)) if _is_content(lines[number])]


def _list_indent(lines: list[str]) -> str:
    if first_row := _ROW_START.match(lines[_content(lines)[0]]):
        return first_row[1]
    raise InputError("it is not a list of rows that each start with `- `. Rewrite it in that style and try again")


def _own_lines(lines: list[str]) -> slice | None:
    content = _content(lines)
    entry = next((number for number in content if _ENTRY in lines[number]), None)
    if entry is None:
        return None
    depth = len(_list_indent(lines))
    outermost = [number for number in content if not lines[number][: depth + 1].isspace()]
    start = max(number for number in outermost if number <= entry)
    following = min((number for number in outermost if number > entry), default=len(lines))
    own = [number for number in content if start <= number < following]
    if len(re.findall(r"\bid\"?:", "".join(lines[number] for number in own))) > 1:
        raise InputError("another plugin shares Xinhu's `insert` row. Give that plugin a row of its own and try again")
    return slice(start, own[-1] + 1)
