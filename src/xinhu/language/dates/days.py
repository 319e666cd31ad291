"""Calendar arithmetic. A day that does not exist raises one of `IMPOSSIBLE`."""

from calendar import monthrange
from datetime import date, timedelta

# The first day, and the day after the last.
Days = tuple[date, date]

DAY = timedelta(1)
IMPOSSIBLE = (ValueError, OverflowError)
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120}


def add(day: date, count: int, unit: str) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(count * _DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS_IN[unit], 12)
    return date(year, month + 1, day.day if day.day <= 28 else min(day.day, monthrange(year, month + 1)[1]))


def lasting(start: date, count: int = 1, unit: str = "day") -> Days:
    return start, add(start, count, unit)


def start_of(unit: str, day: date) -> date:
    """The first day of the calendar week, month, quarter or year that holds `day`."""
    if unit in _DAYS_IN:
        return day if unit == "day" else day - timedelta(day.weekday())
    return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)


def nth_weekday(days: Days, weekday: int, nth: int) -> date:
    """The `nth` such weekday among `days`, or for -1 the last."""
    start, end = days
    if nth < 0:
        return end - timedelta((end.weekday() - weekday - 1) % 7 + 1)
    return start + timedelta((weekday - start.weekday()) % 7 + 7 * (nth - 1))


def part_of(days: Days, part: str) -> Days:
    """A third or a half, cut at whole months in a long period and at tens of days in a month."""
    start, end = days
    length = (end - start).days
    pieces, index = _PARTS[part]
    if length > 80 and start.day == 1 and (months := round(length / 30.4)) % pieces == 0:
        size, unit = months // pieces, "month"
    else:
        size, unit = (30 if 28 <= length <= 31 else length) // pieces, "day"
    if size == 0:
        return days
    return add(start, index * size, unit), end if index == pieces - 1 else add(start, (index + 1) * size, unit)


_PARTS = {"early": (3, 0), "middle": (3, 1), "late": (3, 2), "first_half": (2, 0), "second_half": (2, 1)}
