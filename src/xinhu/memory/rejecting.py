"""Turning down what waits for review, or what was taken for a standing rule or fact. Its message stays as it is."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.language.terms import terms_of
from xinhu.memory import digests, noticing, strength, truth
from xinhu.memory.writing import Draft, put
from xinhu.store import history, records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL, memories, to_microseconds
from xinhu.values import STANDING_KINDS, State

# By the last step in its history, the state that a rejected memory had.
_STATE_BEFORE: dict[history.Action, State] = {"dropped": "pending", "rejected": "active"}


def is_presumed(record: Record) -> bool:
    """In force although nobody has asked for that."""
    return record.state == "active" and (record.reason == "noticed" or record.author == "import")


def reject(connection: Connection, record: Record, now: datetime) -> None:
    if record.state != "pending" and (record.kind == "message" or not is_presumed(record)):
        raise InputError(f"The memory {record.id} is not waiting for review, and was neither noticed nor imported.")
    # Not "forgotten", from which a model could restore it, and so put it in force.
    records.change(connection, record.mind_key, [record.key], state="replaced")
    if record.state == "active":
        truth.release(connection, [record])
        digests.unmake(connection, record.mind_key, [record.key])
        for old in _outweighed_by(connection, record):
            truth.reinstate(connection, old, to_microseconds(now))
            if old.superseded_by:
                history.note(connection, old.id, "released", to_microseconds(now), record.id)
    history.note(connection, record.id, "rejected" if record.state == "active" else "dropped", to_microseconds(now))


def take_back(connection: Connection, record: Record) -> bool:
    """Undo `reject`. False if it was not rejected."""
    steps = history.of(connection, record.id)
    state = _STATE_BEFORE.get(steps[-1].action) if steps and record.state == "replaced" else None
    if state is None or (state == "pending" and record.extra.outcome):
        return False
    records.change(connection, record.mind_key, [record.key], state=state)
    if state == "active" and (said := _messages_of(connection, record)):
        for old_id, _ in history.take_released_by(connection, [record.id]):
            if old := records.find(connection, old_id):
                truth.supersede(connection, old, said[0])
    elif state == "active":
        truth.reclaim(connection, [record])
    return True


def confine(connection: Connection, record: Record, now: datetime) -> Record:
    """Put an entry of the workspace where it was first said in the place of a global one."""
    said = _messages_of(connection, record)
    if not (said and record.is_current and record.reason == "noticed" and record.workspace_key == GLOBAL):
        raise InputError(f"The memory {record.id} is not a global one that was noticed in your words.")
    reject(connection, record, now)
    view = View(record.mind_key, said[0].workspace_key)
    draft = Draft(record.text, record.kind, "workspace", details=record.extra)
    local = put(connection, view, draft, record.moment, "human", said[0], "noticed", role="user")
    strength.use(connection, local.key, "confirmed", to_microseconds(now))
    own = [item for item in noticing.standing_memories(connection, view) if item.workspace_key != GLOBAL]
    noticing.weigh_against(connection, local, said[0], own)
    return local


def _messages_of(connection: Connection, record: Record) -> list[Record]:
    sources = records.by_keys(connection, sorted(records.sources_of(connection, [record.key])))
    return [item for _, item in sorted(sources.items()) if item.kind == "message" and item.state == "active"]


def _outweighed_by(connection: Connection, record: Record) -> Iterator[Record]:
    """They point to its message, which may have ended others by another of its sentences."""
    own = set(terms_of(record.text))
    for message in _messages_of(connection, record) if record.is_current else ():
        rest = set(terms_of(message.text.replace(record.text, " ")))
        following = (memories.c.superseded_by == message.id) | (memories.c.disputed_by == message.id)
        for old in records.newest(connection, following, memories.c.kind.in_(STANDING_KINDS), records.IS_ACTIVE):
            if len(own.intersection(terms := terms_of(old.text))) >= len(rest.intersection(terms)):
                yield old
