"""A home's backups, and the record of the copies that lie outside it."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, select

from xinhu.errors import InputError, StoreError, explained
from xinhu.paths import BACKED_UP_FILE, BACKUPS, make_private_folder
from xinhu.settings import portable
from xinhu.store import feed, marks, records, tables
from xinhu.store.database import SCHEMA, Database
from xinhu.transfer import archive, dump, erasures
from xinhu.transfer.archive import Manifest
from xinhu.values import Backup

EXPORTS, DAILY, DAMAGED, OLD_MIRROR = "exports", "daily", "damaged-", "mirror-"
_WAIT_SECONDS = 120
_NAME_CHARS = 80
# Each daily backup is another copy of them, and an erase rewrites every one.
DAILY_ASSET_BYTES = 50 * 2**20


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(explained(error)) from error


def require_free(path: Path) -> Path:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already, and Xinhu overwrites nothing. Choose another name.")
    make_private_folder(path.parent)
    return path


def listed(home: Path) -> list[Backup]:
    """Those that can be opened, the newest first."""
    found = []
    for path in (home / BACKUPS).glob("*.zip"):
        with suppress(InputError, FileNotFoundError):
            found.append(described(path))
    return sorted(found, key=lambda backup: backup.at, reverse=True)


def described(path: Path) -> Backup:
    with archive.reading(path) as reader:
        manifest = reader.manifest
    return Backup(str(path), manifest.name, manifest.at, path.stat().st_size, manifest.automatic)


def new_path(folder: Path, name: str, now: datetime) -> Path:
    stem = "-".join([archive.stamp(now), *re.findall(r"\w+", name)])[:60]
    paths = (folder / f"{stem}{f'-{number}' * (number > 1)}.zip" for number in count(1))
    return next(path for path in paths if not path.exists())


def daily_holds_assets(home: Path) -> bool:
    return sum(file.stat().st_size for file in dump.asset_files(home)) <= DAILY_ASSET_BYTES


class Backups:
    def __init__(self, home: Path, database: Database) -> None:
        self.home, self.database, self.folder = home, database, home / BACKUPS
        self._lock = FileLock(home / "backups.lock", timeout=_WAIT_SECONDS, mode=0o600)

    @contextmanager
    def alone(self) -> Iterator[Path]:
        """Held while text is copied, so that an erase comes wholly before or after. It gives a folder for drafts."""
        with file_errors(), self._lock:
            if self._lock.lock_counter == 1:
                self._drop_drafts()
            yield make_private_folder(self.folder)

    def _drop_drafts(self) -> None:
        """What a killed process left."""
        for folder in (self.folder, self.home / EXPORTS):
            for draft in folder.glob(f"{archive.DRAFT}*"):
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()

    def snapshot(self, path: Path | None, name: str, now: datetime) -> Backup:
        if len(name) > _NAME_CHARS or not name.isprintable():
            raise InputError(f"A backup's name has at most {_NAME_CHARS} printable characters.")
        with self.alone():
            if path is None or path.is_dir():
                path = new_path(path or self.folder, name, now)
            with self.database.snapshot() as connection:
                self.write(connection, require_free(path), name, now, automatic=False)
            self.note_copy(path)
            return described(path)

    def write(self, connection: Connection, path: Path, name: str, now: datetime, *, automatic: bool) -> None:
        epoch = feed.epoch_of(connection)
        manifest = Manifest(purpose="backup", migration=SCHEMA, at=now, name=name, automatic=automatic, epoch=epoch)
        with archive.writing(path, manifest) as writer:
            dump.dump(connection, dump.whole_home(), writer)
            writer.add_files(self.home, dump.persona_files(self.home))
            if not automatic or daily_holds_assets(self.home):
                writer.add_files(self.home, dump.asset_files(self.home))
            for file in self.home.glob("config.toml"):
                writer.add_file(file.name, portable(file))
        (self.home / BACKED_UP_FILE).touch(mode=0o600)

    def keep_daily(self, now: datetime, days: int) -> None:
        """Make today's backup if there is none yet, and only then drop those that are too old.

        The last `days` of them stay whatever their age, or a clock that jumps ahead would take them all.
        """
        today = f"{now:%Y-%m-%d}-*-{DAILY}*.zip"
        if not days or any(self.folder.glob(today)):
            return
        with self.database.read() as connection:
            if not records.last_key(connection):
                return
        with self.alone():
            if not any(self.folder.glob(today)):
                with self.database.snapshot() as connection:
                    self.write(connection, new_path(self.folder, DAILY, now), DAILY, now, automatic=True)
            for backup in [backup for backup in listed(self.home) if backup.automatic][days:]:
                if now.date() - backup.at.date() >= timedelta(days):
                    Path(backup.path).unlink()

    def scrub(self, texts: Sequence[str]) -> None:
        with self.alone():
            for path in self._within_reach():
                try:
                    with self.database.read() as connection:
                        erasures.scrub(erasures.of(connection, texts), path)
                except InputError:
                    self._mark(path)

    def note_copy(self, path: Path) -> None:
        if path not in self._within_reach():
            self._mark(path)

    def out_of_reach(self) -> list[str]:
        with self.database.read() as connection:
            made = [name.removeprefix(marks.COPY) for name in copy_marks(connection)]
        aside = sorted(path for start in (DAMAGED, OLD_MIRROR) for path in self.folder.glob(f"{start}*"))
        there = [*filter(os.path.exists, made), *map(str, aside)]
        found = [f"these backups and exports: {', '.join(there)}"] if there else []
        # They may have been moved, or be on a drive that is not plugged in.
        if gone := [path for path in made if path not in there]:
            found.append(f"{len(gone):,} backups or exports that are no longer where they were, such as {gone[-1]}")
        return found

    def _within_reach(self) -> list[Path]:
        return [path for folder in (BACKUPS, EXPORTS) for path in (self.home / folder).glob("*.zip")]

    def _mark(self, path: Path) -> None:
        with self.database.write() as connection:
            marks.put(connection, f"{marks.COPY}{path}", "")


def copy_marks(connection: Connection) -> list[str]:
    name = tables.marks.c.name
    return list(connection.scalars(select(name).where(name.startswith(marks.COPY)).order_by(name)))
