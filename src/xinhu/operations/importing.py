"""Bringing in conversations from files."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from xinhu.errors import EncoderError, InputError
from xinhu.operations.dsh import replaying
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.values import Message

if TYPE_CHECKING:
    from xinhu.mind import Mind

_MESSAGES_AT_ONCE = 1000


@dataclass(slots=True)
class Imported:
    added: int = 0
    already_there: int = 0
    not_kept: int = 0
    """Empty, off the record, or erased earlier."""
    unchanged_files: int = 0
    skipped: list[str] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)


@operation(PERSON, in_process=True)
def import_(
    call: Call,
    path: Annotated[Path, "Message JSON Lines, a DeepSeek Harness session log, or a folder of either."],
    timezone: Annotated[str | None, "The zone of times that name none, such as Asia/Shanghai."] = None,
) -> Imported:
    """Import conversations. Running it again adds only what is new."""
    from xinhu.transfer import dsh_log

    path, zone, result = path.expanduser().resolve(), _zone(timezone), Imported()
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    files = [path] if not path.is_dir() else dsh_log.find_logs(path) or sorted(path.glob("*.jsonl"))
    if not files:
        raise InputError(f"{path} holds no DeepSeek Harness session logs and no .jsonl files.")
    for number, file in enumerate(files, start=1):
        try:
            if not file.is_file():
                raise InputError(f"{file} is not a regular file.")
            if dsh_log.is_log(file):
                _import_log(call, file, result)
            else:
                _import_lines(call, file, zone, result)
        except InputError as error:
            if file == path:
                raise
            result.skipped.append(str(error))
        if len(files) > 1:
            call.progress("Reading files", number, len(files))
    try:
        call.engine.encode_all()
    except EncoderError as error:
        result.degraded.append(f"Recall is by words only for now. {error}")
    call.engine.digest_all()
    return result


def _zone(name: str | None) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError) as error:
        raise InputError(f"{name!r} is no time zone. Use a name such as Asia/Shanghai or UTC.") from error


def _import_lines(call: Call, file: Path, zone: tzinfo | None, result: Imported) -> None:
    from xinhu.transfer.message_lines import read_messages

    # Read through once first, so that a bad line leaves nothing half imported.
    total = sum(1 for _ in read_messages(file, zone))
    messages, done = read_messages(file, zone), 0
    while batch := list(islice(messages, _MESSAGES_AT_ONCE)):
        _store(call.mind, batch, result)
        done += len(batch)
        call.progress("Storing messages", done, total)


def _import_log(call: Call, file: Path, result: Imported) -> None:
    from xinhu.store import marks
    from xinhu.transfer import dsh_log

    status = file.stat()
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
