"""How long the service lives: while a host holds a lease, and a little longer."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from starlette.types import Receive, Scope, Send

_CHECK_SECONDS = 1


class Lifetime:
    """As an ASGI app, it is the lease: a response that never ends, so that even a killed host gives it up."""

    def __init__(self) -> None:
        self.ending = asyncio.Event()
        self._users = 0
        self._last_used = time.monotonic()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._last_used = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self.in_use():
            await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/plain")]})
            await send({"type": "http.response.body", "body": b"held\n", "more_body": True})
            waits = [asyncio.create_task(_disconnected(receive)), asyncio.create_task(self.ending.wait())]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            for wait in waits:
                wait.cancel()
            await send({"type": "http.response.body"})

    async def end_when(self, is_over: Callable[[float], bool]) -> None:
        """`is_over` is given the seconds since the last use, which are zero while there is a user."""
        while not self.ending.is_set() and not is_over(0 if self._users else time.monotonic() - self._last_used):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.ending.wait(), _CHECK_SECONDS)
        self.ending.set()


async def _disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        continue
