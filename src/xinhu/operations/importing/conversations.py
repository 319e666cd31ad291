"""What was said: hosts' logs, message JSON Lines, and the conversations of a chat service's export."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from pathlib import Path

from sqlalchemy import Connection, select

from xinhu.language.off_record import asks_off_record
from xinhu.memory.intake import clean
from xinhu.memory.places import Place
from xinhu.mind import Mind
from xinhu.operations.dsh import replaying
from xinhu.operations.importing.job import Job, Source
from xinhu.store import marks, records
from xinhu.store.feed import in_chunks
from xinhu.store.tables import memories, to_microseconds
from xinhu.transfer import claude_code, dsh_log
from xinhu.transfer.dsh_log import DshSession
from xinhu.transfer.message_lines import read_messages
from xinhu.transfer.sources.reading import opening_keys
from xinhu.values import Message

_MESSAGES_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class _Outcome:
    kept: bool
    new: bool = False


def store(job: Job, source: str, mind: Mind, messages: Sequence[Message], *, once: bool) -> list[str]:
    """The ids of those that are new. With `once`, what another mind or workspace holds is left there."""
    ids = []
    for session, group in groupby(messages, key=lambda message: message.session):
        place, batch = mind.place(session), list(group)
        if job.dry_run:
            with job.call.engine.database.read() as connection:
                outcomes = _foreseen(connection, place, batch, once)
        else:
            stored = mind.store(batch, asked=True, once=once)
            outcomes = [_Outcome(bool(item), bool(item and item.new)) for item in stored]
            ids += [item.id for item in stored if item and item.new]
        job.result.added += (added := sum(item.new for item in outcomes))
        job.result.already_there += sum(item.kept and not item.new for item in outcomes)
        job.result.not_kept += sum(not item.kept for item in outcomes)
        job.landed(source, place.mind, mind.locator.root, added)
    job.counts("messages")
    return ids


def store_chat(job: Job, source: str, messages: Sequence[Message]) -> None:
    """What was asked of another assistant in one chat held for that chat, so no rule or reminder is drawn from it."""
    known = job.result.already_there
    added = store(job, source, job.call.mind, messages, once=job.call.mind_name is None)
    if job.result.already_there > known:
        _say_where(job, source, messages[0].session)
    for ids in in_chunks(added):
        with job.call.engine.database.write() as connection:
            keys = records.keys_of(connection, memories.c.id.in_(ids))
            records.retouch(connection, {key: {"noticed": True} for key in keys})


def _say_where(job: Job, source: str, session: str) -> None:
    here, said = job.call.mind.place(session).view, (records.IS_MESSAGE, memories.c.session == session)
    with job.call.engine.database.read() as connection:
        rows = connection.execute(select(*memories.c["mind_key", "workspace_key"]).where(*said).distinct())
        places = [(mind, workspace) for mind, workspace in rows]
    # With `--mind` it was copied here, whoever else has it.
    if job.call.mind_name is None:
        job.found_elsewhere(source, here, places)


def _foreseen(connection: Connection, place: Place, messages: Sequence[Message], once: bool) -> list[_Outcome]:
    """What storing these messages of one session would do."""
    times, known = {message.ref: to_microseconds(message.at) for message in messages}, dict[str, bool]()
    said = select(*memories.c["ref", "mind_key", "workspace_key", "state", "at"]).where(records.IS_MESSAGE)
    for refs in in_chunks(list(times)):
        found = connection.execute(said.where(memories.c.session == messages[0].session, memories.c.ref.in_(refs)))
        for ref, mind, workspace, state, at in found:
            is_here = (mind, workspace) == (place.view.mind, place.view.workspace)
            if is_here or (ref not in known and at == times[ref] and (once or state == "erased")):
                known[ref] = state != "erased"
    outcomes, off_record = [], False
    for message in messages:
        if is_new := message.ref not in known:
            off_record = asks_off_record(message.text) if message.role == "user" else off_record
            known[message.ref] = not off_record and bool(clean(message.text).strip())
        outcomes.append(_Outcome(known[message.ref], is_new and known[message.ref]))
    return outcomes


def _import_lines(job: Job, file: Path) -> None:
    # Read through once first, so that a bad line leaves nothing half imported.
    total = sum(1 for _ in read_messages(file, job.zone))
    messages, done = read_messages(file, job.zone), 0
    while batch := list(islice(messages, _MESSAGES_AT_ONCE)):
        store(job, LINES.name, job.call.mind, batch, once=False)
        job.call.progress("Storing messages", done := done + len(batch), total)


def _import_log(source: str, read: Callable[[Path], DshSession], job: Job, file: Path) -> None:
    call, status = job.call, file.stat()
    mark = f"imported {hashlib.sha256(repr((file, call.mind_name)).encode()).hexdigest()}"
    stamp = f"{status.st_size} {status.st_mtime_ns}"
    job.counts("messages")
    with call.engine.database.read() as connection:
        if marks.get(connection, mark) == stamp:
            job.result.unchanged_files += 1
            return
    log = read(file)
    mind = call.mind_in(log.cwd)
    if absence := mind.place(log.id).absence:
        job.result.skipped.append(f"{file}: {absence}.")
        return
    # A session may have changed minds on the way, and its earlier turns stay where they were said.
    keep = partial(store, job, source, mind, log.messages, once=call.mind_name is None)
    if job.dry_run:
        keep()
        return
    mind.locator.inherit_choices(log.parent, log.id)
    with replaying(mind, log.id, log.messages, log.paused):
        keep()
    with call.engine.database.write() as connection:
        marks.put(connection, mark, stamp)


def _read_transcript(file: Path) -> DshSession:
    transcript = claude_code.read_transcript(file)
    return DshSession(transcript.session, transcript.cwd, transcript.messages, transcript.paused)


DSH = Source("DeepSeek Harness", dsh_log.is_log, partial(_import_log, "DeepSeek Harness", dsh_log.read_log))
CLAUDE_CODE = Source("Claude Code", claude_code.is_transcript, partial(_import_log, "Claude Code", _read_transcript))
LINES = Source("JSON Lines", lambda file: {"ref", "session"} <= opening_keys(file), _import_lines)
