"""Shortening a passage to the part that bears on a message."""

from xinhu.language.passages import sentences
from xinhu.language.terms import terms_of


def excerpt(text: str, terms: set[str], limit: int) -> str:
    """The run of sentences, about `limit` long, that holds most of `terms`; of equals, the earliest."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    spans = [(start, end, terms.intersection(terms_of(text[start:end]))) for start, end in sentences(text)]

    def held_from(first: int) -> int:
        return len(
            set().union(
                *(held for start, end, held in spans if start >= first and (end <= first + limit or start == first))
            )
        )

    first = max((start for start, _, _ in spans), key=held_from)
    # A run near the end has room to begin earlier.
    first = min([first, *(start for start, _, _ in spans if len(text) - start < limit)])
    return f"…{text[first:].lstrip()}" if first else text
