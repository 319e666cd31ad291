"""Stretches from one date to another."""

import datetime

from xinhu.language.dates.chart import rule
from xinhu.language.dates.days import DAY, Days
from xinhu.language.dates.grammar.named import day_in_month, day_of_month, numbered_month, year
from xinhu.language.dates.when import TODAY, When, calendar_unit, latest, through

_LONGEST_RUN_OF_YEARS = 15


@rule(
    "from|从 the? <first:date> [to] the? <last:date>", "between the? <first:date> and|- the? <last:date>", gives="range"
)
@rule("<first:date> 和|与 <last:date> 之间", gives="range")
def announced_range(first: When, last: When) -> When:
    return through(first, last)._replace(doubt="ordinal" if last.doubt == "ordinal" and first.doubt else "")


@rule("<first:date> [to] the? <last:date>", gives="range")
def bare_range(first: When, last: When) -> When | None:
    # "Dec-2018" is one month.
    if last.doubt == "year":
        return None
    if first.doubt and last.doubt:
        return through(first, last)._replace(doubt="" if first.doubt == last.doubt == "month" else first.doubt)
    # "I gave it yesterday to April" names a person.
    return None if last.doubt == "month" and first.grain == "day" else through(first, last)


@rule("<month> <first:day_number> [to] <last:day_number> [day_mark]?")
@rule("<first:day_number> [to] the? <last:day_number> of? <month>")
@rule("between <month> <first:day_number> and <last:day_number>")
@rule("between the? <first:day_number> and the? <last:day_number> of? <month:a_month>")
@rule("from the? <first:day_number> [to] the? <last:day_number> of? <month:a_month>")
def days_in_month(month: When, first: int, last: int) -> When | None:
    return through(day_in_month(month, first), day_of_month(last)) if first < last else None


@rule("<first:day_number> [to] <last:day_number> [day_mark]")
def numbered_days(first: int, last: int) -> When | None:
    return through(day_of_month(first), day_of_month(last)) if first < last else None


@rule("<first:month_number> [to] <last:month_number> 月 份?")
def numbered_months(first: int, last: int) -> When:
    return through(numbered_month(first), numbered_month(last))


@rule("since the? <date>", "自|自从|从? <date> 以来|至今", "from|从|自? <date> [to] now|现在|目前", gives="range")
def until_today(date: When) -> When:
    def locate(today: datetime.date) -> Days:
        start, end = latest(date, today) if date.cycle else date.locate(today)
        return start, today + DAY if start <= today else end

    return When(locate, relative=True, doubt="ordinal" if date.doubt == "ordinal" else "")


@rule("between now and the? <date>", "from|从? now|现在 [to] the? <date>", gives="range")
def from_today(date: When) -> When:
    return through(TODAY, date)


@rule("the? rest|remainder of the|this <unit>", gives="range")
def rest_of_unit(unit: str) -> When | None:
    return None if unit == "day" else through(TODAY, calendar_unit(unit, 0))


@rule("<first:likely_year> [to] <last:likely_year> 年?", gives="range")
def years(first: int, last: int) -> When | None:
    return through(year(first), year(last)) if 0 < last - first <= _LONGEST_RUN_OF_YEARS else None


@rule("<unit> to date", gives="range")
def unit_to_date(unit: str) -> When:
    return through(calendar_unit(unit, 0), TODAY)
