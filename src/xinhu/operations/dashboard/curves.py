"""The forgetting law as points to plot: days, and brightness."""

from xinhu.memory import retention, strength
from xinhu.store.records import Record
from xinhu.values import Ring

Curve = list[tuple[float, float]]
_STEPS, _DAYS_AHEAD = 48, 365


def _curve(stability: float | None, idle_days: float, uses: int) -> Curve:
    # Closer together at the start, where the curve is steep.
    days = ((idle_days + _DAYS_AHEAD) * (step / _STEPS) ** 2 for step in range(_STEPS + 1))
    return [(round(day - idle_days, 2), round(retention.brightness(stability, day, uses), 3)) for day in days]


def curve_of(record: Record, now: int) -> Curve:
    return _curve(record.stability, max(strength.idle_days(record.at, record.used_at, now), 0), record.uses)


def curves_of_rings() -> dict[Ring, Curve]:
    fading = {
        ring: _curve(days / retention.HALF_LIFE_PER_STABILITY, 0, 0) for ring, days in retention.HALF_LIVES.items()
    }
    return {"core": _curve(None, 0, 0), **fading}
