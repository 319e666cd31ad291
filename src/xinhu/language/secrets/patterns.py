"""The shapes, leads and word lists of `data/secrets.toml`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from xinhu.language.wordlists import load


@dataclass(frozen=True, slots=True)
class Rule:
    cues: tuple[str, ...]
    pattern: re.Pattern[str]
    judge: str | None
    """None for a shape. For a lead, which judge decides on the value after it."""


@dataclass(frozen=True, slots=True)
class Knowledge:
    """The data file, compiled."""

    rules: tuple[Rule, ...]
    cues: frozenset[str]
    vendor_key: re.Pattern[str]
    words: dict[str, frozenset[str]]
    placeholder: re.Pattern[str]
    reference: re.Pattern[str]
    code: re.Pattern[str]
    clause_end: re.Pattern[str]
    inflected: re.Pattern[str]
    long_number: re.Pattern[str]
    card: re.Pattern[str]
    called_a_card: re.Pattern[str]
    called_an_id: re.Pattern[str]
    asks_for_one: re.Pattern[str]
    around_an_answer: re.Pattern[str]


@cache
def knowledge() -> Knowledge:
    data = load("secrets")
    words = {name: frozenset(lists["en"] + lists["zh"]) for name, lists in data["words"].items()}

    def compiled(pattern: str) -> re.Pattern[str]:
        return re.compile(re.sub(r"@(\w+)@", lambda name: _any_of(words[name[1]]), pattern), re.VERBOSE | re.ASCII)

    rules = [Rule(tuple(shape["cues"]), compiled(shape["pattern"]), None) for shape in data["shape"]]
    rules += [Rule(tuple(lead["cues"]), compiled(lead["pattern"]), lead["judge"]) for lead in data["lead"]]
    # Besides at the start of a word, a key may start after an escaped line break or a percent escape.
    word_start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-D]))"
    return Knowledge(
        rules=tuple(rules),
        cues=frozenset(cue for rule in rules for cue in rule.cues),
        vendor_key=compiled(f"{word_start}(?:{'|'.join(data['vendors'].values())})"),
        words=words,
        **{name: compiled(pattern) for name, pattern in data["values"].items()},
    )


def _any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words. Latin ones must stand alone; Chinese is written without spaces."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    latin = "|".join(re.escape(word) for word in ordered if word.isascii())
    chinese = "|".join(re.escape(word) for word in ordered if not word.isascii())
    initials = "".join(sorted({word[0] for word in ordered}))
    return f"(?=[{initials}])(?:(?<![a-z])(?:{latin})(?![a-z])|{chinese})"
