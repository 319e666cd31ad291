import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import typer

from tests import reference
from tests.support import launch, program
from xinhu.operations.slash import is_short_command
from xinhu.settings import SettingsFile
from xinhu.surfaces.cli.app import build_app

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}


def blocks(language, pages=PAGES):
    return [block for page in pages for block in re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)]


def test_the_reference_is_current():
    assert PAGES[reference.PAGE] == reference.render(), "run `python -m tests.reference`"


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_readmes_example_runs(name, home, model, capsys):
    exec(blocks("python", [ROOT / name])[0], {})
    printed = capsys.readouterr().out
    assert "我对花生过敏" in printed
    assert "6543" in printed


def test_the_readmes_commands_run_in_their_order(xinhu, words_only, tmp_path):
    (tmp_path / ".dsh").mkdir()
    (tmp_path / ".dsh" / "a.jsonl").write_text(blocks("json", [ROOT / "docs" / "importing.md"])[0], encoding="utf-8")
    (block,) = (block for block in blocks("sh", [ROOT / "README.md"]) if block.startswith("xinhu "))
    remembered = ""
    for line in block.splitlines():
        words = [remembered if word == "ID" else word for word in shlex.split(line, comments=True)[1:]]
        printed = xinhu(*words, HOME=str(tmp_path), USERPROFILE=str(tmp_path), BROWSER="true").stdout
        remembered = printed.split()[0] if words[0] == "remember" else remembered
    assert "Never push" not in xinhu("list").stdout


def test_the_examples_of_http_run(home, words_only):
    curl, address = program("curl"), launch(home)
    script = "".join(block for block in blocks("sh") if block.startswith("curl")).replace("\\\n", "")
    for line in script.replace("$PORT", str(address.port)).replace("$TOKEN", address.token).splitlines():
        command = [curl, "--fail", *shlex.split(line)[1:]]
        reply = subprocess.run(command, env=os.environ | {"no_proxy": "*"}, capture_output=True, check=True)
        assert json.loads(reply.stdout)


def test_the_examples_of_settings_are_accepted(tmp_path):
    for block in blocks("toml"):
        (tmp_path / "config.toml").write_text(block, encoding="utf-8")
        assert SettingsFile(tmp_path).current.model_fields_set


def test_every_command_and_flag_that_is_named_exists():
    root = typer.main.get_command(build_app(set(re.findall(r"[\w-]+", " ".join(PAGES.values())))))
    for page, text in PAGES.items():
        for line in re.findall(r"(?:`|^)xinhu ([a-z][^`#\n|]*)", text, re.MULTILINE):
            command, words = root, line.split()
            while words and words[0] in getattr(command, "commands", ()):
                command = command.commands[words.pop(0)]
            assert command is not root or is_short_command(line), f"{page.name}: xinhu {line}"
            flags = {flag for parameter in command.params for flag in parameter.opts}
            assert {word for word in words if word.startswith("--")} <= flags, f"{page.name}: xinhu {line}"


def test_links_between_pages_lead_somewhere():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name} links to {name}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
            assert not anchor or anchor in anchors, f"{page.name} links to {name}#{anchor}"
