"""Delivering a hook's event after the hook has returned, because the service was down or slow.

The event travels through a pipe to a process of its own. A file would hold secrets that are not yet cut.
"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from xinhu.errors import XinhuError
from xinhu.hosts import failures
from xinhu.hosts.agents.pauses import marker_of
from xinhu.hosts.detached import start_detached
from xinhu.language.switch import pause_set_by
from xinhu.paths import find_home, write_private

_PATIENCE_SECONDS = 120
# A reply is kept only after its prompt, whose courier may be waiting for the same service.
_REPLY_DELAY_SECONDS = 1


def await_service(home: Path, seconds: float) -> None:
    """Start the service, or replace a stale one. That goes on after the wait is over."""
    with suppress(subprocess.TimeoutExpired):
        start_detached("xinhu.hosts.launch", home).wait(seconds)


def hand_over(home: Path, request: dict[str, Any], problem: str) -> str | None:
    """What the person must be told at once, if anything.

    Couriers arrive in any order or not at all, so a pause waits as a marker, and what is said during it goes as paused.
    """
    event, marker = request["event"], marker_of(home, request["session"])
    pause = pause_set_by(event.get("prompt") or "")
    if pause:
        write_private(marker, "")
    elif pause is False:
        marker.unlink(missing_ok=True)
    _send(home, request | {"paused": marker.exists()}, problem)
    if event["hook_event_name"] == "SessionStart":
        return "Xinhu's memory is not available yet. If that lasts, `xinhu doctor` says why."
    return "Xinhu is off for this session." if pause else None


def _send(home: Path, request: dict[str, Any], problem: str) -> None:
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
