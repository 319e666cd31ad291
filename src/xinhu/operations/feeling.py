"""Feeling, its trace, and judgment."""

import re
from collections import Counter
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import Annotated

from xinhu.errors import InputError
from xinhu.operations.finding import Limit, checked_limit
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.values import Emotion
from xinhu.values.temper import Appraisal, Feeling, Judgment, Option, Scene, Stakes, Stance

_AFFINITY = "just met", "acquainted", "familiar", "close", "trusted", "old friends"
_ESTIMATES = re.compile(r"\[((?:benefit|risk|effort|reversible) ?=[^\[\]]{0,100})\]\s*$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TraceLine:
    at: datetime
    source: str
    stance: Stance
    emotion: Emotion
    valence: float
    mood: float
    scene: Scene
    tone: str


@dataclass(frozen=True, slots=True)
class FeelingTrace:
    lines: list[TraceLine]
    stances: dict[str, int]
    scenes: dict[str, int]
    scene_switches: int
    text: str


@operation(PERSON)
def mood(call: Call) -> Feeling:
    """Show the state of feeling, and the knobs that follow from it."""
    return call.mind.feeling(session=call.session)


def described(feeling: Feeling) -> str:
    def listed(values: dict[str, float]) -> str:
        return ", ".join(f"{name} {value:.2f}" for name, value in values.items())

    groups = (("valence", "arousal", "dominance", "mood"), ("energy", "focus", "intimacy"))
    affect, body = (listed({name: getattr(feeling, name) for name in names}) for names in groups)
    return "\n".join(
        [
            f"{feeling.emotion.capitalize()}, in the scene {feeling.scene}: {affect}.",
            f"{listed(feeling.modulators)}; {body}.",
            f"Affinity {feeling.affinity:.1f} ({_AFFINITY[feeling.affinity_level]}).",
            f"Knobs: {listed(asdict(feeling.knobs))}.",
        ]
    )


@operation(PERSON)
def appraise(call: Call, text: Annotated[str, "A message or an event."]) -> Appraisal:
    """Read how a text feels. It changes nothing."""
    return call.mind.appraise(text)


@operation(PERSON)
def feelings(call: Call, limit: Limit = 20) -> FeelingTrace:
    """Show a line for each of the latest turns and tool failures, with statistics over those."""
    from xinhu.affect.knobs import tone_of
    from xinhu.memory.feelings import trace

    with call.engine.database.read() as connection:
        found = trace(connection, call.mind.place(call.session).view.mind, limit=checked_limit(limit))
    lines = [
        TraceLine(
            datetime.fromtimestamp(item.event.at, UTC),
            item.event.source,
            item.event.stance,
            item.state.emotion,
            round(item.state.affect.valence, 2),
            round(item.state.mood.valence, 2),
            item.state.stage.scene,
            tone_of(item.state, ""),
        )
        for item in found
    ]
    turns = [line for line in lines if line.source == "human"]
    stances, scenes = Counter[str](line.stance for line in turns), Counter[str](line.scene for line in turns)
    switches = sum(before.scene != after.scene for before, after in pairwise(turns))
    counts = "; ".join(", ".join(f"{name} {count}" for name, count in each.most_common()) for each in (stances, scenes))
    return FeelingTrace(
        lines, dict(stances), dict(scenes), switches, f"{len(turns)} turns, {switches} changes of scene. {counts}"
    )


@operation(PERSON)
def judge(
    call: Call,
    question: Annotated[str, "What is to be decided."],
    options: Annotated[
        list[str], "Up to six ways to go. Each may end in estimates: [benefit=0.9 risk=0.2 effort=0.5 reversible=no]."
    ],
    stakes: Annotated[Stakes, "Anything that cannot be undone makes them high."] = "medium",
) -> Judgment:
    """Weigh options by remembered outcomes, your rules and the persona's traits, and show each term."""
    return call.mind.judge(question, list(map(_option, options)), stakes, session=call.session)


def _option(words: str) -> Option:
    from pydantic import TypeAdapter, ValidationError

    from xinhu.settings import describe_invalid

    if (found := _ESTIMATES.search(words)) is None:
        return Option(words)
    parts = re.findall(r"[^\s,;]+", re.sub(r" *= *", "=", found[1].lower()))
    given = {name: value for name, _, value in (part.partition("=") for part in parts)}
    if unknown := given.keys() - {"benefit", "risk", "effort", "reversible"}:
        raise InputError(f"{min(unknown)!r} is no estimate. There are benefit, risk, effort and reversible.")
    try:
        return TypeAdapter(Option).validate_python(given | {"text": words[: found.start()].strip()})
    except ValidationError as error:
        raise InputError(describe_invalid(error)) from error
