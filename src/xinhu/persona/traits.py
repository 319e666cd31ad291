"""The Big Five, their presets, and what follows from them."""

from dataclasses import asdict, dataclass

from xinhu.affect.state import MOST_DRIFT, Pad
from xinhu.language.script import fold
from xinhu.language.wordlists import regex_of, regexes_of
from xinhu.values.temper import Preset, Traits

PRESETS: dict[Preset, Traits] = {
    "curious-engineer": Traits(0.78, 0.74, 0.42, 0.66, 0.38),
    "stoic-guardian": Traits(0.45, 0.88, 0.35, 0.72, 0.22),
    "warm-companion": Traits(0.62, 0.55, 0.82, 0.88, 0.45),
    "restless-artist": Traits(0.92, 0.30, 0.70, 0.50, 0.70),
}
_READ_CHARS = 20_000


@dataclass(frozen=True, slots=True)
class Temper:
    """How traits bear on a decision."""

    exploration: float
    planning_depth: int
    inhibition: float
    loss_aversion: float
    diligence: float
    sociability: float


def temper_of(traits: Traits) -> Temper:
    o, c, e, a, n = asdict(traits).values()
    return Temper(
        exploration=0.15 + 0.55 * o + 0.1 * e - 0.1 * n,
        planning_depth=round(1 + 3 * c),
        inhibition=0.25 + 0.5 * c + 0.15 * (1 - n) + 0.1 * (1 - e),
        loss_aversion=1.4 + 1.6 * n - 0.35 * o,
        diligence=c,
        sociability=e * a,
    )


def rest_of(traits: Traits) -> Pad:
    """Where mood settles, with each trait measured from the middle of its range."""
    o, c, e, a, n = (value - 0.5 for value in asdict(traits).values())
    return Pad(
        0.21 * e + 0.59 * a - 0.19 * n, 0.35 + 0.15 * o + 0.3 * e + 0.2 * n, 0.25 * o + 0.17 * c + 0.6 * e - 0.32 * a
    )


def drifted(traits: Traits, drift: dict[str, float]) -> Traits:
    moves = {name: min(max(move, -MOST_DRIFT), MOST_DRIFT) for name, move in drift.items()}
    return Traits(
        **{name: round(min(max(value + moves.get(name, 0), 0), 1), 3) for name, value in asdict(traits).items()}
    )


def traits_in(text: str) -> Traits:
    """Each distinct word for a trait, or against it, moves it a part of the way. "Not shy" counts against shyness."""
    folded, found = fold(text[:_READ_CHARS]), {}
    for name in Traits.__slots__:
        signs = {
            (match[0].lower(), (1 if pole == "high" else -1) * (-1 if _is_denied(folded, match.start()) else 1))
            for pole, pattern in regexes_of("characters", name).items()
            for match in pattern.finditer(folded)
        }
        found[name] = round(0.5 + 0.45 * sum(sign for _, sign in signs) / (len(signs) + 2), 2)
    return Traits(**found)


def nearest_preset(traits: Traits) -> Preset:
    own = asdict(traits)
    return min(PRESETS, key=lambda name: sum(abs(own[key] - value) for key, value in asdict(PRESETS[name]).items()))


def _is_denied(folded: str, start: int) -> bool:
    return regex_of("characters", "denial").search(folded[max(start - 12, 0) : start]) is not None
