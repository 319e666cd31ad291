"""When a reminder is due. A time is read whole or refused, since half of one is a wrong one."""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from xinhu.errors import InputError
from xinhu.language.clock import Clock, Words, groups_of, number, regex, take_clock, take_length
from xinhu.language.dates import find_periods
from xinhu.language.script import fold
from xinhu.language.wordlists import load

_DAY = timedelta(days=1)
_LONGEST = 200
_DAYS_SEARCHED = 100
_WEEKDAYS = "mon|一", "tue|二", "wed|三", "thu|四", "fri|五", "sat|六|末|weekend", "sun|日|天"
_RANGE = re.compile(r"[到至-]| to | through ")
_EXAMPLES = "Try: tomorrow 3pm, in 2 hours, every Monday 9am, 下周五, 2027-03-05T15:00."


@dataclass(frozen=True, slots=True)
class Due:
    at: datetime
    schedule: str | None = None
    """If it repeats, words from which `due_of` reads the next time."""


def due_of(text: str, now: datetime) -> Due:
    """For a text that is a time and nothing else. A day with no hour is its beginning."""
    folded = " ".join(fold(text[: _LONGEST + 1]).split())
    try:
        if len(text) > _LONGEST:
            raise InputError(f"is longer than {_LONGEST} characters")
        due = _exact(folded, now) or _whole(folded, now)
        if due.at < datetime.combine(now.date(), time(), now.tzinfo):
            raise InputError(f"is {due.at:%Y-%m-%d}, which has passed")
    except InputError as error:
        raise InputError(f"{text[:60]!r} {error}. {_EXAMPLES}") from None
    return due


def due_within(sentence: str, now: datetime) -> Due | None:
    """For a folded sentence. Raises InputError if it has a time that cannot be read whole."""
    due = _read(words := _words(sentence), now, alone=False)
    if due and (unread := regex("unread").search(words.rest)):
        raise InputError(f"has words that are not understood: {unread[0]!r}")
    return due


def _exact(folded: str, now: datetime) -> Due | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(folded)
        return Due(moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo))
    return None


def _whole(folded: str, now: datetime) -> Due:
    if not (due := _read(words := _words(folded), now, alone=True)):
        known = regex("unread").search(words.text)
        raise InputError(f"has words that are not understood: {known[0]!r}" if known else "is no time")
    if unread := " ".join(regex("filler").sub(" ", words.rest).split()):
        raise InputError(f"has words that are not understood: {unread!r}")
    return Due(due.at, folded) if due.schedule else due


def _words(folded: str) -> Words:
    text = folded.lower()
    for known in load("due")["spellings"]:
        text = regex(f"spellings.{known}").sub(known, text)
    return Words(text)


def _read(words: Words, now: datetime, *, alone: bool) -> Due | None:
    wait = take_length(words, "after_a_while")
    if wait is not None and (wait % _DAY or not wait):
        return Due(now + wait)
    ahead = take_length(words, "ahead") or -(take_length(words, "behind") or timedelta())
    cycle = next(((name, found[0]) for name in load("due")["cycles"] if (found := words.take(f"cycles.{name}"))), None)
    undated = words.rest
    clock = take_clock(words)
    if cycle:
        days = _days_of_cycle(*cycle, words, now.date())
        moments = (_moments(day, clock, now)[0] - ahead for day in days)
        if first := next((moment for moment in moments if moment > now), None):
            return Due(first, words.read())
        raise InputError("does not say on which day it repeats")
    dated = _with_parts(words, undated)
    days = [now.date() + wait] if wait is not None else _named_days(words, dated, now.date(), alone=alone)
    if not clock:
        return Due(_moments(days[0], None, now)[0] - ahead) if days else None
    return Due(_first_to_come(days or [now.date(), now.date() + _DAY], clock, now) - ahead)


def _with_parts(words: Words, undated: str) -> str:
    """What is left, and again any word such as "tonight", which is a day as well as a part of one."""
    text = words.rest
    for found in regex("day_and_part").finditer(undated):
        text = text[: found.start()] + found[0] + text[found.end() :]
    return text


def _moments(day: date, clock: Clock | None, now: datetime) -> list[datetime]:
    start = datetime.combine(day, time(), now.tzinfo)
    return [start + each for each in clock.times] if clock else [start]


def _first_to_come(days: list[date], clock: Clock, now: datetime) -> datetime:
    for day in days:
        for moment in _moments(day, clock, now):
            if moment >= now.replace(second=0, microsecond=0):
                return moment
        # "Tonight", said in the evening.
        if clock.until and now < (end := datetime.combine(day, time(), now.tzinfo) + clock.until):
            return min(now + timedelta(hours=1), end)
    raise InputError(f"is {moment:%Y-%m-%d %H:%M}, which has passed")


def _named_days(words: Words, text: str, today: date, *, alone: bool) -> list[date]:
    """The first day that is named, and if that is today and comes round again, as "Saturday" does, the next."""
    # Alone, "Fri" and "the 15th" need no word before them to be dates.
    lead = "by " * alone
    text = lead + text
    if not (periods := find_periods(text, today, "coming")):
        return []
    period = periods[0]
    named = text[slice(*period.span)]
    words.strike(max(period.span[0] - len(lead), 0), period.span[1] - len(lead))
    if regex("end").search(named):
        under_way = [
            each for each in find_periods(text, today, "past") if each.span == period.span and each.end > today
        ]
        period = under_way[0] if under_way else period
    if regex("end").search(named) or period.start < today < period.end:
        day = period.end - _DAY
    elif regex("middle").search(named):
        day = period.start + (period.end - period.start - _DAY) // 2
    else:
        day = period.start
    later = find_periods(text, today + _DAY, "coming")[:1] if day == today == period.start else []
    return [day, *(each.start for each in later if each.start > today + _DAY)]


def _days_of_cycle(cycle: str, said: str, words: Words, today: date) -> Iterable[date]:
    days = (today + ahead * _DAY for ahead in range(_DAYS_SEARCHED))
    if cycle == "year":
        return _named_days(words, words.rest, today, alone=True)
    if cycle == "month":
        if not (found := words.take("day_of_month")):
            return []
        wanted = _day_of_month(groups_of(found)[0])
        return (day for day in days if wanted <= 31 and day.day == min(wanted, monthrange(day.year, day.month)[1]))
    weekdays = [place for place, name in enumerate(_WEEKDAYS) if re.search(name, said)]
    if cycle != "week":
        weekdays = list(range(7 if cycle == "day" else 5))
    elif weekdays and _RANGE.search(said):
        first, *_, last = sorted(weekdays * 2, key=lambda place: re.split(_WEEKDAYS[place], said)[0])
        weekdays = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    return (day for day in days if day.weekday() in weekdays)


def _day_of_month(word: str) -> int:
    if word in ("last", "end", "底", "末", "最后"):
        return 31
    return 1 if word in ("first", "start", "beginning", "初") else int(number(word))
