"""Looking at a Xinhu home and its service from outside."""

import json
import sqlite3
from contextlib import closing, suppress

import psutil

from tests.hosts.dsh.harness import is_alive, run_xinhu, wait_for


def stored(home):
    """(session, role, text) of each kept message, oldest first."""
    query = "SELECT session, role, text FROM memories WHERE kind = 'message' AND state = 'active' ORDER BY at, key"
    with closing(sqlite3.connect(home / "xinhu.db", timeout=30)) as database:
        return database.execute(query).fetchall()


def said(home, role="user"):
    return [text for _, speaker, text in stored(home) if speaker == role]


def files_holding(home, text):
    return [file for file in home.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def markers(home):
    return list(home.glob("pending/dsh-*"))


def service(home):
    """The process that `service.json` names, if it lives."""
    with suppress(OSError, psutil.NoSuchProcess):
        process = psutil.Process(json.loads((home / "service.json").read_bytes())["pid"])
        return process if is_alive(process) else None
    return None


def stop_for_good(home):
    """No service starts on settings that it cannot read."""
    (home / "config.toml").write_text("presence = ", encoding="utf-8")
    process = service(home)
    process.kill()
    wait_for(lambda: not is_alive(process))


def doctor():
    report = json.loads(run_xinhu("doctor", "--json", check=False))
    return {finding["name"]: finding for finding in report["checks"]}
