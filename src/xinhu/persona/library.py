"""Persona cards: Markdown files in the home that only a person edits, each with its earlier versions."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from xinhu.errors import InputError, NotFoundError
from xinhu.language.script import storable
from xinhu.paths import write_private
from xinhu.persona import characters, containers, lore
from xinhu.persona.characters import Data
from xinhu.persona.containers import Container
from xinhu.persona.lore import Lore
from xinhu.persona.traits import traits_in
from xinhu.values import Language
from xinhu.values.temper import Traits

OWN = "own"
_VERSIONS_KEPT, _NAME_CHARS = 10, 40


@dataclass(frozen=True, slots=True)
class Card:
    """`character` is the name in an imported card's macros. A person's own card has none, and is taken as written."""

    text: str
    character: str | None = None
    traits: Traits | None = None
    lore: list[Lore] = field(default_factory=list)


def card_path(home: Path, mind: str, name: str = OWN) -> Path:
    # The prefixes keep a name such as "con" or "nul" from being a device on Windows.
    return home / "personas" / (f"mind-{mind}.md" if name == OWN else f"card-{card_name(name)}.md")


def card_name(name: str) -> str:
    if not (slug := re.sub(r"\W+", "-", name.casefold()).strip("-")[:_NAME_CHARS]):
        raise InputError("A card's name needs a letter or a digit.")
    return slug


def names(home: Path) -> list[str]:
    return [OWN, *sorted(path.stem.removeprefix("card-") for path in (home / "personas").glob("card-*.md"))]


def require(home: Path, name: str) -> str:
    if (slug := card_name(name)) not in names(home):
        raise NotFoundError(f"There is no card named {slug}. There are: {', '.join(names(home))}.")
    return slug


def load(home: Path, mind: str, name: str, language: Language) -> Card:
    """The mind's own card is written out first if there is none, so that there is a file to edit."""
    path = card_path(home, mind, name)
    try:
        if name == OWN and not path.exists():
            write_private(path, (files("xinhu.persona") / "cards" / f"{language}.md").read_text(encoding="utf-8"))
        return _card(path, path.read_text(encoding="utf-8-sig").strip())
    except FileNotFoundError as error:
        raise InputError(f"The persona card {path} is gone. Choose another with `xinhu card activate`.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"The persona card {path} cannot be read ({error}). Save it as UTF-8.") from error


@lru_cache(maxsize=16)
def _card(path: Path, text: str) -> Card:
    """Cached, so this is reached once for each wording of a card."""
    _keep_version(path, text)
    if (data := _imported_data(path)) is None:
        return Card(text)
    return Card(text, characters.called(data), traits_in(text) if text else None, lore.entries_of(data))


def versions(path: Path) -> dict[int, Path]:
    """Oldest first."""
    found = (path.with_name("history") / path.stem).glob("*.md")
    return dict(sorted((int(version.stem), version) for version in found if version.stem.isdecimal()))


def roll_back(path: Path, number: int | None) -> int:
    """By default to the last that differs from the present. What is replaced stays among the versions."""
    kept = versions(path)
    present = path.read_bytes().decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()
    number = number or next((each for each in reversed(kept) if kept[each].read_text(encoding="utf-8") != present), 0)
    if number not in kept:
        raise NotFoundError(f"There is no such earlier version. There are: {', '.join(map(str, kept))}.")
    write_private(path, text := kept[number].read_text(encoding="utf-8"))
    _keep_version(path, text)
    return number


def rewrite(path: Path, text: str) -> None:
    write_private(path, text := storable(text).replace("\r\n", "\n").strip())
    _keep_version(path, text)


def add_card(home: Path, name: str, text: str) -> str:
    if (name := card_name(name)) in names(home):
        raise InputError(f"There is a card named {name} already. Choose another name.")
    rewrite(card_path(home, "", name), text)
    return name


def import_card(home: Path, source: Path, name: str | None) -> str:
    container = containers.read(source)
    data = characters.data_of(container.card, source.stem)
    name = card_name(name or (data["name"] if re.search(r"\w", data["name"]) else source.stem))
    if name in names(home):
        raise InputError(f"There is a card named {name} already. Give this one another with `--name`.")
    path = card_path(home, "", name)
    write_private(path.with_suffix(".json"), json.dumps(data))
    write_private(path.with_suffix(".original"), container.original)
    write_private(path, characters.foundation_of(data))
    _card.cache_clear()
    return name


def export_card(home: Path, mind: str, name: str, language: Language, target: Path) -> None:
    """An edited card's text becomes its description, in place of the fields that it was made from."""
    path, text = card_path(home, mind, name), load(home, mind, name, language).text
    data = _imported_data(path) or {"name": mind if name == OWN else name}
    if "description" not in data or text != characters.foundation_of(data):
        blank = dict.fromkeys(
            ("personality", "scenario", "mes_example", "system_prompt", "post_history_instructions"), ""
        )
        data = {"first_mes": ""} | data | blank | {"description": text}
    original = path.with_suffix(".original")
    containers.write(target, Container(characters.card_of(data), original.read_bytes() if original.exists() else b""))


def _imported_data(path: Path) -> Data | None:
    source = path.with_suffix(".json")
    return characters.data_of(json.loads(source.read_bytes()), path.stem) if source.exists() else None


def _keep_version(path: Path, text: str) -> None:
    kept = versions(path)
    last = max(kept, default=0)
    if not last or kept[last].read_text(encoding="utf-8", errors="replace") != text:
        write_private(path.with_name("history") / path.stem / f"{last + 1}.md", text)
        for old in list(kept.values())[: 1 - _VERSIONS_KEPT]:
            old.unlink(missing_ok=True)
