"""From cues to the best memories, each with its confidence and its reasons."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from xinhu.index.columns import Floats, Ints, distinct
from xinhu.index.index import Index
from xinhu.index.speakers import TOOL, USER
from xinhu.language.encoding.encoder import unit_length
from xinhu.language.script import weight
from xinhu.language.traits import Trait
from xinhu.recall import candidates
from xinhu.recall.candidates import Eligible
from xinhu.recall.confidence import SURE, confidences
from xinhu.recall.cues import Cues
from xinhu.recall.evidence import Evidence
from xinhu.recall.features import Features
from xinhu.recall.feedback import lessons
from xinhu.recall.network import Network, fitted
from xinhu.recall.periods import PeriodMatches
from xinhu.recall.threads import on_one_thread
from xinhu.recall.words import WordMatches

_DRIFT_WEIGHT = 2
_SPREAD_WEIGHT, _MOST_ACTIVATED = 1, 10
_LONG_QUERY, _SHORT_SESSION = 250, 16
_IN_PERIOD = 0.9


@dataclass(slots=True)
class Ranked:
    key: int
    slot: int
    passage: int
    score: float
    confidence: float
    why: dict[str, float]


def describe(index: Index, cues: Cues, limit: int, eligible: Eligible, also: Iterable[int] = ()) -> Features | None:
    """The candidates' features, or None if there are no candidates."""
    words = WordMatches(index, cues.terms)
    periods = PeriodMatches(index, cues) if cues.periods else None
    slots = candidates.gather(index, cues, words, periods, limit, eligible, also)
    return Features(Evidence(index, cues, words, periods, slots)) if len(slots) else None


@on_one_thread()
def rank(index: Index, cues: Cues, limit: int, eligible: Eligible, spread: dict[int, float]) -> list[Ranked]:
    """`spread` is the activation that has reached each slot along links."""
    taught = lessons(index, cues.text)
    if cues.only_period:
        return _period_itself(index, cues, limit, eligible, taught)
    features = describe(
        index, cues, limit, eligible, [*taught, *sorted(spread, key=spread.__getitem__)[-_MOST_ACTIVATED:]]
    )
    if features is None:
        return []
    evidence = features.evidence
    network = fitted("ranker-words" if cues.vector is None else "ranker")
    scores = network.score(features.matrix)
    scores -= scores.mean()
    extras: dict[str, Floats] = {"feedback": np.zeros(len(scores), np.float32)}
    for slot, right in taught.items():
        extras["feedback"][evidence.slots == slot] = (np.ptp(scores) + 2 * _DRIFT_WEIGHT) * (1 if right else -1)
    if cues.drift is not None and cues.vector is not None:
        extras["recent turns"] = _DRIFT_WEIGHT * (features.vectors @ cues.drift) / unit_length(len(cues.drift))
    if spread:
        extras["associations"] = _SPREAD_WEIGHT * np.array([spread.get(slot, 0) for slot in evidence.slots.tolist()])
    if weight(cues.text) >= _LONG_QUERY:
        extras["whole conversation"] = _pull_of_sessions(index, evidence.slots, scores)
    totals = scores + sum(extras.values())
    # Of equals, the newest.
    rows = np.lexsort((-index.at.values[evidence.slots], -totals))[:limit]
    confidence = confidences(features, totals - extras.get("whole conversation", 0), rows)
    if taught:
        verdicts = extras["feedback"][rows]
        confidence = np.where(verdicts > 0, np.maximum(confidence, SURE), confidence * (verdicts == 0))
    slots = evidence.slots[rows]
    columns = (index.key.values[slots], slots, evidence.best_passages(rows), totals[rows], confidence)
    reasons = _explain(network, features, rows, scores, extras)
    return list(map(Ranked, *(np.asarray(column).tolist() for column in columns), reasons, strict=True))


def _pull_of_sessions(index: Index, slots: Ints, scores: Floats) -> Floats:
    """A long report matches a short conversation as a whole, so each message moves halfway to its session's best."""
    sessions, of = distinct(index.session.values[slots])
    best = np.full(len(sessions), -np.inf)
    np.maximum.at(best, of, scores)
    messages = index.session_length.values[sessions] * len(index.key.values) / max(index.term_count, 1)
    return (best[of] - scores) / 2 * (messages <= _SHORT_SESSION)[of]


def _explain(
    network: Network, features: Features, rows: Ints, scores: Floats, extras: dict[str, Floats]
) -> list[dict[str, float]]:
    """What each group of features adds to a hit's lead over the average candidate."""
    inputs = features.matrix[:, rows]
    parts = network.slopes(inputs) * (inputs - features.matrix.mean(axis=1, keepdims=True))
    sizes = [len(group) for group in features.groups.values()]
    by_group = np.add.reduceat(parts, np.cumsum(sizes) - sizes)
    table = (
        np.vstack([by_group, scores[rows] - by_group.sum(axis=0), *(part[rows] for part in extras.values())])
        .astype(np.float64)
        .round(3)
    )
    names = *features.groups, "interplay", *extras
    return [{name: part for name, part in zip(names, column, strict=True) if part} for column in table.T.tolist()]


def _period_itself(index: Index, cues: Cues, limit: int, eligible: Eligible, taught: dict[int, bool]) -> list[Ranked]:
    """A query that is only a period has no subject to match: it gets the most telling of each session in turn."""
    slots = PeriodMatches(index, cues).during(days_after=0)
    right, wrong = ([slot for slot, verdict in taught.items() if verdict == wanted] for wanted in (True, False))
    slots = np.setdiff1d(np.union1d(slots, np.array(right, np.intp)), wrong) if taught else slots
    slots = slots[eligible(slots) & (index.traits.values[slots] & Trait.FILLER.value == 0)]
    if speakers := set().union(*cues.speakers):
        slots = slots[np.isin(index.speaker.values[slots], list(speakers))]
    traits, role = index.traits.values[slots], index.role.values[slots]
    telling = np.log1p(index.length.values[slots].clip(max=40)) + (role <= USER) - 2 * (role == TOOL)
    telling = (
        telling + 0.5 * (traits & (Trait.PAST | Trait.SETTLES).value > 0) - 2 * (traits & Trait.ONLY_ASKS.value > 0)
    )
    order = np.lexsort((-telling, index.session.values[slots]))
    sessions = index.session.values[slots[order]]
    telling[order] -= np.arange(len(order)) - np.searchsorted(sessions, sessions)
    telling[candidates.among(slots, right)] = telling.max(initial=0) + 1
    best = np.argsort(-telling, kind="stable")[:limit]
    return [
        Ranked(int(index.key.values[slot]), slot, 0, score, _IN_PERIOD, {"time": score})
        for slot, score in zip(slots[best].tolist(), telling[best].round(3).tolist(), strict=True)
    ]
