"""Which minds and workspaces exist, and what is bound to what."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, literal, select, update

from xinhu.store import records
from xinhu.store.feed import UNKNOWN, epoch_of
from xinhu.store.tables import (
    feelings,
    injections,
    jobs,
    memories,
    minds,
    notes,
    session_choices,
    sessions,
    verdicts,
    workspace_paths,
    workspaces,
)

DEFAULT_MIND = "main"


@dataclass(frozen=True, slots=True)
class Entry:
    """What the directory knows of a folder and a session."""

    mind: str
    mind_key: int
    revision: int
    workspace_key: int
    fingerprint: str | None
    claimed: bool | None
    paused: bool | None


@dataclass(frozen=True, slots=True)
class Workspace:
    key: int
    id: str
    fingerprint: str | None
    mind: str | None
    claimed: bool | None
    paths: list[str]


_MIND: ColumnElement[str] = func.coalesce(bindparam("mind"), session_choices.c.mind, workspaces.c.mind, DEFAULT_MIND)
_LOOK_UP = select(
    _MIND,
    func.coalesce(minds.c.key, UNKNOWN),
    func.coalesce(minds.c.revision, 0),
    func.coalesce(workspaces.c.key, UNKNOWN),
    workspaces.c.fingerprint,
    workspaces.c.claimed,
    session_choices.c.paused,
).select_from(
    select(literal(1))
    .subquery()
    .outerjoin(workspace_paths, workspace_paths.c.path == bindparam("root"))
    .outerjoin(workspaces, workspaces.c.key == workspace_paths.c.workspace_key)
    .outerjoin(session_choices, session_choices.c.name == bindparam("session"))
    .outerjoin(minds, minds.c.name == _MIND)
)


def look_up(connection: Connection, root: str, mind: str | None, session: str | None) -> Entry:
    """One query, since it runs before every operation. A named mind beats the session's, and that the workspace's."""
    return Entry(*connection.execute(_LOOK_UP, {"root": root, "mind": mind, "session": session}).one())


def add_mind(connection: Connection, name: str) -> int:
    # Its key may have been another mind's before a restore, of which some process still holds an index.
    statement = insert(minds).values(name=name, revision=epoch_of(connection))
    return int(connection.execute(statement.returning(minds.c.key)).scalar_one())


def mind_keys(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(select(minds.c.name, minds.c.key).order_by(minds.c.key)).all())


def mind_sizes(connection: Connection) -> dict[str, int]:
    known = connection.execute(select(minds.c.name, minds.c.key).order_by(minds.c.name)).all()
    return {name: records.count(connection, memories.c.mind_key == key, records.IS_ACTIVE) for name, key in known}


def add_workspace(connection: Connection, root: str) -> None:
    statement = insert(workspaces).values(id=records.new_id())
    key = connection.execute(statement.returning(workspaces.c.key)).scalar_one()
    connection.execute(insert(workspace_paths).values(path=root, workspace_key=key))


def all_workspaces(connection: Connection) -> list[Workspace]:
    rows = connection.execute(select(workspaces).order_by(workspaces.c.key))
    found = {row.key: Workspace(**row._mapping, paths=[]) for row in rows}
    for path, key in connection.execute(select(workspace_paths).order_by(workspace_paths.c.path)):
        if key in found:
            found[key].paths.append(path)
    return list(found.values())


def mind_name(connection: Connection, key: int) -> str:
    return connection.scalar(select(minds.c.name).where(minds.c.key == key)) or DEFAULT_MIND


def change_workspace(connection: Connection, key: int | None, **values: Any) -> None:
    connection.execute(update(workspaces).where(workspaces.c.key == key).values(values))


def move_workspace(connection: Connection, key: int, paths: list[str]) -> None:
    """The old paths are given up, or the next project put there would inherit these memories."""
    connection.execute(delete(workspace_paths).where(workspace_paths.c.workspace_key == key))
    connection.execute(insert(workspace_paths), [{"path": path, "workspace_key": key} for path in paths])


def choose_for_session(connection: Connection, name: str, **values: Any) -> None:
    if not connection.execute(update(session_choices).where(session_choices.c.name == name).values(values)).rowcount:
        connection.execute(insert(session_choices).values(name=name, **values))


def copy_session_choices(connection: Connection, parent: str, child: str) -> None:
    chosen = {
        row.name: row
        for row in connection.execute(select(session_choices).where(session_choices.c.name.in_([parent, child])))
    }
    if parent in chosen and child not in chosen:
        choose_for_session(connection, child, mind=chosen[parent].mind, paused=chosen[parent].paused)


def merge_workspaces(connection: Connection, source: Workspace, target: Workspace) -> None:
    for mind in connection.execute(select(minds.c.key)).scalars().all():
        _settle_clashes(connection, mind, source, target)
        moving = select(memories.c.key).where(memories.c.mind_key == mind, memories.c.workspace_key == source.key)
        records.change(connection, mind, connection.execute(moving).scalars().all(), workspace_key=target.key)
    other = sessions.alias()
    twin = select(other.c.key).where(
        other.c.workspace_key == target.key, other.c.mind_key == sessions.c.mind_key, other.c.name == sessions.c.name
    )
    from_source = sessions.c.workspace_key == source.key
    for old, new in connection.execute(
        select(sessions.c.key, twin.scalar_subquery()).where(from_source, twin.exists())
    ).all():
        for table in (injections, notes):
            connection.execute(update(table).where(table.c.session_key == old).values(session_key=new))
        connection.execute(delete(sessions).where(sessions.c.key == old))
    for table in (feelings, jobs, sessions, verdicts, workspace_paths):
        connection.execute(update(table).where(table.c.workspace_key == source.key).values(workspace_key=target.key))
    connection.execute(delete(workspaces).where(workspaces.c.key == source.key))


def _settle_clashes(connection: Connection, mind: int, source: Workspace, target: Workspace) -> None:
    """Where both hold a message at the same coordinates, the source's gets another ref; a mere copy is then dropped."""
    other = memories.alias()
    clashes = (
        select(memories.c.key, memories.c.ref, (memories.c.text == other.c.text) & (memories.c.state == other.c.state))
        .join(other, (other.c.session == memories.c.session) & (other.c.ref == memories.c.ref))
        .where(records.IS_MESSAGE, memories.c.mind_key == mind, memories.c.workspace_key == source.key)
        .where(other.c.kind == "message", other.c.mind_key == mind, other.c.workspace_key == target.key)
    )
    for key, ref, is_copy in connection.execute(clashes).all():
        records.change(connection, mind, [key], ref=f"{ref}@{source.id}", **(records.TOMBSTONE if is_copy else {}))
