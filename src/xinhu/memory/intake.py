"""Storing what was said, without what must never be kept."""

import re
from collections.abc import Container, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, bindparam, select

from xinhu.language.off_record import asks_off_record
from xinhu.language.reading import read
from xinhu.language.script import storable
from xinhu.language.secrets import asks_for_a_secret, redact, redact_answer
from xinhu.memory import roots
from xinhu.memory.confided import Confided
from xinhu.memory.echoes import repeats_any
from xinhu.memory.places import Place
from xinhu.memory.strength import at_birth
from xinhu.store import records, sessions
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.tables import memories, offset_of, to_microseconds
from xinhu.values import Details, Message

FRAME_TAG = "xinhu-memory"
_INJECTED = re.compile(rf"<{FRAME_TAG}>(?:(?!<{FRAME_TAG}>).)*?</{FRAME_TAG}>\s*", re.DOTALL)
_confided = Confided()
_OUTCOME_HEAD, _OUTCOME_TAIL = 200, 100
# Short transactions keep a live turn from waiting behind an import.
_MESSAGES_PER_WRITE = 250
_AT_COORDINATES = select(*memories.c["ref", "id", "mind_key", "workspace_key", "state", "at"]).where(
    records.IS_MESSAGE,
    memories.c.session == bindparam("session"),
    memories.c.ref.in_(bindparam("refs", expanding=True)),
)
_LAST_SAID = (
    select(memories.c.role, memories.c.text)
    .where(
        records.IS_MESSAGE,
        memories.c.session == bindparam("session"),
        # The sum keeps SQLite on the session's index, and off that of all the mind's messages.
        memories.c.mind_key + 0 == bindparam("mind"),
        memories.c.role != "tool",
        memories.c.at <= bindparam("at"),
    )
    .order_by(memories.c.at.desc(), memories.c.key.desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class Stored:
    id: str
    new: bool
    view: View


def clean(text: str, session: str | None = None) -> str:
    """Cut secrets, those that the session gave earlier too, and any note of Xinhu's own that a host hands back."""
    removed: list[str] = []
    return _confided.scrub(session, redact(_INJECTED.sub("", storable(text)), removed), removed)


def content(text: str, at: datetime, details: Details | None = None) -> dict[str, Any]:
    """The columns of a new memory that follow from its clean text and its time."""
    reading = asdict(read(text, at.date(), details.labels if details else ""))
    return {"id": records.new_id(), "text": text, "at": to_microseconds(at), "utc_offset": offset_of(at)} | reading


def store_messages(database: Database, place: Place, messages: Sequence[Message], *, once: bool) -> list[Stored | None]:
    """Store messages of one session, in order. A message that is not kept gives None.

    It leaves a tombstone, so that importing the host's log later does not bring it in. With `once`, a message that
    another mind or workspace already holds is left there.
    """
    results: list[Stored | None] = []
    for start in range(0, len(messages), _MESSAGES_PER_WRITE):
        batch = messages[start : start + _MESSAGES_PER_WRITE]
        with database.read() as connection:
            known = _known(connection, place.view, batch, once)
        rows: dict[str, dict[str, Any]] = {}
        for number, message in enumerate(batch, start):
            if message.ref not in known and message.ref not in rows:
                rows[message.ref] = _row(_without_an_answer(database, place.view, messages, number))
        added: set[str] = set()
        if rows:
            with database.write() as connection:
                known = _known(connection, place.view, batch, once)
                fresh = _insert(connection, place, batch, rows, known)
            known |= fresh
            added = set(filter(None, fresh.values()))
        for message in batch:
            memory_id = known.get(message.ref)
            results.append(Stored(memory_id, memory_id in added, place.view) if memory_id else None)
            added.discard(memory_id or "")
    return results


def has_heard(database: Database, view: View, session: str, ref: str) -> bool:
    """True also of a message that left only a tombstone."""
    with database.read() as connection:
        rows = connection.execute(_AT_COORDINATES, {"session": session, "refs": [ref]}).all()
    return any(view.holds(row.mind_key, row.workspace_key) for row in rows)


def set_off_record(database: Database, view: View, name: str, off_record: bool) -> None:
    with database.read() as connection:
        session = sessions.find(connection, view, name)
    if off_record != bool(session and session.off_record):
        with database.write() as connection:
            sessions.change(connection, sessions.ensure(connection, view, name), off_record=off_record)


def _without_an_answer(database: Database, view: View, messages: Sequence[Message], number: int) -> Message:
    """The message at `number`, less the secret that the assistant has just asked for."""
    message, removed = messages[number], list[str]()
    if message.role != "user" or (text := redact_answer(storable(message.text), removed)) == message.text:
        return message
    earlier = (messages[place] for place in reversed(range(number)))
    last = next(((each.role, each.text) for each in earlier if each.role != "tool"), None)
    role, question = last or _last_said(database, view, message)
    if role != "assistant" or not asks_for_a_secret(question):
        return message
    return replace(message, text=_confided.scrub(message.session, text, removed))


def _last_said(database: Database, view: View, message: Message) -> tuple[str, str]:
    wanted = {"session": message.session, "at": to_microseconds(message.at), "mind": view.mind}
    with database.read() as connection:
        row = connection.execute(_LAST_SAID, wanted).first()
    return (row.role, row.text) if row else ("", "")


def _row(message: Message) -> dict[str, Any]:
    text = clean(message.text, message.session)
    if message.role == "user":
        _confided.begin_turn(message.session, message.text)
    else:
        text = _confided.veil(message.session, text)
    if message.role == "tool" and len(text) > _OUTCOME_HEAD + _OUTCOME_TAIL:
        text = f"{text[:_OUTCOME_HEAD]} … {text[-_OUTCOME_TAIL:]}"
    return content(text, message.at) | {
        **at_birth("message", reason="statement"),
        "kind": "message",
        "author": "human" if message.role == "user" else "model",
        "session": message.session,
        "ref": message.ref,
        "role": message.role,
        "speaker": clean(message.speaker or "").strip() or None,
    }


def _insert(
    connection: Connection,
    place: Place,
    batch: Sequence[Message],
    rows: dict[str, dict[str, Any]],
    known: Container[str],
) -> dict[str, str | None]:
    """What `_known` would now say of the new rows."""
    session = sessions.ensure(connection, place.view, batch[0].session)
    shown = sessions.terms_in_view(connection, session)
    off_record = session.off_record
    fresh: list[dict[str, Any]] = []
    for message in batch:
        if message.ref in known or not (row := rows.pop(message.ref, None)):
            continue
        if message.role == "user":
            off_record = asks_off_record(message.text)
        elif message.role == "tool" and _enters(message.text, place.excluded):
            off_record = True
        row["workspace_key"] = place.view.workspace
        row["echo"] = message.role == "assistant" and repeats_any(row["terms"], shown)
        fresh.append(row | records.TOMBSTONE if off_record or place.paused or not row["text"].strip() else row)
    records.add(connection, place.view.mind, fresh)
    if off_record != session.off_record:
        sessions.change(connection, session, off_record=off_record)
    return {row["ref"]: None if row.get("state") == "erased" else row["id"] for row in fresh}


def _enters(outcome: str, folders: Sequence[str]) -> bool:
    """Whether a tool was given a path in one of these. A listing that only names one does not count."""
    call = outcome.partition(" → ")[0].replace("\\", "/")
    spellings = (each for folder in folders for each in (folder, Path(folder).expanduser(), roots.canonical(folder)))
    return any(re.search(rf"{re.escape(Path(each).as_posix())}(?![\w.-])", call) for each in spellings)


def _known(connection: Connection, view: View, batch: Sequence[Message], once: bool) -> dict[str, str | None]:
    """The id of each ref that is already stored, or None for one that has a tombstone."""
    times = {message.ref: to_microseconds(message.at) for message in batch}
    known: dict[str, str | None] = {}
    rows = connection.execute(_AT_COORDINATES, {"session": batch[0].session, "refs": list(times)})
    for ref, memory_id, mind, workspace, state, at in rows:
        if (mind, workspace) == (view.mind, view.workspace):
            known[ref] = None if state == "erased" else memory_id
        elif at == times[ref] and (once or state == "erased"):
            # The same log, read into another place.
            known.setdefault(ref, None if state == "erased" else memory_id)
    return known
