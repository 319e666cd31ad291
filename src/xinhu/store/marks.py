"""Small named notes that a process leaves for later ones."""

from sqlalchemy import Connection, delete, insert, select

from xinhu.store.tables import marks


def get(connection: Connection, name: str) -> str | None:
    return connection.execute(select(marks.c.value).where(marks.c.name == name)).scalar()


def put(connection: Connection, name: str, value: str | None) -> None:
    connection.execute(delete(marks).where(marks.c.name == name))
    if value is not None:
        connection.execute(insert(marks).values(name=name, value=value))
