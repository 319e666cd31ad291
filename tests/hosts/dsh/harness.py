"""Real DeepSeek Harness, talking to a scripted model on loopback."""

import importlib.util
import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
import pytest

needs_dsh = pytest.mark.skipif(
    importlib.util.find_spec("deepseek_harness") is None and os.environ.get("CI") != "true",
    reason="DSH is not installed; it comes with the `test` extra",
)

_ONLINE_ROWS = (
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "session-title-llm",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
    "tool-web",
)
OFFLINE = [{"id": row, "disabled": True} for row in _ONLINE_ROWS]


def wait_for(condition, seconds=30):
    """For what another process does, there is no event to wait on but its effect."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return outcome


def run_xinhu(*arguments, python=sys.executable, cwd=None, check=True):
    command = [python, "-P", "-m", "xinhu", *map(str, arguments)]
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=300)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done.stdout


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict


@dataclass(frozen=True)
class Request:
    session: str
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def system(self):
        return json.dumps(self.body["system"], ensure_ascii=False)

    @property
    def tools(self):
        return {tool["name"] for tool in self.body.get("tools", [])}


@dataclass(frozen=True)
class Turn:
    requests: list[Request]
    events: list[dict]
    seconds: float

    @property
    def note(self):
        added = [event["data"] for event in self.events if event["type"] == "user/message"]
        return "".join(message["content"][0]["text"] for message in added if message["source"]["kind"] == "xinhu")

    @property
    def results(self):
        results = [event["data"]["message"] for event in self.events if event["type"] == "tool/result"]
        return [result["content"][0]["text"] for result in results]


class LoopbackModel(ThreadingHTTPServer):
    """Speaks the Messages protocol. A session's answers come from its script: a text, or a tool `Call`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ModelHandler)
        self.requests = []
        self.scripts = {}
        self.outside_turns = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        if self.outside_turns and not request.tools:
            return self.outside_turns(request)
        script = self.scripts.get(request.session)
        return script.popleft() if script else "OK."

    def request_of_stranger(self):
        """Wait for the first request of a session that no test started, such as a subagent's."""
        return wait_for(lambda: [request for request in self.requests if request.session not in self.scripts])[0]


class _ModelHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = self.server.answer(Request(self.headers.get("x-deepseek-harness-session-id"), body))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for frame in _frames(answer):
            self.wfile.write(f"event: {frame['type']}\ndata: {json.dumps(frame)}\n\n".encode())

    def log_message(self, *_):
        """Requests are kept in `requests`, not printed."""


def _frames(answer):
    if isinstance(answer, Call):
        block = {"type": "tool_use", "id": f"call_{uuid.uuid4().hex}", "name": answer.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}, "end_turn"
    return [
        {"type": "message_start", "message": {"usage": {"input_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]


class Dsh:
    """One running DSH process."""

    def __init__(self, sdk, model, port_file):
        self._sdk = sdk
        self._model = model
        self._port_file = port_file
        self.process = psutil.Process(sdk.client._proc.pid)

    def say(self, session, text, *script):
        """Run one turn, which must complete."""
        self._model.scripts[session] = deque(script)
        earlier, started = len(self._model.requests), time.monotonic()
        result = self._sdk.run(text, session_id=session)
        assert result.finish_reason == "completed", result.events[-3:]
        requests = [request for request in self._model.requests[earlier:] if request.session == session]
        return Turn(requests, result.events, time.monotonic() - started)

    def resume(self, session):
        self._sdk.resume_session(session)

    def command(self, session, line):
        """Returns `kind` (success or error) and `text`."""
        return self._as_web_ui("command", session=session, line=line)

    def fork(self, session, child):
        self._as_web_ui("fork", session=session, child=child)
        self.resume(child)

    def flush_log(self, session):
        self._as_web_ui("flush", session=session)

    def kill(self):
        self.process.kill()
        self._sdk.client._proc.wait()

    def _as_web_ui(self, action, **arguments):
        port = wait_for(lambda: self._port_file.exists() and self._port_file.read_text(encoding="utf-8"))
        answer = httpx.post(f"http://127.0.0.1:{port}/{action}", json=arguments, timeout=60, trust_env=False).json()
        assert "crashed" not in answer, answer["crashed"]
        return answer


class DshHome:
    """A DSH home under `folder`, from which any number of DSH processes can be started."""

    def __init__(self, folder, model):
        self.path = folder / "dsh home"
        self.model = model
        self._folder = folder

    def workspace(self, name="shop"):
        (self._folder / name).mkdir(parents=True, exist_ok=True)
        return self._folder / name

    @contextmanager
    def start(self, workspace="shop"):
        from deepseek_harness import DeepSeekHarness

        port_file = self._folder / f"{uuid.uuid4().hex}.port"
        sdk = DeepSeekHarness(
            dsh_home=str(self.path),
            cwd=str(self.workspace(workspace)),
            patches=(str(self._write_patch(port_file)),),
            model="deepseek-flash",
            env=self.environment(),
            initialize_timeout_seconds=120,
            request_timeout_seconds=60,
            shutdown_timeout_seconds=10,
        )
        with sdk:
            child, dsh = sdk.client._proc, Dsh(sdk, self.model, port_file)
            try:
                yield dsh
            finally:
                _close(sdk, dsh.process, child)

    def run_headless(self, text):
        """One turn through DSH's own command line, which must then exit by itself. Returns the model's request."""
        from deepseek_harness_runtime import resolve_bundled_launch_args

        patch = self._write_patch(self._folder / f"{uuid.uuid4().hex}.port")
        command = [*resolve_bundled_launch_args(), "--profile", "headless", "--patch", patch, text]
        environment = {**os.environ, **self.environment()}
        done = subprocess.run(
            command, cwd=self.workspace(), env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return self.model.requests[-1]

    def environment(self):
        return {
            "DSH_HOME": str(self.path),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_API_KEY": "loopback",
            "DEEPSEEK_BASE_URL": f"http://127.0.0.1:{self.model.server_port}",
        }

    def _write_patch(self, port_file):
        stand_in = {"id": "web-stand-in", "name": str(Path(__file__).with_name("web_stand_in.js"))}
        rows = [*OFFLINE, {"insert": [{**stand_in, "config": {"portFile": str(port_file)}}]}]
        patch = port_file.with_suffix(".yml")
        patch.write_text(json.dumps(rows), encoding="utf-8")
        return patch


def _close(sdk, process, child):
    """A launcher that outlived DSH would start a service behind the test's back, so it is waited for."""
    launchers = []
    with suppress(psutil.NoSuchProcess):
        launchers = process.children()
    sdk.close()
    child.stdout.close()
    child.stderr.close()
    wait_for(lambda: not any(map(is_alive, launchers)), seconds=90)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
