"""Sessions: their stable text, and the record of what each has been shown."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select, update

from xinhu.store.feed import View
from xinhu.store.tables import injections, memories, sessions, to_datetime, to_microseconds
from xinhu.values import Channel, Injection


@dataclass(slots=True)
class Session:
    key: int
    off_record: bool
    view_from: int
    stable: str | None
    stable_persona: str | None
    stable_revision: int | None
    tone: str | None = None
    lore: list[int] | None = None


@dataclass(frozen=True, slots=True)
class Shown:
    """A memory put before a session's model, with the ranker's reasons if it was recalled."""

    key: int
    confidence: float | None = None
    why: dict[str, float] | None = None


_FIND = select(*(sessions.c[field.name] for field in fields(Session))).where(
    sessions.c.mind_key == bindparam("mind"),
    sessions.c.workspace_key == bindparam("workspace"),
    sessions.c.name == bindparam("name"),
)
_IN_VIEW = select(injections.c.memory_key).where(injections.c.session_key == bindparam("session"), injections.c.in_view)


def find(connection: Connection, view: View, name: str) -> Session | None:
    row = connection.execute(_FIND, {"mind": view.mind, "workspace": view.workspace, "name": name}).first()
    return Session(*row) if row else None


def ensure(connection: Connection, view: View, name: str) -> Session:
    if session := find(connection, view, name):
        return session
    values = {"mind_key": view.mind, "workspace_key": view.workspace, "name": name, "off_record": False, "view_from": 0}
    key = connection.execute(insert(sessions).returning(sessions.c.key), values).scalar_one()
    return Session(key, off_record=False, view_from=0, stable=None, stable_persona=None, stable_revision=None)


def change(connection: Connection, session: Session, **values: Any) -> None:
    connection.execute(update(sessions).where(sessions.c.key == session.key).values(values))


def in_view(connection: Connection, session: Session, only: ColumnElement[bool] | None = None) -> set[int]:
    statement = _IN_VIEW if only is None else _IN_VIEW.where(only)
    return set(connection.execute(statement, {"session": session.key}).scalars().all())


def terms_in_view(connection: Connection, session: Session) -> Sequence[bytes]:
    statement = select(memories.c.terms).where(memories.c.key.in_(_IN_VIEW.where(injections.c.channel != "fork")))
    return connection.execute(statement, {"session": session.key}).scalars().all()


def show(connection: Connection, session: Session, channel: Channel, shown: Sequence[Shown], now: datetime) -> None:
    shared = {"session_key": session.key, "at": to_microseconds(now), "channel": channel}
    # A summary has only a few words of a memory, so a note may still give it whole.
    shared["in_view"] = channel != "summary"
    rows = [shared | {"memory_key": item.key, "confidence": item.confidence, "why": item.why} for item in shown]
    if rows:
        connection.execute(insert(injections), rows)


def leave_view(connection: Connection, session: Session, *conditions: ColumnElement[bool]) -> None:
    here = injections.c.session_key == session.key, injections.c.in_view
    connection.execute(update(injections).where(*here, *conditions).values(in_view=False))


def noted(connection: Connection, view: View, names: Collection[str]) -> dict[str, list[tuple[int, int]]]:
    """By session, the key and the time of each memory that a note or a tool gave it."""
    statement = select(sessions.c.name, injections.c.memory_key, injections.c.at).join(injections)
    here = sessions.c.mind_key == view.mind, sessions.c.workspace_key == view.workspace, sessions.c.name.in_(names)
    found = defaultdict(list)
    for name, key, at in connection.execute(statement.where(*here, injections.c.channel.in_(("note", "tool")))):
        found[name].append((key, at))
    return found


def in_summary(connection: Connection, session: Session) -> set[int]:
    quoted = injections.c.session_key == session.key, injections.c.channel == "summary"
    return set(connection.scalars(select(injections.c.memory_key).where(*quoted)))


def names_shown(connection: Connection, keys: Sequence[int]) -> set[str]:
    statement = select(sessions.c.name).join(injections).where(injections.c.memory_key.in_(keys))
    return set(connection.execute(statement).scalars())


def times_shown(connection: Connection, key: int) -> int:
    shown = injections.c.memory_key == key, injections.c.channel != "fork"
    return connection.execute(select(func.count()).select_from(injections).where(*shown)).scalar_one()


def drop_stable_holding(connection: Connection, keys: Sequence[int]) -> None:
    holders = select(injections.c.session_key).where(injections.c.memory_key.in_(keys))
    in_stable = holders.where(injections.c.channel.in_(("stable", "summary")))
    connection.execute(update(sessions).where(sessions.c.key.in_(in_stable)).values(stable=None))


def log(connection: Connection, view: View, name: str | None, limit: int) -> list[Injection]:
    statement = (
        select(injections.c.at, sessions.c.name, injections.c.channel, memories.c.id, memories.c.text)
        .add_columns(injections.c.confidence, injections.c.why)
        .select_from(injections.join(sessions).join(memories, memories.c.key == injections.c.memory_key))
        .where(sessions.c.mind_key == view.mind, sessions.c.workspace_key == view.workspace)
        .where(injections.c.channel != "fork", memories.c.state != "erased")
        .order_by(injections.c.key.desc())
        .limit(limit)
    )
    if name is not None:
        statement = statement.where(sessions.c.name == name)
    return [Injection(to_datetime(at), *rest) for at, *rest in connection.execute(statement)]
