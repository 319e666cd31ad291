"""Xinhu's own exports."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from sqlalchemy import Connection

from xinhu.memory.removal import finish_erasing
from xinhu.mind import Mind
from xinhu.operations.importing.job import Job, Source, some_of
from xinhu.store import directory
from xinhu.store.database import Database
from xinhu.store.feed import UNKNOWN, View
from xinhu.transfer import archive, erasures, exporting, markdown_folder
from xinhu.transfer.backups import Backups
from xinhu.transfer.merging import Counts


class _UndoneError(Exception):
    """Unwinds a transaction, so that it is never committed."""


class _Rehearsal:
    """Stands in for the database in a dry run. Every write is real, and is then rolled back."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with suppress(_UndoneError), self._database.write() as connection:
            yield connection
            raise _UndoneError


class _Within:
    """Stands in for the database inside a transaction that is already open."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        yield self._connection


@contextmanager
def _backups(job: Job) -> Iterator[Backups]:
    """In a dry run, cards and drafts go to a folder that is thrown away."""
    if not job.dry_run:
        yield job.call.engine.keeper.backups
        return
    with TemporaryDirectory(prefix="xinhu-") as folder:
        yield Backups(Path(folder), cast(Database, _Rehearsal(job.call.engine.database)))


def _import_archive(job: Job, file: Path) -> None:
    with _backups(job) as backups:
        taken = exporting.from_archive(backups, file, job.call.mind_name)
    _finish(job, file, taken)


def _import_markdown(job: Job, folder: Path) -> None:
    call = job.call
    with _backups(job) as backups:
        taken, strangers = markdown_folder.take_in(
            backups, folder, call.mind_name, call.mind.now(), call.progress, job.result.skipped
        )
    _finish(job, folder, taken)
    # A second file with a memory's id is a copy of its page, and no edit of it.
    added = replace(PAGE, take_in=partial(_import_page, may_correct=False))
    job.each([(added, page) for page in strangers])


def _import_page(job: Job, file: Path, *, may_correct: bool = True) -> None:
    call, database = job.call, job.call.engine.database
    mind = Mind(call.engine, call.mind_name or markdown_folder.mind_of(file), call.workspace, call.mind.now)
    place = mind.place(job.call.session, create=not job.dry_run)
    with (_Rehearsal(database) if job.dry_run else database).write() as connection:
        key = directory.add_mind(connection, place.mind) if place.view.mind == UNKNOWN else place.view.mind
        within, view = cast(Database, _Within(connection)), View(key, place.view.workspace)
        _count(job, [markdown_folder.take_page(within, view, file, mind.now(), may_correct=may_correct)])


def _finish(job: Job, path: Path, taken: exporting.Taken) -> None:
    _count(job, taken.counts)
    engine, result = job.call.engine, job.result
    result.erased += len(taken.erased)
    if taken.differing:
        result.advice.append(
            f"Forgotten, corrected or superseded in {path.name}, but left as this home has them: "
            f"{some_of(taken.differing)}. To make this home the same as the other, run `xinhu backup FILE` there and "
            "`xinhu restore FILE` here. Or use `xinhu forget`, `correct` or `supersede` on each."
        )
    if job.dry_run:
        return
    engine.keeper.backups.note_copy(path)
    if taken.erased and not finish_erasing(engine.database, taken.erased):
        result.degraded.append(erasures.UNFINISHED)


def _count(job: Job, counts: Iterable[Counts]) -> None:
    job.counts("memories")
    for each in counts:
        job.result.added += each.added
        job.result.already_there += each.already_there - each.updated
        job.result.updated += each.updated
        job.result.not_kept += each.erased


MARKDOWN = Source("Xinhu", markdown_folder.is_export, _import_markdown, files=False, folders=True)
ARCHIVE = Source("Xinhu", archive.is_archive, _import_archive)
PAGE = Source("Xinhu", markdown_folder.is_page, _import_page)
