"""What a person's change to a Markdown file does to its memory."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.memory import retention, revising, truth, writing
from xinhu.memory.writing import Draft
from xinhu.store import history, marks, records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, GLOBAL, to_microseconds
from xinhu.transfer.markdown import Page, version_of
from xinhu.values import Kind


@dataclass(frozen=True, slots=True)
class Edit:
    page: Page
    id: str
    since: str
    """The version of the memory that the person began from."""
    kind: Kind
    workspace: int | None
    """This and `kind` follow from the file's place, and matter only to a new memory."""
    has_returned: bool = False


@dataclass(frozen=True, slots=True)
class Taken:
    """The memory that the file now stands for."""

    id: str
    version: str
    changed: bool


def take(connection: Connection, mind: int, edit: Edit, now: datetime) -> Taken:
    record = records.find(connection, edit.id)
    if record and record.state == "erased":
        # An editor that was left open must not bring it back.
        return Taken(record.id, "", changed=False)
    if record is None or record.mind_key != mind or record.kind == "message":
        if edit.workspace is None:
            raise InputError("a new memory belongs in `global` or in a workspace's folder")
        draft = edit.page.draft(edit.kind, edit.workspace == GLOBAL).cleaned()
        return _taken(writing.put(connection, View(mind, edit.workspace), draft, now, "human"), changed=True)
    return _take_change(connection, record, edit, now)


def is_edited(page: Page) -> bool:
    """Since Xinhu wrote it."""
    return page.value("version") not in ("", _version_of(page.draft("fact", is_global=False)))


def take_from_copy(connection: Connection, page: Page, now: datetime) -> bool:
    """Take back an edited page that lies outside the mirror. Whether that changed anything.

    Such a page is never written again, so its `version` stays behind, and it may be imported any number of times.
    """
    record = records.find(connection, page.value("id"))
    if record is None or record.state != "active" or record.kind == "message":
        return False
    mark, since = f"edited in a copy {record.id}", page.value("version")
    if marks.get(connection, mark) == str(record.key):
        since = _version(record)
    elif _is_known_wording(connection, record, page):
        return False
    taken = _take_change(connection, record, Edit(page, record.id, since, record.kind, None), now)
    if taken.changed and taken.id == record.id:
        marks.put(connection, mark, str(records.by_id(connection, _view(record), record.id).key))
    return taken.changed


def take_as_rival(connection: Connection, record: Record, page: Page, now: datetime) -> bool:
    """Keep a wording that the memory has never had beside it, in dispute. Whether that changed anything."""
    if not record.is_current or record.kind == "message" or _is_known_wording(connection, record, page):
        return False
    return _take_change(connection, record, Edit(page, record.id, "", record.kind, None), now).changed


def _is_known_wording(connection: Connection, record: Record, page: Page) -> bool:
    """One that the memory has had, or has been in dispute with."""
    text = page.draft(record.kind, record.workspace_key == GLOBAL).cleaned().text
    others = (records.find(connection, event.other_id) for event in history.of(connection, record.id))
    return text != record.text and any(other and other.text == text for other in others)


def _take_change(connection: Connection, record: Record, edit: Edit, now: datetime) -> Taken:
    draft, present = edit.page.draft(record.kind, record.workspace_key == GLOBAL), _version(record)
    if edit.has_returned and record.is_current and was_sunk(record, now):
        record = revising.revise(connection, _view(record), record, "confirm", "", "human", now)
    if {_version_of(draft), _version_of(draft.cleaned())} & {present, edit.since}:
        return _taken(record, changed=False)
    if record.state == "active" and edit.since == present:
        return _taken(revising.rewrite(connection, record, draft, "human", now), changed=True)
    rival = writing.put(connection, _view(record), draft.cleaned(), now, "human")
    truth.dispute(connection, record, rival)
    return _taken(rival, changed=True)


def sink(connection: Connection, mind: int, memory_id: str, now: datetime) -> bool:
    record = records.find(connection, memory_id)
    if record is None or (record.mind_key, record.state) != (mind, "active") or was_sunk(record, now):
        return False
    revising.revise(connection, _view(record), record, "sink", "", "human", now)
    return True


def was_sunk(record: Record, now: datetime) -> bool:
    """On purpose or by being done with. What has merely faded keeps its file."""
    return (
        record.settled_at is not None and record.settled_at <= to_microseconds(now) - retention.SINKS_AFTER_DAYS * DAY
    )


def _view(record: Record) -> View:
    return View(record.mind_key, record.workspace_key)


def _version(record: Record) -> str:
    return version_of(record.text, record.kind, record.extra)


def _version_of(draft: Draft) -> str:
    return version_of(draft.text, draft.kind, draft.details)


def _taken(record: Record, *, changed: bool) -> Taken:
    return Taken(record.id, _version(record), changed)
