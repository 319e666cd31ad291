"""Bringing in minds and conversations from files."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from xinhu.errors import EncoderError, InputError
from xinhu.operations import keeping
from xinhu.operations.dsh import replaying
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.values import Message

if TYPE_CHECKING:
    from xinhu.mind import Mind
    from xinhu.transfer.merging import Counts

_MESSAGES_AT_ONCE = 1000


@dataclass(slots=True)
class Imported:
    added: int = 0
    already_there: int = 0
    not_kept: int = 0
    """Empty, off the record, or erased earlier."""
    unchanged_files: int = 0
    unit: str = "messages"
    """What was counted."""
    skipped: list[str] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Job:
    """What every source is given."""

    call: Call
    zone: tzinfo | None
    result: Imported


@dataclass(frozen=True, slots=True)
class Source:
    """A format, told by its content. It is asked about files, or about whole folders."""

    recognises: Callable[[Path], bool]
    take_in: Callable[[Job, Path], None]
    is_folder: bool = False


def _sources() -> list[Source]:
    """The first that recognises a path reads it."""
    from xinhu.transfer import archive, dsh_log, markdown_folder

    return [
        Source(markdown_folder.is_export, _import_markdown, is_folder=True),
        Source(archive.is_archive, _import_archive),
        Source(dsh_log.is_log, _import_log),
        Source(markdown_folder.is_page, _import_page),
        # It takes whatever is left, and says what is wrong with it.
        Source(Path.is_file, _import_lines),
    ]


@operation(PERSON, in_process=True)
def import_(
    call: Call,
    path: Annotated[Path, "An export of Xinhu's, message JSON Lines, a DeepSeek Harness log, or a folder of those."],
    timezone: Annotated[str | None, "The zone of times that name none, such as Asia/Shanghai."] = None,
) -> Imported:
    """Import a mind or conversations. Running it again adds only what is new."""
    path, job = keeping.whole(path), Job(call, _zone(timezone), Imported())
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir() and not _source_of(path):
        _import_each(job, _files_in(path))
    else:
        _import_one(job, path)
    try:
        call.engine.encode_all()
    except EncoderError as error:
        job.result.degraded.append(f"Recall is by words only for now. {error}")
    call.engine.digest_all()
    return job.result


def _source_of(path: Path) -> Source | None:
    if not (path.is_dir() or path.is_file()):
        return None
    try:
        return next((item for item in _sources() if item.is_folder == path.is_dir() and item.recognises(path)), None)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _files_in(folder: Path) -> list[Path]:
    from xinhu.transfer import dsh_log, markdown, markdown_folder

    files = dsh_log.find_logs(folder) or sorted(folder.glob("*.jsonl"))
    if not (files := files or list(filter(markdown_folder.is_page, markdown.pages_in(folder)))):
        raise InputError(f"{folder} holds no export of Xinhu's, no DeepSeek Harness session logs and no .jsonl files.")
    return files


def _import_one(job: Job, path: Path) -> None:
    if (source := _source_of(path)) is None:
        raise InputError(f"{path} is not a regular file.")
    source.take_in(job, path)


def _import_each(job: Job, files: Sequence[Path], take_in: Callable[[Job, Path], None] = _import_one) -> None:
    for number, file in enumerate(files, start=1):
        try:
            take_in(job, file)
        except InputError as error:
            job.result.skipped.append(str(error))
        if len(files) > 1:
            job.call.progress("Reading files", number, len(files))


def _import_archive(job: Job, file: Path) -> None:
    from xinhu.transfer import exporting

    _count(job, exporting.from_archive(job.call.engine.keeper.backups, file, job.call.mind_name))


def _import_markdown(job: Job, folder: Path) -> None:
    from xinhu.transfer import markdown_folder

    call = job.call
    counts, strangers = markdown_folder.take_in(
        call.engine.keeper.backups, folder, call.mind_name, call.progress, job.result.skipped
    )
    _count(job, counts)
    _import_each(job, strangers, _import_page)


def _import_page(job: Job, file: Path) -> None:
    from xinhu.transfer import markdown_folder

    view = job.call.mind.place(job.call.session, create=True).view
    _count(job, [markdown_folder.take_page(job.call.engine.database, view, file, job.call.mind.now())])


def _count(job: Job, counts: "Iterable[Counts]") -> None:
    job.result.unit = "memories"
    for each in counts:
        job.result.added += each.added
        job.result.already_there += each.already_there
        job.result.not_kept += each.erased


def _zone(name: str | None) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError) as error:
        raise InputError(f"{name!r} is no time zone. Use a name such as Asia/Shanghai or UTC.") from error


def _import_lines(job: Job, file: Path) -> None:
    from xinhu.transfer.message_lines import read_messages

    call, zone, result = job.call, job.zone, job.result
    # Read through once first, so that a bad line leaves nothing half imported.
    total = sum(1 for _ in read_messages(file, zone))
    messages, done = read_messages(file, zone), 0
    while batch := list(islice(messages, _MESSAGES_AT_ONCE)):
        _store(call.mind, batch, result)
        done += len(batch)
        call.progress("Storing messages", done, total)


def _import_log(job: Job, file: Path) -> None:
    from xinhu.store import marks
    from xinhu.transfer import dsh_log

    call, result, status = job.call, job.result, file.stat()
    mark = f"imported {hashlib.sha256(repr((file, call.mind_name)).encode()).hexdigest()}"
    stamp = f"{status.st_size} {status.st_mtime_ns}"
    with call.engine.database.read() as connection:
        if marks.get(connection, mark) == stamp:
            result.unchanged_files += 1
            return
    log = dsh_log.read_log(file)
    mind = call.mind_in(log.cwd)
    if absence := mind.place(log.id).absence:
        result.skipped.append(f"{file}: {absence}.")
        return
    mind.locator.inherit_choices(log.parent, log.id)
    with replaying(mind, log.id, log.messages, log.paused):
        # A session may have changed minds on the way, and its earlier turns stay where they were said.
        _store(mind, log.messages, result, once=call.mind_name is None)
    with call.engine.database.write() as connection:
        marks.put(connection, mark, stamp)


def _store(mind: "Mind", messages: Iterable[Message], result: Imported, *, once: bool = False) -> None:
    for stored in mind.store(messages, asked=True, once=once):
        result.not_kept += stored is None
        result.added += bool(stored and stored.new)
        result.already_there += bool(stored and not stored.new)
