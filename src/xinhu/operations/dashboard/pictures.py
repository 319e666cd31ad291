"""The data of the lake and the sea. It holds no memory's text."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Literal, NamedTuple

from xinhu.errors import InputError
from xinhu.operations import ripples
from xinhu.operations.finding import AllWorkspaces
from xinhu.operations.registry import HOST, Call, operation
from xinhu.values import Kind, Ring

Depth = Literal["", "sunk", "dark"]
_LAKE_POINTS, _SEA_POINTS, _SEA_TIES = 2400, 1200, 2400
_FURTHEST_DAYS, _MOST_RIPPLES = 36_500, 20


class Point(NamedTuple):
    """Points with the same `cluster` were said together. A "dark" one is forgotten."""

    id: str
    kind: Kind
    ring: Ring
    light: float
    depth: Depth
    cluster: int


@dataclass(frozen=True, slots=True)
class LakePoints:
    """`sampled` is true when there are more memories than points."""

    points: list[Point]
    sampled: bool


@dataclass(frozen=True, slots=True)
class Sea:
    """`ties` and `episodes` give positions in `points`. Each episode is itself, then its messages in order."""

    points: list[Point]
    sampled: bool
    ties: list[tuple[int, int]]
    episodes: list[list[int]]


@dataclass(frozen=True, slots=True)
class Pulse:
    """`revision` changes with each write. `now` is the next call's `since`."""

    now: float
    revision: int
    recalled: list[Point]


@operation(HOST)
def lake_points(
    call: Call,
    days_ahead: Annotated[float, "Show the lake as it will be by then, if nothing is used."] = 0,
    all_workspaces: AllWorkspaces = False,
) -> LakePoints:
    """Get the points of the lake."""
    from xinhu.operations.dashboard import sampling
    from xinhu.store import records
    from xinhu.store.tables import to_microseconds

    if not 0 <= days_ahead <= _FURTHEST_DAYS:
        raise InputError(f"`days_ahead` must be from 0 to {_FURTHEST_DAYS:,}.")
    view, then = call.view(all_workspaces), to_microseconds(call.mind.now() + timedelta(days=days_ahead))
    with call.engine.database.read() as connection:
        keys, total = sampling.sample(connection, view, _LAKE_POINTS)
        return LakePoints([*sampling.points(connection, keys, then, records.IS_CURRENT).values()], total > len(keys))


@operation(HOST)
def sea(call: Call, all_workspaces: AllWorkspaces = False) -> Sea:
    """Get the neurons and links of the sea."""
    from xinhu.operations.dashboard import sampling
    from xinhu.store.tables import memories, to_microseconds

    view, now = call.view(all_workspaces), to_microseconds(call.mind.now())
    with call.engine.database.read() as connection:
        (keys, total), told = sampling.sample(connection, view, _SEA_POINTS), sampling.episodes(connection, view)
        shown = view.covers() & memories.c.state.in_(("active", "forgotten"))
        points = sampling.points(connection, keys.union(told, *told.values()), now, shown)
        ties = sampling.ties(connection, points)[-_SEA_TIES:]
    place = {key: position for position, key in enumerate(points)}
    lit = {key for key, point in points.items() if point.depth != "dark"}
    episodes = [[place[each] for each in (key, *said) if each in lit] for key, said in told.items() if key in lit]
    return Sea([*points.values()], total > len(keys), [(place[a], place[b]) for a, b in ties], episodes)


@operation(HOST)
def pulse(
    call: Call,
    since: Annotated[float | None, "The `now` of the last pulse."] = None,
    all_workspaces: AllWorkspaces = False,
) -> Pulse:
    """Learn whether the mind has changed, and what has been recalled."""
    from sqlalchemy import select

    from xinhu.operations.dashboard import sampling
    from xinhu.store import records
    from xinhu.store.tables import injections, memories, to_microseconds

    view, now, keys = call.view(all_workspaces), call.mind.now(), set[int]()
    with call.engine.database.read() as connection:
        if since is not None:
            last = select(*injections.c["memory_key", "at", "channel"]).order_by(injections.c.key.desc())
            shown = connection.execute(last.limit(_MOST_RIPPLES))
            keys.update(key for key, at, channel in shown if at > since * 10**6 and channel in ("note", "tool"))
            keys.update(records.keys_of(connection, memories.c.id.in_(ripples.since(call, since))))
        points = sampling.points(connection, keys, to_microseconds(now), view.covers() & records.IS_ACTIVE)
    return Pulse(now.timestamp(), call.mind.place(call.session).revision, [*points.values()])
