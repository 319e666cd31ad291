"""Everything derived from a memory's text, worked out once and stored beside it."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import ArrayLike

from xinhu.language.dates import find_periods
from xinhu.language.names import name_terms
from xinhu.language.passages import Span, passages
from xinhu.language.script import fold
from xinhu.language.terms import hash_terms, terms_of
from xinhu.language.traits import traits_of

# Raise this whenever `read` would give another result: stored readings of a lower version are made again.
READER_VERSION = 2
WORD = np.dtype("<u4")
SPAN_FIELDS = 3
_DATED_CHARS = 20_000
_MOST_DATES = 16


@dataclass(frozen=True, slots=True)
class Reading:
    """`spans` packs (start, end, term count) for each passage; `terms` packs their hashed terms in order;
    `dates` packs the (first day, day after the last) ordinals of each period that the text names.
    """

    spans: bytes
    terms: bytes
    dates: bytes
    traits: int
    reader: int = READER_VERSION


def read(text: str, day: date, labels: str = "") -> Reading:
    """`day` is when it was said, against which "yesterday" is read. It is also found by its `labels`."""
    spans: list[int] = []
    hashes: list[int] = []
    for start, end in passages(text):
        terms = terms_of(text[start:end]) + ([] if start else name_terms(text) + terms_of(labels))
        spans += start, end, len(terms)
        hashes += hash_terms(terms)
    periods = find_periods(fold(text[:_DATED_CHARS]), day, "nearest")
    dates = list(dict.fromkeys((period.start.toordinal(), period.end.toordinal()) for period in periods))[:_MOST_DATES]
    return Reading(_pack(spans), _pack(hashes), _pack(dates), traits_of(text).value)


def is_whole(spans: bytes, terms: bytes, dates: bytes) -> bool:
    """Whether the parts of a stored reading, or of several joined, fit together."""
    if len(spans) % (SPAN_FIELDS * WORD.itemsize) or len(dates) % (2 * WORD.itemsize):
        return False
    return int(np.frombuffer(spans, WORD)[SPAN_FIELDS - 1 :: SPAN_FIELDS].sum()) * WORD.itemsize == len(terms)


def _pack(numbers: ArrayLike) -> bytes:
    return np.array(numbers, WORD).tobytes()


def unpack_spans(spans: bytes) -> list[Span]:
    return [(start, end) for start, end, _ in np.frombuffer(spans, WORD).reshape(-1, SPAN_FIELDS).tolist()]
