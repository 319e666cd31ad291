"""Changing what a memory says, when it is from, and how far it is trusted."""

from dataclasses import replace
from datetime import datetime, time
from typing import Any

from sqlalchemy import Connection

from xinhu.errors import InputError, NotFoundError
from xinhu.language.dates import find_periods
from xinhu.language.script import fold, storable
from xinhu.memory import digests, retention, strength, truth
from xinhu.memory.writing import Draft, put, row_of
from xinhu.store import history, records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import memories, to_microseconds
from xinhu.values import Author, Outcome, Revision, require_aware

_KINDS_BY_OUTCOME: dict[Outcome, tuple[str, ...]] = {
    "done": ("plan", "intention", "wish", "expectation"),
    "dropped": ("plan", "intention", "wish", "expectation", "promise"),
    "kept": ("promise",),
    "broken": ("promise",),
    "internalised": ("rule",),
}
_INHERITED = "stability", "importance", "charge", "reason", "uses", "used_at", "session", "settled_at"


def named(connection: Connection, view: View, name: str) -> Record:
    """The memory with this id, or else the one with exactly this title. Never the nearest."""
    try:
        return records.by_id(connection, view, name)
    except NotFoundError:
        titled = view.covers(), records.IS_CURRENT, memories.c.kind != "message"
        found = records.newest(connection, *titled, memories.c.details["title"].as_string() == name.strip())
        if not found:
            raise
    if len(found) > 1:
        raise InputError(f"Several memories have that title. Give an id: {', '.join(item.id for item in found)}.")
    return found[0]


def revise(
    connection: Connection, view: View, record: Record, action: Revision, value: str, author: Author, now: datetime
) -> Record:
    """The memory as it is afterwards, or the one that has taken its place."""
    _require_active(record)
    match action:
        case "correct":
            return _correct(connection, record, value, author, now)
        case "supersede":
            return _supersede_with(connection, record, value, author, now)
        case "replaced_by":
            return _supersede_by(connection, record, named(connection, view, value))
        case "date":
            return _pin_date(connection, record, _moment(value, now), now)
        case "reinstate":
            return _reinstate(connection, record, now)
        case "confirm":
            return _confirm(connection, record, now)
        case "doubt":
            return _doubt(connection, record, now)
        case "sink":
            return _sink(connection, record, now)
    return _settle(connection, record, action, now)


def approve(connection: Connection, record: Record) -> Record:
    if record.state != "pending":
        raise InputError(f"The memory {record.id} is not waiting for review.")
    return _changed(connection, record, state="active", stage=records.Stage.STORED if record.spans else record.stage)


def _correct(connection: Connection, record: Record, text: str, author: Author, now: datetime) -> Record:
    """It keeps its id, strength and history. A message is a record of what was said, so a fact supersedes it."""
    if record.kind == "message" or record.is_digest:
        return _supersede_with(connection, record, text, author, now)
    draft = Draft(text, record.kind, record.memory().scope, details=replace(record.extra, doubted=False))
    return rewrite(connection, record, draft, author, now)


def rewrite(connection: Connection, record: Record, draft: Draft, author: Author, now: datetime) -> Record:
    """Give any memory but a message another text, kind or details."""
    new = _new_version(connection, record, draft := draft.cleaned(), record.moment, author, "corrected", now)
    if record.is_digest or draft.text == record.text:
        return new
    for source in records.by_keys(connection, sorted(records.sources_of(connection, [record.key]))).values():
        if source.kind == "message":
            truth.supersede(connection, source, replace(new, at=to_microseconds(now)), record.text)
    return new


def _pin_date(connection: Connection, record: Record, moment: datetime, now: datetime) -> Record:
    if record.kind == "message" or record.is_digest:
        raise InputError("A message's time is a matter of record. Remember it as an event, and date that.")
    draft = Draft(record.text, record.kind, record.memory().scope, details=record.extra)
    new = _new_version(connection, record, draft, moment, record.author, "dated", now)
    # An earlier date must not make it fade as if it had been known since then.
    return _changed(connection, new, used_at=max(record.used_at or record.at, record.at), ref=record.ref)


def _supersede_with(connection: Connection, record: Record, text: str, author: Author, now: datetime) -> Record:
    kind = "fact" if record.kind == "message" or record.is_digest else record.kind
    draft = Draft(text, kind, record.memory().scope, details=replace(record.extra, doubted=False, outcome=None))
    new = put(connection, View(record.mind_key, record.workspace_key), draft.cleaned(), now, author)
    return _supersede_by(connection, record, new)


def _supersede_by(connection: Connection, record: Record, new: Record) -> Record:
    _require_active(new)
    if record.superseded_by:
        # The person's or the model's word counts over what was worked out.
        truth.reinstate(connection, record, new.at)
    if not truth.supersede(connection, record, new):
        raise InputError("A memory cannot be superseded by itself, or by one that it has superseded.")
    return new


def _reinstate(connection: Connection, record: Record, now: datetime) -> Record:
    if not (record.superseded_by or record.disputed_by):
        raise InputError(f"The memory {record.id} is neither superseded nor in dispute.")
    truth.reinstate(connection, record, to_microseconds(now))
    return _reloaded(connection, record)


def _confirm(connection: Connection, record: Record, now: datetime) -> Record:
    """It is still true: that is a use, ends a doubt or a dispute, and brings it back up if it had sunk."""
    if record.superseded_by:
        raise InputError(f"The memory {record.id} is superseded by {record.superseded_by}. Reinstate it first.")
    if record.disputed_by:
        truth.reinstate(connection, record, to_microseconds(now))
    if not strength.use(connection, record.key, "confirmed", to_microseconds(now)):
        history.note(connection, record.id, "confirmed", to_microseconds(now))
    return _changed(connection, record, settled_at=None, **_details(record, doubted=False))


def _doubt(connection: Connection, record: Record, now: datetime) -> Record:
    if not record.extra.doubted:
        strength.adjust(connection, record.key, retention.doubted)
        history.note(connection, record.id, "doubted", to_microseconds(now))
    return _changed(connection, record, **_details(record, doubted=True))


def _settle(connection: Connection, record: Record, outcome: Outcome, now: datetime) -> Record:
    if record.kind not in _KINDS_BY_OUTCOME[outcome]:
        kinds = ", ".join(_KINDS_BY_OUTCOME[outcome])
        raise InputError(f"Only these kinds can be {outcome}: {kinds}. {record.id} is of the kind {record.kind}.")
    history.note(connection, record.id, outcome, to_microseconds(now))
    # A promise is remembered whether it was kept or not.
    since = None if outcome in ("kept", "broken") else to_microseconds(now)
    return _changed(connection, record, settled_at=since, **_details(record, outcome=outcome))


def _sink(connection: Connection, record: Record, now: datetime) -> Record:
    history.note(connection, record.id, "sunk", to_microseconds(now))
    return _changed(connection, record, settled_at=retention.LONG_AGO)


def _new_version(
    connection: Connection, old: Record, draft: Draft, at: datetime, by: Author, action: history.Action, now: datetime
) -> Record:
    """The old wording stays as a source under an id of its own, so that an erase reaches it."""
    row = row_of(View(old.mind_key, old.workspace_key), draft, at, by) | {
        name: getattr(old, name) for name in _INHERITED
    }
    row |= {"id": old.id, "superseded_by": old.superseded_by, "superseded_at": old.superseded_at}
    row["reason"] = "kind" if old.reason == "noticed" else old.reason
    if old.is_digest:
        row |= {} if old.spans else records.UNINDEXED
        row |= {"subject": old.subject} if old.kind == "growth" else {}
    former = records.new_id()
    digests.unmake(connection, old.mind_key, [old.key])
    records.change(connection, old.mind_key, [old.key], id=former, state="replaced")
    new = records.add_one(connection, old.mind_key, row)
    records.cite(connection, new.key, [old.key, *records.sources_of(connection, [old.key])])
    history.note(connection, new.id, action, to_microseconds(now), former)
    return new


def _moment(words: str, now: datetime) -> datetime:
    periods = find_periods(fold(storable(words[:200])).strip(), now.date())
    if len(periods) != 1 or periods[0].start > now.date():
        raise InputError(f"{words[:60]!r} is not one date that has come. Try: 2026-03-05, last Friday, 去年中秋.")
    return require_aware(datetime.combine(periods[0].start, time(12), now.tzinfo), "date")


def _require_active(record: Record) -> None:
    if record.state != "active":
        raise InputError(f"The memory {record.id} is {record.state}, so it cannot be revised.")


def _details(record: Record, **changes: Any) -> dict[str, Any]:
    return {"details": records.pack_details(replace(record.extra, **changes))}


def _changed(connection: Connection, record: Record, **values: Any) -> Record:
    records.change(connection, record.mind_key, [record.key], **values)
    return _reloaded(connection, record)


def _reloaded(connection: Connection, record: Record) -> Record:
    return records.by_keys(connection, [record.key])[record.key]
