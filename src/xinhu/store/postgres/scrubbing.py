"""Getting the old versions of rows out of the server's table files."""

import time

from sqlalchemy import Connection, bindparam, text

from xinhu.store.backend import WAIT_SECONDS
from xinhu.store.tables import metadata

_PATIENCE_SECONDS, _POLL_SECONDS = 0.5, 0.02
# An erase leaves a mark, so it is no later than the newest mark. This query's own snapshot stands for the writers of
# the server's other databases, and a session without a database is a replica's.
_HAS_OLDER_READER = text("""
    SELECT EXISTS (
        SELECT FROM (
            SELECT backend_xmin FROM pg_stat_activity WHERE datname = current_database() OR datname IS NULL
            UNION ALL SELECT xmin FROM pg_replication_slots
        ) AS readers
        WHERE age(backend_xmin) >= (SELECT min(age(xmin)) FROM marks WHERE age(xmin) >= 0)
    )
""")
_FILES = text("SELECT pg_relation_filenode(name::regclass) FROM unnest(CAST(:tables AS text[])) AS name").bindparams(
    bindparam("tables", list(metadata.tables))
)


def rewrite_tables(connection: Connection) -> bool:
    """False if that has to wait. A rewrite would keep, without a word, every version that some reader can still see."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while connection.scalar(_HAS_OLDER_READER):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    before = set(connection.scalars(_FILES))
    # While this waits for a table, every reader waits behind it.
    connection.exec_driver_sql(f"SET lock_timeout = '{_PATIENCE_SECONDS}s'")
    try:
        connection.exec_driver_sql(f"VACUUM FULL {', '.join(metadata.tables)}")
    finally:
        if not connection.invalidated:
            connection.exec_driver_sql(f"SET lock_timeout = '{WAIT_SECONDS}s'")
    # A table that the role does not own is passed over with a mere warning.
    return before.isdisjoint(connection.scalars(_FILES).all())
