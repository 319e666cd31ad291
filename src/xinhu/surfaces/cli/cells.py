"""The pieces of a result's layout: safe text, tables, and a memory's cells."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text
from tzlocal import get_localzone

from xinhu.language.lines import shortened

Json = dict[str, Any]

# Stored text must not be able to move the cursor or retitle the window.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CELL_CHARS = 200


def local(moment: str) -> datetime:
    """With the zone named, as Windows cannot find its own offset for a time before 1970."""
    return datetime.fromisoformat(moment).astimezone(get_localzone())


def plain(value: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("", "" if value is None else str(value)), style)


def tabled(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> RenderableType:
    columns = (Column(name, overflow="fold", no_wrap=name in {"id", "when"}) for name in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return table if table.rows else plain("Nothing.")


def day_of(moment: str) -> str:
    return f"{local(moment):%Y-%m-%d}"


def speaker_of(item: Json) -> str:
    if item["kind"] == "message":
        return str(item["speaker"] or item["role"])
    notes = [word for word in (item.get("scope"), item["author"]) if word in {"global", "model", "sleep", "import"}]
    return f"{item['kind']} ({', '.join(notes)})" if notes else str(item["kind"])


def brief(text: str) -> str:
    return shortened(text, _CELL_CHARS)


def marked(item: Json, text: str) -> Text:
    """The text, after what a reader must know before relying on it."""
    details = item["details"]
    marks = (
        item["superseded_by"] and f"outdated: see {item['superseded_by']}",
        item["disputed_by"] and f"may be outdated: see {item['disputed_by']}",
        details["doubted"] and "in doubt",
        details["triggers"] and f"on: {', '.join(details['triggers'])}",
        details["due"] and f"due {local(details['due']):%Y-%m-%d %H:%M}",
        details["to_whom"] and f"{details['who']} to {details['to_whom']}",
        details["outcome"],
    )
    title = plain(f"{details['title']}: " if details["title"] else "", "bold")
    why = plain(f" ({details['why']})" if details["why"] else "", "dim")
    return Text.assemble(plain("".join(f"[{mark}] " for mark in marks if mark), "yellow"), title, plain(text), why)


def reasons_of(why: dict[str, float] | None) -> str:
    strongest = sorted((why or {}).items(), key=lambda part: -part[1])[:3]
    return ", ".join(f"{name} {value:+.1f}" for name, value in strongest if value > 0)


def memory_table(items: list[Json]) -> RenderableType:
    return tabled(
        ("id", "when", "from", "text"),
        ((item["id"], day_of(item["at"]), speaker_of(item), marked(item, brief(item["text"]))) for item in items),
    )
