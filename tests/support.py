"""Small working stand-ins and helpers that several test files use."""

import itertools
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import zlib
from contextlib import closing, contextmanager
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import psycopg
import pytest

from xinhu import Message
from xinhu.hosts import service
from xinhu.transfer.dsh_events import OWN_TOOLS

START = datetime(2027, 1, 6, 10, 0, tzinfo=timezone(timedelta(hours=8)))
USUAL_TOOLS = OWN_TOOLS - {"memory_context", "companion"}
_refs = itertools.count()


class Clock:
    def __init__(self):
        self.now = START

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def said(text, role="user", session="earlier", at=START, ref=None, speaker=None):
    return Message(ref=ref or str(next(_refs)), session=session, role=role, text=text, at=at, speaker=speaker)


def texts(result):
    return [hit.text for hit in result.hits]


def rules_in(stable):
    before_the_persona = re.split(r"<xinhu-memory>\n|^## (?:Persona|人格)$", stable, flags=re.MULTILINE)[0]
    return re.findall(r"^- (.*) \[\w{12}\]", before_the_persona, re.MULTILINE)


def rules(mind):
    """What a new session's stable text holds."""
    return rules_in(mind.context("", "a new session", peek=True).stable)


def tell(mind, *turns, session=None):
    """A conversation in a session of its own, now. A turn is the user's text, or a pair of a role and a text."""
    session = session or f"session {next(_refs)}"
    pairs = (("user", turn) if isinstance(turn, str) else turn for turn in turns)
    return mind.observe([said(text, role, session, mind.now()) for role, text in pairs])


def files_holding(folder, text):
    """Read by another process, since closing a database file here would drop this process's locks on it."""
    script = (
        "import sys, pathlib\n"
        "wanted = sys.stdin.buffer.read()\n"
        "for path in pathlib.Path(sys.argv[1]).rglob('*'):\n"
        "    if path.is_file() and path.stat().st_size and wanted in path.read_bytes(): print(path.name)\n"
    )
    found = subprocess.run([sys.executable, "-c", script, folder], input=text.encode(), capture_output=True, check=True)
    return found.stdout.decode().split()


def run_sql(home, sql):
    """As a person would by hand, on whichever database the test has. It gives the first column."""
    if url := os.environ.get("XINHU_DATABASE_URL"):
        connection = psycopg.connect(url, autocommit=True, user="postgres")
        # SQLite, too, checks no foreign key unless it is asked to.
        connection.execute("SET session_replication_role = replica")
    else:
        connection = sqlite3.connect(home / "xinhu.db", isolation_level=None)
    with closing(connection):
        cursor = connection.execute(sql)
        return [row[0] for row in cursor] if cursor.description else []


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result


def program(*names):
    """The first that is on PATH. A user may lack it; CI may not."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not on PATH")


def git(folder, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def repository(folder):
    folder.mkdir()
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", folder.name)
    return folder


def launch(home):
    """Start the service as a host does."""
    command = [sys.executable, "-m", "xinhu.hosts.launch"]
    subprocess.run(command, env=os.environ | {"XINHU_HOME": str(home)}, check=True, capture_output=True)
    return service.find(home)


@contextmanager
def loopback(respond):
    """An HTTP server whose `respond(request)` returns a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = respond(self)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_DELETE = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Embeddings:
    """An OpenAI-compatible embeddings API. A model is named LETTER-DIMENSIONS, and sums a vector for each word."""

    def __init__(self):
        self.refuse = lambda _text: False
        self.seen = []

    def __call__(self, request):
        body = json.loads(request.body)
        if any(map(self.refuse, body["input"])):
            return 500, {}, b'{"error": {"message": "no"}}'
        self.seen += body["input"]
        data = [{"index": i, "embedding": self._vector(body["model"], text)} for i, text in enumerate(body["input"])]
        return 200, {}, json.dumps({"data": data[::-1]}).encode()

    @staticmethod
    def _vector(model, text):
        seeds = (zlib.crc32(f"{model}{word}".encode()) for word in text.lower().split())
        return sum(np.random.default_rng(seed).normal(size=int(model[2:])) for seed in seeds).tolist()
