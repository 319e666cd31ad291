"""Checking that words are the human's own."""

import re

from xinhu.language.own_words import own_sentences
from xinhu.language.script import fold
from xinhu.language.traits import is_filler, is_question
from xinhu.language.wordlists import regex_of
from xinhu.values import Kind, Scope

_REVISES, _LAYS_DOWN, _TRAVELS, _STAYS_HERE = (
    regex_of("quotes", key) for key in ("revises", "lays_down", "travels", "stays_here")
)


def own_statement(message: str, quote: str) -> str | None:
    """The whole sentences of `message` that hold `quote`, if the human is stating them.

    Whole, because "push to main" is also a quote of "never push to main".
    """
    covered = _covering(message, quote)
    return None if any(map(is_question, covered)) else "".join(covered).strip() or None


def supports(statement: str, kind: Kind, scope: Scope) -> bool:
    """Whether the human's words can bear what a model wants to make of them."""
    statement = fold(statement)
    if kind in ("rule", "taboo") and not _LAYS_DOWN.search(statement):
        return False
    return scope != "global" or bool(_TRAVELS.search(statement) and not _STAYS_HERE.search(statement))


def revising_words(message: str, quote: str) -> str | None:
    covered = _covering(message, quote)
    return "".join(covered).strip() if any(_REVISES.search(fold(sentence)) for sentence in covered) else None


def _covering(message: str, quote: str) -> list[str]:
    own = own_sentences(message)
    squeezed = list(map(squeeze, own))
    wanted = squeeze(quote)
    position = "".join(squeezed).find(wanted)
    if position < 0 or is_filler(quote):
        return []
    covered, offset = [], 0
    for typed, sentence in zip(own, squeezed, strict=True):
        if offset < position + len(wanted) and position < offset + len(sentence):
            covered.append(typed)
        offset += len(sentence)
    return covered


def squeeze(text: str) -> str:
    return re.sub(r"[^\w\0]", "", fold(text).casefold())
