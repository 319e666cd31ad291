"""Xinhu as a user receives it: installed into a clean venv, far from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

from tests.hosts.dsh.harness import needs_dsh, run_xinhu
from xinhu.hosts.dsh.patch import read_row

pytestmark = needs_dsh

CHECKOUT = Path(__file__).parents[3]
FACTS = {
    "Which port does the staging database use?": "Our staging database runs on port 6543",
    "我的猫叫什么名字？": "我的猫叫团子，今年三岁了",
}


def uv(*arguments, cwd):
    done = subprocess.run([sys.executable, "-m", "uv", *arguments], cwd=cwd, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stderr.decode(errors="replace")


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder / "dist", CHECKOUT, cwd=folder)
    return next(folder.glob("dist/*.whl"))


def test_a_clean_install_remembers_across_processes(bare_dsh, model, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    python = tmp_path / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    uv("venv", "--python", sys.executable, "venv", cwd=tmp_path)
    uv("pip", "install", "--compile-bytecode", "--python", python, wheel(tmp_path), cwd=tmp_path)
    run_xinhu("install", "dsh", python=python, cwd=tmp_path)
    assert Path(read_row((bare_dsh.path / "cordis.patch.yml").read_text(encoding="utf-8")).python) == python

    with bare_dsh.start() as dsh:
        for fact in FACTS.values():
            dsh.say("monday", fact)
    run_xinhu("stop", python=python, cwd=tmp_path)
    with bare_dsh.start() as dsh:
        for number, (question, fact) in enumerate(FACTS.items()):
            assert fact in dsh.say(f"later-{number}", question).requests[0].text
