"""What a session is told, and a person's choices about it."""

import math
from dataclasses import dataclass
from typing import Annotated

from xinhu.operations.finding import Limit, checked_limit
from xinhu.operations.registry import HOST, PERSON, Call, Done, operation
from xinhu.operations.tools import Tool, offered_tools
from xinhu.values import Context, Injection, require_name

# Of the ten seconds that a host allows a session's start.
ENCODER_WAIT_SECONDS = 4


@dataclass(frozen=True, slots=True)
class OpenSession:
    present: bool
    stable: str
    tools: list[Tool]


@dataclass(frozen=True, slots=True)
class Injections:
    injections: list[Injection]


@operation(HOST)
def open_session(
    call: Call, parent: Annotated[str | None, "The session that this one was forked from."] = None
) -> OpenSession:
    """Get a session's stable text and tools, and make ready for its first turn."""
    from xinhu.context.turn import inherit_view
    from xinhu.persona import selection

    session, mind = call.require_session(), call.mind
    if mind.place(session).absence:
        return OpenSession(present=False, stable="", tools=[])
    if parent is not None:
        mind.locator.inherit_choices(require_name(parent, "parent"), session)
        with call.engine.database.write() as connection:
            selection.inherit(connection, mind.place(session).view, parent, session)
        inherit_view(call.engine.database, mind.turn(mind.place(session, create=True), session), parent)
    stable = mind.stable(session)
    call.engine.await_encoder(ENCODER_WAIT_SECONDS)
    tools = offered_tools(call.engine.settings_file.current, pet_found=call.engine.company.pet_status == "found")
    return OpenSession(present=True, stable=stable, tools=tools)


@operation(PERSON)
def context(
    call: Call,
    message: Annotated[str, "What the user has just said."],
    peek: Annotated[bool, "Do not count the note as seen by the session."] = False,
    expires: Annotated[float | None, "The Unix time after which the caller will have stopped waiting."] = None,
) -> Context:
    """Show what a model would be told, unasked, with this message."""
    return call.mind.context(message, call.session, peek=peek, expires=math.inf if expires is None else expires)


@operation(HOST)
def compacted(call: Call) -> Done:
    """Say that the session's earlier turns and notes have left the model's view."""
    call.mind.compacted(call.require_session())
    return Done("The session's view was reset.")


@operation(PERSON)
def injected(call: Call, limit: Limit = 20) -> Injections:
    """List what sessions were shown, and why."""
    from xinhu.store import sessions

    view = call.mind.place(call.session).view
    with call.engine.database.read() as connection:
        return Injections(sessions.log(connection, view, call.session, checked_limit(limit)))


@operation(PERSON, command="session pause")
def session_pause(call: Call) -> Done:
    """Stop capturing and recalling in a session."""
    call.mind.locator.choose_for_session(call.require_session(), paused=True)
    return Done("Xinhu is off for this session: nothing said here is stored or recalled until it is on again.")


@operation(PERSON, command="session resume")
def session_resume(call: Call) -> Done:
    """End a pause."""
    call.mind.locator.choose_for_session(call.require_session(), paused=False)
    return Done("Xinhu is on for this session.")


@operation(PERSON, command="session bind")
def session_bind(call: Call, name: Annotated[str, "The mind, new or existing."]) -> Done:
    """Have one session use another mind."""
    from xinhu.memory.places import mind_name

    call.mind.locator.choose_for_session(call.require_session(), mind=mind_name(name))
    return Done(f"This session now uses the mind {mind_name(name)}.")
