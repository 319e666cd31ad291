"""The maths of a choice: a gut answer from memory, and deliberation where that will not do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from xinhu.affect.state import State
from xinhu.persona.traits import Temper

_CONFLICT, _LITTLE_EVIDENCE, _DEEP_PLANNER = 0.45, 0.18, 3


@dataclass(frozen=True, slots=True)
class Prospect:
    """An option in numbers from 0 to 1. `gut` is how like things have turned out, from -1 to 1."""

    benefit: float
    risk: float
    effort: float
    novelty: float
    togetherness: float
    reversible: bool
    breaks_a_rule: bool
    gut: float
    evidence: float


def terms_of(prospect: Prospect, temper: Temper, stakes: float, state: State | None) -> dict[str, float]:
    """They add up to its score."""
    aversion, inhibition = temper.loss_aversion, temper.inhibition
    if state:
        # A low mood makes losses loom larger and holds back more. No mood makes it less careful than its nature.
        aversion, inhibition = aversion * (1 + max(-state.spirits, 0)), inhibition * (1 + 0.5 * max(-state.spirits, 0))
    drive = 0.5 + (state.modulators["DA"] if state else 0.5)
    feared = weighted(prospect.risk)
    terms = {
        "gain": (1 - feared) * prospect.benefit**0.88,
        "loss": -aversion * feared * (stakes * 0.5) ** 0.88,
        "risk": -4 * prospect.risk * inhibition * max(0.75 - temper.exploration, 0.1),
        "effort": -0.8 * prospect.effort * (1.1 - temper.diligence),
        "novelty": 3 * prospect.novelty * (temper.exploration - 0.55) * drive,
        "together": prospect.togetherness * (temper.sociability - 0.3),
        "memory": 0.8 * prospect.gut * prospect.evidence,
        "irreversible": -0.12 * (1 + stakes) * (not prospect.reversible),
        "rule": -1.0 * prospect.breaks_a_rule,
    }
    return {name: round(value, 3) for name, value in terms.items() if round(value, 3)}


def weighted(chance: float) -> float:
    """Prospect theory: a small chance counts for more than it is, and a large one for less."""
    return math.pow(chance, 0.69) / math.pow(math.pow(chance, 0.69) + math.pow(1 - chance, 0.69), 1 / 0.69)


def is_vetoed(prospect: Prospect) -> bool:
    return prospect.breaks_a_rule and not prospect.reversible


def conflict(prospects: Sequence[Prospect]) -> float:
    """Near 1 when memory does not tell the two likeliest apart."""
    first, second, *_ = [*sorted((item.gut * item.evidence for item in prospects), reverse=True), -1]
    return round(math.exp(-4 * (first - second)), 3)


def must_deliberate(prospects: Sequence[Prospect], temper: Temper, stakes: float) -> bool:
    unsafe = any(item.breaks_a_rule or not item.reversible for item in prospects)
    unsure = conflict(prospects) > _CONFLICT or max(item.evidence for item in prospects) < _LITTLE_EVIDENCE
    return unsafe or unsure or stakes > 0.7 or temper.planning_depth > _DEEP_PLANNER
