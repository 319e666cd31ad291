"""The change feed. Every write to a memory carries its mind's next revision, so any process can catch up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, func, or_, select, update

from xinhu.store.tables import GLOBAL, marks, memories, minds

AnyRow = Row[*tuple[Any, ...]]

# The key of a mind or workspace that holds nothing yet. No row has it.
UNKNOWN = -1
_KEYS_PER_QUERY = 2000
EPOCH = "restored at revision"
_EPOCH = select(marks.c.value).where(marks.c.name == EPOCH)


@dataclass(frozen=True, slots=True)
class View:
    """A workspace's memories and the global ones; with no workspace, all of the mind's."""

    mind: int
    workspace: int | None

    def holds(self, mind: int, workspace: int) -> bool:
        return mind == self.mind and (self.workspace is None or workspace in (self.workspace, GLOBAL))

    def covers(self) -> ColumnElement[bool]:
        if self.workspace is None:
            return memories.c.mind_key == self.mind
        return and_(memories.c.mind_key == self.mind, memories.c.workspace_key.in_((self.workspace, GLOBAL)))


def next_revision(connection: Connection, mind: int) -> int:
    """The row lock that this takes makes a mind's revisions commit in order."""
    statement = update(minds).where(minds.c.key == mind).values(revision=minds.c.revision + 1)
    return int(connection.execute(statement.returning(minds.c.revision)).scalar_one())


def revision_of(connection: Connection, mind: int) -> int:
    return int(connection.execute(select(minds.c.revision).where(minds.c.key == mind)).scalar_one())


def epoch_of(connection: Connection) -> int:
    """The revision that the last restore gave every mind, beyond all before it. What was read earlier is void."""
    return int(connection.scalar(_EPOCH) or 0)


_CHANGED = select(memories.c.key).where(
    memories.c.mind_key == bindparam("mind"), memories.c.revision > bindparam("since")
)
_CHANGED_HERE = _CHANGED.where(
    or_(memories.c.workspace_key == bindparam("workspace"), memories.c.workspace_key == GLOBAL)
)
_INDEXED = select(
    *memories.c["key", "kind", "state", "at", "session", "role", "speaker", "echo"],
    *memories.c["reader", "traits", "encoder", "spans", "dates", "terms", "vectors"],
    *memories.c["workspace_key", "author"],
)
# Positions, since looking up a name in each of a million rows takes a second.
KIND, READER, *READING = map(_INDEXED.selected_columns.keys().index, ("kind", "reader", "spans", "terms", "dates"))
_INDEXED_RUN = _INDEXED.where(memories.c.key.between(bindparam("first"), bindparam("last"))).order_by(memories.c.key)
_INDEXED_BY_KEY = _INDEXED.where(memories.c.key.in_(bindparam("keys", expanding=True))).order_by(memories.c.key)


def changed_keys(connection: Connection, view: View, since: int) -> list[int]:
    statement = _CHANGED if view.workspace is None else _CHANGED_HERE
    found = connection.execute(statement, {"mind": view.mind, "workspace": view.workspace, "since": since})
    return sorted(found.scalars().all())


def indexed_rows(connection: Connection, keys: Sequence[int]) -> Sequence[AnyRow]:
    """What an index holds of each memory, which is everything but its text, for ascending keys."""
    if keys[-1] - keys[0] < len(keys):
        # An unbroken run, as most are, needs no parameter for each key.
        return connection.execute(_INDEXED_RUN, {"first": keys[0], "last": keys[-1]}).all()
    return connection.execute(_INDEXED_BY_KEY, {"keys": keys}).all()


def some_encoder(connection: Connection) -> str:
    return str(connection.execute(select(func.max(memories.c.encoder))).scalar())


def in_chunks[Key: (int, str)](keys: Sequence[Key]) -> Iterator[Sequence[Key]]:
    """Databases limit how many values one statement may carry."""
    return batched(keys, _KEYS_PER_QUERY, strict=False)
