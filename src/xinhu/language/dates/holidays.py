"""The day on which a holiday falls in a given year."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from xinhu.language.dates.days import lasting, nth_weekday

_LUNAR_YEARS = range(1900, 2101)


@dataclass(frozen=True, slots=True)
class Holiday:
    """An entry of [holidays] in dates.toml."""

    on: Sequence[int] = ()
    lunar: Sequence[int] = ()
    nth: Sequence[int] = ()
    term: int | None = None
    easter: bool = False
    offset: int = 0
    days: int = 1
    break_days: int = 1

    def start_in(self, year: int) -> date:
        if self.easter:
            day = _easter(year)
        elif self.term is not None:
            day = _solar_term(year, self.term)
        elif self.lunar:
            day = lunar_day(year, *self.lunar)
        elif self.nth:
            month, weekday, nth = self.nth
            day = nth_weekday(lasting(date(year, month, 1), 1, "month"), weekday, nth)
        else:
            day = date(year, *self.on)
        return day + timedelta(self.offset)


@lru_cache(maxsize=256)
def lunar_day(year: int, month: int, day: int) -> date:
    """The twelfth month falls in January or February, so it is taken from the lunar year before."""
    from borax.calendars.lunardate import LunarDate

    solar: date = LunarDate(_tabulated(year - (month == 12)), month, day).to_solar_date()
    return solar


def _solar_term(year: int, index: int) -> date:
    from borax.calendars.lunardate import TermUtils

    day: date = TermUtils.nth_term_day(_tabulated(year), index)
    return day


def _tabulated(year: int) -> int:
    if year not in _LUNAR_YEARS:
        raise ValueError(f"The lunar calendar has no table for {year}.")
    return year


def _easter(year: int) -> date:
    """The Sunday after the Gregorian calendar's paschal full moon."""
    century, golden = year // 100, year % 19
    moon = (century - century // 4 - (8 * century + 13) // 25 + 19 * golden + 15) % 30
    if moon == 29 or (moon == 28 and golden > 10):
        moon -= 1
    full_moon = date(year, 3, 21) + timedelta(moon)
    return full_moon + timedelta(7 - full_moon.isoweekday() % 7)
