"""Directed links between concepts, read off the messages around those that hold one, and spreading along them.

Nothing is stored, so what is forgotten or erased is gone from the links at once.
"""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from xinhu.index.columns import Floats, Ints
from xinhu.index.index import Index
from xinhu.index.speakers import TOOL
from xinhu.language.concepts import concepts_of, head_term
from xinhu.language.rarity import rarity_at_large
from xinhu.language.script import storable
from xinhu.language.terms import hash_terms, terms_of
from xinhu.memory.echoes import term_set
from xinhu.store import records
from xinhu.values import Association

_REACH = 2
_READ_CHARS = 1000
_OCCURRENCES, _CUES, _LINKS = 12, 3, 8
_LEAST_RARITY = 0.7
_COMMONEST_CUE = 2000
_SPREAD_DECAY = 0.55


def timing(lag: int) -> float:
    """STDP: what comes with a concept or just after it is linked more strongly than what came before."""
    return math.exp(-lag / 2) if lag >= 0 else 0.4 * math.exp(lag / 2)


def potentiation(together: float, usual: float) -> float:
    """BCM: a link grows only by what it has above a threshold, which slides with how active its target is anyway."""
    return together * max(together - usual, 0)


def spread(activation: Floats, fan: Ints) -> Floats:
    """What a concept passes to each memory that holds it. The more hold it, the less each gets."""
    return _SPREAD_DECAY * activation / np.sqrt(np.maximum(fan, 1))


def links_from(connection: Connection, index: Index, cues: NDArray[np.uint32]) -> tuple[dict[int, float], list[int]]:
    """The weights of the hashed terms that these lead to, strongest first, and the keys that they were read from."""
    frequency = index.postings.frequency(cues)
    usable = np.flatnonzero((frequency > 0) & (frequency <= _COMMONEST_CUE))
    matches = index.postings.match(
        cues[usable[frequency[usable].argsort(kind="stable")][:_CUES]], _CUES * _COMMONEST_CUE
    )
    owners, held = np.unique(index.owner.values[matches.passage], return_counts=True)
    live = index.active.values[owners] & ~index.aside.values[owners]
    centres = owners[live][np.argsort(held[live], kind="stable")][-_OCCURRENCES:].tolist()
    around = [_around(index, centre) for centre in centres]
    keys = sorted({key for window in around for key in window})
    terms = {key: term_set(packed) for key, packed in records.terms_by_keys(connection, keys).items()}
    together = Counter[int]()
    for window in around:
        # Once for each occurrence, at its closest.
        closest = {
            term: weight for key, weight in sorted(window.items(), key=lambda pair: pair[1]) for term in terms[key]
        }
        together.update(closest)
    targets = np.setdiff1d(np.fromiter(together, np.uint32), cues)
    targets = targets[rarity_at_large(targets) >= _LEAST_RARITY]
    usual = index.postings.frequency(targets) / max(len(index.owner.values), 1)
    weights = {
        target: weight
        for target, share in zip(targets.tolist(), usual.tolist(), strict=True)
        if (weight := potentiation(together[target] / (len(centres) + 1), share))
    }
    return dict(sorted(weights.items(), key=lambda pair: -pair[1])), keys


def activated(connection: Connection, index: Index, cues: NDArray[np.uint32]) -> dict[int, float]:
    """By slot, the activation that reaches memories through the concepts that the cues lead to."""
    links = list(links_from(connection, index, cues)[0].items())[:_LINKS]
    matches = index.postings.match(np.array([term for term, _ in links], np.uint32), _COMMONEST_CUE)
    passed = spread(np.array([weight for _, weight in links]), matches.frequency)
    slots, place = np.unique(index.owner.values[matches.passage], return_inverse=True)
    return dict(zip(slots.tolist(), np.bincount(place, passed[matches.term], len(slots)).tolist(), strict=True))


def named(connection: Connection, index: Index, text: str, most: int) -> list[Association]:
    cues = np.unique(np.array(hash_terms(terms_of(storable(text[:_READ_CHARS]))), np.uint32))
    weights, keys = links_from(connection, index, cues)
    words = (word for record in records.by_keys(connection, keys).values() for word in concepts_of(record.text))
    spelt = {hash_terms([head_term(word) or ""])[0]: word for word in words}
    return [Association(spelt[term], round(weight, 3)) for term, weight in weights.items() if term in spelt][:most]


def _around(index: Index, centre: int) -> dict[int, float]:
    """The keys of a memory and its neighbours, each with the weight of its timing."""
    lags = {centre: 0}
    for step, direction in ((index.after.values, 1), (index.before.values, -1)):
        slot = centre
        for distance in range(1, _REACH + 1):
            lags.setdefault(slot := int(step[slot]), direction * distance)
    usable = (slot for slot in lags if index.active.values[slot] and index.role.values[slot] != TOOL)
    return {int(index.key.values[slot]): timing(lags[slot]) for slot in usable}
