"""Putting a backup in the place of all that a home holds."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, update

from xinhu.errors import InputError
from xinhu.memory import removal
from xinhu.memory.sleep import chain
from xinhu.paths import BACKED_UP_FILE, BACKUPS, CONTINUITY, MIRROR, make_private_folder, write_private
from xinhu.settings import SettingsFile, portable
from xinhu.store import directory, feed, marks, records
from xinhu.store.sqlite import set_aside
from xinhu.store.tables import memories, metadata, minds
from xinhu.transfer import archive, dump, erasures, mirror
from xinhu.transfer.backups import DAMAGED, Backups, copy_marks, file_errors, new_path
from xinhu.transfer.dump import Staged
from xinhu.transfer.merging import Merge

_REPLACED = "before restore"
# Those of digests are left out: sleep has merely made them again.
_IS_LASTING_TOMBSTONE = (memories.c.state == "erased") & (
    (memories.c.reason == records.ERASED) | (memories.c.kind == "message")
)


@dataclass(frozen=True, slots=True)
class Outcome:
    at: datetime
    memories: int
    kept: Path
    problems: list[str]


@dataclass(frozen=True, slots=True)
class Remains:
    """What was left of a home whose database was damaged or missing."""

    database: Path | None
    mirror: Path | None


def restore(backups: Backups, path: Path, now: datetime) -> Outcome:
    """The rows change in one transaction, so every process sees either the old home or the new."""
    database, home = backups.database, backups.home
    with backups.alone() as folder, dump.staged(path, folder) as staged:
        _require_backup(path, staged)
        with database.write() as live:
            # First, or the copy of what is replaced would keep what the backup has erased.
            erased = [item.text for item in erasures.take_over(staged.connection, live)]
            # Under the write lock, so that nothing falls between the copy and the restore.
            backups.write(live, kept := new_path(folder, _REPLACED, now), _REPLACED, now, automatic=False)
            _carry_over(live, staged.connection)
            _replace_rows(live, staged.connection)
            database.resume_keys(live)
            known, held = directory.mind_keys(live), records.count(live, records.IS_ACTIVE)
        problems = _replace_files(home, staged.folder)
        shutil.rmtree(home / CONTINUITY, ignore_errors=True)
        for mind in known.values():
            chain.accept(database, mind)
        backups.note_copy(path)
    if erased and not removal.finish_erasing(database, erased):
        problems.append(erasures.UNFINISHED)
    return Outcome(staged.manifest.at, held, kept, problems)


def make_way(home: Path, path: Path, now: datetime) -> Remains:
    """Move a damaged database and its mirror among the backups, once it is sure that the backup can take its place."""
    with file_errors():
        folder = make_private_folder(home / BACKUPS)
        with dump.staged(path, folder) as staged:
            _require_backup(path, staged)
        pages = mirror.set_aside(home, list((home / MIRROR).glob("mind-*/")), now)
        set_aside(home, target := folder / f"{DAMAGED}{archive.stamp(now)}.db")
        # With these in the home, no new database would be begun.
        shutil.rmtree(home / CONTINUITY, ignore_errors=True)
        (home / BACKED_UP_FILE).unlink(missing_ok=True)
    return Remains(target if target.exists() else None, pages)


def _require_backup(path: Path, staged: Staged) -> None:
    if staged.manifest.purpose != "backup":
        raise InputError(f"{path} is an export of one mind, not a backup of a home. `xinhu import` reads it.")


def _carry_over(live: Connection, staged: Connection) -> None:
    """What outlasts a restore: erasures, the knowledge of copies, and the order of revisions."""
    erasures.apply(erasures.of(live), staged)
    buried = select(minds.c.name).where(minds.c.key.in_(select(memories.c.mind_key).where(_IS_LASTING_TOMBSTONE)))
    for name in live.scalars(buried).all():
        Merge(live, staged, name, name).memories(_IS_LASTING_TOMBSTONE)
    for name, value in (dict.fromkeys(copy_marks(live), "") | removal.unfinished(live)).items():
        marks.put(staged, name, value)
    highest = (each.scalar(select(func.max(minds.c.revision))) or 0 for each in (live, staged))
    epoch = max(*highest, feed.epoch_of(live)) + 1
    staged.execute(update(minds).values(revision=epoch))
    marks.put(staged, feed.EPOCH, str(epoch))


def _replace_rows(live: Connection, staged: Connection) -> None:
    for table in reversed(metadata.sorted_tables):
        live.execute(delete(table))
    for table, query in dump.whole_home().items():
        for rows in dump.batches(staged, query):
            live.execute(insert(table), dump.as_dicts(rows))


def _replace_files(home: Path, source: Path) -> list[str]:
    """Settings belong to a machine, so the backup's are taken only by a home that has none."""
    wanted = {home / file.relative_to(source): file for file in dump.persona_files(source)}
    for target, file in wanted.items():
        write_private(target, file.read_bytes())
    for file in set(dump.persona_files(home)) - wanted.keys():
        file.unlink()
    dump.add_assets(source, home)
    if (source / "config.toml").exists() and not (home / "config.toml").exists():
        try:
            write_private(home / "config.toml", portable(SettingsFile(source).path))
        except InputError as error:
            return [f"Its settings were left out. {str(error).replace(str(source), 'Its')}"]
    return []
