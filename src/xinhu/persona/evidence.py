"""The gate that every change of the persona passes: enough evidence, spread widely enough, and little against."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from xinhu.values.temper import Scene


@dataclass(frozen=True, slots=True)
class Observation:
    """Something that the user said or did, for a change or against it."""

    memory_key: int
    session: str | None
    day: date
    scene: Scene
    supports: bool = True


@dataclass(frozen=True, slots=True)
class Bar:
    pieces: int
    days: int = 1
    sessions: int = 1
    scenes: int = 1


STATED = Bar(pieces=1)
PATTERN = Bar(pieces=12, days=3, sessions=3)
SELF_KNOWLEDGE = Bar(pieces=3, days=2, scenes=2)
_LEAST_MEAN, _LEAST_BOUND = 0.7, 0.45


def shortfall(observations: Sequence[Observation], bar: Bar) -> str | None:
    """What the evidence lacks, or None if it passes."""
    ups = [item for item in observations if item.supports]
    have = Bar(len(ups), *(len({getattr(item, name) for item in ups}) for name in ("day", "session", "scene")))
    for name in Bar.__slots__:
        if getattr(have, name) < getattr(bar, name):
            return f"It needs evidence from the user in {getattr(bar, name)} {name}, and has {getattr(have, name)}."
    downs = len(observations) - len(ups)
    return "Too much speaks against it." if downs and not is_credible(len(ups), downs) else None


def is_credible(ups: int, downs: int) -> bool:
    """From a flat prior, the posterior's mean is 0.7 or more, and its fifth percentile is above 0.45."""
    count = ups + downs + 1
    below = sum(
        math.comb(count, k) * _LEAST_BOUND**k * (1 - _LEAST_BOUND) ** (count - k) for k in range(ups + 1, count + 1)
    )
    return (ups + 1) / (count + 1) >= _LEAST_MEAN and below < 0.05
