"""What an MCP client's calls become. With hooks, they belong to the hooks' session; without, nothing is captured."""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from xinhu.errors import InputError
from xinhu.language.switch import pause_set_by
from xinhu.operations import hooks, tools
from xinhu.operations.registry import HOST, MCP, Call, Done, operation

_CONVERSATION = "mcp chat "


@operation(MCP)
def memory_context(
    call: Call,
    message: Annotated[str, "The user's new message, word for word."],
    conversation: Annotated[str, "The id that this conversation's first call returned. Leave it out at first."] = "",
) -> Done:
    """Call before answering each message. The first call gives the user's standing rules and your persona; every call
    gives the reminders and memories that bear on the message."""
    from xinhu.context.wording import without_guide
    from xinhu.language.off_record import asks_off_record
    from xinhu.language.secrets import private_parts
    from xinhu.memory.intake import set_off_record

    # One server outlives many conversations, and what an earlier one was shown is not in this one's view.
    handle = conversation.strip() or secrets.token_hex(4)
    chat = replace(call, session=f"{_CONVERSATION}{handle}")
    if (pause := pause_set_by(message)) is not None:
        chat.mind.locator.choose_for_session(chat.require_session(), paused=pause)
    # The other tools do not know the conversation, so until the next message they write nothing.
    unrecorded = chat.mind.place(chat.session).paused or asks_off_record(message) or bool(private_parts(message))
    set_off_record(
        call.engine.database, call.mind.place(call.session, create=True).view, call.require_session(), unrecorded
    )
    stable, told = hooks.news(chat, message)
    heading = "" if conversation else f"conversation: {handle}"
    parts = heading, without_guide(stable), told.note or "Nothing remembered bears on this message.", *told.degraded
    return Done("\n\n".join(filter(None, parts)))


@operation(HOST)
def mcp_call(
    call: Call,
    name: Annotated[str, "The tool's name."],
    arguments: Annotated[Any, "The model's arguments, unchecked."],
    use: Annotated[str, "The host's id of this use of a tool."] = "",
) -> Done:
    """Run a tool for an MCP client, which has no way to show that the user approved."""
    from xinhu.operations.schemas import find

    if call.workspace and not Path(call.workspace).expanduser().is_dir():
        raise InputError(f"The MCP server was given the workspace {call.workspace}, which is not a folder.")
    tool = find(name, "mcp" if name == memory_context.__name__ else "model")
    if isinstance(arguments, dict) and any(arguments.get(key) in values for key, values in tool.approval.items()):
        raise InputError("Only the user can do this here, in a terminal or the dashboard: `xinhu --help`, `xinhu ui`.")
    caller = hooks.caller_of(call, use)
    return tools.run_tool(replace(caller, has_slash=caller.session != call.session), tool, arguments)
