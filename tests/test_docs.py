import re
from pathlib import Path

import pytest

from tests import reference

ROOT = Path(__file__).parents[1]


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), "run `python -m tests.reference`"


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_readmes_example_runs(name, home, model, capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL)[1], {})
    printed = capsys.readouterr().out
    assert "我对花生过敏" in printed
    assert "6543" in printed


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
