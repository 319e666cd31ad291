"""Which of a lorebook's entries a message calls up."""

import math
import re
from dataclasses import dataclass
from typing import Any

import regex

from xinhu.language.script import fold, storable
from xinhu.persona.characters import Data

_SLASHED = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)
_DECORATOR = re.compile(r"^@@.*\n?", re.MULTILINE)
# A card comes from a stranger, and a pattern can be written to run for ever.
_PATTERN_SECONDS, _MOST_PATTERNS = 0.005, 40
_LONGEST_KEY, _MOST_COPIES = 1000, 2000
_LEAST_REPEATS = re.compile(r"\{(\d+)|\)\+")
# Comments and verbose mode, which JavaScript's patterns lack, could hide a repeat.
_UNBOUNDED = re.compile(r"\{\d*,?\d{3}|\}[)?]*\{|\(\?(?:#|\w*x)")
_AND_ANY, _NOT_ALL, _NOT_ANY, _AND_ALL = range(4)


@dataclass(frozen=True, slots=True)
class Lore:
    text: str
    keys: list[str]
    secondary: list[str]
    logic: int
    constant: bool
    exact_case: bool
    whole_words: bool


def entries_of(data: Data) -> list[Lore]:
    """The enabled ones, those that matter most first."""
    entries = (data.get("character_book") or {}).get("entries", [])
    usable = (entry for entry in entries if entry.get("enabled") and "@@dont_activate" not in entry["content"])
    ordered = sorted(usable, key=lambda entry: (-_number(entry.get("priority")), _number(entry.get("insertion_order"))))
    return [lore for entry in ordered if (lore := _lore(entry)).text]


def called_up(entries: list[Lore], message: str) -> list[Lore]:
    folded, patterns = fold(message), iter(range(_MOST_PATTERNS))
    lowered = folded.casefold()

    def holds(key: str, lore: Lore) -> bool:
        if slashed := _SLASHED.fullmatch(key):
            return next(patterns, None) is not None and _matches(slashed[1], slashed[2], folded)
        text, key = (folded, fold(key)) if lore.exact_case else (lowered, fold(key).casefold())
        return key in text and not (
            lore.whole_words and key.isascii() and not re.search(rf"\b{re.escape(key)}\b", text)
        )

    def fires(lore: Lore) -> bool:
        if not any(holds(key, lore) for key in lore.keys):
            return False
        found = [holds(key, lore) for key in lore.secondary]
        return not found or {_NOT_ALL: not all(found), _NOT_ANY: not any(found), _AND_ALL: all(found)}.get(
            lore.logic, any(found)
        )

    return [lore for lore in entries if not lore.constant and fires(lore)]


def _matches(pattern: str, flags: str, text: str) -> bool:
    try:
        return (
            regex.search(pattern, text, regex.IGNORECASE if "i" in flags else 0, timeout=_PATTERN_SECONDS) is not None
        )
    except regex.error, TimeoutError, RecursionError, OverflowError, MemoryError:
        return False


def _lore(entry: Data) -> Lore:
    options = entry | (entry["extensions"] if isinstance(entry.get("extensions"), dict) else {})
    return Lore(
        text=storable(_DECORATOR.sub("", entry["content"])).strip(),
        keys=_keys(entry.get("keys")),
        secondary=_keys(entry.get("secondary_keys")) if entry.get("selective") else [],
        logic=int(_number(options.get("selectiveLogic"))),
        constant=entry.get("constant") is True or "@@activate" in entry["content"],
        exact_case=entry.get("case_sensitive") is True,
        whole_words=True in (options.get("match_whole_words"), options.get("matchWholeWords")),
    )


def _keys(given: Any) -> list[str]:
    keys = given.split(",") if isinstance(given, str) else given if isinstance(given, list) else []
    return [key.strip() for key in keys if isinstance(key, str) and key.strip() and _is_small(key)]


def _is_small(key: str) -> bool:
    """Compiling writes out each repeat, and nested ones multiply. No time-out covers that."""
    if len(key) > _LONGEST_KEY or _UNBOUNDED.search(key):
        return False
    return math.prod(int(least or 1) + 1 for least in _LEAST_REPEATS.findall(key)) <= _MOST_COPIES


def _number(value: Any) -> float:
    """Real cards have numbers as strings, and "" where one belongs."""
    return float(value) if re.fullmatch(r"-?\d{1,9}(?:\.\d+)?", str(value)) else 0
