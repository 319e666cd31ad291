"""Small named notes that a process leaves for later ones."""

from collections.abc import Callable

from sqlalchemy import Connection, bindparam, delete, insert, select

from xinhu.store.soundness import STUMBLES
from xinhu.store.tables import marks

# Followed by a path: an export or a backup that lies outside the home.
COPY = "copy at "
# Followed by an imported memory's id: how it stood in its source. The value starts with ENDED if it no longer held.
IN_SOURCE, ENDED = "standing in its source of ", "by "
_NAMED = select(marks).where(marks.c.name.in_(bindparam("names", expanding=True)))


def get(connection: Connection, name: str) -> str | None:
    return connection.execute(select(marks.c.value).where(marks.c.name == name)).scalar()


def parsed[Value](connection: Connection, name: str, parse: Callable[[str], Value], default: Value) -> Value:
    """For a note that can be done without. A damaged one counts as none, and the next `put` replaces it."""
    value = get(connection, name)
    try:
        return default if value is None else parse(value)
    except STUMBLES:
        return default


def put(connection: Connection, name: str, value: str | None) -> None:
    connection.execute(delete(marks).where(marks.c.name == name))
    if value is not None:
        connection.execute(insert(marks).values(name=name, value=value))


def get_many(connection: Connection, names: list[str]) -> dict[str, str]:
    return {name: value for name, value in connection.execute(_NAMED, {"names": names})}  # noqa: C416  (rows are no pairs to mypy)
