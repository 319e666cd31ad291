"""Persona cards, presets, and the layer that grows."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from xinhu.errors import InputError
from xinhu.operations.memories import Memories
from xinhu.operations.registry import PERSON, Call, Done, operation
from xinhu.values import Category, require_text
from xinhu.values.temper import Preset, Traits

if TYPE_CHECKING:
    from xinhu.persona.selection import Persona

Reach = Annotated[Literal["global", "workspace", "session"], "Where the choice holds. The narrowest counts."]
Name = Annotated[str, "A card's name. \"own\" is the mind's own."]
CardInUse = Annotated[str, "A card's name. By default the one in use."]
Level = Annotated[float | None, "From 0 to 1."]


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    category: Category | None
    text: str
    weight: float
    in_use: bool
    """False when it has faded, been revised, or does not fit the stable text."""


@dataclass(frozen=True, slots=True)
class PersonaView:
    """`traits` have drifted from the `chosen_traits`."""

    card: str
    traits: Traits
    entries: list[Entry]
    stable_chars: int
    stable_budget: int
    preset: Preset | None
    chosen_traits: Traits
    text: str


@dataclass(frozen=True, slots=True)
class CardRow:
    name: str
    in_use: bool
    versions: str
    file: str


@dataclass(frozen=True, slots=True)
class Cards:
    cards: list[CardRow]


def _in_use(call: Call) -> Persona:
    return call.mind.temperament(call.session).persona


def _file(call: Call, name: str) -> Path:
    from xinhu.persona import library

    home, mind = call.engine.home, call.mind.place(call.session).mind
    name = library.require(home, name or _in_use(call).name)
    # Loading keeps the present wording as a version. One that cannot be read can still be rolled back.
    with suppress(InputError):
        library.load(home, mind, name, call.engine.settings_file.current.language)
    return library.card_path(home, mind, name)


@operation(PERSON)
def persona(call: Call) -> PersonaView:
    """Show the persona: its card and the file in which to edit it, its traits, and what has grown."""
    from xinhu.context.stable import STABLE_CHARS
    from xinhu.persona import growth
    from xinhu.persona.traits import nearest_preset

    temperament, now = call.mind.temperament(call.session), call.mind.now()
    file, stable = _file(call, ""), call.mind.context("", peek=True).stable
    with call.engine.database.read() as connection:
        grown = growth.entries_of(connection, call.mind.place(call.session).view)
    entries = [
        Entry(item.id, item.extra.category, item.text, round(growth.weight_of(item, now), 2), item.id in stable)
        for item in grown
    ]
    chosen, traits = temperament.persona, temperament.traits
    lines = [
        chosen.foundation or "",
        f"\nEdit it in {file}",
        f"Traits, nearest to {nearest_preset(traits)}: {_levels(traits)}.",
        *(
            f"[{item.id}] {item.category} {item.weight:.2f}{'' if item.in_use else ' (not in use)'}: {item.text}"
            for item in entries
        ),
    ]
    return PersonaView(
        chosen.name, traits, entries, len(stable), STABLE_CHARS, chosen.preset, chosen.traits, "\n".join(lines)
    )


def _levels(traits: Traits) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in asdict(traits).items())


@operation(PERSON)
def preset(
    call: Call,
    name: Annotated[Literal[Preset, "none"], "With none, the card's own traits count."],
    scope: Reach = "global",
) -> Done:
    """Choose the traits and values. They bear on mood and on judgment."""
    _choose(call, "preset", None if name == "none" else name, scope)
    return Done(f"The {scope} preset is now {name}.")


@operation(PERSON)
def traits(
    call: Call,
    openness: Level = None,
    conscientiousness: Level = None,
    extraversion: Level = None,
    agreeableness: Level = None,
    neuroticism: Level = None,
    scope: Reach = "global",
) -> Done:
    """Show the Big Five, or set some of them. The others stay as they are here, and `preset` undoes it."""
    from xinhu.persona.selection import with_traits

    levels = zip(Traits.__slots__, (openness, conscientiousness, extraversion, agreeableness, neuroticism), strict=True)
    if not (given := {name: level for name, level in levels if level is not None}):
        return Done(f"{_levels(call.mind.temperament(call.session).traits)}.")
    if not all(0 <= level <= 1 for level in given.values()):
        raise InputError("A trait runs from 0 to 1.")
    if not call.engine.settings_file.current.persona:
        raise InputError("The persona is switched off. `xinhu config persona true` switches it on.")
    present = _in_use(call)
    chosen = replace(present.traits, **{name: round(abs(float(level)), 2) for name, level in given.items()})
    _choose(call, "preset", with_traits(present.preset, chosen), scope)
    return Done(f"The {scope} traits are now {_levels(chosen)}.")


@operation(PERSON)
def sediment(call: Call) -> Memories:
    """Look for habits in the record of turns now. Sleep does so every 15 turns."""
    from xinhu.persona.sediment import settle

    view, language = call.mind.place(call.session, create=True).view, call.engine.settings_file.current.language
    return Memories([item.memory() for item in settle(call.engine.database, view, call.mind.now(), language)])


@operation(PERSON, command="card list")
def card_list(call: Call) -> Cards:
    """List the persona cards, with the numbers of their kept versions."""
    from xinhu.persona import library

    home, mind, active = call.engine.home, call.mind.place(call.session).mind, _in_use(call).name
    paths = {name: library.card_path(home, mind, name) for name in library.names(home)}
    return Cards(
        [
            CardRow(name, name == active, " ".join(map(str, library.versions(path))), str(path))
            for name, path in paths.items()
        ]
    )


@operation(PERSON, command="card show", positional=("name",))
def card_show(call: Call, name: CardInUse = "") -> Done:
    """Show a card as it is written."""
    return Done(_file(call, name).read_text(encoding="utf-8-sig", errors="replace"))


@operation(PERSON, command="card write")
def card_write(call: Call, text: Annotated[str, "The card's whole text."], name: CardInUse = "") -> Done:
    """Reword a card. The wording before stays among its versions."""
    from xinhu.persona.library import rewrite

    rewrite(_file(call, name), require_text(text, "text"))
    return Done("The card is saved, and counts from the next turn.")


@operation(PERSON, command="card add", positional=("text",))
def card_add(
    call: Call,
    name: Annotated[str, "The new card's name."],
    text: Annotated[str, "Its whole text. By default that of the mind's own."] = "",
) -> Done:
    """Start a card of your own, as a Markdown file. It is not put in use."""
    from xinhu.persona.library import OWN, add_card

    name = add_card(call.engine.home, name, require_text(text, "text").strip() or card_show(call, OWN).text)
    return Done(f"Added {name} as {_file(call, name)}. `xinhu card activate {name}` puts it in use.")


@operation(PERSON, command="card activate")
def card_activate(call: Call, name: Name, scope: Reach = "global") -> Done:
    """Put a card in use."""
    from xinhu.persona import library

    name, language = library.require(call.engine.home, name), call.engine.settings_file.current.language
    library.load(call.engine.home, call.mind.place(call.session).mind, name, language)
    _choose(call, "card", name, scope)
    return Done(f"The {scope} card is now {name}.")


@operation(PERSON, command="card deactivate")
def card_deactivate(call: Call, scope: Reach = "global") -> Done:
    """Drop a choice of card, so that the next wider one counts."""
    _choose(call, "card", None, scope)
    return Done(f"There is no {scope} card now. The one in use here is {_in_use(call).name}.")


@operation(PERSON, command="card import", in_process=True)
def card_import(
    call: Call,
    path: Annotated[Path, "A character card (V1, V2 or V3) in JSON, PNG or CHARX, or a lorebook."],
    name: Annotated[str, "By default the character's."] = "",
) -> Done:
    """Add a character card. It is not put in use: read it first."""
    from xinhu.persona.library import import_card

    name = import_card(call.engine.home, path.expanduser(), name)
    return Done(f"Imported {name} as {_file(call, name)}. `xinhu card activate {name}` puts it in use.")


@operation(PERSON, command="card export", in_process=True)
def card_export(call: Call, name: Name, path: Annotated[Path, "A new file ending in .json, .png or .charx."]) -> Done:
    """Write a card out as a version 3 character card."""
    from xinhu.persona import library

    home, mind = call.engine.home, call.mind.place(call.session).mind
    library.export_card(
        home, mind, library.require(home, name), call.engine.settings_file.current.language, path.expanduser()
    )
    return Done(f"Wrote {path}.")


@operation(PERSON, command="card history", positional=("name",))
def card_history(call: Call, name: CardInUse = "") -> Done:
    """Show a card's last ten versions."""
    from xinhu.persona.library import versions

    kept = versions(_file(call, name))
    return Done(
        "\n\n".join(
            f"Version {number}\n{path.read_text(encoding='utf-8', errors='replace')}" for number, path in kept.items()
        )
    )


@operation(PERSON, command="card rollback", positional=("name",))
def card_rollback(
    call: Call, name: CardInUse = "", version: Annotated[int | None, "By default the one before."] = None
) -> Done:
    """Put an earlier version of a card back."""
    from xinhu.persona.library import roll_back

    return Done(f"Version {roll_back(_file(call, name), version)} is back in use.")


def _choose(call: Call, what: Literal["card", "preset"], value: str | None, scope: Reach) -> None:
    from xinhu.persona.selection import choose

    view = call.mind.place(call.session, create=True).view
    with call.engine.database.write() as connection:
        choose(connection, what, value, view, scope, call.session)
