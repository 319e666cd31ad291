"""The whole mind at a glance: as data, as text, and as one HTML file."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from xinhu.errors import InputError
from xinhu.operations.feeling import TraceLine, described, feelings
from xinhu.operations.finding import AllWorkspaces
from xinhu.operations.reflecting import lake
from xinhu.operations.registry import PERSON, TERMINAL, Call, Done, operation
from xinhu.values import Lake, Ring
from xinhu.values.temper import Feeling

_TIMELINE, _BRIGHTEST = 120, 6
_BAR = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True, slots=True)
class Brain:
    """`feeling` is None when feeling is switched off. `curves` has each ring's brightness by days without use."""

    mind: str
    feeling: Feeling | None
    timeline: list[TraceLine]
    kinds: dict[str, int]
    lake: Lake
    curves: dict[Ring, list[tuple[float, float]]]
    text: str


@operation(PERSON)
def brain(call: Call, all_workspaces: AllWorkspaces = False) -> Brain:
    """Show feeling, traits, counts and the mood's timeline. `report` writes the same as a page."""
    from xinhu.operations.dashboard.curves import curves_of_rings
    from xinhu.store import records

    feeling = call.mind.feeling(session=call.session) if call.engine.settings_file.current.feeling.enabled else None
    timeline = sorted(feelings(call, _TIMELINE).lines, key=lambda line: line.at) if feeling else []
    view, rings = call.view(all_workspaces), lake(call, _BRIGHTEST, all_workspaces)
    with call.engine.database.read() as connection:
        kinds = dict(records.count_by_kind(connection, None, view.covers(), records.IS_CURRENT).most_common())
    lines = [
        f"{sum(kinds.values()):,} memories. " + ", ".join(f"{name} {count:,}" for name, count in kinds.items()),
        "Rings: " + ", ".join(f"{band.ring} {band.memories:,} ({band.brightness:.0%} bright)" for band in rings.bands),
    ]
    if feeling:
        traits = ", ".join(f"{name} {value:.2f}" for name, value in asdict(feeling.traits).items())
        moods = "".join(_BAR[round((line.mood + 1) / 2 * (len(_BAR) - 1))] for line in timeline[-60:])
        lines += [described(feeling), f"Traits: {traits}.", *[f"Mood, turn by turn: {moods}"] * bool(moods)]
    mind = call.mind.place(call.session).mind
    return Brain(mind, feeling, timeline, kinds, rings, curves_of_rings(), "\n".join(lines))


@operation(TERMINAL)
def report(call: Call, path: Annotated[Path, "A new .html file."], all_workspaces: AllWorkspaces = False) -> Done:
    """Write the brain panel as one self-contained HTML file. It quotes the six brightest memories."""
    from xinhu.pages.rendering import render
    from xinhu.paths import write_private

    if (path := path.expanduser().absolute()).exists():
        raise InputError(f"{path} exists already. Give a new name.")
    language = call.engine.settings_file.current.language
    write_private(path, render("report.html", language, brain=brain(call, all_workspaces)))
    return Done(f"Wrote {path}.")
