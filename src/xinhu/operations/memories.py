"""Storing, finding and removing memories."""

from dataclasses import dataclass
from typing import Annotated, Literal

from xinhu.errors import InputError
from xinhu.operations.registry import HOST, PERSON, Call, operation
from xinhu.values import Kind, Memory, Message, Recall, Removal, Scope, WrittenKind

MemoryId = Annotated[str, "The memory's id."]
Limit = Annotated[int, "How many to show, newest first."]
_LONGEST_LIST = 10_000


@dataclass(frozen=True, slots=True)
class Observed:
    ids: list[str]
    degraded: list[str]


@dataclass(frozen=True, slots=True)
class Memories:
    memories: list[Memory]


@operation(HOST)
def observe(call: Call, messages: Annotated[list[Message], "What was said, in order."]) -> Observed:
    """Store messages. They can be found by words when this answers, and by meaning soon after."""
    ids = call.mind.observe(messages)
    return Observed(ids, call.engine.pending(ids))


@operation(PERSON)
def remember(
    call: Call,
    text: Annotated[str, "What to remember."],
    kind: Annotated[WrittenKind, "Rules and profile facts are put before every session."] = "fact",
    scope: Annotated[Scope, "A global memory is seen in every workspace."] = "workspace",
) -> Memory:
    """Store a memory in your own words."""
    return call.mind.remember(text, kind, scope, session=call.session)


@operation(PERSON)
def recall(
    call: Call,
    query: Annotated[str, "A question or some words, in Chinese or English."],
    k: Annotated[int, "How many memories to return."] = 10,
    all_workspaces: Annotated[bool, "Search every workspace of this mind."] = False,
    rehearse: Annotated[bool, "Count a confident top hit as used."] = False,
) -> Recall:
    """Find memories by words and by meaning."""
    return call.mind.recall(query, k, rehearse=rehearse, all_workspaces=all_workspaces, session=call.session)


@operation(PERSON)
def show(call: Call, id: MemoryId) -> Memory:
    """Show one memory whole."""
    from xinhu.store import records

    view = call.mind.place(call.session).view
    with call.engine.database.read() as connection:
        return records.by_id(connection, view, id).memory()


@operation(PERSON)
def list_(
    call: Call,
    kind: Annotated[Kind | None, "Only this kind."] = None,
    state: Annotated[Literal["active", "pending", "forgotten"], "Pending ones wait for `approve`."] = "active",
    limit: Limit = 20,
) -> Memories:
    """List memories."""
    from xinhu.store import records
    from xinhu.store.tables import memories

    wanted = [call.mind.place(call.session).view.covers(), memories.c.state == state]
    if kind:
        wanted.append(memories.c.kind == kind)
    with call.engine.database.read() as connection:
        return Memories([item.memory() for item in records.newest(connection, *wanted, limit=checked_limit(limit))])


@operation(PERSON)
def approve(call: Call, id: MemoryId) -> Memory:
    """Accept a rule, preference, profile fact or global memory that a model wrote without quoting you."""
    from xinhu.memory import writing

    return writing.approve(call.engine.database, call.mind.place(call.session).view, id)


@operation(PERSON, in_process=True)
def forget(
    call: Call,
    id: MemoryId,
    erase: Annotated[bool, "Destroy it for good, with its source and echoes."] = False,
    preview: Annotated[bool, "Only show what would go."] = False,
    yes: Annotated[bool, "Do not ask before erasing."] = False,
) -> Removal:
    """Take a memory out of all recall. `unforget` brings it back, unless it was erased."""
    if erase and not preview and not yes and call.confirm:
        plan = call.mind.forget(id, erase=True, preview=True, session=call.session)
        if not call.confirm("Erase these for good?", plan):
            raise InputError("Nothing was erased.")
    return call.mind.forget(id, erase=erase, preview=preview, session=call.session)


@operation(PERSON)
def unforget(call: Call, id: MemoryId) -> Memories:
    """Bring back a forgotten memory."""
    return Memories(call.mind.restore(id, session=call.session))


def checked_limit(limit: int) -> int:
    if not 1 <= limit <= _LONGEST_LIST:
        raise InputError(f"`limit` must be from 1 to {_LONGEST_LIST:,}.")
    return limit
