import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict

import httpx
import psutil
import pytest

from tests.support import START, eventually, files_holding, launch
from xinhu.hosts import service

HOST = """
import http.client, os, sys
from xinhu.hosts import service
from xinhu.paths import find_home
address = service.ensure(find_home())
lease = http.client.HTTPConnection("127.0.0.1", address.port)
lease.request("GET", "/lease", headers={"Authorization": f"Bearer {address.token}"})
response = lease.getresponse()
print(address.pid, flush=True)
sys.stdin.read()
"""


def client_for(address):
    headers = {"Authorization": f"Bearer {address.token}"}
    return httpx.Client(base_url=f"http://127.0.0.1:{address.port}", headers=headers, trust_env=False, timeout=30)


@pytest.fixture
def client(home, words_only):
    with client_for(launch(home)) as client:
        yield client


def test_case_12_text_makes_an_exact_round_trip_and_gets_its_vector_in_the_background(home, workspace, model):
    message = {"ref": "1", "session": "s", "role": "user", "text": "明天出发🚄", "at": START.isoformat()}
    with client_for(launch(home)) as client:

        def recall(query):
            return client.post("/api/recall", json={"query": query, "workspace": str(workspace)}).json()

        observed = client.post("/api/observe", json={"messages": [message], "workspace": str(workspace)}).json()
        assert recall("出发")["hits"][0]["id"] == observed["ids"][0]
        eventually(lambda: not recall("leaving tomorrow")["degraded"])
        assert recall("leaving tomorrow")["hits"][0]["text"] == "明天出发🚄"


def test_the_service_is_closed_to_strangers(client, home):
    strangers = [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "null"}, 403),
    ]
    for headers, status in strangers:
        for response in (client.post("/api/list", headers=headers), client.get("/lease", headers=headers)):
            assert response.status_code == status
            assert "access-control-allow-origin" not in response.headers
    address = service.find(home)
    assert {item.laddr.ip for item in psutil.Process(address.pid).net_connections()} == {"127.0.0.1"}
    assert os.name != "posix" or all(path.stat().st_mode & 0o077 == 0 for path in home.iterdir())


def test_bad_requests_get_a_sentence_and_leave_no_trace(client, home):
    naive = {"ref": "1", "session": "s", "role": "user", "text": "walnut", "at": "2027-01-01T00:00:00"}
    refusals = [
        ("recall", b"{walnut", 400, "JSON"),
        ("recall", b"[" * 100_000, 400, "nested"),
        ("recall", b"[]", 400, "object"),
        ("recall", b'{"query": "walnut", "k": "many"}', 400, "`k`"),
        ("observe", json.dumps({"messages": [naive]}).encode(), 400, "time zone"),
        ("forget", b'{"id": "nosuchid"}', 404, "nosuchid"),
        ("install", b'{"host": "dsh"}', 404, "no operation"),
    ]
    for name, body, status, words in refusals:
        response = client.post(f"/api/{name}", content=body)
        assert (response.status_code, words in response.json()["error"]) == (status, True), response.text
    assert files_holding(home, "walnut") == []


def test_an_oversized_body_is_refused_before_it_is_sent(client, home):
    address = service.find(home)
    head = f"POST /api/recall HTTP/1.1\r\nHost: localhost:{address.port}\r\nAuthorization: Bearer {address.token}\r\n"
    with socket.create_connection(("127.0.0.1", address.port), timeout=10) as connection:
        connection.sendall(f"{head}Content-Length: {10**9}\r\n\r\n".encode())
        assert b" 413 " in connection.recv(100)


def test_the_api_describes_itself(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/api/recall", "/api/context", "/api/observe"} <= paths.keys()
    assert "/api/install" not in paths


def test_case_9_many_hosts_share_one_service_which_leaves_after_the_last(home, words_only, monkeypatch):
    monkeypatch.setenv("XINHU_SERVICE__IDLE_SECONDS", "4")
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        hosts = [stack.enter_context(subprocess.Popen([sys.executable, "-c", HOST], **pipes)) for _ in range(20)]
        (pid,) = {int(host.stdout.readline()) for host in hosts}
        for number, host in enumerate(hosts[1:]):
            host.kill() if number % 2 else host.stdin.close()
        with pytest.raises(AssertionError):
            eventually(lambda: not service.is_running(home), seconds=5)
        assert service.find(home).pid == pid
        hosts[0].kill()
    eventually(lambda: not service.is_running(home))
    assert not (home / "service.json").exists()


def test_a_stale_or_killed_service_is_replaced(home, words_only):
    first = launch(home)
    (home / "service.json").write_text(json.dumps(asdict(first) | {"version": "older"}), encoding="utf-8")
    second = launch(home)
    os.kill(second.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    eventually(lambda: service.find(home) is None)
    third = launch(home)
    assert len({first.pid, second.pid, third.pid}) == 3
    assert service.answers(third)


def test_requests_at_once_are_all_served(client):
    def write_and_read(number):
        client.post("/api/remember", json={"text": f"parcel{number} arrived"}).raise_for_status()
        return client.post("/api/recall", json={"query": f"parcel{number}"}).json()["hits"][0]["text"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write_and_read, range(10, 50))) == [f"parcel{number} arrived" for number in range(10, 50)]


def test_serve_stays_in_the_foreground_and_a_second_is_refused(home, words_only, xinhu):
    with subprocess.Popen([sys.executable, "-m", "xinhu", "serve", "--port", "0"]) as process:
        eventually(lambda: service.find(home))
        assert "already runs" in xinhu("serve", check=False).stderr
        xinhu("stop")
    assert process.returncode == 0
