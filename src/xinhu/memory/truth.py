"""Which memory has replaced which, and which are in dispute. Nothing here hides a memory, and all can be undone."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, or_

from xinhu.language.concepts import concepts_of
from xinhu.language.terms import terms_of
from xinhu.memory import digests, retention
from xinhu.store import history, marks, records
from xinhu.store.feed import View, in_chunks
from xinhu.store.records import Record
from xinhu.store.tables import memories

_LONGEST_CHAIN = 200
_SHORT_REPLY = 120


def supersede(connection: Connection, old: Record, new: Record, outdated: str | None = None) -> list[Record]:
    """`outdated` is the part of the old text that no longer holds, if not all of it."""
    head = latest(connection, new)
    kin = _kin(connection, old, outdated)
    kin += (reply for item in list(kin) for reply in _agreeing_reply(connection, item, outdated or old.text, new))
    going = [item for item in kin if item.is_current and item.id not in (new.id, head.id)]
    going = [item for item in going if not (item.ref and (item.session, item.ref) == (new.session, new.ref))]
    if not going:
        return []
    keys = [item.key for item in going]
    since = max(new.at, old.at)
    records.change(connection, old.mind_key, keys, superseded_by=new.id, superseded_at=since, disputed_by=None)
    for item in going:
        history.note(connection, item.id, "superseded", since, new.id)
    digests.unmake(connection, old.mind_key, keys)
    return going


def dispute(connection: Connection, old: Record, new: Record, outdated: str | None = None) -> None:
    """Both stay current, and are shown together until a person or a later statement settles it."""
    for item in _kin(connection, old, outdated):
        if item.is_current and item.disputed_by != new.id and item.id != new.id:
            records.change(connection, old.mind_key, [item.key], disputed_by=new.id)
            history.note(connection, item.id, "disputed", new.at, new.id)


def reinstate(connection: Connection, record: Record, now: int) -> None:
    later = record.superseded_by or record.disputed_by
    kin = _kin(connection, record, None)
    kin += (reply for item in list(kin) for reply in _reply_to(connection, item))
    kin = [item for item in kin if later in (item.superseded_by, item.disputed_by)]
    keys = [item.key for item in kin]
    records.change(connection, record.mind_key, keys, superseded_by=None, superseded_at=None, disputed_by=None)
    for item in kin:
        history.note(connection, item.id, "reinstated", now, later)
    digests.sleep_again(connection, keys)


def latest(connection: Connection, record: Record) -> Record:
    for _ in range(_LONGEST_CHAIN):
        if (successor := records.find(connection, record.superseded_by)) is None:
            break
        record = successor
    return record


def release(connection: Connection, going: Sequence[Record]) -> None:
    """What these had replaced passes to their own successor, or is current again, unless its source has ended it."""
    by_id = {item.id: item for item in going}
    for ids in in_chunks(list(by_id)):
        for old in records.newest(connection, _follows_one_of(ids)):
            gone = heir = by_id.get(old.superseded_by or "")
            for _ in range(_LONGEST_CHAIN):
                heir = by_id.get(heir.superseded_by or "", heir) if heir else None
            values: dict[str, object] = {"disputed_by": None}
            if gone and heir:
                values |= {"superseded_by": heir.superseded_by, "superseded_at": heir.superseded_at}
                if heir.superseded_by is None and _ended_in_its_source(connection, old):
                    values |= _lapse(old, has_ended=True)
                history.note(connection, old.id, "released", gone.at, gone.id)
            records.change(connection, old.mind_key, [old.key], **values)


def reclaim(connection: Connection, restored: Sequence[Record]) -> None:
    """Undo `release`."""
    by_id = {item.id: item for item in restored}
    for ids in in_chunks(list(by_id)):
        for old_id, new_id in history.take_released_by(connection, ids):
            if (old := records.find(connection, old_id)) and old.state != "erased":
                new = by_id[new_id]
                values = _lapse(old, has_ended=False) if _ended_in_its_source(connection, old) else {}
                records.change(
                    connection, old.mind_key, [old.key], superseded_by=new.id, superseded_at=new.at, **values
                )


def _ended_in_its_source(connection: Connection, record: Record) -> bool:
    return record.author == "import" and (marks.get(connection, marks.IN_SOURCE + record.id) or "").startswith(
        marks.ENDED
    )


def _lapse(record: Record, *, has_ended: bool) -> dict[str, object]:
    """What has ended without a successor is sunk and doubted. For what has not, the values that undo that."""
    return {
        "settled_at": retention.LONG_AGO if has_ended else None,
        "details": records.pack_details(replace(record.extra, doubted=has_ended)),
    }


def _follows_one_of(ids: Sequence[str]) -> ColumnElement[bool]:
    return or_(memories.c.superseded_by.in_(ids), memories.c.disputed_by.in_(ids))


def _reply_to(connection: Connection, record: Record) -> list[Record]:
    if (record.kind, record.role) != ("message", "user") or record.session is None:
        return []
    after = records.in_session(View(record.mind_key, record.workspace_key), record.session), memories.c.key > record.key
    return [item for item in records.oldest(connection, *after, limit=1) if item.role == "assistant"]


def _agreeing_reply(connection: Connection, record: Record, outdated: str, new: Record) -> list[Record]:
    """A short "OK, pnpm" is as outdated as what it answered."""
    replies = (item for item in _reply_to(connection, record) if len(item.text) <= _SHORT_REPLY and item.at <= new.at)
    return [item for item in replies if not concepts_of(item.text).keys().isdisjoint(concepts_of(outdated))]


def _kin(connection: Connection, record: Record, part: str | None) -> list[Record]:
    """The memory as it is now, with the messages and the drawn memories that say the same."""
    step = records.derived_from if record.kind == "message" else records.sources_of
    found = records.by_keys(connection, [record.key, *sorted(step(connection, [record.key]))])
    if record.is_digest:
        return [found[record.key]]
    meant = set(terms_of(part or record.text))

    def says_it(item: Record) -> bool:
        terms = set(terms_of(item.text))
        return item.kind == "message" or 2 * len(terms & meant) >= min(len(terms), len(meant))

    return [item for item in found.values() if item.key == record.key or (not item.is_digest and says_it(item))]
