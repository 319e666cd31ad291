"""`xinhu mcp`: a thin client of the service, which it keeps alive."""

import os
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from anyio import to_thread
from mcp.server.stdio import stdio_server

from xinhu.errors import XinhuError
from xinhu.hosts import service
from xinhu.settings import SettingsFile
from xinhu.surfaces.mcp.server import Context, build_server

_TOOL_SECONDS, _LOOK_SECONDS = 50, 1


def _keep_alive(home: Path, held: list[service.Address], *, may_start: bool) -> None:
    """Hold whichever service runs. A tool's result says it if there is none."""
    if may_start:
        with suppress(XinhuError, OSError):
            service.ensure(home)
    while True:
        if address := service.find(home):
            held.append(address)
            service.hold(address)
            held.clear()
        time.sleep(_LOOK_SECONDS)


def _address(home: Path, held: list[service.Address]) -> service.Address:
    # One that answers is not replaced for its version: this process may be the one that an upgrade has left behind.
    # Looking for the service costs more than most tools do.
    found = next(iter(held), None) or service.find(home)
    return found if found and service.answers(found) else service.ensure(home)


def serve(home: Path, mind: str | None, workspace: Path | None, *, hooked: bool) -> None:
    folder = workspace or Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    where = {"mind": mind, "workspace": str(folder.expanduser().absolute()), "session": f"mcp {secrets.token_hex(4)}"}
    held: list[service.Address] = []
    # A host may give its MCP servers an empty environment, so where there is a hook, that starts the service.
    threading.Thread(target=lambda: _keep_alive(home, held, may_start=not hooked), daemon=True).start()

    async def perform(_context: Context, arguments: dict[str, Any]) -> str:
        def work() -> str:
            return str(service.call(_address(home, held), "mcp_call", arguments | where, _TOOL_SECONDS)["text"])

        return await to_thread.run_sync(work, abandon_on_cancel=True)

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    server = build_server(SettingsFile(home), perform, hooked=hooked)
    anyio.run(run)
