"""MCP over streamable HTTP, with no state between requests."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from xinhu.settings import SettingsFile
from xinhu.surfaces.mcp.server import Context, build_server


def build_endpoint(settings_file: SettingsFile, run: Callable[[dict[str, Any]], Awaitable[str]]) -> ASGIApp:
    """The address's query may name a `workspace` and a `mind`. The service's guard stands in front."""

    async def perform(context: Context, arguments: dict[str, Any]) -> str:
        query = context.request.query_params if context.request else {}
        where = {"mind": query.get("mind"), "workspace": query.get("workspace") or str(Path.home())}
        return await run(arguments | where | {"session": f"mcp {datetime.now().astimezone():%Y-%m-%d}"})

    server = build_server(settings_file, perform, hooked=False)

    async def endpoint(scope: Scope, receive: Receive, send: Send) -> None:
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    return endpoint
