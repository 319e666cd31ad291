"""A disk that takes no more, and a home that cannot be written."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from tests.support import launch, program, run_sql, texts
from xinhu import Mind, XinhuError
from xinhu.hosts import service

pytestmark = [pytest.mark.database("sqlite"), pytest.mark.skipif(sys.platform != "linux", reason="Linux's limits")]
OVEN = "The oven is broken"


def test_a_service_without_room_refuses_writes_answers_reads_and_recovers_by_itself(home, words_only, workspace):
    address = launch(home)

    def ask(name, **arguments):
        return service.call(address, name, arguments | {"workspace": str(workspace)})

    ask("remember", text=OVEN)
    process = psutil.Process(address.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    with pytest.raises(XinhuError, match="free space"):
        ask("remember", text="The bike is green")
    assert [hit["text"] for hit in ask("recall", query="oven")["hits"]] == [OVEN]
    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    ask("remember", text="The kettle is new")
    assert run_sql(home, "SELECT text FROM memories WHERE kind = 'fact' ORDER BY key") == [OVEN, "The kettle is new"]
    assert run_sql(home, "PRAGMA integrity_check") == ["ok"]


def test_a_read_only_home_is_refused_with_advice_and_left_as_it_was(home, words_only, workspace):
    with Mind(home, workspace=workspace) as mind:
        mind.remember(OVEN)
    # Root heeds a file's mode only without this capability.
    plain = [] if os.geteuid() else [program("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override"]

    def refusal(*arguments):
        command = [*plain, sys.executable, "-m", *arguments]
        result = subprocess.run(command, cwd=workspace, capture_output=True, encoding="utf-8")
        assert result.returncode == 1
        (line,) = result.stderr.splitlines()
        assert str(home) in line
        assert "Check its permissions and the free space." in line
        return result

    subprocess.run(["chmod", "-R", "u-w", home], check=True)
    try:
        assert "copy the folder" in refusal("xinhu", "remember", "The bike is green").stderr
        refusal("xinhu.hosts.launch")
        assert "permissions" in json.loads(refusal("xinhu", "config", "mirror", "false", "--json").stdout)["error"]
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)
    with Mind(home, workspace=workspace) as mind:
        assert texts(mind.recall("oven bike")) == [OVEN]
