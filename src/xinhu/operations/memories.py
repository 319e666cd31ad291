"""Storing and removing memories."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from xinhu.errors import InputError, NotFoundError
from xinhu.operations.registry import HOST, PERSON, Call, operation
from xinhu.values import Memory, Message, Removal, Scope, WrittenKind

MemoryId = Annotated[str, "The memory's id."]
Erase = Annotated[bool, "Destroy for good, with sources, echoes and all that was derived."]
Preview = Annotated[bool, "Only show what would go."]
Yes = Annotated[bool, "Do not ask before erasing."]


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
    kind: Annotated[WrittenKind, "Rules, taboos and profile facts are put before every session."] = "fact",
    scope: Annotated[Scope, "A global memory is seen in every workspace."] = "workspace",
    title: Annotated[str | None, "A short name, by which it can also be revised."] = None,
    why: Annotated[str | None, "Why it matters."] = None,
    importance: Annotated[float | None, "From 0 to 1. It chooses the first ring; by default the kind does."] = None,
) -> Memory:
    """Store a memory in your own words. Saying it again strengthens it."""
    return call.mind.remember(text, kind, scope, title=title, why=why, importance=importance, session=call.session)


@operation(PERSON)
def approve(call: Call, id: MemoryId) -> Memory:
    """Accept a rule, preference, profile fact or global memory that a model wrote without quoting you."""
    from xinhu.memory import revising

    view = call.mind.place(call.session).view
    with call.engine.database.write() as connection:
        memory = revising.approve(connection, revising.named(connection, view, id)).memory()
    call.engine.after_write(view, [memory.id])
    return memory


@operation(PERSON, in_process=True)
def forget(
    call: Call,
    id: MemoryId,
    erase: Erase = False,
    preview: Preview = False,
    yes: Yes = False,
) -> Removal:
    """Take a memory out of all recall. `unforget` brings it back, unless it was erased."""
    # What cannot be undone takes an id, and no title.
    if not erase:
        if (memory := call.mind.show(id, session=call.session)).state == "pending":
            raise InputError("That memory still waits for review, so it is in no recall. `approve` or `reject` it.")
        id = memory.id
    return _after_asking(
        call, partial(call.mind.forget, id, erase=erase, session=call.session), erase and not yes, preview
    )


@operation(PERSON, in_process=True, command="forget-about")
def forget_about(
    call: Call,
    cue: Annotated[str, "Words that each of them holds."],
    erase: Erase = False,
    preview: Preview = False,
    yes: Yes = False,
) -> Removal:
    """Forget every memory that holds all the words of a cue. `unforget` with one id brings all back."""
    from xinhu.memory.removal import forget_all
    from xinhu.recall.tally import keys_holding

    place = call.mind.place(call.session)
    with call.engine.index(place, None) as index:
        if not (keys := keys_holding(cue, index)):
            raise NotFoundError("No memory holds all of those words. Nothing was changed.")
    return _after_asking(
        call, partial(forget_all, call.engine.database, place.view, keys, erase=erase), erase and not yes, preview
    )


@operation(PERSON, in_process=True, command="workspace clear")
def workspace_clear(call: Call, erase: Erase = False, preview: Preview = False, yes: Yes = False) -> Removal:
    """Forget all of this workspace's own memories in this mind. `unforget` with one id brings all back."""
    from xinhu.memory.removal import forget_all
    from xinhu.store import records
    from xinhu.store.tables import memories

    if erase and not (yes or preview or call.confirm):
        raise InputError("This erases the whole workspace for good. Add `--yes`, or `--preview` to see what would go.")
    view = call.mind.place(call.session).view
    with call.engine.database.read() as connection:
        keys = records.keys_of(connection, memories.c.mind_key == view.mind, memories.c.workspace_key == view.workspace)
    return _after_asking(
        call, partial(forget_all, call.engine.database, view, keys, erase=erase), erase and not yes, preview
    )


def _after_asking(call: Call, remove: Callable[..., Removal], should_ask: bool, preview: bool) -> Removal:
    if should_ask and not preview and call.confirm and not call.confirm("Erase these for good?", remove(preview=True)):
        raise InputError("Nothing was erased.")
    return remove(preview=preview)


@operation(PERSON)
def unforget(call: Call, id: MemoryId) -> Memories:
    """Bring back a forgotten memory."""
    return Memories(call.mind.restore(id, session=call.session))
