"""A short run of `benchmarks.faults`, whose checks hold wherever a kill lands."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it forks")


def test_a_kill_in_each_kind_of_work_loses_nothing():
    command = [sys.executable, "-m", "benchmarks.faults", "kills", "--count", "6", "--messages", "6"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("1 kills, nothing lost") == 6
