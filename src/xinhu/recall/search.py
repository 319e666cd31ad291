"""One query against one index, and the ways of answering it."""

from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from xinhu.index.columns import Bools, Ints
from xinhu.index.index import Index
from xinhu.index.vectors import cosines
from xinhu.language.traits import Trait
from xinhu.recall import links
from xinhu.recall.candidates import Eligible
from xinhu.recall.confidence import CLOSE, SURE
from xinhu.recall.cues import Cues
from xinhu.recall.evidence import SELF
from xinhu.recall.hits import load_hits
from xinhu.recall.ranking import Ranked, describe, rank
from xinhu.values import Hit, Mode

Found = list[tuple[Ranked, Hit]]

_HOPS = 2
_MOST_SHARED_WORDS = 0.5
_LEAST_ALIKE = 0.2
_SAYS_NOTHING = (Trait.FILLER | Trait.ONLY_ASKS).value


def says_something(index: Index, slots: Ints) -> Bools:
    """False for what is forgotten, for acknowledgements, for bare questions and for echoes of a note."""
    return index.active.values[slots] & (index.traits.values[slots] & _SAYS_NOTHING == 0) & ~index.echo.values[slots]


@dataclass(frozen=True, slots=True)
class Search:
    connection: Connection
    index: Index
    cues: Cues
    far: bool
    """Whether to follow links one step beyond the hits."""

    def answer(self, mode: Mode, k: int) -> list[Hit]:
        ways = {"search": self.best, "story": self._story, "ask": self._evidence, "analogy": self._analogies}
        return [hit for _, hit in ways[mode](k)]

    def best(self, k: int, eligible: Eligible | None = None) -> Found:
        eligible = eligible or self._is_active
        # Spare ones, for those that turn out to be one hit.
        found = load_hits(self.connection, rank(self.index, self.cues, k + min(k, 3), eligible))[:k]
        return self._with_hops(found, eligible)[:k] if self.far and not self.cues.only_period else found

    def probe(self, hits: list[Hit]) -> str | None:
        """The feeling of knowing: when nothing is sure but something is close, words to ask again with."""
        nearest = max(hits, key=lambda hit: hit.confidence, default=None)
        if nearest is None or not CLOSE <= nearest.confidence < SURE:
            return None
        return links.probe(nearest.text, self.index, self.cues) or None

    def likeness(self, item: Ranked, passages: list[int]) -> float:
        """A hit's cosine to the nearest of these passages."""
        if not passages or not self.index.vectors.count:
            return 0
        rows = self.index.vectors.rows(np.array([self.passage_of(item), *passages]))
        return float(cosines(rows[1:], rows[0]).max())

    def passage_of(self, item: Ranked) -> int:
        return int(self.index.first_passage.values[item.slot]) + item.passage

    def _is_active(self, slots: Ints) -> Bools:
        return self.index.active.values[slots]

    def _says_something(self, slots: Ints) -> Bools:
        return says_something(self.index, slots)

    def _with_hops(self, found: Found, eligible: Eligible) -> Found:
        sure = [pair for pair in found if pair[1].confidence >= SURE]
        taken = [item.slot for item, _ in sure]
        hops = []
        for item, hit in sure[:_HOPS]:
            if linked := links.hop(
                item, hit.text, self.index, self.cues, lambda slots: eligible(slots) & ~np.isin(slots, taken)
            ):
                hops.append(linked)
                taken.append(linked.slot)
        rest = [pair for pair in found if pair[0].slot not in taken]
        return [*sure, *load_hits(self.connection, hops), *rest]

    def _story(self, k: int) -> Found:
        """What bears on a subject, oldest first."""
        told = [pair for pair in self.best(3 * k, self._says_something) if pair[1].confidence >= CLOSE]
        return sorted(told[:k], key=lambda pair: (pair[1].at, pair[0].key))

    def _evidence(self, k: int) -> Found:
        """The best hits, each inside its exchange: an answer means little without its question."""
        exchanges: dict[int, Ranked] = {}
        best = {item.slot: item for item, _ in self.best(k)}
        for slot, item in best.items():
            around = np.unique([self.index.before.values[slot], slot, self.index.after.values[slot]])
            worth = self._is_active(around) & (self.index.traits.values[around] & Trait.FILLER.value == 0)
            new = [other for other in around[worth | (around == slot)].tolist() if other not in exchanges]
            for other in new if len(exchanges) + len(new) <= k else [slot][: k - len(exchanges)]:
                beside = replace(
                    item, key=int(self.index.key.values[other]), slot=other, passage=0, why={"beside a hit": item.score}
                )
                exchanges[other] = best.get(other, beside)
        return load_hits(self.connection, list(exchanges.values()))

    def _analogies(self, k: int) -> Found:
        """A like situation in other words: near in meaning, with few of the query's terms."""
        features = (
            describe(self.index, self.cues, 4 * k, self._says_something) if self.cues.vector is not None else None
        )
        if features is None:
            return []
        evidence = features.evidence
        alike = evidence.cosine[SELF] * evidence.encoded
        shared = (evidence.counts[SELF] > 0).sum(axis=1) / max(len(self.cues.terms.hashes), 1)
        rows = np.argsort(shared / 2 - alike, kind="stable")
        rows = rows[(shared[rows] < _MOST_SHARED_WORDS) & (alike[rows] >= _LEAST_ALIKE)][:k]
        ranked = []
        for row, passage in zip(rows.tolist(), evidence.best_passages(rows), strict=True):
            slot, why = (
                int(evidence.slots[row]),
                {"meaning": round(float(alike[row]), 3), "shared words": -round(shared[row] / 2, 3)},
            )
            ranked.append(
                Ranked(
                    int(self.index.key.values[slot]),
                    slot,
                    passage,
                    sum(why.values()),
                    min(1.0, 1.5 * why["meaning"]),
                    why,
                )
            )
        return load_hits(self.connection, ranked)
