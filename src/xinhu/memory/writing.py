"""Memories written on purpose, by a person or by a model."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, or_

from xinhu.errors import InputError
from xinhu.language.concepts import fingerprint
from xinhu.language.terms import terms_of
from xinhu.memory import strength
from xinhu.memory.intake import clean, content
from xinhu.memory.places import Place
from xinhu.memory.quotes import own_statement, revising_words, supports
from xinhu.store import records, sessions
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL, memories, to_microseconds
from xinhu.values import (
    STANDING_KINDS,
    Author,
    Details,
    Kind,
    Memory,
    Scope,
    require_aware,
    require_choice,
    require_text,
)

TAUGHT_KINDS = (*STANDING_KINDS, "preference")
_PRIVATE_KINDS = ("narration", "thought")
_QUOTABLE_MESSAGES = 50
_MOST_TRIGGERS, _LABEL_CHARS, _WHY_CHARS = 8, 120, 2000


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    kind: Kind
    scope: Scope
    importance: float | None = None
    details: Details = field(default_factory=Details)

    def __post_init__(self) -> None:
        require_text(self.text, "text")
        require_choice(self.scope, Scope, "scope")
        if self.importance is not None and not (isinstance(self.importance, int | float) and 0 <= self.importance <= 1):
            raise InputError("`importance` must be a number from 0 to 1.")
        details = self.details
        labels = filter(None, (details.title, details.who, details.to_whom, *details.triggers))
        if any(len(require_text(label, "title")) > _LABEL_CHARS for label in labels):
            raise InputError(f"A title, name or trigger may have at most {_LABEL_CHARS} characters.")
        if len(require_text(details.why or "", "why")) > _WHY_CHARS:
            raise InputError(f"`why` may have at most {_WHY_CHARS:,} characters.")
        if len(details.triggers) > _MOST_TRIGGERS or not all(map(terms_of, details.triggers)):
            raise InputError(f"Give at most {_MOST_TRIGGERS} triggers, each with a word besides such as the, of or 的.")
        if details.due:
            require_aware(details.due, "due")

    def cleaned(self, session: str | None = None) -> Draft:
        def cut(text: str | None) -> str | None:
            return clean(text or "", session).strip() or None

        details = self.details
        if (text := cut(self.text)) is None:
            raise InputError("There is nothing to remember: the text is empty.")
        labels: dict[str, Any] = {name: cut(getattr(details, name)) for name in ("title", "why", "who", "to_whom")}
        triggers = tuple(filter(None, map(cut, details.triggers)))
        return replace(self, text=text, details=replace(details, triggers=triggers, **labels))


def write(database: Database, view: View, draft: Draft, now: datetime) -> Memory:
    draft = draft.cleaned()
    with database.write() as connection:
        return put(connection, view, draft, now, "human").memory()


def write_for_model(
    database: Database, place: Place, session: str, draft: Draft, quote: str | None, now: datetime
) -> Memory:
    """Only the human teaches. A rule, preference, profile fact or global memory is kept in their words, or waits; and
    so does a resident skill, which would be in every session's stable text.
    """
    draft = draft.cleaned(session)
    with database.write() as connection:
        require_on_record(connection, place, session)
        said = _said_by_human(connection, place.view, session)
        taught = draft.kind in TAUGHT_KINDS or draft.scope == "global"
        source, words = _find_quote(said, clean(quote or draft.text, session))
        if taught and source and words and supports(words, draft.kind, draft.scope):
            return put_quoted(connection, place.view, Draft(words, draft.kind, draft.scope), source, now).memory()
        if source is None and said and _draws_on(draft.text, said[0].text):
            source = said[0]
        waits = taught or draft.details.resident
        values = {"session": session, "state": "pending" if waits else "active"}
        return put(connection, place.view, draft, now, "model", source, **values).memory()


def put_quoted(connection: Connection, view: View, draft: Draft, source: Record, now: datetime) -> Record:
    """Store the human's own sentence for a model, unless it was noticed in them already."""
    noticed = [
        item
        for item in records.by_keys(connection, sorted(records.derived_from(connection, [source.key]))).values()
        if item.reason == "noticed" and item.kind in TAUGHT_KINDS and item.state == "active"
        if _draws_on(item.text, draft.text) or _draws_on(draft.text, item.text)
    ]
    for item in noticed:
        is_enough = item.kind in STANDING_KINDS or draft.kind not in STANDING_KINDS
        if is_enough and (draft.scope != "global" or item.workspace_key == GLOBAL):
            return item
    record = put(connection, view, draft, now, "model", source, role="user")
    if narrower := [item.key for item in noticed]:
        records.change(connection, view.mind, narrower, state="replaced")
        records.cite(connection, record.key, narrower)
    return record


def require_on_record(connection: Connection, place: Place, session: str) -> None:
    state = sessions.find(connection, place.view, session)
    if place.paused or (state and state.off_record):
        raise InputError("The user asked for this not to be remembered. Nothing was stored.")


def words_asking_to_revise(database: Database, view: View, session: str, quote: str) -> str | None:
    """The sentences of the human's last message that hold the quote, if they ask for a change."""
    with database.read() as connection:
        said = _said_by_human(connection, view, session)
    return revising_words(said[0].text, clean(quote)) if said else None


def row_of(view: View, draft: Draft, at: datetime, author: Author, reason: str = "kind") -> dict[str, Any]:
    details = draft.details
    row = content(draft.text, at, details) | strength.at_birth(draft.kind, draft.importance, reason)
    row |= {
        "kind": draft.kind,
        "author": author,
        "workspace_key": GLOBAL if draft.scope == "global" else view.workspace,
        "details": records.pack_details(details),
        "subject": fingerprint(" ".join([draft.text, *details.triggers, str(details.due or "")])),
    }
    # What was noticed is found as its message, except in the workspaces that the message does not reach.
    is_its_message = reason == "noticed" and draft.scope != "global"
    return row | records.UNINDEXED if is_its_message or draft.kind in _PRIVATE_KINDS else row


def put(
    connection: Connection,
    view: View,
    draft: Draft,
    at: datetime,
    author: Author,
    source: Record | None = None,
    reason: str = "kind",
    **values: Any,
) -> Record:
    """Store a clean draft. A repeat gives the memory that is there, and a person's repeat strengthens it."""
    row = row_of(view, draft, at, author, reason) | values
    if source:
        row |= {"session": source.session, "ref": source.ref, "speaker": source.speaker if "role" in values else None}
    record = _earlier(connection, view, row)
    if record is None:
        record = records.add_one(connection, view.mind, row)
    elif author == "human":
        strength.use(connection, record.key, "restated", to_microseconds(at))
        details = (record.details or {}) | (row["details"] or {}) or None
        if record.settled_at is not None or details != record.details:
            records.change(connection, view.mind, [record.key], settled_at=None, details=details)
        record = records.by_keys(connection, [record.key])[record.key]
    if source:
        records.cite(connection, record.key, [source.key])
    return record


def _earlier(connection: Connection, view: View, row: dict[str, Any]) -> Record | None:
    """One that is outdated or done with is not the same: saying it again makes it true again, from now."""
    same = (
        memories.c.mind_key == view.mind,
        *(memories.c[name] == row[name] for name in ("kind", "workspace_key")),
        or_(memories.c.subject == row["subject"], memories.c.subject.is_(None) & (memories.c.text == row["text"])),
        memories.c.state.in_({"active", row.get("state", "active")}),
        memories.c.superseded_by.is_(None),
    )
    return next((item for item in records.newest(connection, *same) if not item.extra.outcome), None)


def _said_by_human(connection: Connection, view: View, session: str) -> list[Record]:
    human = records.in_session(view, session), memories.c.role == "user", records.IS_ACTIVE
    return records.newest(connection, *human, limit=_QUOTABLE_MESSAGES)


def _find_quote(said: list[Record], quote: str) -> tuple[Record | None, str | None]:
    return next(((record, words) for record in said if (words := own_statement(record.text, quote))), (None, None))


def _draws_on(text: str, message: str) -> bool:
    terms = set(terms_of(text))
    return 2 * len(terms.intersection(terms_of(message))) >= len(terms) > 0
