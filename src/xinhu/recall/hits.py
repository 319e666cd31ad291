"""Ranked slots to the hits that a caller sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from xinhu.language.passages import Span
from xinhu.language.reading import unpack_spans
from xinhu.recall.ranking import Ranked
from xinhu.store import records
from xinhu.store.records import Record
from xinhu.values import Hit

MAX_HIT_CHARS = 600


@dataclass(frozen=True, slots=True)
class Entry:
    ranked: Ranked
    record: Record
    hit: Hit

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and other.record.key == self.record.key

    @property
    def spans(self) -> list[Span]:
        return unpack_spans(self.record.spans)

    def rescored(self, reason: str, gain: float, confidence: float | None = None) -> Entry:
        ranked = self.ranked
        why = ranked.why | {reason: round(ranked.why.get(reason, 0) + gain, 3)}
        sure = ranked.confidence if confidence is None else confidence
        return entry_of(self.record, Ranked(ranked.key, ranked.slot, ranked.passage, ranked.score + gain, sure, why))


def load_hits(connection: Connection, ranked: Sequence[Ranked]) -> list[Entry]:
    return paired(ranked, records.by_keys(connection, [item.key for item in ranked]))


def paired(ranked: Sequence[Ranked], found: dict[int, Record]) -> list[Entry]:
    """A memory drawn from one message and that message are one hit, in the place of the better of the two."""
    entries: dict[object, Entry] = {}
    for item in ranked:
        record = found[item.key]
        if record.state != "active":
            continue
        place = (record.session, record.ref) if record.ref else record.key
        if twin := entries.get(place):
            if record.kind == "message":
                continue
            if twin.record.kind == "message":
                item = replace(twin.ranked, key=item.key, slot=item.slot, passage=item.passage)
            else:
                place = record.key
        entries[place] = entry_of(record, item)
    return list(entries.values())


def entry_of(record: Record, ranked: Ranked) -> Entry:
    text = record.text
    if len(text) > MAX_HIT_CHARS:
        start, end = unpack_spans(record.spans)[ranked.passage]
        text = text[start:end].strip()
    hit = Hit(
        id=record.id,
        kind=record.kind,
        text=text,
        at=record.moment,
        session=record.session,
        ref=record.ref,
        role=record.role,
        speaker=record.speaker,
        author=record.author,
        score=ranked.score,
        confidence=ranked.confidence,
        why=ranked.why,
        emotion=record.emotion,
        superseded_by=record.superseded_by,
        disputed_by=record.disputed_by,
        details=record.extra,
    )
    return Entry(ranked, record, hit)
