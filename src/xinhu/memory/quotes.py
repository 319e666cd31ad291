"""Checking that words are the human's own."""

import re

from xinhu.language.passages import sentences
from xinhu.language.script import fold
from xinhu.language.traits import is_filler, is_question
from xinhu.language.wordlists import regex_of
from xinhu.values import Scope, WrittenKind

# Fenced code, block quotes, markup, and long quotations.
_SOMEONE_ELSES = re.compile(
    r"""```.*?(?:```|\Z) | ^[ \t]*+>[^\n]* | <(\w+)[^<>\n]*>.*?(?:</\1>|\Z)
    | "[^"\n]{16,}+" | “[^“”]{8,}+” | 「[^「」]{8,}+」""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_HANDS_OVER, _REVISES, _LAYS_DOWN, _TRAVELS, _STAYS_HERE = (
    regex_of("quotes", key) for key in ("hands_over", "revises", "lays_down", "travels", "stays_here")
)
# People seldom type more than this, so the rest of a longer message is taken for pasted.
_LONGEST_TYPED = 1200


def own_statement(message: str, quote: str) -> str | None:
    """The whole sentences of `message` that hold `quote`, if the human is stating them.

    Whole, because "push to main" is also a quote of "never push to main".
    """
    covered = _own_sentences(message, quote)
    return None if any(map(is_question, covered)) else "".join(covered).strip() or None


def supports(statement: str, kind: WrittenKind, scope: Scope) -> bool:
    """Whether the human's words can bear what a model wants to make of them."""
    statement = fold(statement)
    if kind == "rule" and not _LAYS_DOWN.search(statement):
        return False
    return scope != "global" or bool(_TRAVELS.search(statement) and not _STAYS_HERE.search(statement))


def asks_to_revise(message: str, quote: str) -> bool:
    return any(_REVISES.search(fold(sentence)) for sentence in _own_sentences(message, quote))


def _own_sentences(message: str, quote: str) -> list[str]:
    if len(message) > _LONGEST_TYPED:
        message = message[:_LONGEST_TYPED].partition("\n")[0]
    handover = _HANDS_OVER.search(message)
    own = _SOMEONE_ELSES.sub("\n\0\n", message[: handover.start()] if handover else message)
    spans = list(sentences(own))
    squeezed = [_squeeze(own[start:end]) for start, end in spans]
    wanted = _squeeze(quote)
    position = "".join(squeezed).find(wanted)
    if position < 0 or is_filler(quote):
        return []
    covered, offset = [], 0
    for (start, end), sentence in zip(spans, squeezed, strict=True):
        if offset < position + len(wanted) and position < offset + len(sentence):
            covered.append(own[start:end])
        offset += len(sentence)
    return covered


def _squeeze(text: str) -> str:
    return re.sub(r"[^\w\0]", "", fold(text).casefold())
