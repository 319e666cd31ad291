"""Connections and transactions. All that is particular to SQLite is in this file."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError, OperationalError

from xinhu.errors import StoreError
from xinhu.paths import make_private_folder
from xinhu.store import feed

# Checked against the migrations by a test, so that an ordinary start need not import Alembic.
SCHEMA = "0004"
_WAIT_SECONDS = 60
_READER_WAIT_MILLISECONDS = 250
_FILE = "xinhu.db"
_DAMAGED = "The file is damaged. `xinhu restore` puts back a backup; they are in the home's `backups` folder."
_CHECK = "Check its permissions and the free space."
_ADVICE = {
    "SQLITE_FULL": "The disk is full. Free some space and try again; nothing stored earlier is lost.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_BUSY": "Another program is holding it. Close that program and try again.",
}


class DamagedError(StoreError):
    """The database's file is not whole."""


class ReplacedError(StoreError):
    """A restore came between reading and writing, so the keys that were read may now be other rows'."""


class Copies(Protocol):
    """What holds the database's text outside it."""

    def scrub(self, texts: Sequence[str]) -> None:
        """Take out all that is erased. `texts` are those just erased, where the caller still knows them."""

    def out_of_reach(self) -> list[str]: ...


class Database:
    def __init__(self, home: Path) -> None:
        self.path = home / _FILE
        self.copies: Copies | None = None
        self._expected = threading.local()
        # SQLite's own wait backs off for longer and longer, which starves a writer among many.
        self._file_lock = FileLock(home / "write.lock", timeout=_WAIT_SECONDS, mode=0o600, poll_interval=0.002)
        self._thread_lock = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,
            pool_use_lifo=True,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            with self._explained():
                make_private_folder(home)
                # Opening an existing file would drop the POSIX locks that this process holds on it.
                if not self.path.exists():
                    self.path.touch(mode=0o600)
            self._migrate()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A read whose statements all see the same moment. It keeps no writer waiting."""
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN")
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
        """A transaction that is on the disk when the block ends."""
        with self._alone() as connection:
            # A deferred transaction that reads before it writes is refused outright if another has written since.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            if (epoch := getattr(self._expected, "epoch", None)) is not None and epoch != feed.epoch_of(connection):
                raise ReplacedError("A backup was restored just now. Try again.")
            yield connection
            connection.commit()

    def resume_keys(self, connection: Connection) -> None:
        """Call after inserting rows with their keys given, so that new keys lie beyond them. SQLite sees to that."""

    def scrub(self) -> bool:
        """Rewrite the files without their deleted content. False if an open read still pins the old pages."""
        with self._alone() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_READER_WAIT_MILLISECONDS}")
            try:
                # The first checkpoint spares a whole rewrite that could not be completed anyway.
                return _empty_log(connection) and bool(connection.exec_driver_sql("VACUUM")) and _empty_log(connection)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    def damage(self) -> str | None:
        with self.read() as connection:
            verdict = str(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one())
        return None if verdict == "ok" else verdict

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _alone(self) -> Iterator[Connection]:
        with self._explained(), self._thread_lock, self._file_lock, self._engine.connect() as connection:
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Timeout as error:
            raise StoreError(f"{self.path} stayed locked. {_ADVICE['SQLITE_BUSY']}") from error
        except OSError as error:
            # It may be another file's, such as an export that is written while a transaction is open.
            what = error.filename or "A file"
            raise StoreError(f"{what} cannot be used ({error.strerror or error}). {_CHECK}") from error
        except DBAPIError as error:
            cause = error.orig
            advice = _ADVICE.get(getattr(cause, "sqlite_errorname", ""), _CHECK)
            failure = DamagedError if advice == _DAMAGED else StoreError
            raise failure(f"{self.path} cannot be used ({cause}). {advice}") from error

    def _migrate(self) -> None:
        with self._alone() as connection:
            # This switch ignores the busy time-out, so it needs the lock.
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            if _schema_of(connection) == SCHEMA:
                return
        from xinhu.store.migrations import upgrade

        with self.write() as connection:
            upgrade(connection)


@contextmanager
def scratch(folder: Path) -> Iterator[Connection]:
    """An empty database that is thrown away with its folder, whichever kind the home uses."""
    path = folder / "scratch.db"
    path.touch(mode=0o600)
    engine = create_engine(URL.create("sqlite", database=str(path)), hide_parameters=True)
    try:
        with engine.connect() as connection:
            for pragma in ("synchronous = OFF", "journal_mode = OFF", "foreign_keys = ON"):
                connection.exec_driver_sql(f"PRAGMA {pragma}")
            yield connection
    except OperationalError as error:
        raise StoreError(f"{folder} cannot be used ({error.orig}). Check the free space.") from error
    finally:
        engine.dispose()


def set_aside(home: Path, target: Path) -> None:
    """Move a damaged database out of the way. No process may have it open."""
    for ending in ("", "-wal"):
        if (file := home / f"{_FILE}{ending}").exists():
            file.replace(f"{target}{ending}")
    (home / f"{_FILE}-shm").unlink(missing_ok=True)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _empty_log(connection: Connection) -> bool:
    busy, *_ = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
    return not busy


def _schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
