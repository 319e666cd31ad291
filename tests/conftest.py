import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests import postgres
from tests.support import Clock
from xinhu import Mind
from xinhu.hosts import service
from xinhu.language.encoding.loader import load_encoder
from xinhu.settings import EncoderSettings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run the tests on PostgreSQL, not on SQLite.")


def pytest_generate_tests(metafunc):
    if "home" in metafunc.fixturenames and (kinds := postgres.databases_for(metafunc)) != ["sqlite"]:
        metafunc.parametrize("database_kind", kinds)


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture(scope="session")
def cluster():
    with postgres.running() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def model():
    """The real default encoder, downloaded into the user's cache if it is not there yet."""
    return load_encoder(EncoderSettings(), insist=True)


@pytest.fixture
def home(tmp_path, monkeypatch, database_kind, request):
    for name in list(os.environ):
        if name.startswith("XINHU_") and name != "XINHU_CACHE":
            monkeypatch.delenv(name)
    home = tmp_path.resolve() / "home"
    monkeypatch.setenv("XINHU_HOME", str(home))
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    with ExitStack() as stack:
        if database_kind == "postgres":
            stack.enter_context(request.getfixturevalue("cluster").serving(home, monkeypatch))
        yield home
        service.stop(home)


@pytest.fixture
def words_only(home, monkeypatch):
    monkeypatch.setenv("XINHU_ENCODER__MODEL", "none")


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path.resolve() / "shop"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def mind(home, workspace, clock, model):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


@pytest.fixture
def xinhu(home, workspace):
    """Runs the command line in the workspace, as a process of its own."""

    def run(*arguments, check=True, **environment):
        result = subprocess.run(
            [sys.executable, "-m", "xinhu", *map(str, arguments)],
            cwd=workspace,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    return run
