"""The one forgetting law, and what changes a memory's stability. Values in, values out.

Stability is in days, and None for a memory that never fades.
"""

import math
from functools import lru_cache

from xinhu.values import Ring

_DECAY = 19 / 81
HALF_LIFE_PER_STABILITY = 12.8
HALF_LIVES: dict[Ring, float] = {"frame": 180, "recent": 45, "surface": 14, "foam": 4}
_LEAST_IMPORTANCE: dict[Ring, float] = {"frame": 0.75, "recent": 0.5, "surface": 0.25, "foam": 0}
_LEAST_STABILITY, _MOST_STABILITY = 0.25, 3650
SUNK_BELOW = 0.15
SINKS_AFTER_DAYS = 30
# When what is sunk outright counts as settled, so that no clock that is put back raises it.
LONG_AGO = 0
_PERMASTORE_STABILITY, _PERMASTORE_USES, _PERMASTORE_BRIGHTNESS = 30, 5, 0.5
SALIENT = 0.7
CAPTURE_MINUTES = 90
_INTERFERES_FROM = 0.55


def first_stability(importance: float) -> float:
    ring = next(ring for ring, least in _LEAST_IMPORTANCE.items() if importance >= least)
    return HALF_LIVES[ring] / HALF_LIFE_PER_STABILITY


@lru_cache(maxsize=4096)
def ring_of(stability: float | None) -> Ring:
    """The ring whose half-life is nearest, as a ratio."""
    if stability is None:
        return "core"
    return min(HALF_LIVES, key=lambda ring: abs(math.log(HALF_LIVES[ring] / HALF_LIFE_PER_STABILITY / stability)))


def brightness(stability: float | None, idle_days: float, uses: int = 0) -> float:
    if stability is None:
        return 1
    return max(1 / math.sqrt(1 + _DECAY * max(idle_days, 0) / stability), permastore(stability, uses))


def permastore(stability: float, uses: int) -> float:
    """The brightness below which it will not fall: what was relearnt over months stays for decades."""
    return _PERMASTORE_BRIGHTNESS if stability >= _PERMASTORE_STABILITY and uses >= _PERMASTORE_USES else 0


def rehearsed(stability: float, idle_days: float, *, retrieved: bool) -> float:
    """The more it had faded, the more a use adds (spacing); bringing it to mind adds more than hearing it (testing)."""
    gain = (0.1 + 3 * (1 - brightness(stability, idle_days))) * (1 if retrieved else 0.7)
    return min(stability * (1 + gain), _MOST_STABILITY)


def captured(stability: float, salience: float, minutes_apart: float) -> float:
    """Tagging and capture: a salient event saves the weak memories around it."""
    if salience < SALIENT or ring_of(stability) == "frame":
        return stability
    return stability * (1 + 0.9 * salience * max(1 - minutes_apart / CAPTURE_MINUTES, 0))


def interfered_with(stability: float, likeness: float) -> float:
    """A new memory that is much like an old one, and yet not the same, wears it down."""
    return stability if likeness < _INTERFERES_FROM else max(stability * (1 - 0.15 * likeness), _LEAST_STABILITY)


def suppressed(stability: float, rival_confidence: float, winner_confidence: float) -> float:
    """Retrieval-induced forgetting: a close rival of what was recalled loses a little."""
    return max(stability * 0.96, _LEAST_STABILITY) if rival_confidence >= 0.9 * winner_confidence else stability


def doubted(stability: float) -> float:
    return max(stability * 0.4, _LEAST_STABILITY)


def softened(charge: float) -> float:
    """A night takes the edge off a feeling, and leaves the memory."""
    return round(charge * 0.85, 3) if charge > 0.1 else 0


def activation(bright: float, uses: int, charge: float) -> float:
    """ACT-R's base level in its closed form, ln n - d ln t, with a bonus for feeling.

    Time counts for far less than in ACT-R, since fading must never hide an answer.
    """
    return math.log(1 + min(uses, 20)) + 0.1 * math.log(bright) + 0.25 * charge
