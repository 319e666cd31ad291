"""The MCP server, whichever way it is reached."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from xinhu.errors import XinhuError
from xinhu.language.wordlists import load
from xinhu.operations import OPERATIONS
from xinhu.operations.tools import Tool, offered_tools
from xinhu.settings import SettingsFile

Context = ServerRequestContext[Any, Any]
# Runs `mcp_call` with these arguments, and returns its text.
Perform = Callable[[Context, dict[str, Any]], Awaitable[str]]
_USE_KEYS = "claudecode/toolUseId", "callId"


def build_server(settings_file: SettingsFile, perform: Perform, *, hooked: bool) -> Server[Any]:
    """Where hooks bring the context, the model is not asked to fetch it."""

    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        offered = offered_tools(settings_file.current, with_context=not hooked)
        return types.ListToolsResult(tools=list(map(_described, offered)))

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        meta: Any = context.meta or {}
        use = next((str(meta[key]) for key in _USE_KEYS if key in meta), "")
        try:
            text = await perform(context, {"name": params.name, "arguments": params.arguments or {}, "use": use})
        except XinhuError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    words = load("wording")[settings_file.current.language]
    return Server(
        "xinhu",
        title="Xinhu (心湖)",
        version=version("xinhu"),
        instructions=words["hooked_guide" if hooked else "mcp_guide"],
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(tool: Tool) -> types.Tool:
    effect = OPERATIONS[tool.name].effect
    hints = types.ToolAnnotations(
        read_only_hint=effect == "reads", destructive_hint=effect == "changes", open_world_hint=effect == "reaches out"
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters, annotations=hints)
