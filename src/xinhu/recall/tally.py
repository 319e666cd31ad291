"""Counting and listing by exact conditions, with no ranking."""

from datetime import datetime

import numpy as np
from sqlalchemy import ColumnElement, or_

from xinhu.errors import InputError
from xinhu.index.index import Index
from xinhu.language.dates import find_periods
from xinhu.language.script import fold, storable
from xinhu.language.terms import hash_terms, terms_of
from xinhu.language.wordlists import regex_of
from xinhu.recall.periods import midnight
from xinhu.store.tables import memories

_OPEN_ENDED = regex_of("queries", "open_ended")


def stored_during(period: str, now: datetime) -> ColumnElement[bool]:
    text = fold(storable(period[:200])).strip()
    if _OPEN_ENDED.search(text):
        raise InputError("Give the period's two ends, as in: from March to May, 3月到5月.")
    # In prose a bare "2026" or "May" is no date, but here it can be nothing else.
    found = find_periods(text, now.date()) or find_periods(f"in {text}", now.date())
    if not found:
        raise InputError(f"{period[:60]!r} is no period. Try: yesterday, last week, 上个月, March 2026, 2026-03-05.")
    bounds = ((midnight(item.start, now.tzinfo), midnight(item.end, now.tzinfo)) for item in found)
    return or_(*((memories.c.at >= start) & (memories.c.at < end) for start, end in bounds))


def keys_holding(words: str, index: Index) -> list[int]:
    """The active memories that hold every term of `words`."""
    hashes = np.unique(np.array(hash_terms(terms_of(storable(words))), np.uint32))
    if not 0 < len(hashes) <= 200:
        raise InputError("Give a few words to count by, besides such as the, of or 的.")
    matches = index.postings.match(hashes, budget=2**62)
    pairs = np.unique(index.owner.values[matches.passage].astype(np.int64) * len(hashes) + matches.term)
    slots = np.flatnonzero(np.bincount(pairs // len(hashes)) == len(hashes))
    keys: list[int] = index.key.values[slots[index.active.values[slots]]].tolist()
    return keys
