"""Links that sleep has drawn between memories of different times."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, or_, select

from xinhu.store.tables import links


def of(connection: Connection, key: int) -> dict[int, float]:
    """The weight of each memory that is linked with this one, either way."""
    rows = connection.execute(select(links).where(or_(links.c.memory_key == key, links.c.other_key == key)))
    return {second if first == key else first: weight for first, second, weight in sorted(rows)}


def add(connection: Connection, key: int, other: int, weight: float) -> bool:
    if other in of(connection, key):
        return False
    connection.execute(insert(links).values(memory_key=key, other_key=other, weight=weight))
    return True


def cut(connection: Connection, keys: Sequence[int]) -> None:
    connection.execute(delete(links).where(or_(links.c.memory_key.in_(keys), links.c.other_key.in_(keys))))
