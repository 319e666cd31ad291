"""Everything derived from a memory's text, worked out once and stored beside it."""

from dataclasses import dataclass

import numpy as np

from xinhu.language.passages import Span, passages
from xinhu.language.terms import hash_terms, terms_of
from xinhu.language.traits import traits_of

# Raise this whenever `read` would give another result: stored readings of a lower version are made again.
READER_VERSION = 1
WORD = np.dtype("<u4")
SPAN_FIELDS = 3


@dataclass(frozen=True, slots=True)
class Reading:
    """`spans` packs (start, end, term count) for each passage; `terms` packs their hashed terms in order."""

    spans: bytes
    terms: bytes
    traits: int
    reader: int = READER_VERSION


def read(text: str) -> Reading:
    spans: list[int] = []
    hashes: list[int] = []
    for start, end in passages(text):
        terms = terms_of(text[start:end])
        spans += start, end, len(terms)
        hashes += hash_terms(terms)
    return Reading(np.array(spans, WORD).tobytes(), np.array(hashes, WORD).tobytes(), traits_of(text).value)


def unpack_spans(spans: bytes) -> list[Span]:
    return [(start, end) for start, end, _ in np.frombuffer(spans, WORD).reshape(-1, SPAN_FIELDS).tolist()]
