"""A glimpse of the whole: how many memories lie in each ring, and how bright they are."""

import heapq
from typing import get_args

from sqlalchemy import ColumnElement, Connection, select

from xinhu.memory import retention, strength
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.tables import memories
from xinhu.values import Band, Lake, Ring


def glimpse(connection: Connection, view: View, now: int, most: int) -> Lake:
    lights: dict[Ring, list[float]] = {ring: [] for ring in get_args(Ring)}
    sunk = dict.fromkeys(lights, 0)
    present = []
    columns = memories.c["key", "stability", "at", "used_at", "uses", "settled_at", "importance", "spans"]
    rows = connection.execute(select(*columns).where(view.covers(), records.IS_CURRENT))
    for key, stability, at, used_at, uses, settled_at, importance, spans in rows:
        ring, light = (
            retention.ring_of(stability),
            retention.brightness(stability, strength.idle_days(at, used_at, now), uses),
        )
        lights[ring].append(light)
        if strength.has_sunk(light, settled_at, now):
            sunk[ring] += 1
        elif spans:
            present.append((light * importance, key))
    keys = [key for _, key in heapq.nlargest(most, present)]
    found = records.by_keys(connection, keys)
    bands = [
        Band(ring, len(each), sunk[ring], round(sum(each) / max(len(each), 1), 3)) for ring, each in lights.items()
    ]
    return Lake(bands, [found[key].memory() for key in keys])


def sunk_keys(connection: Connection, now: int, *conditions: ColumnElement[bool]) -> list[int]:
    """The newest first."""
    columns = memories.c["key", "stability", "at", "used_at", "uses", "settled_at"]
    rows = connection.execute(select(*columns).where(*conditions).order_by(memories.c.at.desc()))
    return [
        key
        for key, stability, at, used_at, uses, settled_at in rows
        if strength.has_sunk(
            retention.brightness(stability, strength.idle_days(at, used_at, now), uses), settled_at, now
        )
    ]
