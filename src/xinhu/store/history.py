"""What has happened to each memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, insert, or_, select

from xinhu.store.tables import history, to_datetime
from xinhu.values import Outcome

Use = Literal["recalled", "restated", "taken up", "confirmed"]
Action = Literal[
    Use,
    Outcome,
    "fired",
    "spoken",
    "doubted",
    "corrected",
    "dated",
    "sunk",
    "superseded",
    "disputed",
    "reinstated",
    "released",
    "rejected",
    "captured",
    "merged",
]


@dataclass(frozen=True, slots=True)
class Event:
    at: datetime
    action: Action
    other_id: str | None


def note(connection: Connection, memory_id: str, action: Action, at: int, other_id: str | None = None) -> None:
    connection.execute(insert(history), {"memory_id": memory_id, "action": action, "at": at, "other_id": other_id})


def of(connection: Connection, memory_id: str) -> list[Event]:
    statement = select(*history.c["at", "action", "other_id"]).where(history.c.memory_id == memory_id)
    return [Event(to_datetime(at), *rest) for at, *rest in connection.execute(statement.order_by(history.c.key))]


def take_released_by(connection: Connection, ids: Sequence[str]) -> list[tuple[str, str]]:
    """Each memory that became current again when one of these was forgotten, and which."""
    released = delete(history).where(history.c.other_id.in_(ids), history.c.action == "released")
    return [(old, new) for old, new in connection.execute(released.returning(*history.c["memory_id", "other_id"]))]


def blank(connection: Connection, ids: Sequence[str]) -> None:
    connection.execute(delete(history).where(or_(history.c.memory_id.in_(ids), history.c.other_id.in_(ids))))
