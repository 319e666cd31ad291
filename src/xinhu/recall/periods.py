"""How memories stand to the periods that a query names."""

from contextlib import suppress
from datetime import date, datetime, time, tzinfo

import numpy as np

from xinhu.index.columns import Floats, Ints
from xinhu.index.index import Index
from xinhu.recall.cues import Cues
from xinhu.store.tables import DAY, to_microseconds

# People tell of things in the days after them.
_TOLD_WITHIN_DAYS = 10
_YEARS_SEARCHED = 10


def midnight(day: date, zone: tzinfo | None) -> int:
    """When the day begins, as memories' times are stored."""
    return to_microseconds(datetime.combine(day, time(), zone))


class PeriodMatches:
    def __init__(self, index: Index, cues: Cues) -> None:
        self._index, zone = index, cues.now.tzinfo
        days = [self._lived(period.start, period.end, period.yearless, zone) for period in cues.periods]
        self._bounds = [(midnight(start, zone), midnight(end, zone)) for start, end in days]
        self.days = sum((end - start).days for start, end in days)
        owners, fits = zip(*(self._naming(start.toordinal(), end.toordinal()) for start, end in days), strict=True)
        self._named_by, self._fit = np.concatenate(owners), np.concatenate(fits)

    def during(self, days_after: int = _TOLD_WITHIN_DAYS) -> Ints:
        """The memories from the periods or just after, and those that name a date within them."""
        at = self._index.at.values
        inside = np.logical_or.reduce([(at >= start) & (at < end + days_after * DAY) for start, end in self._bounds])
        inside[self._named_by[self._fit >= 1]] = True
        return np.flatnonzero(inside)

    def days_from(self, slots: Ints) -> Floats:
        """Zero inside a period; otherwise how long after the nearest, or negative for before."""
        at = self._index.at.values[slots]
        gaps = np.array([at - np.clip(at, start, end - 1) for start, end in self._bounds]) / DAY
        return gaps[np.abs(gaps).argmin(axis=0), np.arange(len(slots))]

    def named_in(self, slots: Ints) -> Floats:
        """For ascending slots, the largest share of a period named in the text that falls within the query's."""
        places = np.searchsorted(slots, self._named_by).clip(max=len(slots) - 1)
        here = slots[places] == self._named_by
        best = np.zeros(len(slots), np.float32)
        np.maximum.at(best, places[here], self._fit[here])
        return best

    def _naming(self, first: int, after_last: int) -> tuple[Ints, Floats]:
        starts, ends = self._index.date_start.values, self._index.date_end.values
        found = np.flatnonzero((starts < after_last) & (ends > first))
        starts, ends = starts[found], ends[found]
        shared = np.minimum(ends, after_last) - np.maximum(starts, first)
        return self._index.date_owner.values[found], (shared / (ends - starts)).astype(np.float32)

    def _lived(self, start: date, end: date, yearless: bool, zone: tzinfo | None) -> tuple[date, date]:
        """A date with no year is the last one near which anything was stored or named, or else the coming one."""
        at = self._index.at.values
        for shift in (0, *range(-1, -_YEARS_SEARCHED, -1), 1) if yearless else ():
            with suppress(ValueError):
                first, last = (day.replace(year=day.year + shift) for day in (start, end))
                stored = ((at >= midnight(first, zone)) & (at < midnight(last, zone) + _TOLD_WITHIN_DAYS * DAY)).any()
                if stored or (self._naming(first.toordinal(), last.toordinal())[1] >= 1).any():
                    return first, last
        return start, end
