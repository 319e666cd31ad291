"""Parts of a period: its beginning, its last week, its second Monday."""

import datetime

from xinhu.language.dates.chart import rule
from xinhu.language.dates.days import DAY, Days, add, lasting, nth_weekday, part_of
from xinhu.language.dates.when import Length, When, calendar_unit, days_of_week, latest, within

_TENSE_OF = {"early": -1, "late": 1}


@rule("the? <part:part_before> -? <date>", "the? <part:part_before> the <date>", "<date> 的? 年|月? <part:part_after>")
def part_of_date(part: str, date: When) -> When | None:
    return None if date.grain == "day" else date.derive(lambda days: part_of(days, part))


@rule("the? <part:part_before> the|-? <unit>", "<unit> <part:part_after>")
def part_of_unit(part: str, unit: str) -> When | None:
    if unit not in ("week", "month", "year"):
        return None
    whole = calendar_unit(unit, 0)._replace(cycle=unit, relative=unit != "year")
    return whole.derive(lambda days: part_of(days, part))._replace(doubt="bare_unit", tense=_TENSE_OF.get(part, 0))


@rule("<ordinal>", "第 <ordinal:count>", "last|final", "the_last", "最后 一", gives="nth")
def nth(ordinal: int = -1) -> int:
    return ordinal


@rule("the? <nth> <unit> of|in the? <date>", "<date> 的? <nth> 个? <unit>")
def nth_unit(nth: int, unit: str, date: When) -> When | None:
    def pick(days: Days) -> Days:
        start, end = lasting(add(days[1], -1, unit) if nth < 0 else add(days[0], nth - 1, unit), 1, unit)
        return start, min(end, days[1])

    if unit == "week" and date.grain == "year" and nth > 0:
        return within(date, numbered_week(nth))
    return None if date.grain == "day" else date.derive(pick, unit if unit != "week" else "")


@rule("the? <nth> <weekly> of|in the? <date>", "<date> 的? <nth> 个 <weekly>")
def nth_weekly(nth: int, weekly: When, date: When) -> When | None:
    def pick(days: Days) -> Days:
        start, end = weekly.locate(nth_weekday(days, weekly.locate(days[0])[0].weekday(), nth))
        return start, end if start < days[1] else start

    return None if date.grain == "day" else date.derive(pick, weekly.grain)


@rule("the? first <length> of the? <date>", "<date> 的? 头 <length>", "<date:a_year> 的? 前 <length>")
@rule("<date:a_month> 的? 前 <length>")
def opening(length: Length, date: When) -> When:
    return date.derive(lambda days: lasting(days[0], length.amount, length.unit))


@rule("last|final|the_last <length> of the? <date>", "<date> 的? 最后 <length>")
def closing(length: Length, date: When) -> When:
    return date.derive(lambda days: (add(days[1], -length.amount, length.unit), days[1]))


@rule("the? week of the? <a_day>", "<a_day> 那|这 一? 周")
def week_of(a_day: When) -> When:
    return a_day.derive(lambda days: calendar_unit("week", 0).locate(days[0]), "week")


@rule("the? weekend of the? <a_day>", "<a_day:holiday_date> weekend")
def weekend_of(a_day: When) -> When:
    """The weekend nearest to a day."""
    return a_day.derive(lambda days: latest(days_of_week(5, 2), days[0] + 3 * DAY))


@rule("week <count> of|in|, <a_year>", "<a_year> week <count>")
def week_in_year(count: int, a_year: When) -> When:
    return within(a_year, numbered_week(count))


def numbered_week(number: int) -> When:
    return When(lambda day: lasting(datetime.date.fromisocalendar(day.year, number, 1), 1, "week"), "week", "year")


@rule("<step> 半 周")
def half_week(step: int) -> When | None:
    half = "first_half" if step < 0 else "second_half"
    return part_of_date(half, calendar_unit("week", 0)) if abs(step) == 1 else None
