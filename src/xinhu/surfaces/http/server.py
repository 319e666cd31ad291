"""Running the service: one for each home."""

import asyncio
import gc
import json
import logging
import os
import re
import secrets
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

from filelock import Timeout

from xinhu.errors import ServiceError
from xinhu.hosts.service import Address, service_lock, version
from xinhu.paths import ADDRESS_FILE, make_private_folder, write_private

# Clients take the lock for an instant to learn whether a service has it.
_LOCK_WAIT_SECONDS = 1


def serve(
    home: Path,
    port: int,
    *,
    on_demand: bool,
    keep_token: bool = False,
    announce: Callable[[Address], None] = lambda _address: None,
) -> None:
    """Serve until stopped or, if started `on_demand`, until no host has needed it for a while."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    try:
        lock = service_lock(make_private_folder(home)).acquire(timeout=_LOCK_WAIT_SECONDS)
    except Timeout as error:
        raise ServiceError(f"A service already runs for {home}. `xinhu stop` ends it.") from error
    with lock:
        try:
            (home / ADDRESS_FILE).unlink(missing_ok=True)
            with _listen(port) as listener:
                token = _kept_token(home) if keep_token else secrets.token_urlsafe(32)
                address = Address(listener.getsockname()[1], token, os.getpid(), version())
                asyncio.run(_run(home, listener, address, on_demand, announce))
        finally:
            # On Windows a client may be reading it. The lock tells them that it is stale.
            with suppress(PermissionError):
                (home / ADDRESS_FILE).unlink(missing_ok=True)


def _kept_token(home: Path) -> str:
    file = home / "service.token"
    if not file.exists():
        write_private(file, secrets.token_urlsafe(32))
    if not re.fullmatch(
        r"[\w-]{32,}", token := file.read_text(encoding="utf-8-sig", errors="replace").strip(), re.ASCII
    ):
        raise ServiceError(f"{file} does not hold a token of 32 or more letters and digits. Delete it for a new one.")
    return token


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise ServiceError(f"Port {port} cannot be used ({error}). `--port 0` takes any free one.") from error
    # Inherited by each connection. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _run(
    home: Path, listener: socket.socket, address: Address, on_demand: bool, announce: Callable[[Address], None]
) -> None:
    # Nothing made while starting is garbage, and looking for some only slows the start.
    gc.disable()
    from xinhu.engine import Engine

    with closing(Engine(home, background=True)) as engine:
        # Imported while the engine's thread reads the model.
        import uvicorn

        from xinhu.surfaces.http.app import build_app
        from xinhu.surfaces.http.guard import Guard
        from xinhu.surfaces.http.heap import keep_trimmed
        from xinhu.surfaces.http.lifetime import Lifetime

        lifetime = Lifetime()
        config = uvicorn.Config(
            Guard(build_app(engine, lifetime, address.token), address.port, address.token),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=120,
            timeout_graceful_shutdown=3,
        )

        class Server(uvicorn.Server):
            async def main_loop(self) -> None:
                """Uvicorn's own wakes ten times a second."""
                await lifetime.ending.wait()

        server = Server(config)

        def is_over(idle_seconds: float) -> bool:
            unneeded = (
                on_demand and not engine.busy and idle_seconds > engine.settings_file.current.service.idle_seconds
            )
            return server.should_exit or unneeded

        tasks = [asyncio.create_task(work) for work in (lifetime.end_when(is_over), keep_trimmed())]
        # What is loaded by now lives for good, and walking it would stall a turn at each full collection.
        gc.freeze()
        gc.enable()
        write_private(home / ADDRESS_FILE, json.dumps(asdict(address)))
        announce(address)
        await server.serve([listener])
        for task in tasks:
            task.cancel()
