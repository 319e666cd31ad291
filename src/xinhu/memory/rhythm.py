"""When in the day and the week a person is about, and when they are likely to be back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from xinhu.index.index import Index
from xinhu.index.speakers import USER
from xinhu.store.tables import DAY, MINUTE, to_datetime, to_microseconds

_DAYS_READ, _FEWEST_DAYS = 56, 5
_LIKELY = 0.5
# A weekday's own record counts beside this many days' worth of the general one.
_PRIOR_DAYS = 2


@dataclass(frozen=True, slots=True)
class Rhythm:
    """`hours` has, for each hour of the day, the share of active days on which the user wrote in it."""

    days: int
    hours: list[float]
    likely_back: datetime | None


def rhythm_in(index: Index, now: datetime) -> Rhythm:
    at, end = index.at.values, to_microseconds(now)
    times = at[index.active.values & (index.role.values == USER) & (at <= end) & (at > end - _DAYS_READ * DAY)]
    quarters = set((times // (15 * MINUTE)).tolist())
    return rhythm_of([to_datetime(quarter * 15 * MINUTE).astimezone(now.tzinfo) for quarter in quarters], now)


def rhythm_of(moments: Sequence[datetime], now: datetime) -> Rhythm:
    present = {(moment.date(), moment.hour) for moment in moments}
    days = {day for day, _ in present}
    by_hour = Counter(hour for _, hour in present)
    hours = [round(by_hour[hour] / max(len(days), 1), 2) for hour in range(24)]
    if len(days) < _FEWEST_DAYS:
        return Rhythm(len(days), hours, None)
    span = [min(days) + timedelta(days=step) for step in range((now.date() - min(days)).days + 1)]
    weekdays, by_slot = Counter(day.weekday() for day in span), Counter((day.weekday(), hour) for day, hour in present)
    absent = 1.0
    for step in range(1, 7 * 24):
        then = now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=step)
        usual = _PRIOR_DAYS * by_hour[then.hour] / len(span)
        absent *= 1 - (by_slot[then.weekday(), then.hour] + usual) / (weekdays[then.weekday()] + _PRIOR_DAYS)
        if absent <= _LIKELY:
            return Rhythm(len(days), hours, then)
    return Rhythm(len(days), hours, None)
