"""Connections and transactions, on whichever database the home uses."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, event, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import ConnectionPoolEntry

from xinhu.errors import StoreError, XinhuError, explained
from xinhu.paths import make_private_folder
from xinhu.store import feed, soundness
from xinhu.store.backend import Backend, DamagedError
from xinhu.store.sqlite import Sqlite

# Checked against the migrations by a test, so that an ordinary start need not import Alembic.
SCHEMA = "0004"
_MEND = "A row is damaged. `xinhu restore` puts back a backup from `xinhu backups`; `xinhu doctor` checks the rest."


class ReplacedError(StoreError):
    """A restore came between reading and writing, so the keys that were read may now be other rows'."""


class Copies(Protocol):
    """What holds the database's text outside it."""

    def scrub(self, texts: Sequence[str]) -> None:
        """Take out all that is erased. `texts` are those just erased, where the caller still knows them."""

    def out_of_reach(self) -> list[str]: ...


class Database:
    def __init__(self, home: Path, url: str = "") -> None:
        """Without a `url`, it is SQLite's file in the home."""
        self.home = home
        self.copies: Copies | None = None
        self._expected = threading.local()
        self._thread_lock = threading.Lock()
        self._backend = _postgres(home, url) if url else Sqlite(home)
        self.name, self.is_shared = self._backend.name, self._backend.is_shared
        self._is_closed = False
        event.listen(self._backend.engine, "checkin", self._close_if_late)
        try:
            with self._explained():
                make_private_folder(home)
                self._backend.prepare()
            self._migrate()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._explained(), self._backend.engine.connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A read whose statements all see the same moment. It keeps no writer waiting."""
        with self.read() as connection:
            self._backend.begin_snapshot(connection)
            yield connection

    @contextmanager
    def unreplaced(self) -> Iterator[None]:
        """Within the block, this thread's writes are refused once a restore has replaced what it began with."""
        outer = getattr(self._expected, "epoch", None)
        with self.read() as connection:
            self._expected.epoch = feed.epoch_of(connection) if outer is None else outer
        try:
            yield
        finally:
            self._expected.epoch = outer

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that no other overlaps, and that is on the disk when the block ends."""
        with self._explained(), self._thread_lock, self._backend.writing() as connection:
            if (epoch := getattr(self._expected, "epoch", None)) is not None and epoch != feed.epoch_of(connection):
                raise ReplacedError("A backup was restored just now. Try again.")
            yield connection
            connection.commit()

    def resume_keys(self, connection: Connection) -> None:
        """Call after inserting rows with their keys given, so that new keys lie beyond them."""
        self._backend.resume_keys(connection)

    def scrub(self) -> bool:
        """Rewrite the files without their deleted content. False if an open read still pins that."""
        with self._explained(), self._thread_lock:
            return self._backend.scrub()

    def out_of_reach(self) -> list[str]:
        """Where erased text may be left."""
        return [*(self.copies.out_of_reach() if self.copies else []), *self._backend.out_of_reach()]

    def damage(self) -> str | None:
        with self._explained():
            return self._backend.damage() or (None if self.is_shared else self._flaw())

    def is_exposed(self) -> bool:
        """True if the machine's other users can read it."""
        return self._backend.is_exposed()

    def close(self) -> None:
        self._is_closed = True
        self._backend.engine.dispose()

    def _close_if_late(self, _connection: object, entry: ConnectionPoolEntry) -> None:
        """A background thread may still be finishing its step."""
        if self._is_closed:
            entry.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # It may be another file's, such as an export that is written while a transaction is open.
            raise StoreError(explained(error)) from error
        except DBAPIError as error:
            raise self._backend.explain(error.orig) from error
        except soundness.STUMBLES as error:
            # Values are checked only once something has stumbled, so that a sound home pays nothing for it.
            if isinstance(error, XinhuError) or not (flaw := self._flaw()):
                raise
            # A restore sets a damaged file aside, and a server has none.
            kind = StoreError if self.is_shared else DamagedError
            raise kind(f"{self.name} cannot be used ({flaw}). {_MEND}") from error

    def _flaw(self) -> str | None:
        try:
            with self._backend.engine.connect() as connection:
                self._backend.begin_snapshot(connection)
                return soundness.flaw(connection)
        except DBAPIError as error:
            raise self._backend.explain(error.orig) from error

    def _migrate(self) -> None:
        with self.read() as connection:
            if _schema_of(connection) == SCHEMA:
                return
        from xinhu.store.migrations import upgrade

        with self.write() as connection:
            # Another process may have got there first.
            if _schema_of(connection) != SCHEMA:
                upgrade(connection)
                self._backend.conform(connection)


def _postgres(home: Path, url: str) -> Backend:
    try:
        from xinhu.store.postgres import Postgres
    except ImportError as error:
        advice = 'Install it with `pip install "psycopg[binary]"`, which is Xinhu\'s extra `postgres`.'
        raise StoreError(f"The `database_url` setting needs psycopg. {advice}") from error
    return Postgres(home, url)


def _schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
