"""Storing and removing memories."""

from dataclasses import dataclass
from typing import Annotated

from xinhu.errors import InputError
from xinhu.operations.registry import HOST, PERSON, Call, operation
from xinhu.values import Memory, Message, Removal, Scope, WrittenKind

MemoryId = Annotated[str, "The memory's id."]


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
