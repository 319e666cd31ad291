"""Correcting memories, and reviewing what Xinhu is unsure of."""

from dataclasses import dataclass, replace
from typing import Annotated

from xinhu.errors import InputError
from xinhu.operations.finding import AllWorkspaces
from xinhu.operations.memories import MemoryId
from xinhu.operations.registry import PERSON, Call, Done, operation
from xinhu.values import Memory, Outcome

Text = Annotated[str, "The new wording."]
_LONGEST_REVIEW = 50


@dataclass(frozen=True, slots=True)
class Conflict:
    older: Memory
    newer: Memory | None
    """None when it was said in another workspace."""


@dataclass(frozen=True, slots=True)
class Review:
    pending: list[Memory]
    conflicts: list[Conflict]
    noticed: list[Memory]
    degraded: list[str]


@operation(PERSON)
def correct(call: Call, id: MemoryId, text: Text) -> Memory:
    """Reword a memory in place. It keeps its id and its strength, and `trace` shows the old wording."""
    return call.mind.revise(id, "correct", text, session=call.session)


@operation(PERSON, positional=("text",))
def supersede(
    call: Call,
    id: MemoryId,
    text: Annotated[str, "What is true now."] = "",
    by: Annotated[str, "Instead of a text, the id of the memory that replaces it."] = "",
) -> Memory:
    """Say that a memory was true, and no longer is. `reinstate` undoes it."""
    if bool(text) == bool(by):
        raise InputError("Give either the text that is true now, or `--by` and the id of the memory that says it.")
    return call.mind.revise(id, "replaced_by" if by else "supersede", by or text, session=call.session)


@operation(PERSON)
def reinstate(call: Call, id: MemoryId) -> Memory:
    """Say that a superseded or disputed memory is still true."""
    return call.mind.revise(id, "reinstate", session=call.session)


@operation(PERSON)
def confirm(call: Call, id: MemoryId) -> Memory:
    """Vouch for a memory. That counts as a use, ends a doubt, and fetches it back if it had sunk."""
    return call.mind.revise(id, "confirm", session=call.session)


@operation(PERSON)
def doubt(call: Call, id: MemoryId) -> Memory:
    """Mark a memory as doubtful. It fades faster, and comes only when asked for."""
    return call.mind.revise(id, "doubt", session=call.session)


@operation(PERSON)
def date(call: Call, id: MemoryId, when: Annotated[str, "Such as 2026-03-05, last Friday or 去年中秋."]) -> Memory:
    """Pin the day that a memory is from."""
    return call.mind.revise(id, "date", when, session=call.session)


@operation(PERSON)
def sink(call: Call, id: MemoryId) -> Done:
    """Let a memory sink now. It is still found when asked for, and `confirm` fetches it back."""
    memory = call.mind.revise(id, "sink", session=call.session)
    return Done(f"{memory.id} has sunk, and comes only when asked for. `xinhu confirm {memory.id}` fetches it back.")


@operation(PERSON)
def settle(call: Call, id: MemoryId, outcome: Annotated[Outcome, "What became of it."]) -> Memory:
    """Close a plan, intention or promise, or call a rule internalised. All but a promise sink 30 days later."""
    return call.mind.revise(id, outcome, session=call.session)


@operation(PERSON)
def reject(call: Call, id: MemoryId) -> Done:
    """Turn down a memory that waits for review, or end a noticed or imported one. Your message stays in recall."""
    from xinhu.memory import rejecting
    from xinhu.store import records

    view = call.mind.place(call.session).view
    with call.engine.database.write() as connection:
        rejecting.reject(connection, record := records.by_id(connection, view, id), call.mind.now())
    return Done(f"{record.id} is rejected. `reopen` undoes that, and `xinhu forget --erase` destroys it.")


@operation(PERSON)
def confine(call: Call, id: MemoryId) -> Memory:
    """Have a global rule or fact that was noticed in your words hold only in the project where you said it."""
    from xinhu.memory import rejecting
    from xinhu.store import records

    view = call.mind.place(call.session).view
    with call.engine.database.write() as connection:
        return rejecting.confine(connection, records.by_id(connection, view, id), call.mind.now()).memory()


@operation(PERSON)
def reopen(call: Call, id: MemoryId) -> Memory:
    """Undo `settle` or `reject`. A reminder that has come up will come up once more."""
    from xinhu.memory.rejecting import take_back
    from xinhu.memory.revising import named
    from xinhu.store import history, records
    from xinhu.store.tables import to_microseconds

    view = call.mind.place(call.session).view
    with call.engine.database.write() as connection:
        record = named(connection, view, id)
        if record.state == "active" and record.extra.outcome:
            details = records.pack_details(replace(record.extra, outcome=None))
            records.change(connection, view.mind, [record.key], settled_at=None, details=details)
        elif not take_back(connection, record):
            raise InputError(f"The memory {record.id} is not settled, and not rejected.")
        history.note(connection, record.id, "reinstated", to_microseconds(call.mind.now()))
    call.engine.after_write(view, [record.id])
    return call.mind.show(record.id, session=call.session)


@operation(PERSON)
def review(call: Call, all_workspaces: AllWorkspaces = False) -> Review:
    """List what may need your word: a model's unquoted writes, conflicts, and noticed or imported rules."""
    from xinhu.context.opening import standing
    from xinhu.memory.noticing import standing_memories
    from xinhu.memory.rejecting import is_presumed
    from xinhu.store import records
    from xinhu.store.tables import memories

    view = call.view(all_workspaces)
    with call.engine.database.read() as connection:
        pending, disputed = (
            records.newest(connection, view.covers(), *conditions, limit=_LONGEST_REVIEW)
            for conditions in (
                [memories.c.state == "pending"],
                [records.IS_CURRENT, memories.c.disputed_by.is_not(None)],
            )
        )
        told = standing(standing_memories(connection, view), call.mind.now())
        noticed = [item for item in told if not item.uses and is_presumed(item)]
        del noticed[_LONGEST_REVIEW:]
        # A message and the rule drawn from it are one conflict.
        drawn = {(item.session, item.ref) for item in disputed if item.kind != "message"}
        disputed = [item for item in disputed if item.kind != "message" or (item.session, item.ref) not in drawn]
        later = (records.find(connection, item.disputed_by) for item in disputed)
        conflicts = [
            Conflict(old.memory(), new.memory() if new and view.holds(new.mind_key, new.workspace_key) else None)
            for old, new in zip(disputed, later, strict=True)
        ]
    return Review(
        [item.memory() for item in pending], conflicts, [item.memory() for item in noticed], call.mind.stable_problems()
    )
