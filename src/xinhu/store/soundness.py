"""Whether stored values are such as Xinhu writes. SQLite takes any value into any column, and JSON has any shape."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, Column, Connection, Table, exists, select

from xinhu.store import feed, tables
from xinhu.values import Author, Channel, Details, Emotion, Kind, Role, State

# What code raises when it meets a value of another kind than it expects.
STUMBLES = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
_ROWS_AT_ONCE = 1000
_TYPES: dict[type | None, set[type | None]] = {None: {dict, list}, float: {float, int}, bool: {bool, int}}
# What the values of a column of this name must get through, in any table.
_READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("at", "used_at", "superseded_at", "settled_at"), tables.to_datetime),
    "utc_offset": lambda seconds: tables.to_datetime(0, seconds),
}
_SHAPES: dict[str, Any] = {
    "memories.kind": Kind,
    "memories.state": State,
    "memories.author": Author,
    "memories.role": Role,
    "memories.emotion": Emotion,
    "memories.details": Details,
    "sessions.lore": list[int],
    "injections.channel": Channel,
    "injections.why": dict[str, float],
    "verdicts.terms": list[int],
    "receipts.counts": dict[str, int],
    "jobs.messages": list[int],
}


def expect(column: Column[Any], shape: type) -> None:
    """For a column whose type is defined above the store."""
    _SHAPES[str(column)] = shape


def fits(column: Column[Any], values: Sequence[Any], read: Callable[[Any], object] | None = None) -> bool:
    given = [value for value in values if value is not None]
    kind = None if isinstance(column.type, JSON) else column.type.python_type
    if not set(map(type, given)) <= _TYPES.get(kind, {kind}):
        return False
    try:
        if read := read or _READERS.get(column.name):
            for value in set(given):
                read(value)
        if shape := _SHAPES.get(str(column)):
            _list_of(shape).validate_json(json.dumps(given), strict=True, extra="forbid")
    except STUMBLES:
        return False
    return True


def flaw(connection: Connection) -> str | None:
    """The first one found, without quoting it. This reads the whole database."""
    try:
        feed.epoch_of(connection)
    except ValueError:
        return "the mark of the last restore is not a number"
    return next(filter(None, (_flaw_in(connection, table) for table in tables.metadata.sorted_tables)), None)


def _flaw_in(connection: Connection, table: Table) -> str | None:
    with connection.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)) as result:
        for rows in result.partitions():
            for column, values in zip(table.c, zip(*rows, strict=True), strict=True):
                if not fits(column, values):
                    return f"{column} holds a value that Xinhu does not write"
    for key in table.foreign_keys:
        lost = key.parent.is_not(None), ~exists().where(key.column == key.parent)
        if connection.execute(select(key.parent).where(*lost).limit(1)).first():
            return f"{key.parent} names a row that is not there"
    return None


@cache
def _list_of(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(list[shape])
