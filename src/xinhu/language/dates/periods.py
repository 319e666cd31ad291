"""Finding the dates in a text and settling which days they mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Literal

from xinhu.language.dates import grammar  # noqa: F401
from xinhu.language.dates.chart import Parser
from xinhu.language.dates.days import IMPOSSIBLE, Days
from xinhu.language.dates.surroundings import is_date, tense_around
from xinhu.language.dates.tokens import Tokenizer, lower
from xinhu.language.dates.when import When, earliest, latest

# How many times nearer a reading has to be to win against the tense of its clause.
_AGAINST_TENSE = 8
# A day listed after a date shares its month: 3月15日和16日.
_LISTED = re.compile("[和、及与或]?")
# In "this may work" and "step 2 may fail" only the small letter tells the verb from the month.
_MODAL_MAY = re.compile("(?<!ast|ext| of) may [a-z]")


@dataclass(frozen=True, slots=True)
class Period:
    start: date
    # The day after the last.
    end: date
    span: tuple[int, int]
    # A month, day, season or holiday named with no year and nothing relative.
    yearless: bool
    # Counted from today, like "yesterday" or 上周.
    relative: bool


def find_periods(text: str, today: date, lean: Literal["past", "nearest", "coming"] = "past") -> list[Period]:
    """The periods named in folded `text`, in order and not overlapping.

    Of the readings of an ambiguous date, "past" takes the latest that has begun by `today`, "coming" the first that
    begins on it or later, and "nearest" the nearest, allowing for the tense of its clause.
    """
    written, text = text, lower(text)
    periods: list[Period] = []
    for when, start, end in _expressions(written, text):
        # "I finished in three days" is a duration.
        if when.tense > 0 and not when.cycle and tense_around(text, start, end) < 0:
            continue
        yearless, relative = bool(when.cycle) and not when.relative, when.relative
        try:
            if not when.cycle:
                first, stop = when.locate(today)
            elif when.cycle == "month" and periods and _LISTED.fullmatch(text, periods[-1].span[1], start):
                first, stop = when.locate(periods[-1].start)
                yearless, relative = periods[-1].yearless, periods[-1].relative
            elif lean == "past":
                first, stop = latest(when, today)
            elif lean == "coming":
                first, stop = earliest(when, today)
            else:
                first, stop = _nearest(when, today, tense_around(text, start, end) or when.tense)
        except IMPOSSIBLE:
            continue
        if first < stop:
            periods.append(Period(first, stop, (start, end), yearless, relative))
    return periods


def names_a_date(text: str) -> bool:
    return any(_expressions(text, lower(text)))


def _expressions(written: str, text: str) -> Iterator[tuple[When, int, int]]:
    tokenizer, parser = _readers()
    for run in tokenizer.runs(text):
        taken = 0
        for index, found in enumerate(parser.longest_dates(run)):
            if found is None or index < taken:
                continue
            when, stop = found
            start, end = run[index][0], run[stop - 1][1]
            doubt = "modal" if _MODAL_MAY.match(written, max(end - 4, start)) else when.doubt
            accepted = is_date(text, start, end, doubt)
            if accepted:
                yield when, start, end
            if accepted or not doubt:
                taken = stop


def _nearest(when: When, today: date, tense: int) -> Days:
    behind = latest(when, today)
    if today < behind[1]:
        return behind
    ahead = earliest(when, today)
    since = ((today - behind[1]).days + 1) * (_AGAINST_TENSE if tense > 0 else 1)
    until = (ahead[0] - today).days * (_AGAINST_TENSE if tense < 0 else 1)
    return behind if since < until else ahead


@cache
def _readers() -> tuple[Tokenizer, Parser]:
    parser = Parser()
    return Tokenizer(parser.literals), parser
