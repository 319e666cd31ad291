"""Delivering a hook's event after the hook has returned, because the service was down or slow.

The event travels through a pipe to a process of its own. A file would hold secrets that are not yet cut.
"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from xinhu.errors import XinhuError
from xinhu.hosts import failures
from xinhu.hosts.detached import start_detached
from xinhu.paths import find_home

_PATIENCE_SECONDS = 120
# A reply is kept only after its prompt, whose courier may be waiting for the same service.
_REPLY_DELAY_SECONDS = 1


def await_service(home: Path, seconds: float) -> None:
    """Start the service, or replace a stale one. That goes on after the wait is over."""
    with suppress(subprocess.TimeoutExpired):
        start_detached("xinhu.hosts.launch", home).wait(seconds)


def hand_over(home: Path, request: dict[str, object], problem: str) -> None:
    if pipe := start_detached(__name__, home, stdin=subprocess.PIPE).stdin:
        with pipe:
            pipe.write(json.dumps([request, problem]).encode())


def _deliver() -> None:
    (request, problem), home = json.loads(sys.stdin.buffer.read()), find_home()
    # The hook is held until its pipe has been read, so this is loaded only now.
    from xinhu.hosts import service

    try:
        address = service.ensure(home)
        if request["event"]["hook_event_name"] == "Stop":
            time.sleep(_REPLY_DELAY_SECONDS)
        service.call(address, "hook_event", request | {"expires": 0}, _PATIENCE_SECONDS)
    except XinhuError as error:
        failures.record(home, request["host"], str(error), recovered=False)
    else:
        failures.record(home, request["host"], problem, recovered=True)


if __name__ == "__main__":
    _deliver()
