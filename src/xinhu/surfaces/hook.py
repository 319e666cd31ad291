"""`xinhu hook HOST`: pass one event of Claude Code or Codex to the service, and print its answer.

It is a new process before each prompt, so it loads little, waits little, and exits with 0 whatever happens.
"""

import json
import os
import socket
import sys
import time
from pathlib import Path

from xinhu.paths import ADDRESS_FILE, find_home

_TURN_SECONDS, _START_SECONDS = 0.85, 9.5
# For the answer to reach this process before it gives up.
_MARGIN_SECONDS = 0.05


def run(arguments: list[str]) -> None:
    """`arguments` are the host's name, and optionally `--home FOLDER`."""
    try:
        host, *rest = arguments
        home = find_home(rest[1] if rest[:1] == ["--home"] else None)
        event = json.loads(sys.stdin.buffer.read())
        # Claude Code's `cwd` follows the model's `cd`.
        project = os.environ.get("CLAUDE_PROJECT_DIR") if host == "claude-code" else None
        request = {"host": host, "event": event, "at": time.time(), "session": event["session_id"]}
        request["workspace"] = project or event["cwd"]
        if output := _answer(home, request, is_start=event["hook_event_name"] == "SessionStart"):
            print(json.dumps(output))
    except Exception as error:  # noqa: BLE001  (the host's edge)
        print(f"xinhu hook: {type(error).__name__}: {error}", file=sys.stderr)


def _answer(home: Path, request: dict[str, object], *, is_start: bool) -> object:
    expires = time.time() + (_START_SECONDS if is_start else _TURN_SECONDS)
    try:
        if is_start:
            _await_service(home, expires)
        return _post(home, json.dumps(request | {"expires": expires - _MARGIN_SECONDS}).encode(), expires)
    except (OSError, ValueError, LookupError) as error:
        from xinhu.hosts.agents.courier import hand_over

        notice = hand_over(home, request, f"the service did not answer in time ({error})")
        return notice and {"systemMessage": notice}


def _await_service(home: Path, expires: float) -> None:
    from xinhu.hosts.agents.courier import await_service

    await_service(home, expires - time.time())


def _post(home: Path, body: bytes, expires: float) -> object:
    address = json.loads((home / ADDRESS_FILE).read_bytes())
    if sys.platform != "win32":
        # A killed service leaves its address behind, and another program may have the port by now.
        os.kill(address["pid"], 0)
    head = (
        f"POST /api/hook_event HTTP/1.1\r\nHost: 127.0.0.1:{address['port']}\r\nConnection: close\r\n"
        f"Authorization: Bearer {address['token']}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    # `http.client` takes longer to import than the whole exchange.
    with socket.socket() as line:
        line.settimeout(max(expires - time.time(), 0.001))
        line.connect(("127.0.0.1", address["port"]))
        line.sendall(head.encode() + body)
        line.settimeout(max(expires - time.time(), 0.001))
        with line.makefile("rb") as stream:
            reply = json.loads(stream.read().partition(b"\r\n\r\n")[2])
    if "error" in reply:
        raise ValueError(reply["error"])
    return reply["output"]
