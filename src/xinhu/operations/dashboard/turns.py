"""Recent turns, each with what its model was told."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from xinhu.errors import InputError
from xinhu.operations.finding import AllWorkspaces, Limit
from xinhu.operations.registry import HOST, Call, operation
from xinhu.values import Channel, Memory

_MOST_TURNS = 200


@dataclass(frozen=True, slots=True)
class Told:
    channel: Channel
    memory: Memory
    confidence: float | None
    why: dict[str, float] | None


@dataclass(slots=True)
class Turn:
    """`message` is None when the host has not sent it, or it was not kept. The costs are in characters."""

    at: datetime
    session: str
    message: Memory | None
    told: list[Told] = field(default_factory=list)
    note_chars: int = 0
    stable_chars: int = 0
    tone: str | None = None
    lore: int = 0
    revoked: int = 0


@dataclass(frozen=True, slots=True)
class Turns:
    turns: list[Turn]
    more: bool


@operation(HOST)
def turns(
    call: Call,
    limit: Limit = 10,
    skip: Annotated[int, "How many of the newest to pass over."] = 0,
    all_workspaces: AllWorkspaces = False,
) -> Turns:
    """List the latest turns: what was injected, why, and what it cost."""
    from xinhu.operations.dashboard.matching import latest_turns

    if limit < 1 or skip < 0 or limit + skip > _MOST_TURNS:
        raise InputError(f"`limit` and `skip` must stay within the latest {_MOST_TURNS} turns.")
    view = call.view(all_workspaces)
    with call.engine.database.read() as connection:
        found = latest_turns(connection, view, limit + skip + 1)
    return Turns(found[skip : skip + limit], len(found) > limit + skip and limit + skip < _MOST_TURNS)
