"""Times of day and lengths of time, taken out of a text so that what is not understood is left over."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from xinhu.errors import InputError
from xinhu.language.wordlists import load, pattern_of

_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_FRACTIONS = {"three quarters": 0.75, "quarter": 0.25, "half": 0.5, "半": 0.5, "couple": 2}
_NAMED_MINUTES = {"": 0, "半": 30, "half": 30, "一刻": 15, "quarter": 15, "a quarter": 15, "三刻": 45}
_SECONDS = {"s秒": 1, "m分": 60, "刻": 900, "h小钟": 3600, "d天": 86400, "w周星礼": 604800}
_HOURS_OF = {
    "midnight": (24, 24),
    "evening": (18, 24),
    "close": (17, 24),
    "afternoon": (12, 18),
    "noon": (12, 14),
    "morning": (6, 12),
    "dawn": (0, 6),
}
_HOUR = timedelta(hours=1)
# "Friday at midnight" is still Friday's.
_LAST_MINUTE = timedelta(hours=23, minutes=59)


@cache
def regex(key: str) -> re.Pattern[str]:
    return re.compile(_expanded(key), re.VERBOSE | re.ASCII)


def _expanded(key: str) -> str:
    return re.sub(r"@(\w+)@", lambda name: f"(?:{_expanded(name[1])})", pattern_of("due", key))


def groups_of(found: re.Match[str]) -> list[str]:
    return [group for group in found.groups() if group is not None]


class Words:
    """A folded text in lower case, from which each reader strikes what it has read."""

    def __init__(self, text: str) -> None:
        self.text = self.rest = text

    def take(self, key: str) -> re.Match[str] | None:
        if found := regex(key).search(self.rest):
            self.strike(*found.span())
        return found

    def strike(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + " " * (end - start) + self.rest[end:]

    def read(self) -> str:
        return " ".join(
            "".join(old if old != new else " " for old, new in zip(self.text, self.rest, strict=True)).split()
        )


@dataclass(frozen=True, slots=True)
class Clock:
    """Counted from the start of a day."""

    times: tuple[timedelta, ...]
    """Two for an hour that may be of the morning or of the evening."""
    until: timedelta | None = None
    """The end of a part of the day that is named with no hour."""


def take_clock(words: Words) -> Clock | None:
    parts = [(part, found) for part in _HOURS_OF if (found := regex(f"parts.{part}").search(words.text))]
    part, told = parts[0][0] if parts else "", _take_hour(words)
    for _, found in parts:
        words.strike(*found.span())
    if not told:
        hours = _HOURS_OF.get(part)
        return Clock((min(hours[0] * _HOUR, _LAST_MINUTE),), hours[1] * _HOUR) if hours else None
    written, minutes, half = told
    hour = int(number(written))
    if hour > (12 if half else 24) or minutes > 59:
        raise InputError("names no time of day that exists")
    is_exact = written.startswith("0") or hour > 12
    hours_meant = [hour] if is_exact and not half else _hours(hour, half, part)
    times = (timedelta(hours=each, minutes=minutes) for each in hours_meant)
    clock = tuple(_LAST_MINUTE if each == 24 * _HOUR else each for each in times)
    return Clock(clock[:1] if f"{written}:" in words.text else clock)


def _take_hour(words: Words) -> tuple[str, int, str] | None:
    if found := words.take("clock_from_hour"):
        minutes, way, hour, half = [*groups_of(found), ""][:4]
        return hour, _minutes(minutes) * (1 if way == "past" else -1), half
    if found := words.take("clock"):
        hour, minutes, half = [*groups_of(found), "", ""][:3]
        return hour, _minutes(minutes), half
    return None


def _hours(hour: int, half: str, part: str) -> list[int]:
    if part in ("evening", "midnight") and half != "p" and hour % 12 < 5:
        return [24 + hour % 12]
    if half:
        return [hour % 12 + 12 * (half == "p")]
    if part in ("dawn", "morning"):
        return [hour % 12 if part == "dawn" else hour]
    if part == "noon":
        return [hour + 12 * (hour < 6)]
    return [hour % 12 + 12] if part or hour % 12 < 7 else [hour, hour + 12]


def _minutes(word: str) -> int:
    return _NAMED_MINUTES[word] if word in _NAMED_MINUTES else int(number(word))


def take_length(words: Words, key: str) -> timedelta | None:
    if not (found := words.take(key)):
        return None
    seconds = 0.0
    for amount, half, unit, late_half in regex("one_length").findall(found[0]):
        each = next(size for initials, size in _SECONDS.items() if unit[0] in initials)
        seconds += (number(amount) + 0.5 * bool(half or late_half)) * each
    return timedelta(seconds=seconds)


def number(word: str) -> float:
    if word[0].isdigit():
        return float(word)
    if fraction := next((value for name, value in _FRACTIONS.items() if name in word), None):
        return fraction
    if word.isascii():
        names = load("dates")["numbers"]
        values = {name: value for value, name in enumerate(names["cardinals"].split(), start=1)} | names["tens"]
        return float(sum(values.get(name, 1) for name in re.split("[ -]", word)))
    hundreds, _, rest = word.rpartition("百")
    tens, ten, ones = rest.rpartition("十")
    return 100 * _DIGITS.get(hundreds, 0) + bool(ten) * 10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones[-1:], 0)
