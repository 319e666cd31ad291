"""A throw-away PostgreSQL server on loopback, and which tests run on it."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from xinhu import engine
from xinhu.store.database import Database

PASSWORD = "quince-4417"
# `--postgres` moves every test that has a home to PostgreSQL, but these, which read or share a SQLite file.
NEVER = ("hosts/", "surfaces/test_dashboard.py")
# These always run on both databases.
ON_BOTH = (
    "store/",
    "test_mind.py",
    "memory/test_places.py",
    "memory/test_removal.py",
    "memory/test_sleep.py::test_the_chain",
    "operations/test_tools.py",
    "transfer/test_backups.py::test_a",
    "transfer/test_mirror.py::test_a",
)
# Xinhu's role is no superuser, and the language sorts unlike SQLite, as a real server's does.
_CREATE = "CREATE DATABASE {} OWNER xinhu TEMPLATE {} LOCALE_PROVIDER icu ICU_LOCALE 'en-US-u-ka-shifted'"


def databases_for(metafunc):
    if marker := metafunc.definition.get_closest_marker("database"):
        return list(marker.args)
    name = metafunc.definition.nodeid.removeprefix("tests/")
    if metafunc.config.getoption("postgres") and not name.startswith(NEVER):
        return ["postgres"]
    return ["sqlite", "postgres"] if name.startswith(ON_BOTH) else ["sqlite"]


def _programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if found[0] is None:
        assert os.environ.get("CI") != "true", "PostgreSQL's server is not installed"
        pytest.skip("PostgreSQL's server is not installed")
    return Path(found[0]).parent


@contextmanager
def running():
    programs = _programs()
    # Not under pytest's own folder, which the server's user may not enter.
    with tempfile.TemporaryDirectory(prefix="xinhu-postgres-") as folder:
        cluster = Cluster(programs, Path(folder))
        cluster.start()
        try:
            cluster.admin(f"CREATE ROLE xinhu LOGIN PASSWORD '{PASSWORD}'")
            cluster.admin(_CREATE.format("migrated", "template0"))
            with tempfile.TemporaryDirectory() as home:
                Database(Path(home), cluster.url("migrated")).close()
            yield cluster
        finally:
            cluster.stop("immediate")


class Cluster:
    def __init__(self, programs, folder):
        self.folder, self._programs = folder, programs
        self._numbers, self._made = itertools.count(), []
        # The server refuses to run as root.
        self._user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._run("initdb", "--no-sync", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C")
        rules = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (folder / "data/pg_hba.conf").write_text(rules, encoding="utf-8")
        # Killing the server loses nothing without fsync. It would without synchronous commits, if Xinhu allowed that.
        settings = f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
        settings += "fsync = off\nsynchronous_commit = off\nshared_buffers = 32MB\nautovacuum = off\n"
        (folder / "data/postgresql.auto.conf").write_text(settings, encoding="utf-8")

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def stop(self, mode):
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def url(self, name):
        return f"postgresql://xinhu:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def admin(self, sql, name="postgres"):
        with psycopg.connect(self.url(name), user="postgres", autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, template="migrated", create=_CREATE):
        """Its URL. It lasts as long as the test."""
        self._made.append(name := f"home{next(self._numbers)}")
        self.admin(create.format(name, template))
        return self.url(name)

    @contextmanager
    def serving(self, home, monkeypatch):
        """The environment names the database of `home`. Any other home opened in this process gets one of its own."""
        urls = {home: self.new_database()}

        def open_database(folder, url):
            if url != urls[home]:
                return Database(folder, url)
            return Database(folder, urls.get(folder) or urls.setdefault(folder, self.new_database()))

        monkeypatch.setenv("XINHU_DATABASE_URL", urls[home])
        monkeypatch.setattr(engine, "Database", open_database)
        try:
            yield
        finally:
            while self._made:
                self.admin(f"DROP DATABASE {self._made.pop()} WITH (FORCE)")

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "--pgdata", self.folder / "data"]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True)
        assert done.returncode == 0, done.stderr
