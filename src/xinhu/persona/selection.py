"""Which card and preset are in force: a session's choice, else its workspace's, else the mind's."""

import re
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.language.script import language_of
from xinhu.language.wordlists import load
from xinhu.memory.feelings import Heart, heart_of
from xinhu.persona import library, macros
from xinhu.persona.library import OWN, Card
from xinhu.persona.traits import PRESETS, rest_of
from xinhu.settings import Settings
from xinhu.store import marks
from xinhu.store.feed import View
from xinhu.values.temper import Preset, Traits

Reach = Literal["global", "workspace", "session"]
_DEFAULT_PRESET: Preset = "curious-engineer"


@dataclass(frozen=True, slots=True)
class Persona:
    """`card` is None when it cannot be read, and `problem` then says why."""

    name: str
    card: Card | None
    preset: Preset | None
    settings: Settings
    problem: str | None = None
    adjusted: Traits | None = None
    """The person's own numbers, in place of the preset's or the card's."""

    @property
    def traits(self) -> Traits:
        if self.adjusted:
            return self.adjusted
        return PRESETS[self.preset] if self.preset else (self.card and self.card.traits) or PRESETS[_DEFAULT_PRESET]

    @property
    def foundation(self) -> str | None:
        if self.card is None:
            return None
        words = load("personas")[self.settings.language]
        named = self.settings.user_name and words["user_name"].format(self.settings.user_name)
        return "\n".join(
            filter(None, [self.preset and words["presets"][self.preset], named, self.resolved(self.card.text)])
        )

    def resolved(self, text: str) -> str:
        if self.card is None or self.card.character is None:
            return text
        words = load("personas")[language_of(text)]
        return macros.resolve(text, self.card.character or words["self"], self.settings.user_name or words["user"])

    def heart(self, view: View) -> Heart | None:
        return heart_of(view, self.settings.feeling, rest_of(self.traits))


def in_force(
    connection: Connection, home: Path, settings: Settings, view: View, mind: str, session: str | None
) -> Persona:
    if not settings.persona:
        return Persona(OWN, Card(""), None, settings)
    reaches: tuple[Reach, ...] = "session", "workspace", "global"
    wanted = {what: [_mark(what, view, reach, session) for reach in reaches] for what in ("card", "preset")}
    chosen = marks.get_many(connection, [*wanted["card"], *wanted["preset"]])
    name, preset = (next((chosen[mark] for mark in names if mark in chosen), None) for names in wanted.values())
    known, adjusted = _temperament_in(preset or "")
    try:
        card = library.load(home, mind, name or OWN, settings.language)
        if card.lore and not card.text:
            # A lorebook by itself adds to the mind's own card.
            card = replace(card, text=library.load(home, mind, OWN, settings.language).text, character="")
        return Persona(name or OWN, card, known, settings, adjusted=adjusted)
    except InputError as error:
        return Persona(name or OWN, None, known, settings, str(error), adjusted)


def with_traits(preset: Preset | None, traits: Traits) -> str:
    """A choice of preset that keeps its values and has other traits."""
    return " ".join([preset or "none", *map(str, astuple(traits))])


def _temperament_in(choice: str) -> tuple[Preset | None, Traits | None]:
    name, *numbers = choice.split(" ")
    is_whole = len(numbers) == len(Traits.__slots__) and all(re.fullmatch(r"0\.\d+|1\.0", each) for each in numbers)
    return next((each for each in PRESETS if each == name), None), Traits(*map(float, numbers)) if is_whole else None


def choose(
    connection: Connection,
    what: Literal["card", "preset"],
    value: str | None,
    view: View,
    reach: Reach,
    session: str | None,
) -> None:
    if reach == "session" and session is None:
        raise InputError("This needs a `session`.")
    marks.put(connection, _mark(what, view, reach, session), value)


def inherit(connection: Connection, view: View, parent: str, child: str) -> None:
    for what in ("card", "preset"):
        mark = _mark(what, view, "session", child)
        marks.put(
            connection, mark, marks.get(connection, mark) or marks.get(connection, _mark(what, view, "session", parent))
        )


def _mark(what: str, view: View, reach: Reach, session: str | None) -> str:
    where = {"global": "", "workspace": view.workspace, "session": session}[reach]
    return f"{what} of mind {view.mind}, {reach} {where}"
