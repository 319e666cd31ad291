"""Making the migrated tables behave as they do in SQLite."""

import time

from sqlalchemy import Connection, bindparam, func, select, text

from xinhu.store import feed, marks
from xinhu.store.tables import metadata

_COLUMNS = text("""
    SELECT attrelid::regclass::text, quote_ident(attname), atttypid::regtype::text,
           pg_get_serial_sequence(attrelid::regclass::text, attname)
    FROM pg_attribute
    WHERE attrelid = ANY(CAST(:tables AS text[])::regclass[]) AND attnum > 0 AND NOT attisdropped
""").bindparams(bindparam("tables", list(metadata.tables)))
# Integers have 64 bits, and text is ordered by code point whatever the database's language.
_TYPES = {"integer": "bigint", "text": 'text COLLATE "C"'}
# The planner's statistics keep samples of a column, where no erase would reach them.
_UNSAMPLED = {
    "memories": ("text", "speaker", "subject", "dates", "terms", "vectors"),
    "sessions": ("stable",),
}
# Without an index on these references, a restore would read the whole table for each memory that it deletes.
_REFERRING = ("feelings", "verdicts")
OWN_INDEX = "referring_"


def conform(connection: Connection) -> None:
    changes: dict[str, list[str]] = {
        table: [f"ALTER {column} SET STATISTICS 0" for column in columns] for table, columns in _UNSAMPLED.items()
    }
    for table, column, kind, sequence in connection.execute(_COLUMNS).all():
        if kind in _TYPES:
            changes.setdefault(table, []).append(f"ALTER {column} TYPE {_TYPES[kind]}")
        if sequence:
            connection.exec_driver_sql(f"ALTER SEQUENCE {sequence} AS bigint")
    for table, parts in changes.items():
        connection.exec_driver_sql(f"ALTER TABLE {table} {', '.join(parts)}")
    for table in _REFERRING:
        connection.exec_driver_sql(f"CREATE INDEX IF NOT EXISTS {OWN_INDEX}{table} ON {table} (memory_key)")
    if not feed.epoch_of(connection):
        # A home that comes from another database must not take this one's revisions for the ones it knows.
        marks.put(connection, feed.EPOCH, str(time.time_ns() // 10**6))


def resume_keys(connection: Connection) -> None:
    """A sequence is only ever moved forward, since a rollback would not move it back."""
    for table in metadata.sorted_tables:
        if (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            highest = func.greatest(select(func.max(key)).scalar_subquery(), func.nextval(sequence))
            connection.execute(select(func.setval(sequence, highest)))
