"""Verdicts on recalls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from xinhu.store.feed import View, next_revision
from xinhu.store.tables import verdicts
from xinhu.values import Verdict


@dataclass(frozen=True, slots=True)
class Judged:
    """That a memory was, or was not, the answer to a query of these hashed terms."""

    memory_key: int
    right: bool
    terms: frozenset[int]


_BETWEEN = (
    select(*verdicts.c["key", "memory_key", "verdict", "terms", "workspace_key"])
    .where(verdicts.c.mind_key == bindparam("mind"), verdicts.c.revision.between(bindparam("first"), bindparam("last")))
    .order_by(verdicts.c.revision)
)
_OF_NO_MEMORY: dict[str, Any] = {"memory_key": None, "terms": []}


def add(connection: Connection, view: View, **values: Any) -> None:
    place = {"mind_key": view.mind, "workspace_key": view.workspace, "revision": next_revision(connection, view.mind)}
    connection.execute(insert(verdicts).values(place | values))


def given_on(connection: Connection, memory_key: int) -> dict[int, Verdict]:
    """By key, the oldest first."""
    given = select(verdicts.c.key, verdicts.c.verdict).where(verdicts.c.memory_key == memory_key)
    return dict(connection.execute(given.order_by(verdicts.c.revision)).all())


def withdraw(connection: Connection, mind: int, key: int) -> None:
    """The row stays, with a new revision, which is how other processes come to hear of it."""
    values = _OF_NO_MEMORY | {"verdict": "withdrawn", "revision": next_revision(connection, mind)}
    connection.execute(update(verdicts).where(verdicts.c.key == key).values(values))


def catch_up(connection: Connection, view: View, known: dict[int, Judged], since: int, until: int) -> None:
    """`known` is by key, the oldest first."""
    rows = connection.execute(_BETWEEN, {"mind": view.mind, "first": since + 1, "last": until})
    for key, memory_key, verdict, terms, place in rows:
        if memory_key is None:
            known.pop(key, None)
        elif view.workspace in (None, place):
            known[key] = Judged(memory_key, verdict != "wrong", frozenset(terms))


def ranks(connection: Connection, mind: int) -> Sequence[int | None]:
    """For each of the person's hits and misses, where the right memory stood."""
    judged = verdicts.c.mind_key == mind, verdicts.c.verdict.in_(("hit", "miss")), verdicts.c.author == "human"
    return connection.execute(select(verdicts.c.rank).where(*judged)).scalars().all()


def blank(connection: Connection, memory_keys: Sequence[int]) -> None:
    connection.execute(update(verdicts).where(verdicts.c.memory_key.in_(memory_keys)).values(_OF_NO_MEMORY))
