"""Forgetting, which can be undone, and erasing, which cannot."""

from collections.abc import Callable

from sqlalchemy import Connection

from xinhu.errors import InputError, StoreError
from xinhu.memory.echoes import Original, find_copies, find_echoes, is_incidental
from xinhu.store import marks, records, sessions, verdicts
from xinhu.store.database import Database
from xinhu.store.feed import View, in_chunks
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL, memories
from xinhu.values import Memory, Removal

_UNSCRUBBED = "erase pending"


def forget(database: Database, view: View, memory_id: str, *, preview: bool) -> Removal:
    with database.read() as connection:
        original = _original(connection, view, memory_id)
        record = original.record
        exposed = _reach(record).covers() & memories.c.session.in_(original.sessions)
        keys = _family(connection, original) | find_echoes(connection, original, exposed)
        going = [item for item in _with_first(connection, record, keys) if item.state == "active"]
    if record.state == "pending":
        raise InputError("That memory still waits for review, so it is in no recall. Approve it, or erase it.")
    if not preview:
        with database.write() as connection:
            # Looked up again under the lock, or an erase in between would be turned back into a forget.
            current = records.by_keys(connection, [item.key for item in going])
            active = [key for key, item in current.items() if item.state == "active"]
            records.change(connection, view.mind, active, state="forgotten", forgotten_with=record.key)
            going = _with_first(connection, record, set(active))
    return Removal([item.memory() for item in going], done=not preview)


def unforget(database: Database, view: View, memory_id: str) -> list[Memory]:
    with database.write() as connection:
        record = records.by_id(connection, view, memory_id)
        if record.state != "forgotten":
            raise InputError(f"The memory {record.id} is not forgotten.")
        together = memories.c.forgotten_with == record.forgotten_with, memories.c.state == "forgotten"
        keys = [item.key for item in records.newest(connection, View(view.mind, None).covers(), *together)]
        records.change(connection, view.mind, keys, state="active", forgotten_with=None)
        return [item.memory() for item in _with_first(connection, record, set(keys))]


def erase(database: Database, view: View, memory_id: str, *, preview: bool) -> Removal:
    with database.read() as connection:
        original = _original(connection, view, memory_id)
        record, reach = original.record, _reach(original.record).covers()
        keys = _family(connection, original) | find_echoes(connection, original, reach)
        copies = find_copies(connection, record)
        within = _reach(record)
        keys |= {
            copy.key
            for copy in copies
            if within.holds(copy.mind_key, copy.workspace_key) and not is_incidental(record, copy)
        }
        going = [item for item in _with_first(connection, record, keys) if item.state != "erased"]
        unreached = _unreached(original, going, [copy for copy in copies if copy.key not in keys])
    shown = [item.memory() for item in going]
    if preview:
        return Removal(shown, done=False, unreached=unreached)
    with database.write() as connection:
        records.change(connection, view.mind, sorted(keys), **records.TOMBSTONE)
        for chunk in in_chunks(sorted(keys)):
            sessions.drop_stable_holding(connection, chunk)
            verdicts.blank(connection, chunk)
        marks.put(connection, _UNSCRUBBED, records.new_id())
    return Removal(shown, done=True, pending=not finish_erasing(database), unreached=unreached)


def finish_erasing(database: Database) -> bool:
    """Scrub the files if an erase has left that undone. False while it still has to wait."""
    with database.read() as connection:
        waiting = marks.get(connection, _UNSCRUBBED)
    if waiting is None:
        return True
    try:
        if not database.scrub():
            return False
        with database.write() as connection:
            if marks.get(connection, _UNSCRUBBED) == waiting:
                marks.put(connection, _UNSCRUBBED, None)
    except StoreError:
        # A rewrite needs free space. Without it, reading should still work.
        return False
    return True


def _reach(record: Record) -> View:
    return View(record.mind_key, None if record.workspace_key == GLOBAL else record.workspace_key)


def _original(connection: Connection, view: View, memory_id: str) -> Original:
    record = records.by_id(connection, view, memory_id)
    origins = _with_first(connection, record, _follow(connection, record, records.sources_of))
    said_in = {item.session for item in origins if item.session}
    return Original(record, origins, said_in | sessions.names_shown(connection, [item.key for item in origins]))


def _family(connection: Connection, original: Original) -> set[int]:
    """The memory, what it came from and what came from it; but not what else came from its sources."""
    return {item.key for item in original.origins} | _follow(connection, original.record, records.derived_from)


def _follow(connection: Connection, record: Record, step: Callable[[Connection, set[int]], set[int]]) -> set[int]:
    found, frontier = {record.key}, {record.key}
    while frontier := step(connection, frontier) - found:
        found |= frontier
    return found


def _with_first(connection: Connection, first: Record, keys: set[int]) -> list[Record]:
    found = records.by_keys(connection, sorted(keys)).values()
    return sorted(found, key=lambda item: (item.key != first.key, item.key))


def _unreached(original: Original, going: list[Record], elsewhere: list[Record]) -> list[str]:
    names = sorted(original.sessions | {item.session for item in going if item.session})
    return [
        *([f"the host's own logs of these sessions: {', '.join(names)}"] if names else []),
        *(
            [f"the same words elsewhere, or in passing, in: {', '.join(item.id for item in elsewhere)}"]
            if elsewhere
            else []
        ),
        "copies of the home or exports that you made, and anything already sent to a model provider",
    ]
