"""Dates counted from today or from another date."""

from datetime import date

from xinhu.language.dates.chart import rule
from xinhu.language.dates.days import DAY, Days, add, lasting
from xinhu.language.dates.when import (
    TODAY,
    Length,
    When,
    away_from,
    calendar_unit,
    days_of_week,
    earliest,
    latest,
    within,
)

_HALF_OF = {"year": Length(6, "month"), "month": Length(15, "day")}


@rule("<days_from_today>")
def near_day(days_from_today: int) -> When:
    return calendar_unit("day", days_from_today)


@rule("<years_from_today>")
def near_year(years_from_today: int) -> When:
    return calendar_unit("year", years_from_today)


@rule("<step> 个? <unit>", "<step> 一 个? <unit>", "<step> [kind_of_unit] <unit>")
def near_unit(step: int, unit: str) -> When | None:
    return calendar_unit(unit, step) if unit in ("week", "month", "quarter", "year") else None


@rule("the? following <unit>", "the_next <unit>")
def following_unit(unit: str) -> When | None:
    return near_unit(1, unit)


@rule("<unit> before last")
def unit_before_last(unit: str) -> When | None:
    return near_unit(-2, unit)


@rule("<unit> after next")
def unit_after_next(unit: str) -> When | None:
    return near_unit(2, unit)


@rule("<step> 个? <weekend>")
def near_weekend(step: int, weekend: tuple[int, bool]) -> When:
    return within(calendar_unit("week", step), days_of_week(weekend[0], 2))


@rule("<count> <weekend> ago")
def weekends_ago(count: int, weekend: tuple[int, bool]) -> When:
    return near_weekend(-count, weekend)


@rule("this? past|previous <date:weekly>", "this? past <date:yearly>", "last <date:weekly>", "last <date:yearly>")
def last_occurrence(date: When) -> When:
    return When(lambda today: latest(date, today, ended=True), date.grain, relative=True)


@rule("this? coming|upcoming <date:weekly>", "this? coming|upcoming <date:yearly>", "next|following <date:yearly>")
def next_occurrence(date: When) -> When:
    return When(lambda today: earliest(date, today + DAY), date.grain, relative=True)


@rule("next|following <weekly>", "the_next <weekly>", "the following <weekly>")
def in_next_week(weekly: When) -> When:
    return within(calendar_unit("week", 1), weekly)


@rule("this <when:weekly>", "this <when:yearly>", "这 个 <when:yearly>")
def this_occurrence(when: When) -> When:
    def locate(today: date) -> Days:
        begun = latest(when, today)
        return begun if today < begun[1] else when.locate(today)

    return When(locate, when.grain, relative=True)


@rule("<count> -|多? <unit:measure>", "<count> 个 多? <unit>", gives="length")
def counted(count: int, unit: str) -> Length:
    return Length(count, unit)


@rule("<few> 个? <unit>", gives="length")
def uncounted(few: int, unit: str) -> Length:
    return Length(few, unit, vague=True)


@rule("half a <unit>", "半 个? 多? <unit>", "<count> 个 半 <unit>", "<count> <unit:measure> 半", gives="length")
@rule("<count> and a half <unit>", "<count> <unit> and a half", gives="length")
def with_half(unit: str, count: int = 0) -> Length | None:
    half = _HALF_OF.get(unit)
    return half and Length(half.amount * (2 * count + 1), half.unit)


@rule("<length> 多? <away>")
def away_from_today(length: Length, away: int) -> When:
    return away_from(TODAY, length, away)._replace(tense=away)


@rule("in <length>", "再? 过 <length>")
def ahead(length: Length) -> When:
    return away_from_today(length, 1)


@rule("前 <few> 个? <unit>", "前 两 天")
def a_few_back(few: int = 2, unit: str = "day") -> When:
    return away_from_today(uncounted(few, unit), -1)


@rule("<rolling> 的|这? <length>", "the? <rolling:step> <length>", "the following <length>")
def rolling_length(length: Length, rolling: int = 1) -> When | None:
    amount = length.amount * (2 if length.vague and length.unit == "day" else 1)
    if length.unit == "quarter" and abs(rolling) == 1:
        first = calendar_unit("quarter", 1 if rolling > 0 else -amount)
        return first.derive(lambda days: lasting(days[0], amount, "quarter"))
    if rolling == -1:
        return When(lambda today: (add(today, -amount, length.unit), today + DAY), relative=True)
    return When(lambda today: lasting(today + DAY, amount, length.unit), relative=True) if rolling == 1 else None


@rule("前 <length>")
def rolling_back(length: Length) -> When | None:
    # 前几天 and 前两天 are "the other day", which leaves out today.
    return None if length.vague or length == Length(2, "day") else rolling_length(length, -1)


@rule("the <count> <rolling:step> <unit>", "the? <count> <rolling> <unit>")
def rolling_units(count: int, rolling: int, unit: str) -> When | None:
    return rolling_length(Length(count, unit), rolling)


@rule("the|this? past <unit>", "the_last|the_previous <unit>")
def rolling_unit(unit: str) -> When | None:
    # "The previous day" counts from a point in a story, not from today.
    return None if unit == "day" else rolling_length(Length(1, unit), -1)


@rule("<rolling> <count> 月")
def rolling_months(rolling: int, count: int) -> When | None:
    return rolling_length(Length(count, "month"), rolling)


@rule("<rolling> <count> 日")
def rolling_days(rolling: int, count: int) -> When | None:
    return rolling_length(Length(count, "day"), rolling)


@rule("<length> <side> the? <date>", "<length> from <date:a_day>")
def away_from_date(length: Length, date: When, side: int = 1) -> When:
    return away_from(date, length, side)


@rule("<date> 的? <side> <length>")
def beside_date(date: When, side: int, length: Length) -> When | None:
    """春节前三天 leads up to the holiday, while 三月的前三天 opens the month."""
    if side < 0 and date.grain in ("month", "year"):
        return None
    return away_from(date, length, side)


@rule("the|last|the_last? <unit> <side> the? <date>")
def unit_beside(unit: str, side: int, date: When) -> When:
    grain = "day" if unit == "day" else ""
    return date.derive(lambda days: lasting(add(days[0], -1, unit) if side < 0 else days[1], 1, unit), grain)


@rule("the|last|the_last? <weekly> <side> the? <date>", "<date> <side> 的 <weekly>")
def weekday_beside(weekly: When, side: int, date: When) -> When:
    if side < 0:
        return date.derive(lambda days: latest(weekly, days[0], ended=True), weekly.grain)
    return date.derive(lambda days: earliest(weekly, days[1]), weekly.grain)


@rule("<a_year> 的? 今天", "this day <a_year>", "today <a_year>")
def same_day_in(a_year: When) -> When:
    def locate(today: date) -> Days:
        return lasting(add(today, a_year.locate(today)[0].year - today.year, "year"))

    return When(locate, "day", relative=True)
