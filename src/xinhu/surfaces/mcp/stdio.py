"""`xinhu mcp`: a thin client of the service, which it keeps alive."""

import os
import secrets
import threading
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

_TOOL_SECONDS = 50


class _Link:
    """The lease on the service, taken again when the service has been replaced."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._lease: service.Lease | None = None

    def address(self) -> service.Address:
        with self._lock:
            if self._lease is None or not service.answers(self._lease.address):
                if self._lease:
                    self._lease.close()
                # Not replaced for its version: this process may be the one that an upgrade has left behind.
                found = service.find(self._home)
                self._lease = service.Lease(found if found and service.answers(found) else service.ensure(self._home))
            return self._lease.address

    def warm(self) -> None:
        # A tool's result will say what is wrong.
        with suppress(XinhuError, OSError), self._lock:
            self._lease = service.Lease(service.ensure(self._home))


def serve(home: Path, mind: str | None, workspace: Path | None, *, hooked: bool) -> None:
    folder = workspace or Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    where = {"mind": mind, "workspace": str(folder.expanduser().absolute()), "session": f"mcp {secrets.token_hex(4)}"}
    link = _Link(home)
    threading.Thread(target=link.warm, daemon=True).start()

    async def perform(_context: Context, arguments: dict[str, Any]) -> str:
        def work() -> str:
            return str(service.call(link.address(), "mcp_call", arguments | where, _TOOL_SECONDS)["text"])

        return await to_thread.run_sync(work, abandon_on_cancel=True)

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    server = build_server(SettingsFile(home), perform, hooked=hooked)
    anyio.run(run)
