"""PostgreSQL: a server that several homes may share. Importing this needs psycopg."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, make_url

from xinhu.errors import StoreError
from xinhu.settings import without_passwords
from xinhu.store import sqlite
from xinhu.store.postgres import connections, schema, scrubbing

# The server grants it in the order of asking, for each database apart, and takes it back when a connection is lost.
_BEGIN_ALONE = f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({int.from_bytes(b'xinhu')})"
_SERVER_COPIES = "the PostgreSQL server's write-ahead log and freed disk space, and its own logs, backups and replicas"
_OTHER_HOMES = "the backups and the mirror of any other home on this database, until Xinhu next runs there"


class Postgres:
    is_shared = True

    def __init__(self, home: Path, url: str) -> None:
        self.name = without_passwords(url)
        self.engine = connections.engine_for(make_url(url))
        self._earlier_file = home / sqlite.FILE

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
        if encoding != "UTF8":
            raise StoreError(f"{self.name} is in {encoding}. Create one with `createdb -E UTF8 -T template0`.")

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            connection.exec_driver_sql(_BEGIN_ALONE)
            yield connection

    def begin_snapshot(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def conform(self, connection: Connection) -> None:
        schema.conform(connection)

    def resume_keys(self, connection: Connection) -> None:
        schema.resume_keys(connection)

    def scrub(self) -> bool:
        with self.engine.connect() as connection:
            return scrubbing.rewrite_tables(connection)

    def out_of_reach(self) -> list[str]:
        earlier = [f"this home's earlier database, {self._earlier_file}"] if self._earlier_file.exists() else []
        return [*earlier, _SERVER_COPIES, _OTHER_HOMES]

    def damage(self) -> str | None:
        """Checking the server's files is for its administrator."""
        return None

    def is_exposed(self) -> bool:
        """Only the server knows whom it lets in."""
        return False

    def explain(self, cause: BaseException | None) -> StoreError:
        return StoreError(f"{self.name} cannot be used {connections.reason_and_advice(cause)}")
