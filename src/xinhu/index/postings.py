"""Which passages hold which terms: sorted segments that merge as they grow, so an append rebuilds little."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xinhu.index.columns import Column, Ints, run_starts

_COUNT_BITS = 4
_MAX_COUNT = (1 << _COUNT_BITS) - 1
# Past this a segment is left alone, which bounds the pause and the memory of any one merge.
_FULL_SEGMENT = 3_000_000
_MERGE_RATIO = 4


@dataclass(frozen=True, slots=True)
class Matches:
    """One entry for each pair of a query term and a passage that holds it, grouped by term."""

    term: Ints
    passage: Ints
    count: Ints
    frequency: Ints
    """For each query term, how many passages hold it."""
    used: NDArray[np.bool_]
    """For each query term, whether its entries are here."""


class _Segment:
    """An entry packs a passage and how often the term occurs in it."""

    def __init__(self, sorted_keys: NDArray[np.uint64]) -> None:
        terms = (sorted_keys >> 32).astype(np.uint32)
        starts = run_starts(terms)
        self.terms = terms[starts]
        self.offsets = np.append(starts, len(terms))
        self.entries = sorted_keys.astype(np.uint32)

    def keys(self) -> NDArray[np.uint64]:
        return np.repeat(self.terms.astype(np.uint64) << 32, np.diff(self.offsets)) | self.entries

    def ranges(self, terms: NDArray[np.uint32]) -> tuple[Ints, Ints]:
        return self.offsets[self.terms.searchsorted(terms)], self.offsets[self.terms.searchsorted(terms, "right")]


class Postings:
    def __init__(self) -> None:
        self.novelty = Column(np.float32)
        """For each passage, how many terms it was the first to use."""
        self._segments: list[_Segment] = []
        self._unsorted: list[NDArray[np.uint64]] = []

    def add(self, first_passage: int, lengths: Ints, terms: NDArray[np.uint32]) -> None:
        passages = np.arange(first_passage, first_passage + len(lengths), dtype=np.uint64) << _COUNT_BITS
        self.novelty.grow_to(first_passage + len(lengths))
        if len(terms):
            self._unsorted.append(terms.astype(np.uint64) << 32 | np.repeat(passages, lengths))
        if sum(map(len, self._unsorted)) >= _FULL_SEGMENT:
            self.seal()

    def seal(self) -> None:
        """Make what was added searchable."""
        if not self._unsorted:
            return
        keys = np.concatenate(self._unsorted)
        self._unsorted.clear()
        keys.sort()
        starts = run_starts(keys)
        keys = keys[starts] | np.minimum(np.diff(starts, append=len(keys)), _MAX_COUNT).astype(np.uint64)
        self._count_first_uses(keys)
        while self._segments and len(self._segments[-1].entries) < min(_MERGE_RATIO * len(keys), _FULL_SEGMENT // 2):
            keys = np.concatenate([self._segments.pop().keys(), keys])
            keys.sort()
        self._segments.append(_Segment(keys))

    def _count_first_uses(self, keys: NDArray[np.uint64]) -> None:
        firsts = keys[run_starts(keys >> 32)]
        new = firsts[self.frequency((firsts >> 32).astype(np.uint32)) == 0]
        np.add.at(self.novelty.values, new.astype(np.uint32) >> _COUNT_BITS, np.float32(1))

    def frequency(self, terms: NDArray[np.uint32]) -> Ints:
        """How many passages hold each term."""
        ranges = self._ranges(terms)
        return (ranges[:, 1] - ranges[:, 0]).sum(axis=0)

    def _ranges(self, terms: NDArray[np.uint32]) -> Ints:
        shape = len(self._segments), 2, len(terms)
        return np.array([segment.ranges(terms) for segment in self._segments], dtype=np.intp).reshape(shape)

    def match(self, terms: NDArray[np.uint32], budget: int) -> Matches:
        """The entries of the rarest terms, as many as fit in `budget`. The rest are too common to tell much."""
        ranges = self._ranges(terms)
        frequency = (ranges[:, 1] - ranges[:, 0]).sum(axis=0)
        rarest_first = frequency.argsort(kind="stable")
        used = np.empty(len(terms), dtype=np.bool_)
        used[rarest_first] = frequency[rarest_first].cumsum() - frequency[rarest_first] <= budget
        slices = [
            segment.entries[start:end]
            for of_term in ranges.transpose(2, 0, 1)[used].tolist()
            for segment, (start, end) in zip(self._segments, of_term, strict=True)
            if end > start
        ]
        entries = np.concatenate(slices) if slices else np.empty(0, np.uint32)
        term = np.repeat(np.arange(len(terms)), frequency * used)
        return Matches(term, (entries >> _COUNT_BITS).astype(np.intp), entries & _MAX_COUNT, frequency, used)
