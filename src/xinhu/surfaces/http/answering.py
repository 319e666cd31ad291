"""Reading a request, running its operation off the event loop, and turning a failure into a sentence."""

import asyncio
import json
import logging
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from xinhu.engine import Engine
from xinhu.errors import InputError, NotFoundError, TooOftenError, XinhuError, explained
from xinhu.operations import Call
from xinhu.operations.schemas import find, validate
from xinhu.surfaces.http.guard import refusal
from xinhu.surfaces.http.lifetime import Lifetime

MAX_BODY_BYTES = 32 * 2**20
_STATUSES = {InputError: 400, NotFoundError: 404, TooOftenError: 429}
_log = logging.getLogger(__name__)


class Answerer:
    def __init__(self, lifetime: Lifetime) -> None:
        self._lifetime = lifetime
        self._workers = ThreadPoolExecutor(16, thread_name_prefix="request")

    async def answer(self, name: str, work: Callable[[], Response]) -> Response:
        with self._lifetime.in_use():
            return await asyncio.get_running_loop().run_in_executor(self._workers, _guarded, name, work)


def perform(engine: Engine, name: str, arguments: object) -> Any:
    operation = find(name, "http")
    checked = validate(operation, arguments, with_scope=True)
    call = Call(lambda: engine, checked.pop("mind"), checked.pop("workspace"), checked.pop("session"))
    return operation.function(call, **checked)


def as_json(result: object) -> Response:
    return Response(to_json(result), media_type="application/json")


async def read_json(request: Request) -> object:
    too_large = HTTPException(413, f"A request may have at most {MAX_BODY_BYTES // 2**20} MB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    try:
        return json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, "The body is not valid JSON, or is nested too deeply.") from error


def _guarded(name: str, work: Callable[[], Response]) -> Response:
    try:
        return work()
    except XinhuError as error:
        return refusal(next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503), str(error))
    except OSError as error:
        return refusal(503, explained(error))
    except Exception as error:  # noqa: BLE001  (the host's edge)
        # The error's own message is left out: it may quote a memory, and an erase does not reach the log.
        _log.error("%s in %s\n%s", type(error).__name__, name, "".join(traceback.format_tb(error.__traceback__)))
        failure = f"Xinhu failed with {type(error).__name__}. The details are in service.log in its home."
        return refusal(500, f"{failure} `xinhu doctor` shows whether the database is damaged.")
