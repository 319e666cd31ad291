"""Exports, backups and the mirror."""

from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from xinhu.errors import InputError
from xinhu.operations.registry import PERSON, Call, Done, operation
from xinhu.paths import find_home
from xinhu.values import Backup

if TYPE_CHECKING:
    from xinhu.engine import Engine
    from xinhu.transfer.restoring import Remains


@dataclass(frozen=True, slots=True)
class Exported:
    path: str
    memories: int
    text: str


@dataclass(frozen=True, slots=True)
class BackedUp:
    path: str
    bytes: int
    text: str


@dataclass(frozen=True, slots=True)
class BackupList:
    backups: list[Backup]


@dataclass(frozen=True, slots=True)
class Restored:
    """`kept` is the copy of what was replaced, if anything was left of that."""

    memories: int
    kept: str
    text: str
    degraded: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Mirrored:
    path: str
    taken: int
    text: str
    degraded: list[str] = field(default_factory=list)


@operation(PERSON, in_process=True)
def export(
    call: Call, path: Annotated[Path, "A new or empty folder for Markdown, or a new file that ends in .zip."]
) -> Exported:
    """Write out the whole mind, with all its workspaces. `xinhu import` reads it back without loss."""
    from xinhu.transfer import exporting, markdown_folder

    path, keeper, mind = whole(path), call.engine.keeper, call.mind.place(call.session).mind
    if path.is_relative_to(keeper.mirror.folder):
        raise InputError("An export cannot lie in the mirror. Choose a folder outside it.")
    call.engine.tend_mirror()
    if path.suffix.lower() == ".zip":
        count = exporting.to_archive(keeper.backups, mind, path, call.mind.now())
    else:
        count = markdown_folder.write(keeper.backups, mind, path, call.mind.now(), call.progress)
    keeper.backups.note_copy(path)
    return Exported(str(path), count, f"Exported {count:,} memories of the mind {mind} to {path}.")


def export_to_home(call: Call) -> Done:
    """For a model, which chooses no path. An archive in the home stays within an erase's reach."""
    from xinhu.transfer.backups import EXPORTS, new_path

    path = new_path(call.engine.home / EXPORTS, call.mind.place(call.session).mind, call.mind.now())
    return Done(export(call, path).text)


@operation(PERSON, in_process=True, scoped=False, positional=("path",))
def backup(
    call: Call,
    path: Annotated[Path | None, "A new file, or a folder for it. By default the home's `backups`."] = None,
    name: Annotated[str, "What to know it by."] = "",
) -> BackedUp:
    """Take a snapshot of the whole home, which is kept until you delete it."""
    call.engine.tend_mirror()
    made = call.engine.keeper.backups.snapshot(path and whole(path), name.strip(), _now())
    return BackedUp(made.path, made.bytes, f"Backed up to {made.path}.")


@operation(PERSON, in_process=True, scoped=False)
def backups(call: Call) -> BackupList:
    """List the backups in the home, the newest first."""
    from xinhu.store.backend import DamagedError
    from xinhu.transfer.backups import listed

    try:
        return BackupList(listed(call.engine.home))
    except DamagedError:
        return BackupList(listed(find_home()))


@operation(PERSON, in_process=True, scoped=False)
def restore(call: Call, path: Annotated[Path, "A backup, of this home or another."]) -> Restored:
    """Replace all that the home holds with a backup. What it replaces is kept, and what was erased stays erased."""
    from xinhu.engine import Engine
    from xinhu.hosts import service
    from xinhu.store.backend import DamagedError
    from xinhu.transfer import restoring

    engine = None
    try:
        if not (engine := call.engine).database.damage():
            return _restore(engine, whole(path))
    except DamagedError:
        pass
    home = engine.home if engine else find_home()
    if service.is_running(home):
        raise InputError("The database is damaged or lost. Close the hosts, run `xinhu stop`, then `xinhu restore`.")
    if engine:
        engine.database.close()
    remains = restoring.make_way(home, whole(path), _now())
    with closing(Engine(home)) as fresh:
        return _restore(fresh, whole(path), remains)


def _restore(engine: Engine, path: Path, remains: Remains | None = None) -> Restored:
    from xinhu.operations.importing.job import command_for
    from xinhu.transfer import restoring

    engine.tend_mirror()
    outcome = restoring.restore(engine.keeper.backups, path, _now())
    engine.tend_mirror()
    engine.wake()
    if remains:
        outcome.kept.unlink()
    kept = str((remains.database or remains.mirror or "") if remains else outcome.kept)
    text = f"Restored {outcome.memories:,} memories as of {outcome.at:%Y-%m-%d %H:%M}."
    if kept:
        text += f" What was there is kept in {kept}."
    if remains and remains.mirror:
        text += f" The old mirror may have newer memories. This brings them back: {command_for(remains.mirror)}"
    return Restored(outcome.memories, kept, text, outcome.problems)


@operation(PERSON, scoped=False)
def mirror(call: Call) -> Mirrored:
    """Take back edits from the Markdown mirror now, and bring it up to date."""
    taken, keeper = call.engine.tend_mirror(), call.engine.keeper
    is_on = call.engine.settings_file.current.mirror
    text = f"The mirror is in {keeper.mirror.folder}." if is_on else "The `mirror` setting is off."
    return Mirrored(str(keeper.mirror.folder), taken, text, keeper.problems)


def whole(path: Path) -> Path:
    try:
        return Path(str(path).encode().decode()).expanduser().resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"That is not a usable path: {error}") from error


def _now() -> datetime:
    return datetime.now().astimezone()
