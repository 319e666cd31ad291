"""Adding to and removing from a JSON text, with every other character left as it was."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

Key = str | int
_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:\ufeff]*")
_INDENT = re.compile(r"\n([ \t]+)")


@dataclass(frozen=True, slots=True)
class _Item:
    key: Key
    start: int
    value_start: int
    end: int


def added(text: str, path: Sequence[str], key: str | None, value: object) -> str:
    """Put a member last in the object at `path`, or, with no `key`, an element last in the array. Either is made."""
    opening = _skip(text, 0)
    for depth, name in enumerate(path):
        if (item := _find(text, opening, name)) is None:
            nested = [value] if key is None else {key: value}
            for outer in reversed(path[depth + 1 :]):
                nested = {outer: nested}
            return added(text, path[:depth], name, nested)
        opening = item.value_start
    unit, newline = match[1] if (match := _INDENT.search(text)) else "  ", "\r\n" if "\r\n" in text else "\n"
    margin = newline + unit * len(path)
    member = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=unit, ensure_ascii=False)
    member = f"\n{member}".replace("\n", margin + unit)
    if items := _items(text, opening):
        return f"{text[: items[-1].end]},{member}{text[items[-1].end :]}"
    return f"{text[: opening + 1]}{member}{margin}{text[_skip(text, opening + 1) :]}"


def removed(text: str, path: Sequence[Key]) -> str:
    """Take out what is at `path`, and each container that it leaves empty."""
    item: _Item | None = _Item("", 0, _skip(text, 0), len(text))
    for key in path:
        if item is None:
            return text
        opening, item = item.value_start, _find(text, item.value_start, key)
    if item is None:
        return text
    items = _items(text, opening)
    if len(items) == 1:
        return removed(text, path[:-1]) if len(path) > 1 else text[: opening + 1] + text[_skip(text, item.end) :]
    place = items.index(item)
    start, end = (items[place - 1].end, item.end) if place else (item.start, items[1].start)
    return text[:start] + text[end:]


def _find(text: str, opening: int, key: Key) -> _Item | None:
    """Of two members with one name, the later counts."""
    return next((item for item in reversed(_items(text, opening)) if item.key == key), None)


def _items(text: str, opening: int) -> list[_Item]:
    items: list[_Item] = []
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        key, after_key = _DECODER.raw_decode(text, position) if text[opening] == "{" else (len(items), position)
        value_start = _skip(text, after_key)
        items.append(_Item(key, position, value_start, _DECODER.raw_decode(text, value_start)[1]))
        position = _skip(text, items[-1].end)
    return items


def _skip(text: str, position: int) -> int:
    return match.end() if (match := _BETWEEN.match(text, position)) else position
