"""Filling templates. Every value is escaped, so stored text stays text."""

import re
import tomllib
from datetime import datetime
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from tzlocal import get_localzone

from xinhu.language.wordlists import load
from xinhu.values import Emotion, Kind, Language, WrittenKind
from xinhu.values.temper import Preset

FOLDER = Path(__file__).parent
STATIC = FOLDER / "static"
# The journal's lines have an id after their time, or at their end.
_ID = re.compile(r"(?:(?<=\d)|(?=.{15}$)) \[([a-z2-7]{12})\]", re.MULTILINE)


def render(template: str, language: Language, **values: Any) -> str:
    return _environment(language).get_template(template).render(values)


@cache
def _environment(language: Language) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([FOLDER / "templates", STATIC]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    words = tomllib.loads((FOLDER / "words.toml").read_text(encoding="utf-8"))
    column, kinds = get_args(Language).index(language), load("wording")[language]["kinds"]

    def phrase(key: str, **values: object) -> str:
        section, _, name = key.partition(".")
        return str(words[section][name][column].format(**values))

    def term(name: str, section: str) -> str:
        """For a value that comes from the engine, which may know more of them than the page does."""
        return str(words[section][name][column]) if name in words[section] else name

    environment.globals.update(t=phrase, language=language, now=lambda: datetime.now().astimezone())
    environment.globals.update(KINDS=get_args(Kind), WRITTEN_KINDS=get_args(WrittenKind), PRESETS=get_args(Preset))
    environment.globals.update(EMOTIONS=get_args(Emotion))
    environment.filters.update(
        term=term,
        around_ids=_ID.split,
        kind=kinds.__getitem__,
        day=lambda moment: f"{moment.astimezone(get_localzone()):%Y-%m-%d}",
        minute=lambda moment: f"{moment.astimezone(get_localzone()):%Y-%m-%d %H:%M}",
        count="{:,}".format,
        percent="{:.0%}".format,
        # It splits at both kinds of slash.
        folder=lambda path: PureWindowsPath(path).name or path,
    )
    return environment
