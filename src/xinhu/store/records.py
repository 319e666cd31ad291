"""Reading and writing rows of `memories`."""

import base64
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, insert, select, update

from xinhu.errors import NotFoundError
from xinhu.store.feed import View, in_chunks, next_revision
from xinhu.store.tables import GLOBAL, memories, sources, to_datetime
from xinhu.values import Author, Kind, Memory, Role, State

# Values of the `encoder` column that are no model's identity.
UNENCODED = ""
NOTHING_TO_ENCODE = "-"
# What is left of a memory whose text must not be kept: its coordinates.
TOMBSTONE = {
    "state": "erased",
    "text": "",
    "speaker": None,
    "traits": 0,
    "spans": b"",
    "dates": b"",
    "terms": b"",
    "vectors": b"",
    "encoder": NOTHING_TO_ENCODE,
}
_NEW = {
    "state": "active",
    "session": None,
    "ref": None,
    "role": None,
    "speaker": None,
    "echo": False,
    "uses": 0,
    "reader": 0,
    "encoder": UNENCODED,
    "vectors": b"",
}
# Spelt out, because a partial index is not used for a bound parameter.
IS_MESSAGE = memories.c.kind == bindparam("message", "message", literal_execute=True)
IS_ACTIVE = memories.c.state == "active"


@dataclass(slots=True)
class Record:
    key: int
    id: str
    mind_key: int
    workspace_key: int
    kind: Kind
    state: State
    author: Author
    at: int
    utc_offset: int
    session: str | None
    ref: str | None
    role: Role | None
    speaker: str | None
    uses: int
    used_at: int | None
    forgotten_with: int | None
    spans: bytes
    text: str

    def memory(self) -> Memory:
        return Memory(
            id=self.id,
            kind=self.kind,
            text=self.text,
            at=to_datetime(self.at, self.utc_offset),
            scope="global" if self.workspace_key == GLOBAL else "workspace",
            state=self.state,
            author=self.author,
            session=self.session,
            ref=self.ref,
            role=self.role,
            speaker=self.speaker,
            uses=self.uses,
        )


_RECORDS: Select[*tuple[Any, ...]] = select(*(memories.c[field.name] for field in fields(Record)))
_BY_KEYS = _RECORDS.where(memories.c.key.in_(bindparam("keys", expanding=True)))


def new_id() -> str:
    """Random, so that ids from two machines do not clash; short, so that a model copies them whole."""
    return base64.b32encode(os.urandom(10))[:12].decode().lower()


def add(connection: Connection, mind: int, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        shared = _NEW | {"mind_key": mind, "revision": next_revision(connection, mind)}
        connection.execute(insert(memories), [shared | row for row in rows])


def change(connection: Connection, mind: int, keys: Sequence[int], **values: Any) -> None:
    values["revision"] = next_revision(connection, mind)
    for chunk in in_chunks(keys):
        connection.execute(update(memories).where(memories.c.key.in_(chunk)).values(values))


def change_each(connection: Connection, mind: int, changes: dict[int, dict[str, Any]]) -> None:
    """Give each key its own derived values, unless it was erased while they were worked out."""
    statement = update(memories).where(memories.c.key == bindparam("target"), memories.c.state != "erased")
    revision = next_revision(connection, mind)
    connection.execute(statement, [{"target": key, "revision": revision, **values} for key, values in changes.items()])


def by_keys(connection: Connection, keys: Sequence[int]) -> dict[int, Record]:
    rows = (row for chunk in in_chunks(keys) for row in connection.execute(_BY_KEYS, {"keys": chunk}).all())
    return {row[0]: Record(*row) for row in rows}


def newest(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None, skip: int = 0
) -> list[Record]:
    order = memories.c.at.desc(), memories.c.key.desc()
    statement = _RECORDS.where(*conditions).order_by(*order).limit(limit).offset(skip)
    return [Record(*row) for row in connection.execute(statement)]


def by_id(connection: Connection, view: View, memory_id: str) -> Record:
    wanted = memory_id.strip().lower()
    found = wanted.isalnum() and newest(
        connection, view.covers(), memories.c.id == wanted, memories.c.state != "erased"
    )
    if not found:
        raise NotFoundError(f"No memory in this workspace and mind has the id {memory_id[:40]!r}.")
    return found[0]


def count(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count()).select_from(memories).where(*conditions)).scalar_one()


def count_by_kind(connection: Connection, keys: Sequence[int] | None, *conditions: ColumnElement[bool]) -> Counter[str]:
    """Among `keys`, if there are any given."""
    statement = select(memories.c.kind, func.count()).where(*conditions).group_by(memories.c.kind)
    parts = [statement] if keys is None else [statement.where(memories.c.key.in_(chunk)) for chunk in in_chunks(keys)]
    return sum((Counter(dict(connection.execute(part).all())) for part in parts), Counter())


def last_key(connection: Connection) -> int:
    return int(connection.execute(select(func.max(memories.c.key))).scalar() or 0)


def in_session(view: View, session: str) -> ColumnElement[bool]:
    return view.covers() & IS_MESSAGE & (memories.c.session == session)


def cite(connection: Connection, key: int, source: int) -> None:
    if source not in sources_of(connection, [key]):
        connection.execute(insert(sources).values(memory_key=key, source_key=source))


def sources_of(connection: Connection, keys: Iterable[int]) -> set[int]:
    return set(connection.execute(select(sources.c.source_key).where(sources.c.memory_key.in_(keys))).scalars())


def derived_from(connection: Connection, keys: Iterable[int]) -> set[int]:
    return set(connection.execute(select(sources.c.memory_key).where(sources.c.source_key.in_(keys))).scalars())
