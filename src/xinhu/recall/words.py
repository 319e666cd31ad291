"""BM25 of a query's terms over passages, runs of messages and whole sessions."""

import numpy as np

from xinhu.index.columns import Floats, Ints
from xinhu.index.index import Index
from xinhu.recall.cues import Terms

_K1, _B = 1.2, 0.6
# How many postings a query may read: this, and a share of the store's passages.
_BUDGET, _BUDGET_SHARE = 20_000, 0.1


def saturate(count: Floats, relative_length: Floats) -> Floats:
    return count * np.float32(_K1 + 1) / (count + (np.float32(_K1 * (1 - _B)) + np.float32(_K1 * _B) * relative_length))


class WordMatches:
    """`idf` and every count are for the `known` terms: those that the store holds and that fit the budget."""

    def __init__(self, index: Index, terms: Terms) -> None:
        self._index = index
        passages = len(index.owner.values)
        matches = index.postings.match(terms.hashes, _BUDGET + int(_BUDGET_SHARE * passages))
        rarity = np.log1p((passages - matches.frequency + 0.5) / (matches.frequency + 0.5)).astype(np.float32)
        self.known = matches.used & (matches.frequency > 0)
        self.too_common = int(np.count_nonzero(~matches.used))
        self.idf = (rarity * terms.weight)[self.known]
        self.unknown_share = float(terms.weight[matches.frequency == 0].sum() / max(terms.weight.sum(), 1))
        self.unknown_names = float((matches.frequency[terms.is_name] == 0).sum() / max(terms.is_name.sum(), 1))
        self._term = (np.cumsum(self.known) - 1)[matches.term]
        self._owner = index.owner.values[matches.passage]
        # A forgotten memory must not lift its neighbours or its session.
        self._count = (matches.count * index.active.values[self._owner]).astype(np.float32)
        relative = index.passage_length.values[matches.passage] * np.float32(passages / max(index.term_count, 1))
        self.passage_scores = np.zeros(passages, np.float32)
        np.add.at(self.passage_scores, matches.passage, self.idf[self._term] * saturate(self._count, relative))

    def counts_in(self, slots: Ints) -> Floats:
        """How often each term is in each of these distinct memories, as memories × terms."""
        return self._tally(self._owner, slots, len(self._index.key.values))

    def counts_in_sessions(self, sessions: Ints) -> Floats:
        return self._tally(self._index.session.values[self._owner], sessions, len(self._index.session_length.values))

    def _tally(self, groups: Ints, wanted: Ints, group_count: int) -> Floats:
        place = np.zeros(group_count, np.uint16)
        place[wanted] = np.arange(1, len(wanted) + 1)
        places = place[groups]
        inside = np.flatnonzero(places != 0)
        counts = np.zeros(len(wanted) * len(self.idf), np.float32)
        np.add.at(
            counts, (places[inside] - 1).astype(np.intp) * len(self.idf) + self._term[inside], self._count[inside]
        )
        return counts.reshape(len(wanted), len(self.idf))
