"""Finding memories, and explaining what was found."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from xinhu.errors import InputError
from xinhu.operations import ripples
from xinhu.operations.memories import Memories, MemoryId
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.values import Hit, JournalKind, Kind, Language, Memory, Recall, Strength, Verdict

if TYPE_CHECKING:
    from sqlalchemy import ColumnElement

Query = Annotated[str, "A question, some words or a period, in Chinese or English."]
HowMany = Annotated[int, "How many memories to return."]
Limit = Annotated[int, "How many to show, newest first."]
OnlyKind = Annotated[Kind | None, "Only this kind. Without one, the journal and episodes are left out."]
OnlyPeriod = Annotated[str | None, "Only from this period, such as yesterday, 上个月 or March 2026."]
AllWorkspaces = Annotated[bool, "In every workspace of this mind."]
_LONGEST_LIST = 10_000
_DEEPEST_RANK = 100
_LONGEST_TRACE = 30


@dataclass(frozen=True, slots=True)
class Count:
    total: int
    by_kind: dict[str, int]
    text: str


@dataclass(frozen=True, slots=True)
class Step:
    at: datetime
    action: str
    other_id: str | None


@dataclass(frozen=True, slots=True)
class Trace:
    """`curve` is its brightness from its last use on, by days from now. `verdicts` come oldest first."""

    memory: Memory
    history: str
    sources: list[Memory]
    derived: list[Memory]
    linked: list[Memory]
    strength: Strength
    steps: list[Step]
    times_shown: int
    curve: list[tuple[float, float]]
    verdicts: list[Verdict]


@dataclass(frozen=True, slots=True)
class Explanation:
    rank: int | None
    hit: Hit | None
    text: str


@operation(PERSON)
def recall(
    call: Call,
    query: Query,
    k: HowMany = 10,
    all_workspaces: AllWorkspaces = False,
    rehearse: Annotated[bool, "Count a confident top hit as used."] = False,
) -> Recall:
    """Find memories by words, meaning and time."""
    found = call.mind.recall(query, k, rehearse=rehearse, all_workspaces=all_workspaces, session=call.session)
    ripples.cast(call, [hit.id for hit in found.hits[:1] if found.unsure] or _confident(found))
    return found


def _confident(found: Recall) -> list[str]:
    from xinhu.recall.confidence import SURE

    return [hit.id for hit in found.hits if hit.confidence >= SURE]


@operation(PERSON)
def story(call: Call, subject: Annotated[str, "What the story is of."], k: HowMany = 10) -> Recall:
    """Tell what is remembered of a subject, oldest first."""
    return call.mind.recall(subject, k, mode="story", session=call.session)


@operation(PERSON)
def ask(call: Call, question: Annotated[str, "What to find evidence for."], k: HowMany = 10) -> Recall:
    """Gather the evidence for a question: the best hits, with the turns around them."""
    return call.mind.recall(question, k, mode="ask", session=call.session)


@operation(PERSON)
def analogy(call: Call, situation: Annotated[str, "What is going on."], k: HowMany = 5) -> Recall:
    """Find a like situation that was told in other words."""
    return call.mind.recall(situation, k, mode="analogy", session=call.session)


@operation(PERSON)
def show(call: Call, id: MemoryId) -> Memory:
    """Show one memory whole."""
    return call.mind.show(id, session=call.session)


@operation(PERSON)
def trace(call: Call, id: MemoryId, language: Annotated[Language, "Of the reason for its ring."] = "en") -> Trace:
    """Show where a memory came from, what came of it, and how it has been used."""
    from xinhu.memory.strength import strength_of
    from xinhu.operations.dashboard.curves import curve_of
    from xinhu.store import history, links, records, sessions, verdicts
    from xinhu.store.tables import memories, to_microseconds

    memory, view, now = show(call, id), call.view(), to_microseconds(call.mind.now())
    with call.engine.database.read() as connection:
        record = records.by_id(connection, view, memory.id)
        key, strength = record.key, strength_of(connection, record, now, language)
        # A global memory's source may be in another workspace, and stays there.
        here = view.covers(), memories.c.state != "erased"
        related = (
            records.sources_of(connection, [key]),
            records.derived_from(connection, [key]),
            links.of(connection, key),
        )
        sources, derived, linked = (
            [
                item.memory()
                for item in records.newest(connection, *here, memories.c.key.in_(sorted(keys)[-_LONGEST_TRACE:]))
            ]
            for keys in related
        )
        shown, events = sessions.times_shown(connection, key), history.of(connection, memory.id)
        judged = list(verdicts.given_on(connection, key).values())
    zone = call.mind.now().tzinfo
    origin = (
        f"at {memory.session}#{memory.ref}" if memory.ref else "in sleep" if memory.author == "sleep" else "on request"
    )
    lines = [
        f"Stored {origin}, by the {memory.author}; now {memory.state}.",
        f"Times shown to a model: {shown}. Times used: {memory.uses}.",
        f"Ring: {strength.ring}, brightness {strength.brightness:.0%}{', sunk' * strength.sunk}. {strength.reason}",
        *(
            f"{item.at.astimezone(zone):%Y-%m-%d} {item.action}{f' [{item.other_id}]' if item.other_id else ''}"
            for item in events[-_LONGEST_TRACE:]
        ),
        *([f"Feedback: {', '.join(judged[-_LONGEST_TRACE:])}."] if judged else []),
    ]
    steps = [Step(item.at, item.action, item.other_id) for item in events[-_LONGEST_TRACE:]]
    return Trace(
        memory, "\n".join(lines), sources, derived, linked, strength, steps, shown, curve_of(record, now), judged
    )


@operation(PERSON)
def list_(
    call: Call,
    kind: OnlyKind = None,
    period: OnlyPeriod = None,
    state: Annotated[
        Literal["active", "pending", "forgotten", "sunk", "superseded"], "Pending ones wait for `approve`."
    ] = "active",
    limit: Limit = 20,
    skip: Annotated[int, "How many of the newest to pass over."] = 0,
    all_workspaces: AllWorkspaces = False,
) -> Memories:
    """List memories."""
    from xinhu.memory.lake import sunk_keys
    from xinhu.store import records
    from xinhu.store.tables import memories, to_microseconds

    if not 0 <= skip < 2**31:
        raise InputError("`skip` must be zero or a positive count.")
    wanted = _conditions(call, kind, period, state, all_workspaces)
    with call.engine.database.read() as connection:
        if state == "sunk":
            keys = sunk_keys(connection, to_microseconds(call.mind.now()), *wanted)[skip : skip + checked_limit(limit)]
            wanted, skip = [memories.c.key.in_(keys)], 0
        return Memories(
            [item.memory() for item in records.newest(connection, *wanted, limit=checked_limit(limit), skip=skip)]
        )


@operation(PERSON, positional=("words",))
def count(
    call: Call,
    words: Annotated[str | None, "Only memories that hold all of these."] = None,
    kind: OnlyKind = None,
    period: OnlyPeriod = None,
) -> Count:
    """Count memories, by kind."""
    from xinhu.recall.tally import keys_holding
    from xinhu.store import records

    keys = None
    if words is not None:
        with call.engine.index(call.mind.place(call.session), None) as index:
            keys = keys_holding(words, index)
    with call.engine.database.read() as connection:
        by_kind: Counter[str] = records.count_by_kind(connection, keys, *_conditions(call, kind, period, "active"))
    parts = ", ".join(f"{name} {number:,}" for name, number in by_kind.most_common())
    return Count(by_kind.total(), dict(by_kind), f"{by_kind.total():,} memories{f': {parts}' if parts else ''}.")


@operation(PERSON)
def why(call: Call, query: Query, id: MemoryId) -> Explanation:
    """Show where a memory ranks for a query, and its score part by part."""
    memory = show(call, id)
    if memory.state != "active":
        raise InputError(f"That memory is {memory.state}, so it is in no recall.")
    for rank, hit in enumerate(call.mind.recall(query, _DEEPEST_RANK, session=call.session).hits, start=1):
        if hit.id == memory.id or (memory.ref and (hit.session, hit.ref) == (memory.session, memory.ref)):
            return Explanation(rank, hit, f"Rank {rank}, score {hit.score:.2f}, {hit.confidence:.0%} sure.")
    return Explanation(None, None, f"It is not among the first {_DEEPEST_RANK} for this query.")


def checked_limit(limit: int) -> int:
    if not 1 <= limit <= _LONGEST_LIST:
        raise InputError(f"`limit` must be from 1 to {_LONGEST_LIST:,}.")
    return limit


def _conditions(
    call: Call, kind: Kind | None, period: str | None, state: str, all_workspaces: bool = False
) -> list[ColumnElement[bool]]:
    from xinhu.recall.tally import stored_during
    from xinhu.store.tables import memories

    wanted = [
        call.view(all_workspaces).covers(),
        memories.c.state == ("active" if state in ("sunk", "superseded") else state),
    ]
    wanted.append(
        memories.c.kind == kind if kind else memories.c.kind.not_in(("episode", "summary", *get_args(JournalKind)))
    )
    if state == "superseded":
        wanted.append(memories.c.superseded_by.is_not(None))
    if period is not None:
        wanted.append(stored_during(period, call.mind.now()))
    return wanted
