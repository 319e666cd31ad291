"""BM25 of a query's terms over passages, runs of messages and whole sessions."""

import numpy as np
from numpy.typing import NDArray

from xinhu.index.columns import Floats, Ints
from xinhu.index.index import Index

_K1, _B = 1.2, 0.6
_BUDGET = 40_000


def saturate(count: Floats | Ints, relative_length: Floats) -> Floats:
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * relative_length))


class WordMatches:
    def __init__(self, index: Index, terms: NDArray[np.uint32]) -> None:
        self._index = index
        passages = len(index.owner.values)
        self._matches = matches = index.postings.match(terms, _BUDGET)
        self._owner = index.owner.values[matches.passage]
        # A forgotten memory must not lift its neighbours or its session.
        self._count = (matches.count * index.active.values[self._owner]).astype(np.float32)
        self.idf = (np.log1p((passages - matches.frequency + 0.5) / (matches.frequency + 0.5)) * matches.used).astype(
            np.float32
        )
        relative = index.passage_length.values[matches.passage] * (passages / max(index.term_count, 1))
        self.passage_scores = np.bincount(
            matches.passage, self.idf[matches.term] * saturate(self._count, relative), passages
        )

    def counts_in(self, slots: Ints) -> Floats:
        """How often each term is in each of these distinct memories, as memories × terms."""
        return self._tally(self._owner, slots, len(self._index.key.values))

    def session_scores(self, sessions: Ints) -> Floats:
        lengths = self._index.session_length.values
        counts = self._tally(self._index.session.values[self._owner], sessions, len(lengths))
        relative = lengths[sessions] * (len(lengths) / max(self._index.term_count, 1))
        return saturate(counts, relative[:, None]) @ self.idf

    def _tally(self, groups: Ints, wanted: Ints, group_count: int) -> Floats:
        place = np.zeros(group_count, np.int16)
        place[wanted] = np.arange(1, len(wanted) + 1)
        places = place[groups]
        inside = np.flatnonzero(places)
        cells = (places[inside] - 1).astype(np.intp) * len(self.idf) + self._matches.term[inside]
        counts = np.bincount(cells, self._count[inside], len(wanted) * len(self.idf))
        return counts.astype(np.float32).reshape(len(wanted), len(self.idf))
