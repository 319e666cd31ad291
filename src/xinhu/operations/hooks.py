"""What the hooks of Claude Code and Codex send, and what they print in return."""

import math
import re
import time
from collections import OrderedDict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from xinhu.errors import XinhuError
from xinhu.language.switch import pause_set_by
from xinhu.operations import sessions, slash
from xinhu.operations.registry import HOST, Call, operation
from xinhu.values import Context, Message

if TYPE_CHECKING:
    from xinhu.transfer.hook_events import HookEvent

_COMPOSING_SECONDS = 2
_COMMAND = re.compile(r"\s*(/?)xinhu\s++(.*\S)\s*", re.IGNORECASE | re.DOTALL)
_REMEMBERED_USES = 1000
# The session and the workspace of each announced use of a tool.
_uses: OrderedDict[str, tuple[str | None, str | None]] = OrderedDict()


@dataclass(frozen=True, slots=True)
class HookAnswer:
    output: dict[str, Any]


@operation(HOST)
def hook_event(
    call: Call,
    host: Annotated[Literal["claude-code", "codex"], "Whose hook it is."],
    event: Annotated[dict[str, Any], "What the hook read on its standard input."],
    at: Annotated[float, "The Unix time at which it did."],
    expires: Annotated[float, "The Unix time after which it will have stopped waiting."],
    paused: Annotated[bool, "It happened in a pause that the service may not have heard of."] = False,
) -> HookAnswer:
    """Capture a hook's event, and get what it is to print."""
    from xinhu.hosts import failures
    from xinhu.transfer.hook_events import read_event

    happened = read_event(event, call.require_session(), at)
    output: dict[str, Any] = {}
    _take_waiting_pause(call)
    if paused:
        return HookAnswer(output)
    if happened.name == "PreToolUse":
        _announce(call, happened.tool_use_id)
    elif happened.name == "SessionStart":
        output = _adding(happened, _start(call, happened, expires))
        if call.mind.place(call.session).paused:
            output["systemMessage"] = "Xinhu is still off here. `xinhu on` ends that."
        if expires:
            failures.clear(call.engine.home, host)
    elif happened.name == "UserPromptSubmit" and (prompt := happened.human_message()):
        output = _obey(call, happened, prompt) or _adding(happened, _hear(call, prompt, expires))
    elif happened.name == "Stop":
        _finish(call, happened, with_transcript=host == "claude-code")
    return HookAnswer(output)


def caller_of(call: Call, use: str) -> Call:
    """The call as from the session that announced this use of a tool, if one did."""
    session, workspace = _uses.pop(use, (call.session, call.workspace))
    return replace(call, session=session, workspace=workspace)


def news(call: Call, message: str, expires: float = math.inf) -> tuple[str, Context]:
    """The stable text if the session does not have it yet, and the message's context."""
    had = call.mind.stable_given(call.require_session())
    told = call.mind.context(message, call.session, expires=expires)
    return "" if told.stable == had else told.stable, told


def _take_waiting_pause(call: Call) -> None:
    from xinhu.hosts.agents.pauses import marker_of

    if (marker := marker_of(call.engine.home, call.require_session())).exists():
        sessions.session_pause(call)
        marker.unlink(missing_ok=True)


def _announce(call: Call, use: str) -> None:
    _uses[use] = call.session, call.workspace
    if len(_uses) > _REMEMBERED_USES:
        _uses.popitem(last=False)


def _start(call: Call, event: HookEvent, expires: float) -> str:
    session, mind = call.require_session(), call.mind
    if mind.place(session).absence:
        return ""
    mind.locator.inherit_choices(event.likely_parent(), session)
    if event.source == "compact":
        mind.compacted(session)
    call.engine.await_encoder(max(0, min(sessions.ENCODER_WAIT_SECONDS, expires - time.time() - _COMPOSING_SECONDS)))
    had = mind.stable_given(session)
    return "" if (stable := mind.stable(session, expires=expires)) == had else stable


def _obey(call: Call, event: HookEvent, prompt: Message) -> dict[str, Any]:
    """These hosts keep the slash for their own commands, so a short one counts without it."""
    if (pause := pause_set_by(prompt.text)) is not None:
        line = "off" if pause else "on"
    elif (typed := _COMMAND.fullmatch(prompt.text)) and (typed[1] or slash.is_short_command(typed[2])):
        line = typed[2]
    else:
        return {}
    try:
        result = slash.slash(call, line).text
    except XinhuError as error:
        result = str(error)
    told = f"That was a command to Xinhu, the memory, which has run it. Pass on its answer:\n{result}"
    return {"systemMessage": result} | _adding(event, told)


def _hear(call: Call, prompt: Message, expires: float) -> str:
    call.mind.observe([prompt])
    if time.time() > expires:
        return ""
    stable, told = news(call, prompt.text, expires)
    return "\n\n".join(filter(None, [stable, told.note]))


def _finish(call: Call, event: HookEvent, *, with_transcript: bool) -> None:
    """Without its prompt, nothing shows that a reply was on the record, or an answer to the human at all."""
    from xinhu.memory.intake import has_heard

    if event.turn and has_heard(call.engine.database, call.view(), event.session, event.turn):
        call.mind.observe([*(event.steps() if with_transcript else ()), *event.reply()])


def _adding(event: HookEvent, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}} if text else {}
