"""One project's store of cerebrum. That of the host's start-up folder also holds its self."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any, get_args

import numpy as np
from pydantic import Field

from xinhu.transfer.sources.neutral import Advice, Card, Hashed, Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import (
    Label,
    Moment,
    Reading,
    Row,
    Words,
    bullets,
    json_of,
    opening_keys,
    paragraphs,
)
from xinhu.values import Kind
from xinhu.values.temper import Preset

NAME = "cerebrum"
_KINDS: dict[str, Kind] = {"semantic": "insight", "explicit": "fact"}
_LINK_WEIGHT = 0.5
_MEMORY_FILES = "episodes.jsonl", "skills.json", "intentions.json"
_OWN_FIELDS = {"salience", "stability", "vividness", "affect", "concepts", "rawseqs"}


class _Episode(Row):
    id: str
    text: str
    at: Moment = None
    kind: Label = "episodic"
    tags: Words = Field([])
    importance: float = 0.3
    stability: float | None = None
    retrievals: int = 0
    accessed: Moment = Field(None, alias="lastAccess")
    reviewed: Moment = Field(None, alias="lastReviewAt")
    links: Words = Field([])
    is_schema: bool = Field(False, alias="schema")
    resident: bool = False


class _Review(Row):
    id: str
    stability: float | None = Field(None, alias="S")
    last: Moment = None
    n: int | None = None
    is_schema: bool = Field(False, alias="schema")


class _Forgotten(Row):
    id: str


class _Skill(Row):
    id: str = ""
    when: Words = Field([])
    do: str
    strength: float | None = None
    uses: int = 0
    at: Moment = None


class _Intention(Row):
    id: str = ""
    trigger: Words = Field([])
    action: str
    due: Moment = Field(None, alias="dueAt")
    done: bool = False
    at: Moment = Field(None, alias="createdAt")


class _Self(Row):
    identity: Any = ""
    values: Any = ""
    goals: Any = ""


class _Personality(Row):
    preset: Label = ""


def recognises(path: Path) -> bool:
    """Another program may have an episodes.jsonl too, so it takes one of cerebrum's own fields, or its folder."""
    if path.parent.name == NAME and any((path / name).is_file() for name in _MEMORY_FILES):
        return True
    keys = opening_keys(path / "episodes.jsonl")
    return ({"id", "text"} <= keys and bool(keys & _OWN_FIELDS)) or "genome" in opening_keys(path / "personality.json")


def read(path: Path, reading: Reading) -> Iterator[Item]:
    saved_at = reading.saved_at(path)
    notes = [*_episodes(path, reading, saved_at), *_prospects(path, reading, saved_at)]
    yield Notes(notes, project=Hashed(path, lambda folder: slug_of(folder) == path.name))
    if own := reading.row(_Self, json_of(path / "self.json", {}), path / "self.json"):
        yield Card(NAME, paragraphs(*_phrases(own.identity), bullets(_phrases([own.values, own.goals]))))
    personality = reading.row(_Personality, json_of(path / "personality.json", {}), path / "personality.json")
    if personality and personality.preset in get_args(Preset):
        yield Advice(f"`xinhu preset {personality.preset}` chooses the traits that cerebrum began with.")
    if (path / "concepts.json").exists() or (path / "affect.json").exists():
        reading.skipped["cerebrum's mood, and its graph of concepts, which Xinhu works out anew"] = 1


def slug_of(folder: str) -> str:
    """The name that cerebrum gives a project's store. JavaScript hashes UTF-16 units."""
    code = 0
    for unit in np.frombuffer(folder.encode("utf-16-le", "surrogatepass"), "<u2").tolist():
        code = (code * 31 + unit) % 2**32
    base = re.sub(r"[^\w.-]+", "-", PureWindowsPath(folder).name).strip("-") or "workspace"
    return f"{base[:48]}-{np.base_repr(code, 36).lower()[:6]}"


def _episodes(folder: Path, reading: Reading, saved_at: datetime) -> list[Note]:
    notes = {
        episode.id: Note(
            ref=episode.id,
            text=episode.text,
            at=episode.at or saved_at,
            kind=_KINDS.get(episode.kind, "event"),
            cues=episode.tags,
            importance=episode.importance,
            stability=episode.stability,
            permanent=episode.is_schema or episode.resident,
            uses=episode.retrievals,
            used_at=episode.reviewed or episode.accessed,
            links=[(other, _LINK_WEIGHT) for other in episode.links],
        )
        for episode in reading.lines(_Episode, folder / "episodes.jsonl")
    }
    for review in reading.lines(_Review, folder / "reviews.jsonl"):
        if note := notes.get(review.id):
            note.stability, note.used_at = review.stability or note.stability, review.last or note.used_at
            note.uses, note.permanent = review.n or note.uses, review.is_schema or note.permanent
    for gone in reading.lines(_Forgotten, folder / "forgot.jsonl"):
        notes[gone.id] = Note(ref=gone.id, text="", at=saved_at, removed=True)
    return list(notes.values())


def _prospects(folder: Path, reading: Reading, saved_at: datetime) -> Iterator[Note]:
    for skill in reading.rows(_Skill, json_of(file := folder / "skills.json", []), file):
        ref, at = ref_of(folder.name, skill.id or skill.do), skill.at or saved_at
        yield Note(
            ref=ref, text=skill.do, at=at, kind="skill", cues=skill.when, importance=skill.strength, uses=skill.uses
        )
    for wish in reading.rows(_Intention, json_of(file := folder / "intentions.json", []), file):
        yield Note(
            ref=ref_of(folder.name, wish.id or wish.action),
            text=wish.action,
            at=wish.at or saved_at,
            kind="intention" if wish.trigger or wish.due else "plan",
            cues=wish.trigger,
            due=wish.due,
            outcome="done" if wish.done else None,
            sunk=wish.done,
        )


def _phrases(value: object) -> list[str]:
    """The words of a field that may be a sentence, a list of them, or an object."""
    if isinstance(value, dict):
        value = [value.get("text") or value.get("label")] if {"text", "label"} & value.keys() else list(value.values())
    if isinstance(value, list):
        return [phrase for item in value for phrase in _phrases(item)]
    return [value] if isinstance(value, str) and value.strip() else []
