"""Ranked slots to the hits that a caller sees."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from xinhu.language.reading import unpack_spans
from xinhu.recall.ranking import Ranked
from xinhu.store import records
from xinhu.store.records import Record
from xinhu.store.tables import to_datetime
from xinhu.values import Hit

MAX_HIT_CHARS = 600


def load_hits(connection: Connection, ranked: Sequence[Ranked]) -> list[tuple[Ranked, Hit]]:
    """A memory drawn from one message and that message are one hit, in the place of the better of the two."""
    found = records.by_keys(connection, [item.key for item in ranked])
    hits: dict[object, tuple[Ranked, Hit]] = {}
    for item in ranked:
        record = found[item.key]
        if record.state != "active":
            continue
        place = (record.session, record.ref) if record.ref else record.key
        if twin := hits.get(place):
            if record.kind == "message":
                continue
            if twin[1].kind == "message":
                item = replace(twin[0], key=item.key, slot=item.slot, passage=item.passage)
            else:
                place = record.key
        hits[place] = item, _hit(record, item)
    return list(hits.values())


def _hit(record: Record, ranked: Ranked) -> Hit:
    text = record.text
    if len(text) > MAX_HIT_CHARS:
        start, end = unpack_spans(record.spans)[ranked.passage]
        text = text[start:end].strip()
    return Hit(
        id=record.id,
        kind=record.kind,
        text=text,
        at=to_datetime(record.at, record.utc_offset),
        session=record.session,
        ref=record.ref,
        role=record.role,
        speaker=record.speaker,
        author=record.author,
        score=ranked.score,
        confidence=ranked.confidence,
        why=ranked.why,
    )
