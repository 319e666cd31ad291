"""The routes: `POST /api/NAME` for each operation."""

import asyncio
import json
import logging
import traceback
from concurrent.futures import ThreadPoolExecutor

from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from xinhu.engine import Engine
from xinhu.errors import InputError, NotFoundError, XinhuError
from xinhu.operations import Call
from xinhu.operations.schemas import find, validate
from xinhu.surfaces.http.guard import refusal
from xinhu.surfaces.http.lifetime import Lifetime
from xinhu.surfaces.http.openapi import describe_api

MAX_BODY_BYTES = 32 * 2**20
_log = logging.getLogger(__name__)


def build_app(engine: Engine, lifetime: Lifetime) -> Starlette:
    workers = ThreadPoolExecutor(16, thread_name_prefix="request")

    async def operate(request: Request) -> Response:
        with lifetime.in_use():
            body = await _read_body(request)
            name = request.path_params["name"]
            return await asyncio.get_running_loop().run_in_executor(workers, _respond, engine, name, body)

    async def ping(_request: Request) -> Response:
        with lifetime.in_use():
            return refusal(503, "The service is stopping.") if lifetime.ending.is_set() else JSONResponse({})

    async def shutdown(_request: Request) -> Response:
        lifetime.ending.set()
        return JSONResponse({})

    routes = [
        Route("/api/ping", ping, methods=["POST"]),
        Route("/api/shutdown", shutdown, methods=["POST"]),
        Route("/api/{name}", operate, methods=["POST"]),
        Route("/lease", lifetime, methods=["GET"]),
        Route("/openapi.json", lambda _request: JSONResponse(describe_api())),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _explain})


async def _explain(_request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return refusal(error.status_code, error.detail)


async def _read_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"A request may have at most {MAX_BODY_BYTES // 2**20} MB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect as error:
        raise HTTPException(400, "The request was cut off.") from error
    return bytes(body)


def _respond(engine: Engine, name: str, body: bytes) -> Response:
    try:
        operation = find(name, "http")
        arguments = validate(operation, _parse(body), with_scope=True)
        call = Call(lambda: engine, arguments.pop("mind"), arguments.pop("workspace"), arguments.pop("session"))
        return Response(to_json(operation.function(call, **arguments)), media_type="application/json")
    except XinhuError as error:
        return refusal(
            400 if isinstance(error, InputError) else 404 if isinstance(error, NotFoundError) else 503, str(error)
        )
    except Exception as error:  # noqa: BLE001  (the host's edge)
        # The error's own message is left out: it may quote a memory, and an erase does not reach the log.
        _log.error("%s in %s\n%s", type(error).__name__, name, "".join(traceback.format_tb(error.__traceback__)))
        return refusal(500, f"Xinhu failed with {type(error).__name__}. The details are in service.log in its home.")


def _parse(body: bytes) -> object:
    try:
        return json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise InputError("The body is not valid JSON, or is nested too deeply.") from error
