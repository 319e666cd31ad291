"""Telling a move to a new home from a move to a tool, a team or a desk."""

import re
import unicodedata
from functools import cache

from xinhu.language.weights import saved
from xinhu.language.wordlists import regex_of, words_of

_LONGEST_NAME = 3


def moves_no_home(folded: str) -> bool:
    """True for "we moved to Postgres". A name in Latin letters must be a known place's, or come with a dwelling."""
    if not (move := regex_of("statements", "moves").search(folded)):
        return False
    goal = folded[move.end() : move.end() + 60].strip()
    if regex_of("statements", "no_dwelling").match(goal):
        return True
    if regex_of("statements", "dwelling").search(folded) or not (move[0].isascii() or goal[:1].isascii()):
        return False
    words = plain_words(goal.removeprefix("the "))[:_LONGEST_NAME]
    return _places().isdisjoint(" ".join(words[:count]) for count in range(1, len(words) + 1))


def plain_words(text: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).casefold())


@cache
def _places() -> frozenset[str]:
    others = (word.replace("_", " ") for word in words_of("statements", "other_places"))
    return frozenset((*saved("places")["names"], *others))
