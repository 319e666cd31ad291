"""SQLite: one file in the home."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import OperationalError

from xinhu.errors import StoreError
from xinhu.store.backend import WAIT_SECONDS, DamagedError

FILE = "xinhu.db"
CHECK = "Check its permissions and the free space."
_READER_WAIT_MILLISECONDS = 250
_DAMAGED = "The file is damaged. `xinhu restore` puts back a backup; they are in the home's `backups` folder."
_ADVICE = {
    "SQLITE_FULL": "The disk is full. Free some space and try again; nothing stored earlier is lost.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_BUSY": "Another program is holding it. Close that program and try again.",
}


class Sqlite:
    is_shared = False

    def __init__(self, home: Path) -> None:
        self._path = home / FILE
        self.name = str(self._path)
        # SQLite's own wait backs off for longer and longer, which starves a writer among many.
        self._file_lock = FileLock(home / "write.lock", timeout=WAIT_SECONDS, mode=0o600, poll_interval=0.002)
        self.engine = create_engine(
            URL.create("sqlite", database=self.name),
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,
            pool_use_lifo=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)

    def prepare(self) -> None:
        # Opening an existing file would drop the POSIX locks that this process holds on it.
        if not self._path.exists():
            self._path.touch(mode=0o600)
        with self._alone() as connection:
            # This switch ignores the busy time-out, so it needs the lock.
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._alone() as connection:
            # A deferred transaction that reads before it writes is refused outright if another has written since.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def begin_snapshot(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def conform(self, connection: Connection) -> None:
        """The migrations are written for SQLite."""

    def resume_keys(self, connection: Connection) -> None:
        """SQLite sees to that."""

    def scrub(self) -> bool:
        with self._alone() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_READER_WAIT_MILLISECONDS}")
            try:
                # The first checkpoint spares a whole rewrite that could not be completed anyway.
                return _empty_log(connection) and bool(connection.exec_driver_sql("VACUUM")) and _empty_log(connection)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")

    def out_of_reach(self) -> list[str]:
        return []

    def damage(self) -> str | None:
        with self.engine.connect() as connection:
            verdict = str(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one())
        return None if verdict == "ok" else verdict

    def is_exposed(self) -> bool:
        return os.name == "posix" and bool(self._path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))

    def explain(self, cause: BaseException | None) -> StoreError:
        advice = _ADVICE.get(getattr(cause, "sqlite_errorname", ""), CHECK)
        failure = DamagedError if advice == _DAMAGED else StoreError
        return failure(f"{self.name} cannot be used ({cause}). {advice}")

    @contextmanager
    def _alone(self) -> Iterator[Connection]:
        try:
            with self._file_lock, self.engine.connect() as connection:
                yield connection
        except Timeout as error:
            raise StoreError(f"{self.name} stayed locked. {_ADVICE['SQLITE_BUSY']}") from error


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
        if (file := home / f"{FILE}{ending}").exists():
            file.replace(f"{target}{ending}")
    (home / f"{FILE}-shm").unlink(missing_ok=True)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _empty_log(connection: Connection) -> bool:
    busy, *_ = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
    return not busy
