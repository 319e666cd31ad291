"""What a date expression means before today is known, and how such meanings combine."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from xinhu.language.dates.days import DAY, IMPOSSIBLE, Days, add, lasting, start_of

# Two 29ths of February can be eight years apart, and two Fridays the 13th fourteen months.
_CYCLES_SEARCHED = 15
_CYCLE_RANK = {"week": 0, "month": 1, "year": 2, "": 3}


class When(NamedTuple):
    # Given today, the days meant. With a cycle: given any day, the occurrence in that day's week, month or year.
    locate: Callable[[date], Days]
    # The calendar unit that it fills, if any.
    grain: str = ""
    # The unit in which it comes round again: "year" for "May 8", "week" for "Friday", none for "yesterday".
    cycle: str = ""
    relative: bool = False
    # The entry of [doubts] that the words around it have to satisfy.
    doubt: str = ""
    # -1 or 1 if it points back or ahead unless the sentence says otherwise.
    tense: int = 0

    def derive(self, change: Callable[[Days], Days], grain: str = "") -> When:
        locate = self.locate
        return When(lambda day: change(locate(day)), grain, self.cycle, self.relative)


class Length(NamedTuple):
    amount: int
    unit: str
    vague: bool = False


def calendar_unit(unit: str, step: int) -> When:
    return When(lambda today: lasting(add(start_of(unit, today), step, unit), 1, unit), unit, relative=True)


TODAY = calendar_unit("day", 0)


def months_of_year(first: int, count: int, grain: str, doubt: str = "") -> When:
    return When(lambda day: lasting(date(day.year, first, 1), count, "month"), grain, "year", doubt=doubt)


def days_of_week(first: int, count: int, doubt: str = "") -> When:
    def locate(day: date) -> Days:
        return lasting(day + timedelta(first - day.weekday()), count)

    return When(locate, "day" if count == 1 else "", "week", relative=True, doubt=doubt)


def within(outer: When, inner: When) -> When:
    return outer.derive(lambda days: inner.locate(days[0]), inner.grain)


def away_from(base: When, length: Length, side: int) -> When:
    """Three weeks before or after `base`: from that day on, for as long as the unit leaves open."""
    amount, unit, vague = length

    def move(days: Days) -> Days:
        edge = days[0] if side < 0 else days[1] - DAY
        if vague:
            near, far = add(edge, side, unit), add(edge, side * 2 * amount, unit)
            return min(near, far), max(near, far) + DAY
        return lasting(add(edge, side * amount, unit), 1, _SPREAD.get(unit, unit))

    return base.derive(move, "day" if unit == "day" and not vague else "")


_SPREAD = {"fortnight": "week", "year": "half", "decade": "year"}


def latest(when: When, day: date, *, ended: bool = False) -> Days:
    """The last occurrence to have begun by `day`, or to have `ended` before it."""
    return _search(when, day, -1, lambda days: days[ended] <= day)


def earliest(when: When, day: date) -> Days:
    """The first occurrence to begin on or after `day`."""
    return _search(when, day, 1, lambda days: days[0] >= day)


def _search(when: When, day: date, direction: int, fits: Callable[[Days], bool]) -> Days:
    # An occurrence can spill out of its cycle, as winter does, so the search starts one cycle early.
    for step in range(-1, _CYCLES_SEARCHED):
        try:
            days = when.locate(add(day, step * direction, when.cycle))
        except IMPOSSIBLE:
            continue
        if fits(days):
            return days
    raise ValueError("The date never occurs.")


def through(first: When, last: When) -> When:
    """From one date to another. The end that says more, such as the year, places the other."""
    if _CYCLE_RANK[first.cycle] < _CYCLE_RANK[last.cycle]:
        return last.derive(lambda days: (latest(first, days[1] - DAY)[0], days[1]))
    if last.cycle:
        return first.derive(lambda days: (days[0], earliest(last, days[0])[1]))
    return When(lambda today: (first.locate(today)[0], last.locate(today)[1]), relative=first.relative or last.relative)
