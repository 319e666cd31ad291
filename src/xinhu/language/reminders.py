"""Reminders and promises in a person's words, and the moments that they name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Literal

from xinhu.language.dates import find_periods
from xinhu.language.own_words import own_sentences
from xinhu.language.script import fold, weight
from xinhu.language.terms import terms_of
from xinhu.language.traits import is_question
from xinhu.language.wordlists import regex_of
from xinhu.values import Details

_LONGEST = 320
_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", start=1)} | {"两": 2}


@dataclass(frozen=True, slots=True)
class Commitment:
    text: str
    kind: Literal["intention", "promise"]
    details: Details


def _find(name: str, folded: str) -> re.Match[str] | None:
    return regex_of("reminders", name).search(folded)


def commitments(message: str, now: datetime) -> Iterator[Commitment]:
    for sentence in map(str.strip, own_sentences(message)):
        folded = fold(sentence)
        if weight(sentence) > _LONGEST:
            continue
        if _find("asks", folded) and not _find("refuses", folded):
            due = moment_in(folded, now)
            if triggers := () if due else _occasion(folded):
                yield Commitment(sentence, "intention", Details(triggers=triggers))
            elif due and due > now:
                yield Commitment(sentence, "intention", Details(due=due))
        elif (promise := _find("promises", folded)) and not _is_idle(folded):
            details = Details(due=moment_in(folded, now), who="user", to_whom=promise["to"] or promise["zh_to"])
            yield Commitment(sentence, "promise", details)


def _is_idle(folded: str) -> bool:
    return is_question(folded) or regex_of("statements", "supposes").search(folded) is not None


def moment_in(text: str, now: datetime) -> datetime | None:
    """The coming moment that the text names. A day with no hour is its beginning."""
    folded = fold(text).strip()
    with suppress(ValueError):
        exact = datetime.fromisoformat(folded)
        return exact if exact.tzinfo else exact.replace(tzinfo=now.tzinfo)
    if span := _find("after_a_while", folded):
        unit = span["unit"] or span["zh_unit"]
        return now + timedelta(minutes=_number(span["count"] or span["zh_count"]) * (1 if unit[0] in "mM分" else 60))
    periods, hour = find_periods(folded, now.date(), "coming"), _time_of_day(folded)
    if not periods and hour is None:
        return None
    moment = datetime.combine(periods[0].start if periods else now.date(), hour or time(), now.tzinfo)
    return moment + timedelta(days=1) if not periods and moment < now else moment


def _time_of_day(folded: str) -> time | None:
    if not (found := _find("time_of_day", folded)):
        return None
    part = (found["half"] or found["part"] or found["zh_part"] or found["zh_only"] or "").lower()
    if not (written := found["hour"] or found["bare"] or found["zh_hour"]):
        return time(12 if part in ("noon", "中午") or "afternoon" in part or part == "下午" else 18)
    hour, minute = int(_number(written)), found["minute"] or found["minute24"] or found["zh_minute"] or "0"
    if part == "a":
        hour %= 12
    elif hour < 12 and (_find("later_in_day", part or folded) or (not part and not found["minute24"] and hour < 7)):
        hour += 12 * (part != "中午" or hour < 6)
    with suppress(ValueError):
        return time(hour, 30 if minute == "半" else int(minute))
    return None


def _number(word: str) -> float:
    if word.isdigit():
        return int(word)
    if word == "半" or word.isascii():
        return 1 if word.lower() in ("a", "an") else 0.5
    tens, ten, ones = word.rpartition("十")
    return bool(ten) * 10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones, 0)


def _occasion(folded: str) -> tuple[str, ...]:
    found = _find("occasion", folded)
    words = regex_of("reminders", "coming_up").sub(" ", next(filter(None, found.groups()))) if found else ""
    kept = " ".join(word for word in words.split() if terms_of(word))
    return (kept,) if kept else ()
