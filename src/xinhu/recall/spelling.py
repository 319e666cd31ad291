"""Reaching a word through a typing slip, in the query or in the memory."""

import re
import string

import numpy as np

from xinhu.index.index import Index
from xinhu.language.terms import hash_terms, stems_of

# Shorter words are one slip away from other real words.
_WORD = re.compile(r"\b[a-z]{6,20}\b", re.ASCII)
# With more than this unknown, the query is simply about something else.
_MOST_RESPELT = 2


def respellings(text: str, unknown: set[str], index: Index) -> dict[str, int]:
    """For those of a text's `unknown` terms that are one slip from a stored one, that one's hash."""
    words = list(dict.fromkeys(_WORD.findall(text.lower())))
    suspects = {stem: word for stem, word in zip(stems_of(words), words, strict=True) if stem in unknown}
    found = {stem: _nearest(word, index) for stem, word in suspects.items() if len(suspects) <= _MOST_RESPELT}
    return {stem: term for stem, term in found.items() if term is not None}


def _nearest(word: str, index: Index) -> int | None:
    """The commonest, if there are several. First letters are seldom mistyped."""
    splits = [(word[:place], word[place:]) for place in range(1, len(word))]
    variants = [head + tail[1:] for head, tail in splits]
    variants += [head + tail[1] + tail[0] + tail[2:] for head, tail in splits[:-1]]
    variants += [head + letter + tail for head, tail in splits for letter in string.ascii_lowercase]
    variants += [head + vowel + tail[1:] for head, tail in splits if tail[0] in "aeiouy" for vowel in "aeiouy"]
    hashes = np.sort(np.array(hash_terms(stems_of(variants)), np.uint32))
    frequency = index.postings.frequency(hashes)
    return int(hashes[frequency.argmax()]) if frequency.any() else None
