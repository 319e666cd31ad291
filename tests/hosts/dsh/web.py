"""Real DSH serving its web UI."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from tests.hosts.dsh.harness import OFFLINE, is_alive, wait_for

_HERE = Path(__file__).parent


class WebUi:
    def __init__(self, address):
        self._address = address
        self.origin = address.partition("/?")[0]

    @contextmanager
    def client(self, *, signed_in=True):
        with httpx.Client(base_url=self.origin, timeout=60, trust_env=False) as client:
            if signed_in:
                client.get(self._address)
            yield client

    @contextmanager
    def page(self, browser):
        with browser.new_context(locale="en-US", color_scheme="light", reduced_motion="reduce") as context:
            # On a machine with loopback alone, DSH's page would not try to connect.
            context.add_init_script("Object.defineProperty(navigator, 'onLine', { get: () => true })")
            page = context.new_page()
            page.goto(self._address)
            page.get_by_role("dialog", name="Preview Notice").get_by_role("button", name="Continue").click()
            yield page


@contextmanager
def serve_web(dsh_home, workspaces=("shop",), plugins=()):
    from deepseek_harness_runtime import resolve_bundled_launch_args

    folders = [str(dsh_home.workspace(name)) for name in workspaces]
    seeding = {"id": "web-workspaces", "name": str(_HERE / "web_workspaces.js"), "config": {"folders": folders}}
    patch, log = dsh_home.path.with_name("web-patch.yml"), dsh_home.path.with_name("web.log")
    patch.write_text(json.dumps([*OFFLINE, {"insert": [seeding, *plugins]}]), encoding="utf-8")
    options = ["--profile", "web", "--patch", patch, "--patch", _HERE / "web.yml", "--no-open", "--port", "0"]
    with log.open("wb") as output:
        child = subprocess.Popen(
            [*resolve_bundled_launch_args(), *options],
            cwd=folders[0],
            env=os.environ | dsh_home.environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def printed_address():
        printed = log.read_text(encoding="utf-8")
        assert child.poll() is None, printed
        return re.search(r"(http://\S+\?token=\S+)\s", printed)

    try:
        yield WebUi(wait_for(printed_address, seconds=120)[1])
        assert child.poll() is None, log.read_text(encoding="utf-8")
    finally:
        _stop(child)


def _stop(child):
    launchers = psutil.Process(child.pid).children() if child.poll() is None else []
    child.terminate()
    child.wait(timeout=30)
    wait_for(lambda: not any(map(is_alive, launchers)), seconds=90)
