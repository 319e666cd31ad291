"""The features that the ranker scores, in the groups by which a score is explained."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from xinhu.index.columns import Bools, Floats, distinct
from xinhu.index.speakers import ASSISTANT, ROLES, USER, WRITTEN
from xinhu.language.encoding.encoder import unit_length
from xinhu.language.traits import Trait
from xinhu.recall.candidates import among
from xinhu.recall.evidence import SELF, Evidence
from xinhu.recall.words import saturate
from xinhu.store.tables import DAY

Group = dict[str, Floats | float]
_BEFORE, _AFTER = SELF - 1, SELF + 1
_FIRST_HITS = 8
_IMAGINED = 8
_TINY = np.float32(1e-6)
_TRAITS = [trait for trait in Trait if trait not in Trait.SECOND_PERSON | Trait.TIME | Trait.CHINESE]
_TRAIT_NAMES = [str(trait.name).lower().replace("_", " ") for trait in _TRAITS]
_TRAIT_BITS = np.array(_TRAITS, np.int32)[:, None]
_ASKS, _TIME = Trait.ASKS.value, Trait.TIME.value


def stack(groups: Iterable[Group], items: int) -> Floats:
    """Features × items."""
    rows = [values for group in groups for values in group.values()]
    matrix = np.empty((len(rows), items), np.float32)
    for number, values in enumerate(rows):
        matrix[number] = values
    return matrix


def _of_best(values: Floats) -> Floats:
    return values / (values.max() + _TINY)


def _mean(values: Floats) -> float:
    # Several times quicker than `ndarray.mean` at this size.
    return float(values.sum()) / len(values)


def _centred(values: Floats) -> Floats:
    return values - _mean(values)


def _standard(values: Floats) -> Floats:
    """As if a few more candidates did not match at all: among two or three, any difference would look vast."""
    count = len(values) + _IMAGINED
    mean = float(values.sum()) / count
    return (values - mean) / (math.sqrt(max(values @ values / count - mean * mean, 0)) + 0.02)


def completed(likeness: Floats, pull: Floats, is_other: Bools) -> Floats:
    """Attractor completion, one step of a modern Hopfield network: a partial cue falls toward the stored patterns that
    it matches best, in proportion to their `pull`. This is each candidate's likeness to where it lands.
    """
    return pull @ likeness / (pull @ is_other + _TINY)


class Features:
    """Matches are measured against the other candidates', so that they mean the same in stores of any size."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self._index, self._slots, self._cues = evidence, evidence.index, evidence.slots, evidence.cues
        self._idf = evidence.words.idf
        self._idf_share = self._idf / (self._idf.sum() + _TINY)
        self._by_words = evidence.bm25 / (evidence.bm25[SELF].max() + _TINY)
        self._by_meaning = evidence.distinct / max(float(evidence.distinct[SELF].max()), 0.1)
        self._match = (self._by_words + self._by_meaning) / (1 + (self._cues.vector is not None))
        self._speaker = self._index.speaker.values[evidence.window]
        self._traits = evidence.traits
        self._role = self._index.role.values[self._slots]
        self._at = self._index.at.values[self._slots]

        self.named = among(self._speaker[SELF], list(set().union(*self._cues.speakers)))
        self.on_time = np.zeros(len(self._slots), np.float32)
        by_period = self._periods()
        lead = self._match[SELF] + 0.25 * self._match[_BEFORE] + 0.15 * self.named + 0.4 * self.on_time
        # A rough first score, from which the second look at sessions and first hits starts.
        self._lead = lead - lead.max()
        self._chance = np.exp(6 * self._lead)
        self.groups: dict[str, Group] = {
            "words": self._words(),
            "meaning": self._meaning(),
            "neighbours": self._neighbours(),
            "session": self._session(),
            "speaker": self._speakers(),
            "time": by_period | self._time(),
            "first hits": self._first_hits(),
            "form": self._form(),
            "shape": self._shape(),
        }
        self.matrix = stack(self.groups.values(), len(self._slots))

    @cached_property
    def vectors(self) -> Floats:
        """Of each candidate's opening passage, at length one."""
        rows = self._index.vectors.rows(self._index.first_passage.values[self._slots])
        return rows * np.float32(1 / unit_length(rows.shape[1]))

    def _words(self) -> Group:
        terms, holds = self._cues.terms, self.evidence.holds[SELF]
        counts, length = self.evidence.counts[SELF], self.evidence.length[SELF]
        sorts = np.array([terms.is_word, terms.is_name, np.log(terms.repeats), terms.telling], np.float32)
        weights = self._idf * sorts[:, self.evidence.words.known]
        whole_words, names, repeated, telling = weights @ holds.T / (weights.sum(axis=1, keepdims=True) + _TINY)
        coverage = holds @ self._idf_share
        return {
            "passage": self._by_words[SELF],
            "standard": _standard(self._by_words[SELF]),
            "coverage": coverage,
            "whole words": _of_best(whole_words),
            "rarest": _of_best(holds @ self._idf_share**3),
            "any": coverage > 0,
            "all": holds.sum(axis=1) >= len(terms.hashes) - self.evidence.words.too_common,
            "names": names,
            "repeated": repeated,
            "telling": _standard(telling),
            "density": np.minimum(counts @ self._idf_share * 10 / (length + 4), 2),
        }

    def _meaning(self) -> Group:
        own = self.evidence.distinct[SELF]
        return {
            "cosine": self.evidence.cosine[SELF],
            "distinct": own,
            "of best": self._by_meaning[SELF],
            "standard": _standard(own),
            "place": -np.log1p(len(own) - np.sort(own).searchsorted(own + 0.01, "right")),
            "typical": self.evidence.typicality,
        }

    def _neighbours(self) -> Group:
        holds, there, match = self.evidence.holds, self.evidence.there, self._match
        same = (self._speaker == self._speaker[SELF]) * there
        asks = (self._traits[:SELF] & _ASKS > 0) * (there - same)[:SELF]
        earlier, later, lacks = holds[:SELF].max(axis=0), holds[_AFTER:].max(axis=0), 1 - holds[SELF]
        return {
            "wide coverage": _of_best(np.maximum(np.maximum(earlier, later), holds[SELF]) @ self._idf_share),
            "completed by previous": (holds[_BEFORE] * lacks) @ self._idf_share,
            "completed by next": (holds[_AFTER] * lacks) @ self._idf_share,
            "first to say": (holds[SELF] * (1 - earlier)) @ self._idf_share,
            "answers": match[_BEFORE] * asks[_BEFORE],
            "answers lately": (match[:SELF] * asks).max(axis=0),
            "was asked": asks[_BEFORE],
            "own burst": np.maximum(match[_BEFORE] * same[_BEFORE], match[_AFTER] * same[_AFTER]),
            "best around": np.maximum(match[:SELF].max(axis=0), match[_AFTER:].max(axis=0)),
            "standard meaning -1": _standard(self._by_meaning[_BEFORE]),
            "meaning of exchange": _standard(self._by_meaning[SELF] + 0.6 * self._by_meaning[_BEFORE]),
            "wide meaning": self._by_meaning.sum(axis=0) / np.sqrt(there.sum(axis=0) + _TINY),
            **{f"words {step:+}": self._by_words[SELF + step] for step in (-2, -1, 1)},
            **{f"meaning {step:+}": self._by_meaning[SELF + step] for step in (-2, -1, 1)},
        }

    def _session(self) -> Group:
        index = self._index
        sessions, of = distinct(index.session.values[self._slots])
        counts, lengths = self.evidence.words.counts_in_sessions(sessions), index.session_length.values
        relative = lengths[sessions] * np.float32(len(lengths) / max(index.term_count, 1))
        best = np.full(len(sessions), -np.inf)
        np.maximum.at(best, of, self._lead)
        return {
            "words": _of_best(saturate(counts, relative[:, None]) @ self._idf)[of],
            "coverage": (np.minimum(counts, 1) @ self._idf_share)[of],
            "telling": _of_best(
                np.minimum(counts, 1) @ (self._idf * self._cues.terms.telling[self.evidence.words.known])
            )[of],
            "best": best[of],
            "share": np.bincount(of, self._chance)[of] / self._chance.sum(),
        }

    def _speakers(self) -> Group:
        unlabelled, named = self._speaker[SELF] < len(ROLES), self._cues.speakers
        agents = (self._role >= ASSISTANT) & unlabelled
        return {
            "first named": among(self._speaker[SELF], list(named[0])) if named else 0.0,
            "not named": ~self.named & (self._role != WRITTEN) if named else 0.0,
            "agent's": agents,
            "mine": (self._role <= USER) & unlabelled if self._cues.form["about me"] else 0.0,
            "yours": agents if self._cues.form["about you"] else 0.0,
        }

    def _periods(self) -> Group:
        names = "during", "during a short one", "soon after", "just after", "just before", "names it", "names about it"
        if (periods := self.evidence.periods) is None:
            return dict.fromkeys(names, 0.0)
        days, named = periods.days_from(self._slots), periods.named_in(self._slots)
        during, nearness = days == 0, np.exp(-np.abs(days) / 10)
        after = (days > 0) * nearness
        self.on_time = np.maximum(during + after, named)
        values = during, during / math.sqrt(periods.days), after, after**5, (days < 0) * nearness**2, named, named > 0
        return dict(zip(names, values, strict=True))

    def _time(self) -> Group:
        # How much of the good matching is older, less how much is newer: high for the last word on a subject.
        order = self._at.argsort()
        times, before = self._at[order], np.append(0, np.cumsum(self._chance[order]) / self._chance.sum())
        return {
            "tells when": self._traits[SELF] & _TIME > 0 if self._cues.form["when"] else 0.0,
            "latest": before[times.searchsorted(self._at)] + before[times.searchsorted(self._at, "right")] - 1,
        }

    def _first_hits(self) -> Group:
        """The best few say more of what is sought than the query does."""
        first = np.argsort(-self._lead, kind="stable")[:_FIRST_HITS]
        weight = np.exp(4 * self._lead[first]).astype(np.float32)
        other = first[:, None] != np.arange(len(self._slots))
        apart = np.abs(self._at - self._at[first, None])
        group: Group = {"lead": self._lead, "like them": 0.0, "like one": 0.0}
        for name, span in (("same minutes", DAY // 100), ("same day", DAY * 6 // 10)):
            group[name] = weight @ (other & (apart < span)) / weight.sum()
        if self._cues.vector is not None:
            mean = self._index.vectors.mean()
            leaders = self.vectors[first] - mean
            likeness = (leaders @ self.vectors.T - (leaders @ mean)[:, None]) * other
            group["like them"] = completed(likeness[:3], weight[:3], other[:3])
            group["like one"] = (likeness * np.sqrt(weight)[:, None]).max(axis=0)
        return group

    def _form(self) -> Group:
        index, evidence = self._index, self.evidence
        continues: Floats | float = 0.0
        if self._cues.vector is not None:
            previous = index.vectors.rows(index.first_passage.values[evidence.window[_BEFORE]]).astype(np.float32)
            overlap = np.vecdot(self.vectors, previous) - previous @ index.vectors.mean()
            continues = overlap * evidence.there[_BEFORE] / unit_length(previous.shape[1])
        return {
            "length": _centred(np.log1p(evidence.length[SELF])).clip(-2, 2),
            "previous length": _centred(np.log1p(evidence.length[_BEFORE])),
            "new words": _centred(np.log1p(index.postings.novelty.values[index.first_passage.values[self._slots]])),
            "continues": continues,
            **dict(zip(_TRAIT_NAMES, self._traits[SELF] & _TRAIT_BITS > 0, strict=True)),
        }

    def _shape(self) -> Group:
        """The same for every candidate. These only change how much the others count."""
        form = self._cues.form
        return {
            **{name: form[name] for name in ("question", "when", "several", "overview", "advice", "about me")},
            "query length": math.log1p(min(len(self._cues.text) * (1 + 2 * form["chinese"]), 600)),
            "has period": self.evidence.periods is not None,
            "has speaker": bool(self._cues.speakers),
            "in sessions": _mean(self.evidence.there[_BEFORE]),
            "taking turns": _mean(self._speaker[_BEFORE] != self._speaker[SELF]),
            "long messages": _mean(np.log(self._index.passage_count.values[self._slots])),
        }
