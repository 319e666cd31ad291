"""soul-evolve's cards, each with its versions and the entries that it has grown."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from xinhu.transfer.sources.neutral import Card, Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import (
    Label,
    Moment,
    Reading,
    Row,
    bullets,
    json_of,
    label,
    opening_keys,
    paragraphs,
)

NAME = "soul-evolve"
_FILE = "personas.json"
_EVOLVED = re.compile(r"^## Evolved[^\n]*(.*?)(?=^\#{1,2} |\Z)", re.MULTILINE | re.DOTALL)
_CORRECTIONS, _OF_THE_PERSONA = ("correction", "repeat"), ("habit", "character", "scene")


class _Entry(Row):
    id: str = ""
    text: str
    category: Label = "preference"
    weight: float | None = None
    used_at: Moment = Field(None, alias="lastHit")
    at: Moment = Field(None, alias="createdAt")


class _Version(Row):
    at: Moment = None
    content: str = ""


class _Card(Row):
    content: str = ""
    entries: list[Any] | None = None
    history: list[_Version] = Field([])
    at: Moment = Field(None, alias="updatedAt")


class _Personas(Row):
    active: str = ""
    cards: dict[str, Any]


def recognises(path: Path) -> bool:
    return "cards" in (keys := opening_keys(_file_in(path))) and (path.is_dir() or "active" in keys)


def read(path: Path, reading: Reading) -> Iterator[Item]:
    file = _file_in(path)
    if not (personas := reading.row(_Personas, json_of(file), file)):
        return
    for name, record in personas.cards.items():
        if not (card := reading.row(_Card, record, f"{file}, card {name}")):
            continue
        entries = _entries(card, reading, f"{file}, card {name}")
        # What the user taught the card in use holds whichever persona they choose now.
        is_active = label(name) == label(personas.active)
        taught = [entry for entry in entries if is_active and entry.category not in _OF_THE_PERSONA]
        grown = bullets(entry.text for entry in entries if entry not in taught)
        versions = sorted(card.history, key=lambda version: version.at.timestamp() if version.at else 0)
        yield Card(f"soul-{name}", paragraphs(_EVOLVED.sub("", card.content), grown), [_bare(old) for old in versions])
        yield Notes([_note(entry, card.at or reading.saved_at(file)) for entry in taught], everywhere=True)
    if (file.parent / "state.json").exists():
        reading.skip("soul-evolve's mood and its statistics of turns")


def _file_in(path: Path) -> Path:
    return path / _FILE if path.is_dir() else path


def _bare(version: _Version) -> str:
    return _EVOLVED.sub("", version.content)


def _entries(card: _Card, reading: Reading, where: str) -> list[_Entry]:
    if card.entries is not None:
        return reading.rows(_Entry, card.entries, where)
    lines = (line for section in _EVOLVED.findall(card.content) for line in section.splitlines())
    return reading.rows(_Entry, [{"text": line[2:]} for line in lines if line.startswith("- ")], where)


def _note(entry: _Entry, saved_at: datetime) -> Note:
    return Note(
        ref=entry.id or ref_of(entry.text),
        text=entry.text,
        at=entry.at or saved_at,
        kind="rule" if entry.category in _CORRECTIONS else "preference",
        importance=entry.weight,
        used_at=entry.used_at,
    )
