"""Giving vectors to the memories that lack those of the current encoder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, or_, select

from xinhu.errors import EncoderError
from xinhu.language.encoding.encoder import Encoder
from xinhu.language.reading import unpack_spans
from xinhu.store import marks, records
from xinhu.store.database import Database
from xinhu.store.feed import in_chunks
from xinhu.store.records import NOTHING_TO_ENCODE, Record
from xinhu.store.tables import memories

_MEMORIES_PER_BATCH = 64
_FAILURES_BEFORE_GIVING_UP = 3
_AGREED = "encoder of all homes"


def lacks_vectors(identity: str) -> ColumnElement[bool]:
    # Ranges, unlike `!=`, let the database skip the rows that are done.
    column = memories.c.encoder
    return or_(column < NOTHING_TO_ENCODE, (column > NOTHING_TO_ENCODE) & (column < identity), column > identity)


def waiting(connection: Connection, identity: str) -> list[int]:
    """Newest first: what was just said is the likeliest to be needed."""
    return sorted(connection.execute(select(memories.c.key).where(lacks_vectors(identity))).scalars(), reverse=True)


_KEYS_OF_IDS = select(memories.c.key, memories.c.encoder).where(memories.c.id.in_(bindparam("ids", expanding=True)))


def waiting_among(connection: Connection, identity: str, ids: Sequence[str]) -> list[int]:
    rows = (row for batch in in_chunks(ids) for row in connection.execute(_KEYS_OF_IDS, {"ids": batch}).all())
    return [key for key, encoder in rows if encoder not in (identity, NOTHING_TO_ENCODE)]


def within(connection: Connection, keys: Sequence[int], characters: int) -> list[int]:
    """As many as fit, the newest first, passing over any that is too long for the room that is left."""
    lengths = select(memories.c.key, func.length(memories.c.text)).where(memories.c.key.in_(keys))
    fitting = []
    for key, length in connection.execute(lengths.order_by(memories.c.key.desc())):
        if length <= characters:
            fitting.append(key)
            characters -= length
    return fitting


def agree_on(database: Database, identity: str) -> None:
    """A row has one model's vectors. Homes with two models would take turns at replacing them, for ever."""
    if database.is_shared:
        with database.write() as connection:
            marks.put(connection, _AGREED, identity)


def clash(database: Database, identity: str) -> str | None:
    """Why this home may not store its model's vectors. The first model on a shared database becomes the agreed one."""
    if not database.is_shared:
        return None
    with database.read() as connection:
        agreed = marks.get(connection, _AGREED)
    if agreed is None:
        agree_on(database, identity)
    if agreed in (None, identity):
        return None
    return (
        f"Recall is by words only. This database's vectors are those of {agreed}, not {identity}. "
        "Give every home the same `encoder` settings; `xinhu model fetch` changes the vectors to this home's model."
    )


def encode(database: Database, encoder: Encoder, keys: Sequence[int], threads: int) -> Iterator[int]:
    """Encode and store a batch at a time, yielding each batch's size, so that a kill loses little.

    A text that the encoder refuses stays in the backlog and spoils no other. Its error is raised at the end.
    """
    failure: EncoderError | None = None
    for some in batched(keys, _MEMORIES_PER_BATCH, strict=False):
        if problem := clash(database, encoder.identity):
            raise EncoderError(problem)
        with database.read() as connection:
            found = records.by_keys(connection, some)
        batch = [record for record in found.values() if record.spans]
        try:
            vectors = _encode_together(encoder, batch, threads)
        except EncoderError as error:
            failure, vectors = error, _encode_apart(encoder, batch)
            if not vectors and len(batch) >= _FAILURES_BEFORE_GIVING_UP:
                break
        _save(database, encoder.identity, [(found[key], packed) for key, packed in vectors.items()])
        yield len(found)
    if failure:
        raise failure


def _encode_together(encoder: Encoder, batch: Sequence[Record], threads: int) -> dict[int, bytes]:
    passages = [[record.text[start:end] for start, end in unpack_spans(record.spans)] for record in batch]
    texts = list(dict.fromkeys(text for group in passages for text in group))
    vectors = dict(zip(texts, encoder.encode(texts, threads), strict=True)) if texts else {}
    return {
        record.key: b"".join(vectors[text].tobytes() for text in group)
        for record, group in zip(batch, passages, strict=True)
    }


def _encode_apart(encoder: Encoder, batch: Sequence[Record]) -> dict[int, bytes]:
    vectors: dict[int, bytes] = {}
    for tried, record in enumerate(batch, start=1):
        try:
            vectors |= _encode_together(encoder, [record], 1)
        except EncoderError:
            if tried >= _FAILURES_BEFORE_GIVING_UP and not vectors:
                break
    return vectors


def _save(database: Database, identity: str, encoded: Sequence[tuple[Record, bytes]]) -> None:
    by_mind: dict[int, dict[int, dict[str, Any]]] = defaultdict(dict)
    for record, packed in encoded:
        by_mind[record.mind_key][record.key] = {"encoder": identity, "vectors": packed}
    for mind, changes in by_mind.items():
        with database.write() as connection:
            records.change_each(connection, mind, changes)
