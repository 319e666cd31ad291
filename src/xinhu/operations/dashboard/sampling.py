"""Which memories a picture draws, and where. A place follows from the memory alone, so it is the same at each visit."""

from collections.abc import Collection
from hashlib import blake2b

from sqlalchemy import ColumnElement, Connection, select

from xinhu.memory import retention, strength
from xinhu.operations.dashboard.pictures import Depth, Point
from xinhu.store import feed, records
from xinhu.store.feed import View
from xinhu.store.tables import links, memories, sources
from xinhu.values import STANDING_KINDS

# Neighbours are drawn together, in runs of keys, so that a sample still shows conversations.
_RUN, _CLUSTER = 8, 32
_EPISODES, _EPISODE_LENGTH = 8, 12
_DRAWN = memories.c["key", "id", "kind", "state", "session", "stability", "at", "used_at", "uses", "settled_at"]


def sample(connection: Connection, view: View, most: int) -> tuple[set[int], int]:
    """The keys, and the count that they stand for. Only indexes are read, whatever the mind's size."""
    total = records.count(connection, view.covers())
    if total <= most:
        return set(records.keys_of(connection, view.covers())), total

    def latest(limit: int, *conditions: ColumnElement[bool]) -> list[int]:
        wanted = select(memories.c.key).where(view.covers(), *conditions)
        return list(connection.scalars(wanted.order_by(memories.c.key.desc()).limit(limit)))

    # A power of two, so that a point stays in the sample as the mind grows, until the sample is halved.
    stride = 1 << (3 * total // (2 * most)).bit_length()
    lasting = memories.c.kind.in_((*STANDING_KINDS, "promise", "milestone"))
    valued = memories.c.kind.in_(("fact", "preference", "lesson", "skill", "plan", "event", "insight"))
    spread = records.keys_of(connection, view.covers(), memories.c.key % (_RUN * stride) < _RUN)
    return {*latest(most // 12, lasting), *latest(most // 12, valued), *latest(most // 6), *spread[:most]}, total


def episodes(connection: Connection, view: View) -> dict[int, list[int]]:
    """Some of the episodes, spread over the mind's life, each with its first messages."""
    keys = sorted(records.keys_of(connection, view.covers(), memories.c.kind == "episode"))
    chosen = keys[:: len(keys) // _EPISODES + 1]
    return {key: sorted(records.sources_of(connection, [key]))[:_EPISODE_LENGTH] for key in chosen}


def points(connection: Connection, keys: Collection[int], now: int, shown: ColumnElement[bool]) -> dict[int, Point]:
    found = {}
    for chunk in feed.in_chunks(sorted(keys)):
        rows = connection.execute(select(*_DRAWN, shown).where(memories.c.key.in_(chunk)).order_by(memories.c.key))
        for key, id, kind, state, session, stability, at, used_at, uses, settled_at, is_shown in rows.all():
            if is_shown:
                light = retention.brightness(stability, strength.idle_days(at, used_at, now), uses)
                depth: Depth = (
                    "dark" if state != "active" else "sunk" if strength.has_sunk(light, settled_at, now) else ""
                )
                cluster = _seed(f"{session} {key // _CLUSTER}" if session else id)
                found[key] = Point(id, kind, retention.ring_of(stability), round(light, 2), depth, cluster)
    return found


def ties(connection: Connection, keys: Collection[int]) -> list[tuple[int, int]]:
    """What cites what, and what sleep has linked."""
    return [
        (key, other)
        for table, far in ((sources, sources.c.source_key), (links, links.c.other_key))
        for chunk in feed.in_chunks(sorted(keys))
        for key, other in connection.execute(select(table.c.memory_key, far).where(table.c.memory_key.in_(chunk)))
        if other in keys
    ]


def _seed(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=3).digest())
