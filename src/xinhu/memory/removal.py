"""Forgetting, which can be undone, and erasing, which cannot."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from xinhu.errors import InputError, StoreError
from xinhu.memory import digests, truth
from xinhu.memory.echoes import Original, find_copies, find_echoes, is_incidental, overlaps
from xinhu.paths import write_private
from xinhu.store import history, links, marks, records, sessions, verdicts
from xinhu.store.database import Database
from xinhu.store.feed import View, in_chunks
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL, memories
from xinhu.values import Memory, Removal

_UNSCRUBBED = "erase pending"
# This mark stays, since homes that share a database each have copies. A home's file names the last that it dealt with.
_UNSCRUBBED_COPIES, _SCRUBBED_FILE = "erase pending in copies", "last-erase"
_CHAT_EXPORTS = {"chatgpt:": "ChatGPT", "claude:": "Claude"}
_ELSEWHERE = "copies that you made or moved yourself, and anything already sent to a model provider"


def forget(database: Database, view: View, memory_id: str, *, preview: bool) -> Removal:
    with database.read() as connection:
        original = _original(connection, view, memory_id)
        record = original.record
        exposed = _reach(record).covers() & memories.c.session.in_(original.sessions)
        keys = {record.key}
        if not record.is_digest:
            keys = _family(connection, original)
            keys |= find_echoes(connection, original, exposed) if original.sessions else set()
        keys |= digests.irreplaceable(connection, keys)
        going = [item for item in _with_first(connection, record, keys) if item.state == "active"]
    if record.state == "pending":
        raise InputError("That memory still waits for review, so it is in no recall. Approve it, or erase it.")
    if not preview:
        with database.write() as connection:
            going = _hide(connection, record, [item.key for item in going])
    return Removal([item.memory() for item in going], done=not preview)


def _hide(connection: Connection, first: Record, keys: Sequence[int]) -> list[Record]:
    keys = sorted({*keys, *digests.irreplaceable(connection, keys)})
    # Looked up again under the lock, or an erase in between would be turned back into a forget.
    active = [item for item in records.by_keys(connection, keys).values() if item.state == "active"]
    hidden = [item.key for item in active]
    records.change(connection, first.mind_key, hidden, state="forgotten", forgotten_with=first.key)
    truth.release(connection, active)
    digests.unmake(connection, first.mind_key, hidden)
    return _with_first(connection, first, set(hidden))


def forget_all(database: Database, view: View, keys: Sequence[int], *, erase: bool, preview: bool) -> Removal:
    """Exactly these, with what was drawn from them in the same place. Restoring one restores all."""
    with database.read() as connection:
        found = records.by_keys(connection, sorted({*keys, *records.derived_from(connection, keys)})).values()
        wanted = set(keys)
        going = [
            item
            for item in found
            if item.key in wanted or (item.workspace_key == view.workspace and not item.is_digest)
        ]
        going = [item for item in going if (item.state != "erased" if erase else item.state == "active")]
    taken = {item.key for item in going}
    spared = [item.id for item in found if item.key not in taken and not item.is_digest and item.state != "erased"]
    unreached = ["the host's own logs"] if erase else []
    if erase and spared:
        unreached.append(f"the global memories that were drawn from these: {', '.join(spared)}")
    if preview or not going:
        unreached += _copies(database) if erase else []
        return Removal([item.memory() for item in going], done=not preview, unreached=unreached)
    with database.write() as connection:
        if erase:
            destroy(connection, view.mind, going)
        else:
            going = _hide(connection, going[0], [item.key for item in going])
    return _erased(database, going, unreached) if erase else Removal([item.memory() for item in going], done=True)


def unforget(database: Database, view: View, memory_id: str) -> list[Memory]:
    with database.write() as connection:
        record = records.by_id(connection, view, memory_id)
        if record.state != "forgotten":
            raise InputError(f"The memory {record.id} is not forgotten.")
        together = memories.c.forgotten_with == record.forgotten_with, memories.c.state == "forgotten"
        restored = records.newest(connection, View(view.mind, None).covers(), *together)
        keys = [item.key for item in restored]
        records.change(connection, view.mind, keys, state="active", forgotten_with=None)
        truth.reclaim(connection, restored)
        digests.sleep_again(connection, keys)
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
        keys |= _drawn_alike(connection, record, keys)
        keys |= {item.key for item in digests.resting_on(connection, keys)}
        going = [item for item in _with_first(connection, record, keys) if item.state != "erased"]
        unreached = _unreached(original, going, [copy for copy in copies if copy.key not in keys])
    if preview:
        return Removal([item.memory() for item in going], done=False, unreached=unreached + _copies(database))
    with database.write() as connection:
        # Sleep or digestion may have drawn something from them since they were listed.
        keys |= _drawn_alike(connection, record, keys) | _follow(connection, record, records.derived_from)
        destroy(connection, view.mind, _with_first(connection, record, keys))
    return _erased(database, going, unreached)


def _erased(database: Database, gone: Sequence[Record], unreached: list[str]) -> Removal:
    pending = not finish_erasing(database, [item.text for item in gone])
    return Removal([item.memory() for item in gone], True, pending, unreached + _copies(database))


def _copies(database: Database) -> list[str]:
    return [*database.out_of_reach(), _ELSEWHERE]


def destroy(connection: Connection, mind: int, going: Sequence[Record]) -> None:
    """Erase exactly these. Once this is committed, `finish_erasing` takes their text out of the files."""
    blank(connection, mind, going)
    for mark in (_UNSCRUBBED, _UNSCRUBBED_COPIES):
        marks.put(connection, mark, records.new_id())


def blank(connection: Connection, mind: int, going: Sequence[Record]) -> None:
    """Leave only their tombstones, and nothing that rests on them."""
    keys = [item.key for item in going]
    truth.release(connection, going)
    digests.unmake(connection, mind, keys, even_forgotten=True)
    records.change(
        connection, mind, keys, **records.TOMBSTONE, reason=records.ERASED, superseded_by=None, disputed_by=None
    )
    for chunk in in_chunks(keys):
        sessions.drop_stable_holding(connection, chunk)
        verdicts.blank(connection, chunk)
        links.cut(connection, chunk)
    # A digest that a forget has already unmade may still be in a session's stable text.
    for chunk in in_chunks(
        [
            key
            for key, item in records.by_keys(connection, sorted(records.derived_from(connection, keys))).items()
            if not item.text
        ]
    ):
        sessions.drop_stable_holding(connection, chunk)
    for ids in in_chunks([item.id for item in going]):
        history.blank(connection, ids)


def unfinished(connection: Connection) -> dict[str, str]:
    """The marks of an erase that may not have reached every file yet."""
    return marks.get_many(connection, [_UNSCRUBBED_COPIES, _UNSCRUBBED])


def finish_erasing(database: Database, texts: Sequence[str] = ()) -> bool:
    """Scrub the files if an erase has left that undone. False while it still has to wait."""
    with database.read() as connection:
        waiting = unfinished(connection)
    # Copies first: that waits for a running backup, whose read would keep the database from being scrubbed.
    in_copies = _UNSCRUBBED_COPIES not in waiting or _scrub_copies(database, waiting[_UNSCRUBBED_COPIES], texts)
    return (_UNSCRUBBED not in waiting or _scrub_database(database, waiting[_UNSCRUBBED])) and in_copies


def _scrub_copies(database: Database, erase_id: str, texts: Sequence[str]) -> bool:
    done = database.home / _SCRUBBED_FILE
    try:
        if database.copies and (texts or not done.exists() or done.read_bytes() != erase_id.encode()):
            database.copies.scrub(texts)
            write_private(done, erase_id)
    except StoreError, OSError:
        return False
    return True


def _scrub_database(database: Database, erase_id: str) -> bool:
    try:
        if not database.scrub():
            return False
        with database.write() as connection:
            if marks.get(connection, _UNSCRUBBED) == erase_id:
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
    """The memory, what it came from and what came from it, short of digests, which are made again without it."""
    record, origins = original.record, {item.key for item in original.origins}
    derived = records.by_keys(connection, sorted(_follow(connection, record, records.derived_from)))
    return origins | _drawn_alike(connection, record, origins) | {key for key in derived if not derived[key].is_digest}


def _drawn_alike(connection: Connection, record: Record, sources: set[int]) -> set[int]:
    """What else was drawn from these sources and says much the same. A rule on another subject stays."""
    drawn = records.by_keys(connection, sorted(records.derived_from(connection, sources))).values()
    return {item.key for item in drawn if not item.is_digest and (record.is_digest or overlaps(record, item))}


def _follow(connection: Connection, record: Record, step: Callable[[Connection, set[int]], set[int]]) -> set[int]:
    found, frontier = {record.key}, {record.key}
    while frontier := step(connection, frontier) - found:
        found |= frontier
    return found


def _with_first(connection: Connection, first: Record, keys: set[int]) -> list[Record]:
    found = records.by_keys(connection, sorted(keys)).values()
    return sorted(found, key=lambda item: (item.key != first.key, item.key))


def _source_of(session: str) -> str | None:
    """The program whose files it was imported from, for a session that no host has had."""
    prefix, colon, rest = session.partition(":")
    return rest if prefix == "import" else _CHAT_EXPORTS.get(prefix + colon)


def _unreached(original: Original, going: list[Record], elsewhere: list[Record]) -> list[str]:
    names = sorted(original.sessions | {item.session for item in going if item.session})
    sources = sorted(set(filter(None, map(_source_of, names))))
    names = [name for name in names if not _source_of(name)]
    return [
        *([f"the host's own logs of these sessions: {', '.join(names)}"] if names else []),
        *([f"what this was imported from, which still holds the text: {', '.join(sources)}"] if sources else []),
        *(
            [f"the same words elsewhere, or in passing, in: {', '.join(item.id for item in elsewhere)}"]
            if elsewhere
            else []
        ),
    ]
