"""Word lists and patterns, kept as data with Chinese and English side by side."""

import re
import tomllib
from functools import cache, reduce
from importlib.resources import files
from operator import getitem
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("xinhu.language") / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def words_of(name: str, key: str) -> list[str]:
    """The whitespace-separated entries under `key`, in every language."""
    return [word for text in load(name)[key].values() for word in text.split()]


def unspaced_of(name: str, key: str) -> re.Pattern[str]:
    """The entries under `key` that no spaces set apart in a text, as a pattern that prefers the longest."""
    words = (word for word in words_of(name, key) if not word.isascii())
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


def pattern_of(name: str, key: str) -> str:
    """The regular expressions under `key`, in every language, as one alternation."""
    return "|".join(f"(?:{pattern})" for pattern in reduce(getitem, key.split("."), load(name)).values())


@cache
def regex_of(name: str, key: str) -> re.Pattern[str]:
    return re.compile(pattern_of(name, key), re.IGNORECASE | re.VERBOSE)


def regexes_of(name: str, key: str) -> dict[str, re.Pattern[str]]:
    """`regex_of` each table under `key`."""
    return {part: regex_of(name, f"{key}.{part}") for part in load(name)[key]}
