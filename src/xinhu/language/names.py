"""Names that people go by, beyond the label on their messages."""

import re

from xinhu.language.script import fold
from xinhu.language.wordlists import pattern_of

INTRODUCED, GREETED = "is:", "to:"
_PATTERNS = {
    INTRODUCED: re.compile(pattern_of("queries", "introduces"), re.VERBOSE),
    GREETED: re.compile(pattern_of("queries", "greets"), re.VERBOSE),
}
_OPENING_CHARS = 300


def name_terms(text: str) -> list[str]:
    """Terms that no word can be, by which the index tells who introduced themselves as whom, and who was greeted."""
    opening = fold(text[:_OPENING_CHARS])
    names = [
        (mark, found[found.lastindex or 0].lower())
        for mark, pattern in _PATTERNS.items()
        for found in pattern.finditer(opening)
    ]
    # Nothing shows whether a Chinese name ends after two characters or three.
    return list(
        dict.fromkeys(mark + form for mark, name in names for form in ([name] if name.isascii() else [name, name[:2]]))
    )


def short_forms(label: str) -> set[str]:
    """The label itself and the usual ways to shorten it, in lower case."""
    label = fold(label).lower()
    if label.isascii() or " " in label:
        parts = re.findall(r"[^\W\d_]{2,}", label)
        return {label, *parts}
    if len(label) not in (2, 3):
        return {label}
    family, last = label[0], label[-1]
    return {label, label[-2:], last * 2, f"小{last}", f"阿{last}", f"小{family}", f"老{family}"}
