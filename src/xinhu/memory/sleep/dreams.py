"""Linking what was replayed to something far from it in time and in words, and near it in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xinhu.language.terms import hash_terms, terms_of
from xinhu.memory.bench import Bench, is_human_statement, sharing_terms, slot_of, vector_of
from xinhu.store import records
from xinhu.store.records import Record
from xinhu.store.tables import DAY

_DREAMT, _CANDIDATES = 3, 200
_LEAST_ALIKE = 0.45
_LEAST_APART = 3 * DAY


@dataclass(frozen=True, slots=True)
class Link:
    near: Record
    far: Record
    weight: float


def remote_links(bench: Bench, seeds: Sequence[Record]) -> list[Link]:
    """What shares words with a memory is found by those. These are the links that a search by words would miss."""
    found = []
    for seed in seeds[:_DREAMT]:
        with bench.look() as (connection, index):
            slot = slot_of(index, seed.key)
            if slot is None or (vector := vector_of(index, slot)) is None:
                continue
            passages, cosines = index.vectors.near(vector, 1)
            best = np.flatnonzero(cosines >= _LEAST_ALIKE)
            best = best[np.argsort(-cosines[best], kind="stable")][:_CANDIDATES]
            slots = index.owner.values[passages[best]]
            worded, shared = sharing_terms(index, np.unique(np.array(hash_terms(terms_of(seed.text)), np.uint32)))
            remote = is_human_statement(index, slots) & (np.abs(index.at.values[slots] - seed.at) >= _LEAST_APART)
            remote &= ~np.isin(slots, worded[shared > 0.2 * shared.max(initial=0)])
            if remote.any():
                key = int(index.key.values[slots[remote.argmax()]])
                weight = round(float(cosines[best[remote.argmax()]]), 3)
                found.append(Link(seed, records.by_keys(connection, [key])[key], weight))
    return found
