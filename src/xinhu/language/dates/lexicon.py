"""What each word and number can stand for in a date."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from xinhu.language.dates.holidays import Holiday
from xinhu.language.wordlists import load

# A kind that the grammar can ask for, and the value that the word has as that kind.
Sense = tuple[str, Any]

_HAN_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")
_DIGIT_SEPARATOR = re.compile("[-/.]")
_YEARS = range(1900, 2100)


@cache
def nouns() -> dict[str, list[Sense]]:
    """Words that can carry a date. Their values come with whether the word is doubtful."""
    senses: dict[str, list[Sense]] = defaultdict(list)
    for word, kind, value in _entries("nouns"):
        senses[word.rstrip("?")].append((kind, value if kind not in _MAY_BE_DOUBTFUL else (value, word.endswith("?"))))
        if kind == "unit" and word not in load("dates")["numbers"]["not_counted_directly"]:
            senses[word].append(("measure", value))
    for entry in load("dates")["holidays"].values():
        holiday = Holiday(**{key: value for key, value in entry.items() if key not in ("en", "zh")})
        for word in _words(entry):
            senses[word].append(("holiday", holiday))
    return dict(senses)


_MAY_BE_DOUBTFUL = {"month_name", "weekday_name", "weekend", "season", "half_name"}


def modifiers() -> Iterator[tuple[str, Sense]]:
    for word, kind, value in _entries("modifiers"):
        yield word, (kind, value)
    for word, number, ordinal in _spelled_numbers():
        for sense in _ordinal_senses(number) if ordinal else [("count", number)]:
            yield word, sense


def _entries(table: str) -> Iterator[tuple[str, str, int | str]]:
    for kind, values in load("dates")[table].items():
        for value, entry in values.items():
            for word in _words(entry):
                yield word, kind, int(value) if value[-1].isdigit() else value


def _words(entry: dict[str, Any]) -> list[str]:
    return [word.replace("_", " ") for language in ("en", "zh") for word in entry.get(language, "").split()]


def _spelled_numbers() -> Iterator[tuple[str, int, bool]]:
    table = load("dates")["numbers"]
    yield from ((word, number, False) for word, number in table["tens"].items() if number > 20)
    yield from ((word, number, True) for word, number in table["round_ordinals"].items())
    for key, ordinal in (("cardinals", False), ("ordinals", True)):
        for number, word in enumerate(table[key].split(), 1):
            yield word, number, ordinal
            for tens in ("twenty", "thirty") if number < 10 else ():
                yield from ((f"{tens}{joint}{word}", table["tens"][tens] + number, ordinal) for joint in " -")


def _ordinal_senses(number: int) -> list[Sense]:
    return [("ordinal", number), ("day_number", number)] if 1 <= number <= 31 else []


def number_senses(word: str) -> list[Sense]:
    """The senses of "8", "8th", "1990s", "2024-03-15", 十五 or 二〇二五."""
    if word[-1] == "s":
        return [("decade_number", int(word[:4]))]
    if word[-1].isascii() and word[-1].isalpha():
        return _ordinal_senses(int(word[:-2]))
    if len(fields := _DIGIT_SEPARATOR.split(word)) > 1:
        return _digit_date_senses(fields)
    digits = word.translate(_HAN_DIGITS).replace("廿", "2十")
    tens, ten, ones = digits.partition("十")
    number = int(tens or 1) * 10 + int(ones or 0) if ten else int(digits)
    fits = {
        "count": digits[0] != "0" and number < 1000,
        "day_number": number < 100,
        "month_number": 1 <= number <= 12,
        "weekday_number": 1 <= number <= 6 and not word.isascii(),
        "year_number": len(digits) == 4 and 1000 <= number < 3000,
        "likely_year": number in _YEARS and len(digits) == 4,
        "short_year": len(digits) == 2 and not ten,
        "padded_year": len(digits) == 2 and digits[0] == "0",
        "short_decade": 20 <= number <= 90 and number % 10 == 0,
    }
    return [(kind, number) for kind, fitting in fits.items() if fitting]


def _digit_date_senses(fields: list[str]) -> list[Sense]:
    first, second, *rest = map(int, fields)
    if len(fields[0]) == 4:
        return [("digits", (first, second, rest[0] if rest else None))] if 1000 <= first < 3000 else []
    if len(fields[1]) == 4:
        return [("digits", (second, first, None))]
    month, day = (second, first) if first > 12 else (first, second)
    year = rest[0] if rest else None
    return [("digits", (full_year(year) if year is not None and year < 100 else year, month, day))]


def full_year(short: int) -> int:
    return short + (2000 if short < 50 else 1900)
