"""The route `/mcp`."""

import asyncio
import json
from importlib import import_module
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send

from xinhu.engine import Engine
from xinhu.errors import ServiceError
from xinhu.surfaces.http.answering import Answerer, as_json, perform


class McpRoute:
    """The SDK takes half a second and tens of megabytes to load, so that waits for the first client."""

    def __init__(self, engine: Engine, answerer: Answerer) -> None:
        self._engine, self._answerer = engine, answerer
        self._endpoint: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._endpoint is None:
            streamable = await asyncio.to_thread(import_module, "xinhu.surfaces.mcp.streamable")
            self._endpoint = streamable.build_endpoint(self._engine.settings_file, self._run)
        await self._endpoint(scope, receive, send)

    async def _run(self, arguments: dict[str, Any]) -> str:
        name = "mcp_call"
        response = await self._answerer.answer(name, lambda: as_json(perform(self._engine, name, arguments)))
        if "error" in (result := json.loads(bytes(response.body))):
            raise ServiceError(result["error"])
        return str(result["text"])
