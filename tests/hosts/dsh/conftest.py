import pytest

from tests.hosts.dsh.harness import DshHome, LoopbackModel, run_xinhu
from xinhu.hosts import service


@pytest.fixture
def home(home, monkeypatch):
    """Its name has to survive YAML, Node and a child's environment."""
    awkward = home.with_name("林 小满's #1")
    monkeypatch.setenv("XINHU_HOME", str(awkward))
    yield awkward
    service.stop(awkward)


@pytest.fixture
def bare_dsh(home, tmp_path, monkeypatch):
    """A DSH home without Xinhu. It depends on `home`, so that the service is stopped after DSH."""
    with LoopbackModel() as loopback:
        dsh_home = DshHome(tmp_path, loopback)
        monkeypatch.setenv("DSH_HOME", str(dsh_home.path))
        yield dsh_home


@pytest.fixture
def host(bare_dsh, model):
    """DSH with Xinhu installed as a user would have it."""
    run_xinhu("install", "dsh")
    return bare_dsh


@pytest.fixture
def quick_host(bare_dsh, words_only):
    """The same without an encoder, for tests that do not depend on meaning."""
    run_xinhu("install", "dsh")
    return bare_dsh
