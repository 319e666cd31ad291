"""Memories written on purpose, by a person or by a model."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.language.terms import terms_of
from xinhu.memory.intake import clean, content
from xinhu.memory.places import Place
from xinhu.memory.quotes import asks_to_revise, own_statement, supports
from xinhu.store import records, sessions
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL, memories, to_microseconds
from xinhu.values import Author, Memory, Scope, WrittenKind, require_choice, require_text

TAUGHT_KINDS = ("rule", "profile", "preference")
_QUOTABLE_MESSAGES = 50
_REHEARSAL_GAP = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    kind: WrittenKind
    scope: Scope

    def __post_init__(self) -> None:
        require_text(self.text, "text")
        require_choice(self.kind, WrittenKind, "kind")
        require_choice(self.scope, Scope, "scope")


def write(database: Database, view: View, draft: Draft, now: datetime) -> Memory:
    return _store(database, view, draft, now, "human", None, {})


def write_for_model(
    database: Database, place: Place, session: str, draft: Draft, quote: str | None, now: datetime
) -> Memory:
    """Only the human teaches: a rule, preference, profile fact or global memory is kept in their words, or waits."""
    with database.read() as connection:
        state = sessions.find(connection, place.view, session)
        said = _said_by_human(connection, place.view, session)
    if place.paused or (state and state.off_record):
        raise InputError("The user asked for this not to be remembered. Nothing was stored.")
    taught = draft.kind in TAUGHT_KINDS or draft.scope == "global"
    draft = replace(draft, text=clean(draft.text, session))
    source, words = _find_quote(said, clean(quote or draft.text, session))
    if taught and words and supports(words, draft.kind, draft.scope):
        return _store(
            database, place.view, Draft(words, draft.kind, draft.scope), now, "model", source, {"role": "user"}
        )
    if source is None and said and _draws_on(draft.text, said[0].text):
        source = said[0]
    values = {"session": session, "state": "pending" if taught else "active"}
    return _store(database, place.view, draft, now, "model", source, values)


def human_asked_to_revise(database: Database, view: View, session: str, quote: str) -> bool:
    with database.read() as connection:
        return any(asks_to_revise(last.text, clean(quote)) for last in _said_by_human(connection, view, session)[:1])


def approve(database: Database, view: View, memory_id: str) -> Memory:
    with database.write() as connection:
        record = records.by_id(connection, view, memory_id)
        if record.state != "pending":
            raise InputError(f"The memory {record.id} is not waiting for review.")
        records.change(connection, view.mind, [record.key], state="active")
        return records.by_id(connection, view, record.id).memory()


def rehearse(database: Database, view: View, memory_id: str, now: datetime) -> None:
    """Count a use, at most one a day, or the favourites would snowball."""
    with database.write() as connection:
        record = records.by_id(connection, view, memory_id)
        if record.used_at is None or record.used_at <= to_microseconds(now - _REHEARSAL_GAP):
            records.change(connection, view.mind, [record.key], uses=record.uses + 1, used_at=to_microseconds(now))


def _store(
    database: Database,
    view: View,
    draft: Draft,
    now: datetime,
    author: Author,
    source: Record | None,
    values: dict[str, Any],
) -> Memory:
    text = clean(draft.text).strip()
    if not text:
        raise InputError("There is nothing to remember: the text is empty.")
    workspace = GLOBAL if draft.scope == "global" else view.workspace
    row: dict[str, Any] = (
        content(text, now) | {"kind": draft.kind, "author": author, "workspace_key": workspace} | values
    )
    if source:
        row |= {"session": source.session, "ref": source.ref}
    same = (
        memories.c.mind_key == view.mind,
        *(memories.c[name] == row[name] for name in ("kind", "workspace_key", "text")),
    )
    with database.write() as connection:
        twins = records.newest(connection, *same, memories.c.state.in_({"active", row.get("state", "active")}), limit=1)
        if not twins:
            records.add(connection, view.mind, [row])
        record = twins[0] if twins else records.by_id(connection, view, row["id"])
        if source:
            records.cite(connection, record.key, source.key)
        return record.memory()


def _said_by_human(connection: Connection, view: View, session: str) -> list[Record]:
    human = records.in_session(view, session), memories.c.role == "user", records.IS_ACTIVE
    return records.newest(connection, *human, limit=_QUOTABLE_MESSAGES)


def _find_quote(said: list[Record], quote: str) -> tuple[Record | None, str | None]:
    return next(((record, words) for record in said if (words := own_statement(record.text, quote))), (None, None))


def _draws_on(text: str, message: str) -> bool:
    terms = set(terms_of(text))
    return 2 * len(terms.intersection(terms_of(message))) >= len(terms) > 0
