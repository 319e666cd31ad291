"""SQLite: one file in the home."""

import json
import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import OperationalError

from xinhu.errors import CHECK, StoreError, explained
from xinhu.paths import BACKED_UP_FILE, BACKUPS, CONTINUITY, MIRROR
from xinhu.store.backend import WAIT_SECONDS, DamagedError

FILE = "xinhu.db"
_READER_WAIT_MILLISECONDS = 250
_DAMAGED = "The file is damaged. `xinhu restore` puts back a backup; they are in the home's `backups` folder."
_READ_ONLY = "A read-only home cannot be opened, even for recall: copy the folder, and point XINHU_HOME at the copy."
_LOST = (
    "Put the file back, or have `xinhu restore` put back a backup from `xinhu backups`. To start afresh on purpose, "
    f"move the folders `{MIRROR}`, `{BACKUPS}` and `{CONTINUITY}` out of the home; `xinhu import` can read the mirror."
)
_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again; nothing stored earlier is lost.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: "Another program is holding it. Close that program and try again.",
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
            json_deserializer=self._parsed,
            pool_use_lifo=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", self._configure)

    def prepare(self) -> None:
        with self._locked():
            # SQLite would begin a new database, and the loss would go unnoticed until the backups were empty too.
            if not (self._path.exists() and self._path.stat().st_size) and _has_had_memories(self._path.parent):
                loss = "empty" if self._path.exists() else "missing"
                raise DamagedError(f"{self.name} is {loss}, but this home has had memories. {_LOST}")
            # Opening an existing file would drop the POSIX locks that this process holds on it.
            if not self._path.exists():
                self._path.touch(mode=0o600)
            with self.engine.connect() as connection:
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
            verdict = str(connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one())
        return None if verdict == "ok" else verdict

    def is_exposed(self) -> bool:
        return os.name == "posix" and bool(self._path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))

    def explain(self, cause: BaseException | None) -> StoreError:
        # The driver's message goes on to quote the text, and an erase does not reach the log.
        if str(cause).startswith("Could not decode"):
            return self._damaged("a text is not UTF-8")
        # The low byte is the kind of failure, and the rest its variety.
        advice = _ADVICE.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF, CHECK)
        if advice == _DAMAGED or str(cause).startswith(("no such table", "no such column")):
            return self._damaged(cause)
        return StoreError(f"{self.name} cannot be used ({cause}). {advice}")

    def _configure(self, connection: sqlite3.Connection, _record: object) -> None:
        try:
            for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
                connection.execute(f"PRAGMA {pragma}")
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # Windows cannot set aside a file that is open.
            connection.close()
            # SQLite's message quotes a damaged schema, and the driver then fails to decode the message.
            is_schema = isinstance(error, UnicodeDecodeError)
            raise (self._damaged("its schema is not UTF-8") if is_schema else self.explain(error)) from error

    def _damaged(self, cause: object) -> DamagedError:
        return DamagedError(f"{self.name} cannot be used ({cause}). {_DAMAGED}")

    def _parsed(self, value: str) -> object:
        try:
            return json.loads(value)
        except (ValueError, TypeError) as error:
            raise self._damaged("a value is not JSON") from error

    @contextmanager
    def _alone(self) -> Iterator[Connection]:
        with self._locked(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            held = self._file_lock.acquire()
        except Timeout as error:
            raise StoreError(f"{self.name} stayed locked. {_ADVICE[sqlite3.SQLITE_BUSY]}") from error
        except OSError as error:
            raise StoreError(f"{explained(error)} {_READ_ONLY}") from error
        with held:
            yield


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


def _has_had_memories(home: Path) -> bool:
    signs = [f"{MIRROR}/mind-*/*/*/*.md", f"{CONTINUITY}/mind-*"]
    if (home / BACKED_UP_FILE).exists():
        signs.append(f"{BACKUPS}/*.zip")
    return any(any(home.glob(sign)) for sign in signs)


def _empty_log(connection: Connection) -> bool:
    busy, *_ = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
    return not busy
