"""Keeping up with meow-memory's databases while that plugin goes on writing them.

Such a file may have come with a cloned repository, so what is only followed is never put in force or made global.
"""

import json
import os
import zlib
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import select
from tzlocal import get_localzone

from xinhu.errors import InputError, StoreError
from xinhu.memory.places import Locator
from xinhu.settings import Settings, SettingsFile
from xinhu.store import marks, tables
from xinhu.store.database import Database
from xinhu.transfer.imported import Fate, Target, Writer
from xinhu.transfer.sources.neutral import Note

_MARK = "following "
_WITHIN_A_WORKSPACE = Path(".dsh-meow", "memory.db")


@dataclass(slots=True)
class _Seen:
    """A database as it was last read. `mind` is one that a person named for it."""

    mind: str | None = None
    mind_key: int = 0
    stamp: list[int] = field(default_factory=list)
    checksums: dict[str, int] = field(default_factory=dict)


class Follower:
    def __init__(self, database: Database, settings_file: SettingsFile) -> None:
        self.problems: list[str] = []
        self._database, self._settings_file = database, settings_file
        self._met: set[str] = set()
        self._unreadable: dict[Path, tuple[list[int], str]] = {}

    def catch_up(self) -> int:
        """How many memories have changed. A workspace without such a database costs one `stat`."""
        settings, problems, changed = self._settings_file.current, [], 0
        try:
            for file in self._files() if settings.follow_meow else ():
                try:
                    changed += self._follow(file, settings)
                except (InputError, OSError) as error:
                    problems.append(f"meow-memory is not being followed. {error}")
        except StoreError as error:
            problems.append(f"meow-memory is not being followed. {error}")
        self.problems = problems
        return changed

    def meet(self, root: str) -> int:
        """Read a folder's database now if this is the process's first turn there. How many memories have changed."""
        settings, file, changed = self._settings_file.current, Path(root, _WITHIN_A_WORKSPACE), 0
        if root not in self._met and settings.follow_meow and _is_plain_file(file):
            try:
                changed = self._follow(file, settings)
            except (InputError, OSError, StoreError) as error:
                self.problems = [f"meow-memory is not being followed. {error}"]
            self._met.add(root)
        return changed

    def _files(self) -> list[Path]:
        with self._database.read() as connection:
            roots = connection.scalars(select(tables.workspace_paths.c.path)).all()
            named = connection.scalars(select(tables.marks.c.name).where(tables.marks.c.name.startswith(_MARK))).all()
        files = {Path(root, _WITHIN_A_WORKSPACE) for root in roots} | {Path(name.removeprefix(_MARK)) for name in named}
        return sorted(filter(_is_plain_file, files))

    def _follow(self, file: Path, settings: Settings) -> int:
        from xinhu.transfer.sources import meow, reading

        seen, stamp = _seen(self._database, file), meow.stamp_of(file)
        locator = Locator(self._database, file.parent.parent, seen.mind)
        if (place := locator.locate(settings)).absence or (seen.stamp, seen.mind_key) == (stamp, place.view.mind):
            return 0
        if (failure := self._unreadable.get(file)) and failure[0] == stamp:
            raise InputError(failure[1])
        try:
            notes = next(meow.read(file, found := reading.Reading(get_localzone()))).notes
        except InputError as error:
            self._unreadable[file] = stamp, str(error)
            raise
        with self._database.unreplaced():
            view, now = locator.locate(settings, create=True).view, datetime.now(get_localzone())
            target = Target(view, meow.NAME, now, is_project=True, asked=False)
            tally = take_in(self._database, target, file, notes, stamp, seen.mind, is_whole=not found.skipped)
        return tally["added"] + tally["updated"]


def take_in(
    database: Database,
    target: Target,
    file: Path,
    notes: list[Note],
    stamp: list[int],
    mind: str | None,
    *,
    is_whole: bool,
    dry_run: bool = False,
) -> Counter[Fate]:
    """Write a workspace's database, and follow it from then on. What has left it is forgotten, if it was read whole."""
    seen, checksums = _seen(database, file), {note.ref: _checksum(note) for note in notes}
    before = seen.checksums if seen.mind_key == target.view.mind else {}
    changed = [note for note in notes if target.asked or before.get(note.ref) != checksums[note.ref]]
    missing = {ref: checksum for ref, checksum in before.items() if ref not in checksums}
    changed += [Note(ref=ref, text="", at=target.now, removed=True) for ref in missing if is_whole]
    writer = Writer(database, target)
    if changed:
        writer.write(changed, dry_run=dry_run)
    if not dry_run:
        kept = checksums if is_whole else missing | checksums
        seen = replace(seen, mind=mind, mind_key=target.view.mind, stamp=stamp, checksums=kept)
        with database.write() as connection:
            marks.put(connection, _mark(file), json.dumps(asdict(seen)))
    return writer.tally


def _is_plain_file(file: Path) -> bool:
    """A link could lead to another project's memories."""
    return os.path.isfile(file) and file.resolve() == file  # noqa: PTH113  (it raises nothing)


def _mark(file: Path) -> str:
    return _MARK + os.path.normcase(file)


def _seen(database: Database, file: Path) -> _Seen:
    with database.read() as connection:
        return marks.parsed(connection, _mark(file), lambda text: _Seen(**json.loads(text)), _Seen())


def _checksum(note: Note) -> int:
    """Without its uses, which the plugin counts up in every turn."""
    return zlib.crc32(ascii(replace(note, uses=0, used_at=None)).encode())
