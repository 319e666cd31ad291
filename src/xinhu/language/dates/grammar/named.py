"""Dates called by their names or numbers: years, months, days, seasons and holidays."""

from datetime import date

from xinhu.language.dates.chart import rule
from xinhu.language.dates.days import Days, lasting
from xinhu.language.dates.holidays import Holiday, lunar_day
from xinhu.language.dates.lexicon import full_year
from xinhu.language.dates.when import When, days_of_week, months_of_year, within

# A word's number, and whether the word has other meanings.
_Name = tuple[int, bool]


@rule("<number:year_number> 年|年度", "the? [kind_of_unit]? year of? <number:year_number>")
def year(number: int) -> When:
    return When(lambda _: lasting(date(number, 1, 1), 1, "year"), "year")


@rule("<number:likely_year>")
def bare_year(number: int) -> When:
    return year(number)._replace(doubt="year")


@rule("<short_year> 年 <yearly>")
def in_short_year(short_year: int, yearly: When) -> When:
    return within(year(full_year(short_year)), yearly)


@rule("<padded_year> 年")
def padded_year_alone(padded_year: int) -> When:
    return year(full_year(padded_year))


@rule("<number:likely_year> -|/ <month>", "<number:likely_year> -|/ <month> -|/ <day_number>")
def year_first(number: int, month: When, day_number: int | None = None) -> When:
    return within(year(number), month if day_number is None else day_in_month(month, day_number))


@rule("<decade_number>", "<decade_number:likely_year> [era]")
def decade(decade_number: int) -> When:
    return When(lambda _: lasting(date(decade_number, 1, 1), 1, "decade"))


@rule("<short_decade> [era]")
def last_century_decade(short_decade: int) -> When:
    return decade(1900 + short_decade)


@rule("<month_name>", gives="month")
def named_month(month_name: _Name) -> When:
    return months_of_year(month_name[0], 1, "month", "month" if month_name[1] else "")


@rule("<month_number> 月 份?", gives="month")
def numbered_month(month_number: int) -> When:
    return months_of_year(month_number, 1, "month")


@rule("<month>")
def whole_month(month: When) -> When:
    return month


@rule("<day_number> [day_mark]")
def day_of_month(day_number: int) -> When:
    return When(lambda day: lasting(day.replace(day=day_number)), "day", "month")


@rule("<ordinal>")
def bare_ordinal(ordinal: int) -> When:
    return day_of_month(ordinal)._replace(doubt="ordinal")


@rule(
    "<month> -|/|the? <day_number>",
    "<day_number> of|-|/? <month>",
    "<day_number:ordinal> day? of <month:a_month>",
    "<day_number:ordinal> <month:a_month>",
    "<month:a_month> 的? <day_number> [day_mark]",
)
def day_in_month(month: When, day_number: int) -> When:
    return month.derive(lambda days: lasting(days[0].replace(day=day_number)), "day")


@rule("<digits>")
def in_digits(digits: tuple[int | None, int, int | None]) -> When:
    year_number, month, day = digits
    yearly = numbered_month(month) if day is None else day_in_month(numbered_month(month), day)
    return yearly._replace(doubt="digits") if year_number is None else within(year(year_number), yearly)


@rule("<weekday_name>")
def named_weekday(weekday_name: _Name) -> When:
    return days_of_week(weekday_name[0], 1, "weekday" if weekday_name[1] else "")


@rule("周|星期|礼拜 <weekday_number>", "周|星期|礼拜 日|天")
def numbered_weekday(weekday_number: int = 7) -> When:
    return days_of_week(weekday_number - 1, 1)


@rule("<a_week> <weekday_number>", "<a_week> 日|天")
def weekday_in_week(a_week: When, weekday_number: int = 7) -> When:
    return within(a_week, numbered_weekday(weekday_number))


@rule("<weekend>")
def whole_weekend(weekend: _Name) -> When:
    return days_of_week(weekend[0], 2, "weekend" if weekend[1] else "")


@rule("<season>")
def whole_season(season: _Name) -> When:
    return months_of_year(season[0], 3, "season", "season" if season[1] else "")


@rule("<number:quarter_name>", "第? <number:count> 季度", "第 <number:count> 个 季度", "<number:ordinal> quarter")
def quarter(number: int) -> When | None:
    return months_of_year(3 * number - 2, 3, "quarter") if number <= 4 else None


@rule("<half_name>")
def half_year(half_name: _Name) -> When:
    return months_of_year(6 * half_name[0] - 5, 6, "half", "year" if half_name[1] else "")


@rule("<holiday>")
@rule("<holiday>", gives="holiday_date")
def holiday_itself(holiday: Holiday) -> When:
    grain = "day" if holiday.days == 1 else ""
    return When(lambda day: lasting(holiday.start_in(day.year), holiday.days), grain, "year")


@rule("<holiday> [break]")
def holiday_break(holiday: Holiday) -> When:
    return When(lambda day: lasting(holiday.start_in(day.year), max(holiday.days, holiday.break_days)), "", "year")


@rule(
    "农历|阴历? <month:lunar_month> 初? <day_number>",
    "农历|阴历 <month:month_number> 月 初? <day_number> [day_mark]?",
    "<month:month_number> 月 初 <day_number>",
)
def lunar_date(month: int, day_number: int) -> When:
    return When(lambda day: lasting(lunar_day(day.year, month, day_number)), "day", "year")


@rule("<outer:a_year> 的? <inner:yearly>", "<inner:yearly> ,|of|-|/|in? <outer:a_year>")
def in_year(outer: When, inner: When) -> When | None:
    return None if outer.cycle else within(outer, inner)


@rule("<outer:a_week> 的|on? <inner:weekly>", "<inner:weekly> of? <outer:a_week>")
def in_week(outer: When, inner: When) -> When:
    return within(outer, inner)


@rule(
    "this|next|last? [weekday_name] ,|-? the? <a_day>",
    "<a_day> ,? [weekday_name]",
    "<a_day> 周|星期|礼拜 [weekday_number]",
)
@rule("<a_day> 周|星期|礼拜 日|天")
def beside_its_weekday(a_day: When) -> When | None:
    return None if a_day.relative or a_day.doubt == "ordinal" else a_day._replace(doubt="")


@rule("<weekday_name> ,? the? <ordinal>")
def weekday_and_ordinal(weekday_name: _Name, ordinal: int) -> When:
    def locate(day: date) -> Days:
        if (day := day.replace(day=ordinal)).weekday() != weekday_name[0]:
            raise ValueError("The day falls on another weekday in this month.")
        return lasting(day)

    return When(locate, "day", "month")
