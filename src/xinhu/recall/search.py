"""One query against one index, and the ways of answering it."""

import math
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from xinhu.index.columns import Bools, Ints
from xinhu.index.index import Index
from xinhu.index.vectors import cosines
from xinhu.language.terms import terms_of
from xinhu.language.traits import Trait
from xinhu.language.wordlists import regex_of
from xinhu.memory.strength import activation_of
from xinhu.recall import associations, links
from xinhu.recall.candidates import Eligible, among
from xinhu.recall.confidence import CLOSE, SURE
from xinhu.recall.cues import Cues
from xinhu.recall.currency import Currency
from xinhu.recall.evidence import SELF
from xinhu.recall.hits import Entry, load_hits, paired
from xinhu.recall.ranking import Ranked, describe, rank
from xinhu.store import records
from xinhu.store.records import Record
from xinhu.store.tables import to_microseconds
from xinhu.values import Hit, Mode

_HOPS, _HOP_DEPTH = 2, 2
_MOST_SHARED_WORDS = 0.5
_LEAST_ALIKE = 0.2
_SAYS_NOTHING = (Trait.FILLER | Trait.ONLY_ASKS).value
_FEWEST_RANKED = 6
_INSIGHTS = 3
# Scores differ by whole points, so this only settles close calls.
_ACTIVATION_WEIGHT, _MARGIN = 0.2, 0.002


def says_something(index: Index, slots: Ints) -> Bools:
    """False for what is forgotten or set aside, for acknowledgements, for bare questions and for echoes of a note."""
    telling = (index.traits.values[slots] & _SAYS_NOTHING == 0) & ~index.echo.values[slots]
    return telling & index.active.values[slots] & ~index.aside.values[slots]


@dataclass(frozen=True, slots=True)
class Search:
    connection: Connection
    index: Index
    cues: Cues
    far: bool
    """Whether to follow links beyond the hits."""
    spirits: float = 0
    """How far the mood is above its rest, or below."""

    def answer(self, mode: Mode, k: int) -> list[Hit]:
        ways = {"search": self._with_asides, "story": self._story, "ask": self._evidence, "analogy": self._analogies}
        return [entry.hit for entry in ways[mode](k)]

    def best(self, k: int, eligible: Eligible | None = None) -> list[Entry]:
        eligible = eligible or self._is_active
        found = Currency(self.connection, self.index, self.cues, eligible).order(self.ranked(k, eligible))[:k]
        return self._with_hops(found, eligible)[:k] if self.far and not self.cues.only_period else found

    def ranked(self, k: int, eligible: Eligible) -> list[Entry]:
        """With spare ones, for those that turn out to be one hit or to have overtaken the first."""
        cues = self.cues
        spread = associations.activated(self.connection, self.index, cues.terms.hashes) if self.far else {}
        ranked = rank(self.index, cues, max(k + min(k, 3), _FEWEST_RANKED), eligible, spread)
        found, now = records.by_keys(self.connection, [item.key for item in ranked]), to_microseconds(cues.now)
        for item in ranked:
            record = found[item.key]
            gains = {
                "activation": _ACTIVATION_WEIGHT * activation_of(record, now),
                "mood": self.spirits * (record.valence or 0),
            }
            kept = {name: round(gain, 3) for name, gain in gains.items() if round(gain, 3)}
            item.why |= kept
            item.score += sum(kept.values())
        self._put_the_question_behind(ranked, found)
        return paired(sorted(ranked, key=lambda item: -item.score), found)

    def _put_the_question_behind(self, ranked: list[Ranked], found: dict[int, Record]) -> None:
        """The very question, as it was asked before or just now, matches best and answers nothing."""
        bare = [
            item for item in ranked if found[item.key].traits & Trait.ONLY_ASKS.value and self.cues.form["question"]
        ]
        asked = set(terms_of(self.cues.text)) if bare else set()
        same = [item for item in bare if set(terms_of(found[item.key].text)) == asked]
        last = min((item.score for item in ranked if item not in same and item.confidence >= CLOSE), default=math.inf)
        for item in same:
            item.confidence = min(item.confidence, CLOSE / 2)
            if item.score >= last:
                item.why["only asks it"] = round(last - item.score - _MARGIN, 3)
                item.score += item.why["only asks it"]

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
        return self.index.active.values[slots] & ~self.index.aside.values[slots]

    def _says_something(self, slots: Ints) -> Bools:
        return says_something(self.index, slots)

    def _with_asides(self, k: int) -> list[Entry]:
        """Insights answer a question about what keeps happening. The diary is the last resort."""
        found, asides = self.best(k), self.index.asides
        recurring = bool(asides["insight"] and regex_of("queries", "recurring").search(self.cues.text))
        slots = asides["insight"] * recurring
        slots += asides["diary"] * all(entry.hit.confidence < SURE for entry in found)
        if not slots:
            return found
        more = self.ranked(k, lambda some: self.index.active.values[some] & among(some, slots))
        # "What keeps coming up?" names no subject for an insight to match.
        is_open = recurring and not any(
            entry.hit.confidence >= SURE and entry.record.traits & _SAYS_NOTHING == 0 for entry in found
        )
        sure = [entry for entry in more if entry.hit.confidence >= SURE] or more[:_INSIGHTS] * is_open
        return [*sure, *found, *(entry for entry in more if entry not in sure)][:k]

    def _with_hops(self, found: list[Entry], eligible: Eligible) -> list[Entry]:
        sure = [entry for entry in found if entry.hit.confidence >= SURE]
        taken, hops, frontier = [entry.ranked.slot for entry in sure], list[Entry](), sure[:_HOPS]

        def is_new(slots: Ints) -> Bools:
            return eligible(slots) & ~np.isin(slots, taken)

        for _ in range(_HOP_DEPTH):
            reached: list[Entry] = []
            for origin in frontier:
                if linked := links.hop(self.connection, origin, self.index, self.cues, is_new):
                    reached += load_hits(self.connection, [linked])
                    taken.append(linked.slot)
            # Only the strongest trail goes on.
            hops, frontier = hops + reached, reached[:1]
        # A hop is a guess, so it goes before a close hit only while few are sure.
        rest = [entry for entry in found if entry.ranked.slot not in taken]
        close = [entry for entry in rest if entry.hit.confidence >= CLOSE and len(sure) > _HOPS]
        return [*sure, *close, *hops, *(entry for entry in rest if entry not in close)]

    def _story(self, k: int) -> list[Entry]:
        """What bears on a subject, oldest first."""
        told = [entry for entry in self.best(3 * k, self._says_something) if entry.hit.confidence >= CLOSE]
        return sorted(told[:k], key=lambda entry: (entry.record.at, entry.record.key))

    def _evidence(self, k: int) -> list[Entry]:
        """The best hits, each inside its exchange: an answer means little without its question."""
        exchanges: dict[int, Ranked] = {}
        best = {entry.ranked.slot: entry.ranked for entry in self.best(k)}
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

    def _analogies(self, k: int) -> list[Entry]:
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
