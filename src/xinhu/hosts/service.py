"""Finding, calling, starting and stopping a home's one service, without loading the engine."""

import http.client
import json
import os
import signal
import time
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from xinhu.errors import InputError, NotFoundError, ServiceError, TooOftenError
from xinhu.hosts.detached import start_detached
from xinhu.paths import ADDRESS_FILE, make_private_folder

LOG_FILE = "service.log"
_START_SECONDS = 60
_PATIENCE_SECONDS = 5
_LONGEST_LOG = 1_000_000


@dataclass(frozen=True, slots=True)
class Address:
    port: int
    token: str
    pid: int
    version: str


@cache
def version() -> str:
    """A checksum of the package's files, as two installs from git can share a version number."""
    checksum = 0
    for folder, subfolders, names in os.walk(Path(__file__).parents[1]):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            checksum = zlib.crc32(Path(folder, name).read_bytes(), checksum)
    return f"{checksum:08x}"


def service_lock(home: Path) -> FileLock:
    return FileLock(home / "service.lock", mode=0o600)


def is_running(home: Path) -> bool:
    """The lock, unlike the address file, does not outlive a killed service."""
    if not (home / "service.lock").exists():
        return False
    try:
        with service_lock(home).acquire(timeout=0.05, poll_interval=0.01):
            return False
    except Timeout:
        return True


def find(home: Path) -> Address | None:
    with suppress(OSError, ValueError, TypeError):
        address = Address(**json.loads((home / ADDRESS_FILE).read_bytes()))
        return address if is_running(home) else None
    return None


def call(address: Address, name: str, arguments: dict[str, Any], timeout: float | None = None) -> Any:
    headers = {"Authorization": f"Bearer {address.token}", "Content-Type": "application/json"}
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", address.port, timeout=timeout)) as connection:
            connection.request("POST", f"/api/{name}", json.dumps(arguments), headers)
            response = connection.getresponse()
            reply = json.loads(response.read())
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ServiceError(f"The service does not answer ({error}). `xinhu stop` ends it.") from error
    if response.status != http.HTTPStatus.OK:
        raise {400: InputError, 404: NotFoundError, 429: TooOftenError}.get(response.status, ServiceError)(
            reply["error"]
        )
    return reply


def answers(address: Address) -> bool:
    try:
        call(address, "ping", {}, _PATIENCE_SECONDS)
    except ServiceError, NotFoundError:
        return False
    return True


def hold(address: Address) -> None:
    """Keep the service from leaving for want of use. It returns when the service ends all the same."""
    connection = http.client.HTTPConnection("127.0.0.1", address.port)
    with suppress(OSError, http.client.HTTPException), closing(connection):
        connection.request("GET", "/lease", headers={"Authorization": f"Bearer {address.token}"})
        connection.getresponse().read()


def ensure(home: Path) -> Address:
    """The running service, after starting one or replacing one that is stale or hung."""
    make_private_folder(home)
    try:
        with FileLock(home / "launch.lock", timeout=_START_SECONDS, mode=0o600):
            address = find(home)
            if address and address.version == version() and answers(address):
                return address
            if address:
                stop(home)
            return _start(home)
    except Timeout as error:
        raise ServiceError(f"Another program is stuck starting the service. See {home / LOG_FILE}.") from error


def stop(home: Path) -> bool:
    address = find(home)
    if address is None:
        return False
    with suppress(ServiceError, NotFoundError):
        call(address, "shutdown", {}, 1)
    if not _await_exit(home, address):
        # Every acknowledged write is on the disk, so even this loses nothing.
        with suppress(ProcessLookupError):
            os.kill(address.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        if not _await_exit(home, address):
            raise ServiceError(f"The service (process {address.pid}) cannot be stopped.")
    return True


def _await_exit(home: Path, address: Address) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while find(home) == address or (is_running(home) and not (home / ADDRESS_FILE).exists()):
        if time.monotonic() > deadline:
            return find(home) != address
        time.sleep(0.02)
    return True


def _start(home: Path) -> Address:
    if not is_running(home):
        (home / ADDRESS_FILE).unlink(missing_ok=True)
    log = home / LOG_FILE
    if log.exists() and log.stat().st_size > _LONGEST_LOG:
        log.replace(log.with_suffix(".log.1"))
    log.touch(mode=0o600)
    with log.open("ab") as output:
        start = output.tell()
        process = start_detached("xinhu.surfaces.http", home, output=output)
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        exited = process.poll() is not None
        if address := find(home):
            return address
        if exited and not is_running(home):
            break
        time.sleep(0.02)
    cause = log.read_bytes()[start:].decode(errors="replace").strip().rpartition("\n")[2]
    raise ServiceError(f"The service did not start. {cause or 'Run `xinhu doctor`.'}")
