"""The layer of the persona that grows. Each entry is a memory that cites its evidence, and fades if it was inferred."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.language.concepts import fingerprint
from xinhu.language.script import fold
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.wordlists import regex_of
from xinhu.memory import digests, retention, strength
from xinhu.memory.digests import Digest
from xinhu.memory.writing import Draft
from xinhu.persona import evidence
from xinhu.persona.evidence import Bar, Observation
from xinhu.store import history, records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, GLOBAL, memories, to_microseconds
from xinhu.values import Category, Details


@dataclass(frozen=True, slots=True)
class Terms:
    weight: float
    half_life: float | None
    bar: Bar
    chars: int = 160


TERMS: dict[Category, Terms] = {
    "correction": Terms(1.0, None, evidence.STATED, 320),
    "repeat": Terms(0.9, None, evidence.STATED, 320),
    "preference": Terms(0.6, 90, evidence.STATED, 320),
    "habit": Terms(0.5, 60, evidence.PATTERN),
    "character": Terms(0.45, 45, evidence.PATTERN),
    "belief": Terms(0.6, 180, evidence.SELF_KNOWLEDGE, 90),
    "tone": Terms(0.7, 180, evidence.SELF_KNOWLEDGE, 200),
    "ring": Terms(0.5, 180, Bar(pieces=3, days=3)),
    "portrait": Terms(0.7, 180, evidence.SELF_KNOWLEDGE, 300),
}
FADED_BELOW = 0.3
_CITED, _RINGS_A_WEEK = 12, 2
_ALIKE, _MOST_ALTERED = 0.5, 0.2
_BELIEFS_OF_A_PORTRAIT, _BETWEEN_PORTRAITS = 4, 7 * DAY


def weight_of(entry: Record, now: datetime) -> float:
    return entry.importance * strength.brightness_of(entry, to_microseconds(now))


def in_force(entries: Iterable[Record], now: datetime) -> list[Record]:
    """The weightiest first. Of tones and portraits only the latest counts, so rolling one back brings the last back."""
    living = [item for item in entries if item.kind == "growth" and weight_of(item, now) >= FADED_BELOW]
    latest = {item.extra.category: item for item in sorted(living, key=lambda item: (item.at, item.key))}
    kept = (
        item
        for item in living
        if item.extra.category not in ("tone", "portrait") or item is latest[item.extra.category]
    )
    return sorted(kept, key=lambda item: (-weight_of(item, now), -item.key))


def entries_of(connection: Connection, view: View) -> list[Record]:
    return records.newest(connection, view.covers(), memories.c.kind == "growth", records.IS_CURRENT)


def grow(
    connection: Connection,
    view: View,
    category: Category,
    text: str,
    observations: Sequence[Observation],
    now: datetime,
    *,
    subject: str | None = None,
) -> Record | None:
    """The one way in. A `subject` marks an entry that statistics made, in words of Xinhu's own; only those may be
    global. None if a person has rolled that one back.
    """
    terms, draft = TERMS[category], Draft(text, "growth", "workspace", details=Details(category=category)).cleaned()
    if lacking := evidence.shortfall(observations, terms.bar):
        raise InputError(lacking)
    if len(draft.text) > terms.chars or "\n" in draft.text:
        raise InputError(f"It must be one line of at most {terms.chars} characters.")
    if terms.bar is not evidence.STATED and regex_of("growth", "performs").search(fold(text)):
        raise InputError("An entry says how to act. It claims no feelings, attachment or merits.")
    known = [item for item in entries_of(connection, view) if item.extra.category == category]
    _check_pace(connection, view, category, draft.text, in_force(known, now), now)
    sources = list(
        records.by_keys(connection, [item.memory_key for item in observations if item.supports][-_CITED:]).values()
    )
    if same := next((item for item in known if _is_same(item, draft.text, subject)), None):
        return _confirm(connection, same, sources, now)
    place = View(view.mind, GLOBAL) if subject and terms.bar is evidence.PATTERN else view
    digest = Digest(
        subject or f"growth {fingerprint(text)}", draft, now, sources, author="sleep" if subject else "model"
    )
    if record := digests.keep(connection, place, digest):
        stability = terms.half_life and terms.half_life / retention.HALF_LIFE_PER_STABILITY
        records.change(connection, view.mind, [record.key], importance=terms.weight, stability=stability)
    return record and records.by_keys(connection, [record.key])[record.key]


def refute(connection: Connection, entry: Record, now: datetime) -> None:
    records.change(connection, entry.mind_key, [entry.key], importance=max(entry.importance - 0.15, 0))
    history.note(connection, entry.id, "doubted", to_microseconds(now))


def _is_same(entry: Record, text: str, subject: str | None) -> bool:
    if (
        subject
        or entry.extra.category in ("tone", "portrait")
        or TERMS[entry.extra.category or "tone"].bar is evidence.STATED
    ):
        return entry.subject == (subject or f"growth {fingerprint(text)}")
    first, second = (set(filter(is_whole_word, terms_of(each))) for each in (entry.text, text))
    negations = {bool(regex_of("concepts", "negation").search(fold(each))) for each in (entry.text, text)}
    return len(negations) == 1 and len(first & second) >= _ALIKE * len(first | second)


def _confirm(connection: Connection, entry: Record, sources: Sequence[Record], now: datetime) -> Record:
    """Only new evidence adds weight, and sets the clock back."""
    keys = {source.key for source in sources}
    if keys - records.sources_of(connection, [entry.key]):
        values = {
            "importance": min(entry.importance + 0.1, max(entry.importance, 0.95)),
            "used_at": to_microseconds(now),
        }
        records.change(connection, entry.mind_key, [entry.key], **values)
        records.cite(connection, entry.key, keys)
        history.note(connection, entry.id, "confirmed", to_microseconds(now))
    return records.by_keys(connection, [entry.key])[entry.key]


def _check_pace(
    connection: Connection, view: View, category: Category, text: str, present: Sequence[Record], now: datetime
) -> None:
    if category == "tone" and present and SequenceMatcher(None, present[0].text, text).ratio() < 1 - _MOST_ALTERED:
        raise InputError(f"A revision may alter a fifth of the tone at most. It is now: {present[0].text}")
    if category == "ring" and sum(abs(to_microseconds(now) - item.at) < 7 * DAY for item in present) >= _RINGS_A_WEEK:
        raise InputError(f"At most {_RINGS_A_WEEK} rings grow in a week.")
    if category == "portrait":
        beliefs = [item for item in in_force(entries_of(connection, view), now) if item.extra.category == "belief"]
        if len(beliefs) < _BELIEFS_OF_A_PORTRAIT or (
            present and abs(to_microseconds(now) - present[0].at) < _BETWEEN_PORTRAITS
        ):
            raise InputError(f"A portrait needs {_BELIEFS_OF_A_PORTRAIT} beliefs, and a week since the last.")
