"""How well each candidate, and each message around it, matches the cues."""

import numpy as np

from xinhu.index.columns import Floats, Ints, distinct
from xinhu.index.index import Index
from xinhu.index.vectors import cosines
from xinhu.language.encoding.encoder import quantise
from xinhu.language.traits import Trait
from xinhu.recall.cues import Cues
from xinhu.recall.periods import PeriodMatches
from xinhu.recall.words import WordMatches

REACH = 3
SELF = REACH
_CHINESE_TERMS_TO_A_WORD = 3.5


class Evidence:
    """Two-dimensional arrays have a column for each candidate, and a row for each place in its window: the `REACH`
    messages before it, itself at `SELF`, and those after. Where there is no such message, they hold zero.
    """

    def __init__(
        self, index: Index, cues: Cues, words: WordMatches, periods: PeriodMatches | None, slots: Ints
    ) -> None:
        self.index, self.cues, self.words, self.periods, self.slots = index, cues, words, periods, slots
        self.window, self.there = _windows(index, slots)
        pool, self._places = distinct(self.window)
        self._passages = index.passages_of(pool)
        sizes = index.passage_count.values[pool]
        self._starts = np.cumsum(sizes) - sizes
        self.traits = index.traits.values[self.window]
        terms_to_a_word = np.where(
            self.traits & Trait.CHINESE.value, np.float32(_CHINESE_TERMS_TO_A_WORD), np.float32(1)
        )
        self.length = index.length.values[self.window] * self.there / terms_to_a_word
        counts = np.vstack([words.counts_in(pool), np.zeros(len(words.idf), np.float32)])
        self.counts = counts[np.where(self.there, self._places, -1)]
        self.holds = np.minimum(self.counts, 1)
        """These two have a third axis, for the terms."""

        by_words = words.passage_scores[self._passages]
        self.bm25 = self._spread(by_words)
        self.encoded = np.zeros(len(slots), np.bool_)
        self.cosine = self.distinct = np.zeros_like(self.bm25)
        self.typicality = np.zeros(len(slots), np.float32)
        self._fit = by_words / (by_words.max() + 1e-6)
        if cues.vector is not None:
            self._compare_meaning()

    def best_passages(self, rows: Ints) -> list[int]:
        starts = self._starts[self._places[SELF, rows]].tolist()
        sizes = self.index.passage_count.values[self.slots[rows]].tolist()
        return [
            int(self._fit[start : start + size].argmax()) if size > 1 else 0
            for start, size in zip(starts, sizes, strict=True)
        ]

    def _compare_meaning(self) -> None:
        """`distinct` is the cosine with the store's mean taken off both sides, so its usual subject counts less."""
        assert self.cues.vector is not None
        table = self.index.vectors
        rows, present, mean = table.rows(self._passages), table.has(self._passages), table.mean()
        size, direction = float(np.linalg.norm(mean)), quantise(mean)
        cosine, toward_mean = cosines(rows, self.cues.vector), size * cosines(rows, direction)
        query_toward_mean = size * float(cosines(direction[None], self.cues.vector)[0])
        if not present.all():
            # A vector that is still pending is guessed from the words, or what was just said could not compete.
            cosine = np.where(present, cosine, self._fit * max(float(cosine.max()), 0.5))
            toward_mean = np.where(present, toward_mean, size * size)
        lengths = (1 - 2 * toward_mean + size * size) * (1 - 2 * query_toward_mean + size * size)
        centred = (cosine - toward_mean - query_toward_mean + size * size) / np.sqrt(lengths.clip(min=0.01))
        self.cosine, self.distinct = self._spread(cosine), self._spread(centred)
        openings = self._starts[self._places[SELF]]
        self.encoded, self.typicality = present[openings], toward_mean[openings] - size * size
        self._fit = self._fit + centred / max(float(centred.max()), 0.1)

    def _spread(self, of_passages: Floats) -> Floats:
        """Each memory gets the value of its best passage."""
        single = len(of_passages) == len(self._starts)
        return (of_passages if single else np.maximum.reduceat(of_passages, self._starts))[self._places] * self.there


def _windows(index: Index, slots: Ints) -> tuple[Ints, Floats]:
    window = np.empty((2 * REACH + 1, len(slots)), np.intp)
    window[SELF] = slots
    for step in range(1, REACH + 1):
        window[SELF - step] = index.before.values[window[SELF - step + 1]]
        window[SELF + step] = index.after.values[window[SELF + step - 1]]
    there = index.active.values[window]
    there[:SELF] &= window[:SELF] != window[1 : SELF + 1]
    there[SELF + 1 :] &= window[SELF + 1 :] != window[SELF:-1]
    return window, there.astype(np.float32)
