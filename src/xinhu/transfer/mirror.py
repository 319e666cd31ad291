"""The mirror: all but a mind's messages as Markdown in the home, kept in step both ways."""

import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path, PurePosixPath
from typing import get_args

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection, select

from xinhu.errors import InputError
from xinhu.language.wordlists import load
from xinhu.memory.places import mind_name
from xinhu.paths import BACKUPS, MIRROR, make_private_folder, write_private
from xinhu.settings import Settings
from xinhu.store import directory, feed, records
from xinhu.store.database import Database
from xinhu.store.records import Record
from xinhu.store.tables import memories
from xinhu.transfer import archive, edits, markdown
from xinhu.transfer.backups import OLD_MIRROR, file_errors
from xinhu.values import Kind

_STATE, _GUIDE = ".state.json", "README.md"
_WAIT_SECONDS = 60
_IS_MIRRORED = memories.c.kind.in_([kind for kind in get_args(Kind) if kind != "message"])
Stamp = tuple[int, int]


@dataclass(slots=True)
class _File:
    id: str
    stamp: Stamp
    version: str
    base: str = ""
    """The version that its last edit began from. An editor that is still open will name that one again."""


@dataclass(slots=True)
class _State:
    """What was last written. It is a file, since each machine has a mirror of its own, and goes if the folder does."""

    epoch: int = -1
    revision: int = 0
    files: dict[str, _File] = field(default_factory=dict)


_STATE_JSON = TypeAdapter(_State)


class Mirror:
    def __init__(self, home: Path, database: Database) -> None:
        self.folder, self._database = home / MIRROR, database
        self._file_lock = FileLock(home / "mirror.lock", timeout=_WAIT_SECONDS, mode=0o600)
        self._thread_lock = threading.Lock()
        self.pages = 0
        """How many files the last pass found."""

    def is_free_within(self, seconds: float) -> bool:
        if is_free := self._thread_lock.acquire(timeout=seconds):
            self._thread_lock.release()
        return is_free

    def sync(self, settings: Settings, now: datetime, *, erasing: bool = False) -> tuple[int, list[str]]:
        """How many edits were taken back, and a sentence for each file that could not be. Off, it empties itself."""
        if not settings.mirror and not self.folder.exists():
            return 0, []
        with file_errors(), self._thread_lock, self._file_lock, self._database.unreplaced():
            with self._database.read() as connection:
                minds = directory.mind_keys(connection)
            folders = {self.folder / f"mind-{mind_name(name)}": key for name, key in minds.items()}
            # A restore can take a mind away.
            folders |= {path: feed.UNKNOWN for path in self.folder.glob("mind-*/") if path not in folders}
            passes = [_Pass(self._database, folder, key, now) for folder, key in folders.items()]
            remarks = self._spare([each for each in passes if each.is_ahead()], now)
            for each in passes:
                each.run(settings, erasing)
            self.pages = sum(each.pages for each in passes)
        return sum(each.taken for each in passes), remarks + [line for each in passes for line in each.problems]

    def _spare(self, ahead: Sequence[_Pass], now: datetime) -> list[str]:
        """Pages that the database has not written may be the last copy of their memories."""
        if not (kept := set_aside(self.folder.parent, [each.root for each in ahead], now)):
            return []
        for each in ahead:
            each.look()
        return [f"The mirror was not written from this database, and has moved to {kept}. `xinhu import` reads it."]


def set_aside(home: Path, folders: Sequence[Path], now: datetime) -> Path | None:
    """Move minds' folders into a new one among the backups, which is returned. None if they hold no memory."""
    if not any(page.name != _GUIDE for folder in folders for page in markdown.pages_in(folder)):
        return None
    names = (f"{OLD_MIRROR}{archive.stamp(now)}{f'-{number}' * (number > 1)}" for number in count(1))
    target = make_private_folder(next(path for name in names if not (path := home / BACKUPS / name).exists()))
    for folder in folders:
        shutil.move(folder, target)
    return target


class _Pass:
    """One mind's folder, brought into step once."""

    def __init__(self, database: Database, root: Path, mind: int, now: datetime) -> None:
        self._database, self.root, self._mind, self._now = database, root, mind, now
        self.look()

    def look(self) -> None:
        found = dict(_scan(self.root))
        # Notepad adds its ending to whatever name it is given.
        self._misnamed = sorted(name for name in found if name.lower().endswith(".txt"))
        self._found = {name: stamp for name, stamp in found.items() if name not in self._misnamed}
        self._saved, self._state = self._load()
        self._touched: set[str] = set()
        self._is_complete = True
        self.taken, self.pages = 0, len(found)
        self.problems: list[str] = []

    def is_ahead(self) -> bool:
        """Of the database, which is then another one or an older copy. A restore moves it to a later epoch."""
        if not self._state.files:
            return False
        with self._database.read() as connection:
            revision = -1 if self._mind == feed.UNKNOWN else feed.revision_of(connection, self._mind)
            return (feed.epoch_of(connection), revision) < (self._state.epoch, self._state.revision)

    def _load(self) -> tuple[bytes, _State]:
        """With no page left at all, the folder was emptied rather than each memory deleted."""
        try:
            saved = (self.root / _STATE).read_bytes() if self._found else b""
            state = _STATE_JSON.validate_json(saved)
        except FileNotFoundError, ValidationError:
            return b"", _State()
        return saved, state

    def run(self, settings: Settings, erasing: bool) -> None:
        with self._database.read() as connection:
            epoch, self._folders = feed.epoch_of(connection), markdown.folders_of(directory.all_workspaces(connection))
        if epoch != self._state.epoch:
            self._state.epoch, self._state.revision = epoch, 0
            self._state.files = {name: file for name, file in self._state.files.items() if name in self._found}
            self._touched = {file.id for file in self._state.files.values()}
        if self._mind != feed.UNKNOWN:
            self._take_back()
        if erasing:
            self._sweep()
        if not settings.mirror or self._mind == feed.UNKNOWN:
            return self._empty()
        self._write_out()
        if _GUIDE not in self._found:
            write_private(self.root / _GUIDE, load("mirror")[settings.language]["guide"])
        if (state := _STATE_JSON.dump_json(self._state)) != self._saved:
            write_private(self.root / _STATE, state)
        return None

    def _take_back(self) -> None:
        files = self._state.files
        gone = {files[name].id: files.pop(name) for name in files.keys() - self._found.keys()}
        for name, stamp in self._found.items():
            if name != _GUIDE and (name not in files or files[name].stamp != stamp):
                try:
                    self._take(name, stamp, gone)
                except (InputError, PermissionError) as error:
                    self.problems.append(f"{self.root / name} was not taken back: {str(error).rstrip('.')}.")
        self.problems += (
            f"{self.root / name} was not taken back: its name must end in .md." for name in self._misnamed
        )
        present = {file.id for file in files.values()}
        # A file that cannot be read may be one of these under a new name.
        unread = " ".join([*(self._found.keys() - files.keys()), *self._misnamed])
        if deleted := [id for id in gone if id not in present and id not in unread]:
            with self._database.write() as connection:
                self.taken += sum(edits.sink(connection, self._mind, id, self._now) for id in deleted)

    def _take(self, name: str, stamp: Stamp, gone: dict[str, _File]) -> None:
        page, files = markdown.read(self.root / name), self._state.files
        if name not in files and not page.text.strip():
            return
        known = files.get(name) or gone.get(page.value("id"))
        is_copy = not known and any(file.id == page.value("id") for file in files.values())
        memory_id = known.id if known else "" if is_copy else page.value("id")
        base = page.value("version")
        since = known.version if known and base in ("", known.base) else base
        path = PurePosixPath(name)
        workspace = markdown.workspace_of(path, self._folders)
        edit = edits.Edit(page, memory_id, since, markdown.kind_in(path), workspace, has_returned=not known)
        with self._database.write() as connection:
            result = edits.take(connection, self._mind, edit, self._now)
        self.taken += result.changed
        self._touched |= {result.id, memory_id}
        files[name] = _File(result.id, stamp, result.version, base if result.changed else known.base if known else "")

    def _sweep(self) -> None:
        """Files of erased memories that are not in step: unreadable ones, an editor's copies, its trash."""
        with self._database.read() as connection:
            erased = set(connection.scalars(select(memories.c.id).where(memories.c.state == "erased")))
        tracked = {self.root / name for name, file in self._state.files.items() if file.id in erased}
        for path in list(self.root.rglob("*")):
            if path.is_file() and (path in tracked or not erased.isdisjoint(markdown.words_of(path.name))):
                path.unlink()

    def _write_out(self) -> None:
        names = {file.id: name for name, file in self._state.files.items()}
        with self._database.read() as connection:
            revision = feed.revision_of(connection, self._mind)
            for record in self._changed(connection, revision):
                self._touched.discard(record.id)
                self._put(record, names.get(record.id))
            # A digest that is made again may leave its id to no row, and a restore any memory.
            for id in self._orphans(connection, names) if revision != self._state.revision else ():
                self._remove(names[id])
        if self._is_complete:
            self._state.revision = revision

    def _changed(self, connection: Connection, revision: int) -> Iterator[Record]:
        mine, keys = memories.c.mind_key == self._mind, set[int]()
        if revision != self._state.revision:
            keys.update(records.keys_of(connection, mine, _IS_MIRRORED, memories.c.revision > self._state.revision))
        for ids in feed.in_chunks(sorted(self._touched)):
            keys.update(records.keys_of(connection, memories.c.id.in_(ids), memories.c.mind_key + 0 == self._mind))
        for chunk in feed.in_chunks(sorted(keys)):
            yield from records.by_keys(connection, chunk).values()

    def _orphans(self, connection: Connection, names: dict[str, str]) -> set[str]:
        chunks = feed.in_chunks(list(names))
        held = {id for ids in chunks for id in connection.scalars(select(memories.c.id).where(memories.c.id.in_(ids)))}
        return names.keys() - held

    def _put(self, record: Record, name: str | None) -> None:
        if record.state != "active" or edits.was_sunk(record, self._now):
            return self._remove(name) if name else None
        name = name or markdown.path_of(record, self._folders)
        path, old = self.root / name, self._state.files.get(name)
        if self._is_edited(name):
            return None
        content = markdown.of_memory(record).encode()
        if not path.exists() or path.read_bytes() != content:
            write_private(path, content)
        version = markdown.version_of(record.text, record.kind, record.extra)
        base = old.base if old and old.version == version else ""
        self._state.files[name] = _File(record.id, _stamp(path.stat()), version, base)
        return None

    def _remove(self, name: str) -> None:
        if name in self._state.files and not self._is_edited(name):
            (self.root / name).unlink(missing_ok=True)
            del self._state.files[name]

    def _is_edited(self, name: str) -> bool:
        """What has not been taken back is never overwritten. Its memory is looked at again in the next pass."""
        path, known = self.root / name, self._state.files.get(name)
        is_edited = path.exists() and (known is None or known.stamp != _stamp(path.stat()))
        self._is_complete &= not is_edited
        return is_edited

    def _empty(self) -> None:
        for name in list(self._state.files):
            self._remove(name)
        for name in (_STATE, _GUIDE):
            (self.root / name).unlink(missing_ok=True)
        for folder in (*sorted(self.root.rglob("*"), reverse=True), self.root, self.root.parent):
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns


def _scan(folder: Path, prefix: str = "") -> Iterator[tuple[str, Stamp]]:
    if not folder.is_dir():
        return
    with os.scandir(folder) as entries:
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            if entry.is_dir(follow_symlinks=False):
                yield from _scan(folder / entry.name, f"{prefix}{entry.name}/")
            elif entry.name.lower().endswith((".md", ".txt")) and entry.is_file(follow_symlinks=False):
                yield f"{prefix}{entry.name}", _stamp(entry.stat())
