"""Verdicts on recalls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from xinhu.store.feed import View, next_revision
from xinhu.store.tables import verdicts


@dataclass(frozen=True, slots=True)
class Judged:
    """That a memory was, or was not, the answer to a query of these hashed terms."""

    memory_key: int
    right: bool
    terms: frozenset[int]


_BETWEEN = (
    select(*verdicts.c["memory_key", "verdict", "terms", "workspace_key"])
    .where(verdicts.c.mind_key == bindparam("mind"), verdicts.c.revision.between(bindparam("first"), bindparam("last")))
    .where(verdicts.c.memory_key.is_not(None))
    .order_by(verdicts.c.revision)
)


def add(connection: Connection, view: View, **values: Any) -> None:
    place = {"mind_key": view.mind, "workspace_key": view.workspace, "revision": next_revision(connection, view.mind)}
    connection.execute(insert(verdicts).values(place | values))


def between(connection: Connection, view: View, since: int, until: int) -> list[Judged]:
    rows = connection.execute(_BETWEEN, {"mind": view.mind, "first": since + 1, "last": until})
    return [
        Judged(key, verdict != "wrong", frozenset(terms))
        for key, verdict, terms, place in rows
        if view.workspace in (None, place)
    ]


def ranks(connection: Connection, mind: int) -> Sequence[int | None]:
    """For each of the person's hits and misses, where the right memory stood."""
    judged = verdicts.c.mind_key == mind, verdicts.c.verdict != "wrong", verdicts.c.author == "human"
    return connection.execute(select(verdicts.c.rank).where(*judged)).scalars().all()


def blank(connection: Connection, memory_keys: Sequence[int]) -> None:
    connection.execute(update(verdicts).where(verdicts.c.memory_key.in_(memory_keys)).values(memory_key=None, terms=[]))
