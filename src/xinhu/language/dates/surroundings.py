"""What the words around a date say about it: whether it is one, and which way it points."""

import re
from functools import cache

from xinhu.language.wordlists import load

_LEAD_WIDTH = 18
_CLAUSE_REACH = 60
_CLAUSE_END = re.compile(r"[,.;!?。\n]")


def is_date(text: str, start: int, end: int, doubt: str) -> bool:
    reach = max(start - _LEAD_WIDTH, 0)
    before, after = _vetoes()
    if before.search(text, reach, start) or after.match(text, end):
        return False
    if not doubt:
        return True
    before, after = _company(doubt)
    return bool(before.search(text, reach, start) and after.match(text, end))


def tense_around(text: str, start: int, end: int) -> int:
    """-1 in a clause about the past, 1 in one about the future, 0 if it shows neither or both."""
    before = _CLAUSE_END.split(text[max(start - _CLAUSE_REACH, 0) : start])[-1]
    after = _CLAUSE_END.split(text[end : end + _CLAUSE_REACH], maxsplit=1)[0]
    clause = f"{before}\n{after}"
    return shows("future_tense", clause) - shows("past_tense", clause)


def shows(key: str, text: str) -> bool:
    """Whether lower-case `text` matches a pattern under `key`, in either language."""
    return bool((not text.isascii() and _pattern(key, "zh").search(text)) or _pattern(key, "en").search(text))


@cache
def _pattern(key: str, language: str) -> re.Pattern[str]:
    return _compile(load("dates")[key][language])


@cache
def _vetoes() -> tuple[re.Pattern[str], re.Pattern[str]]:
    entry = load("dates")["vetoes"]
    return _compile(rf"{entry['before']}\Z"), _compile(entry["after"])


@cache
def _company(doubt: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    entry = load("dates")["doubts"][doubt]
    return _compile(rf"{entry['before']}\ ?\Z"), _compile(entry["after"])


def _compile(source: str) -> re.Pattern[str]:
    # In ASCII mode \b also fires between a Chinese character and a Latin letter.
    return re.compile(source, re.VERBOSE | re.ASCII)
