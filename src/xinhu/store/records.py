"""Reading and writing rows of `memories`."""

import base64
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, delete, func, insert, select, update

from xinhu.errors import NotFoundError
from xinhu.store.feed import View, in_chunks, next_revision
from xinhu.store.tables import GLOBAL, memories, sources, to_datetime
from xinhu.values import Author, Details, Emotion, Kind, Memory, Role, State


class Stage(IntEnum):
    """How far a memory has been worked through. Each step is one transaction, so a kill repeats no work done."""

    STORED = 0
    DIGESTED = 1
    UNSETTLED = 2
    """Slept on before, but something that sleep made of it has since had to go."""
    SLEPT_ON = 3


# Values of the `encoder` column that are no model's identity.
UNENCODED = ""
NOTHING_TO_ENCODE = "-"
# A memory that no index holds.
UNINDEXED = {
    "traits": 0,
    "spans": b"",
    "dates": b"",
    "terms": b"",
    "vectors": b"",
    "encoder": NOTHING_TO_ENCODE,
    "stage": Stage.SLEPT_ON,
}
# What is left of a memory whose text must not be kept: its coordinates.
TOMBSTONE = UNINDEXED | {"state": "erased", "text": "", "speaker": None, "subject": None, "details": None, "charge": 0}
TOMBSTONE |= {"valence": None, "emotion": None}
# The `reason` of a tombstone that a person asked for, which must hold in every copy too.
ERASED = "erased"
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
    "stage": Stage.STORED,
    "noticed": False,
    "charge": 0,
    "subject": None,
    "details": None,
    "valence": None,
    "emotion": None,
}
# Spelt out, because a partial index is not used for a bound parameter.
IS_MESSAGE = memories.c.kind == bindparam("message", "message", literal_execute=True)
IS_ACTIVE = memories.c.state == "active"
IS_CURRENT = IS_ACTIVE & memories.c.superseded_by.is_(None)
_NO_DETAILS = Details()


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
    traits: int
    revision: int
    stage: int
    noticed: bool
    stability: float | None
    importance: float
    charge: float
    reason: str
    superseded_by: str | None
    superseded_at: int | None
    disputed_by: str | None
    settled_at: int | None
    subject: str | None
    valence: float | None
    emotion: Emotion | None
    details: dict[str, Any] | None

    @property
    def moment(self) -> datetime:
        return to_datetime(self.at, self.utc_offset)

    @property
    def is_current(self) -> bool:
        return self.state == "active" and self.superseded_by is None

    @property
    def is_digest(self) -> bool:
        return is_digest(self.author, self.kind)

    @property
    def extra(self) -> Details:
        if not self.details:
            return _NO_DETAILS
        due = self.details.get("due")
        typed: dict[str, Any] = {
            "due": due and datetime.fromisoformat(due),
            "triggers": tuple(self.details.get("triggers", ())),
        }
        return Details(**self.details | typed)

    def memory(self) -> Memory:
        return Memory(
            id=self.id,
            kind=self.kind,
            text=self.text,
            at=self.moment,
            scope="global" if self.workspace_key == GLOBAL else "workspace",
            state=self.state,
            author=self.author,
            session=self.session,
            ref=self.ref,
            role=self.role,
            speaker=self.speaker,
            uses=self.uses,
            superseded_by=self.superseded_by,
            superseded_at=None if self.superseded_at is None else to_datetime(self.superseded_at, self.utc_offset),
            disputed_by=self.disputed_by,
            details=self.extra,
        )


def is_digest(author: Author, kind: Kind) -> bool:
    """True for what sums up other memories, and can be made again from them."""
    return author == "sleep" or kind in ("summary", "growth")


def pack_details(details: Details) -> dict[str, Any] | None:
    given = {field.name: value for field in fields(details) if (value := getattr(details, field.name))}
    return given | ({"due": details.due.isoformat()} if details.due else {}) or None


_RECORDS: Select[*tuple[Any, ...]] = select(*(memories.c[field.name] for field in fields(Record)))
_BY_KEYS = _RECORDS.where(memories.c.key.in_(bindparam("keys", expanding=True))).order_by(memories.c.key)
_TERMS = select(memories.c.key, memories.c.terms).where(memories.c.key.in_(bindparam("keys", expanding=True)))
_RETOUCH = update(memories).where(memories.c.key == bindparam("target"), memories.c.state != "erased")


def new_id() -> str:
    """Random, so that ids from two machines do not clash; short, so that a model copies them whole."""
    return base64.b32encode(os.urandom(10))[:12].decode().lower()


def add(connection: Connection, mind: int, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        shared = _NEW | {"mind_key": mind, "revision": next_revision(connection, mind)}
        connection.execute(insert(memories), [shared | row for row in rows])


def add_one(connection: Connection, mind: int, row: dict[str, Any]) -> Record:
    add(connection, mind, [row])
    return newest(connection, memories.c.id == row["id"])[0]


def change(connection: Connection, mind: int, keys: Sequence[int], **values: Any) -> None:
    values["revision"] = next_revision(connection, mind)
    for chunk in in_chunks(keys):
        connection.execute(update(memories).where(memories.c.key.in_(chunk)).values(values))


def change_each(connection: Connection, mind: int, changes: dict[int, dict[str, Any]]) -> None:
    """Give each key its own derived values, unless it was erased while they were worked out."""
    revision = {"revision": next_revision(connection, mind)}
    retouch(connection, {key: values | revision for key, values in changes.items()})


def retouch(connection: Connection, changes: dict[int, dict[str, Any]]) -> None:
    """`change_each` for columns that no index holds, which therefore need no new revision."""
    if changes:
        connection.execute(_RETOUCH, [{"target": key, **values} for key, values in changes.items()])


def set_stage(connection: Connection, keys: Iterable[int], stage: Stage) -> None:
    for chunk in in_chunks(list(keys)):
        connection.execute(update(memories).where(memories.c.key.in_(chunk)).values(stage=stage))


def keys_at(
    connection: Connection, view: View, stage: Stage, limit: int, *conditions: ColumnElement[bool]
) -> list[int]:
    """The first keys at a stage. One query for each workspace, which the database can answer in key order."""
    statement = select(memories.c.key).where(memories.c.stage == stage, memories.c.mind_key == view.mind, *conditions)
    parts = (statement.where(memories.c.workspace_key == workspace) for workspace in {view.workspace, GLOBAL})
    found = (key for part in parts for key in connection.scalars(part.order_by(memories.c.key).limit(limit)))
    return sorted(found)[:limit]


def terms_by_keys(connection: Connection, keys: Sequence[int]) -> dict[int, bytes]:
    return {key: terms for chunk in in_chunks(keys) for key, terms in connection.execute(_TERMS, {"keys": chunk})}


def by_keys(connection: Connection, keys: Sequence[int]) -> dict[int, Record]:
    rows = (row for chunk in in_chunks(keys) for row in connection.execute(_BY_KEYS, {"keys": chunk}).all())
    return {row[0]: Record(*row) for row in rows}


def newest(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None, skip: int = 0
) -> list[Record]:
    order = memories.c.at.desc(), memories.c.key.desc()
    statement = _RECORDS.where(*conditions).order_by(*order).limit(limit).offset(skip)
    return [Record(*row) for row in connection.execute(statement)]


def oldest(connection: Connection, *conditions: ColumnElement[bool], limit: int) -> list[Record]:
    return [
        Record(*row)
        for row in connection.execute(_RECORDS.where(*conditions).order_by(memories.c.at, memories.c.key).limit(limit))
    ]


def keys_of(connection: Connection, *conditions: ColumnElement[bool]) -> list[int]:
    return sorted(connection.scalars(select(memories.c.key).where(*conditions)))


def with_subject(connection: Connection, view: View, condition: ColumnElement[bool]) -> list[Record]:
    """In the view's own workspace. That is checked here, or the database might search the whole workspace."""
    found = by_keys(connection, keys_of(connection, condition)).values()
    return [item for item in found if (item.mind_key, item.workspace_key) == (view.mind, view.workspace)]


def by_id(connection: Connection, view: View, memory_id: str) -> Record:
    wanted = memory_id.strip().lower()
    found = wanted.isalnum() and newest(
        connection, view.covers(), memories.c.id == wanted, memories.c.state != "erased"
    )
    if not found:
        raise NotFoundError(f"No memory in this workspace and mind has the id {memory_id[:40]!r}.")
    return found[0]


def find(connection: Connection, memory_id: str | None) -> Record | None:
    """In any workspace, so only for ids that the store itself gave."""
    return next(iter(newest(connection, memories.c.id == memory_id)), None) if memory_id else None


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
    # The sums keep the database on the index of coordinates, and off those that would take it through the whole mind.
    here = (memories.c.mind_key + 0 == view.mind) & (memories.c.workspace_key + 0 == view.workspace)
    return here & IS_MESSAGE & (memories.c.session == session)


def cite(connection: Connection, key: int, cited: Iterable[int]) -> None:
    if new := set(cited) - sources_of(connection, [key]):
        connection.execute(insert(sources), [{"memory_key": key, "source_key": source} for source in sorted(new)])


def cite_only(connection: Connection, key: int, cited: Iterable[int]) -> None:
    connection.execute(delete(sources).where(sources.c.memory_key == key))
    cite(connection, key, cited)


def sources_of(connection: Connection, keys: Iterable[int]) -> set[int]:
    return _across(connection, keys, sources.c.memory_key, sources.c.source_key)


def derived_from(connection: Connection, keys: Iterable[int]) -> set[int]:
    return _across(connection, keys, sources.c.source_key, sources.c.memory_key)


def _across(connection: Connection, keys: Iterable[int], near: ColumnElement[int], far: ColumnElement[int]) -> set[int]:
    return {key for part in in_chunks(list(keys)) for key in connection.scalars(select(far).where(near.in_(part)))}
