"""The few hundred memories that are worth scoring: by words, by meaning, by time, and next to those."""

from collections.abc import Callable, Iterable

import numpy as np

from xinhu.index.columns import Bools, Floats, Ints
from xinhu.index.index import Index
from xinhu.language.traits import Trait
from xinhu.recall.cues import Cues
from xinhu.recall.periods import PeriodMatches
from xinhu.recall.words import WordMatches

Eligible = Callable[[Ints], Bools]

_LISTED = 600
# How many each list gives: its best, and its best of each special sort.
_BEST, _DURING, _BY_SPEAKER, _IN_BEST_SESSIONS, _INSTRUCTIONS = 80, 60, 70, 40, 4
_BEST_SESSIONS = 3
_WITH_NEIGHBOURS = 12


def gather(
    index: Index,
    cues: Cues,
    words: WordMatches,
    periods: PeriodMatches | None,
    limit: int,
    eligible: Eligible,
    also: Iterable[int],
) -> Ints:
    """Ascending slots."""
    lists = _lists(index, cues, words, None, max(_LISTED, 2 * limit), eligible)
    leaders = [slots[: max(_BEST, limit)] for slots in lists]
    found = [np.fromiter(also, np.intp)]
    if periods is not None:
        during = periods.during()
        leaders += _lists(index, cues, words, during, max(_DURING, limit), eligible)
        found.append(during[: _BEST * (len(during) <= _BEST)])
    sessions = index.session.values[np.concatenate([slots[:_BEST_SESSIONS] for slots in leaders])]
    for slots in lists:
        found.append(slots[among(index.session.values[slots], sessions)][:_IN_BEST_SESSIONS])
        found.append(slots[index.traits.values[slots] & Trait.INSTRUCTS.value > 0][:_INSTRUCTIONS])
        if cues.speakers:
            found.append(slots[among(index.speaker.values[slots], list(cues.speakers[0]))][:_BY_SPEAKER])
    first = np.concatenate([slots[:_WITH_NEIGHBOURS] for slots in leaders])
    before, after = index.before.values[first], index.after.values[first]
    slots = np.sort(np.concatenate([*leaders, *found, before, after, index.after.values[after]]))
    return slots[(np.diff(slots, prepend=-1) > 0) & eligible(slots)]


def among(values: Ints, few: Ints | list[int]) -> Bools:
    """`np.isin`, which is slow to start, for a handful."""
    return np.logical_or.reduce(np.equal.outer(few, values))


def _lists(
    index: Index, cues: Cues, words: WordMatches, slots: Ints | None, wanted: int, eligible: Eligible
) -> list[Ints]:
    """The best by words and the best by meaning, among `slots` if they are given."""
    passages, scores = None if slots is None else index.passages_of(slots), words.passage_scores
    matched = np.flatnonzero(scores > 0) if passages is None else passages[scores[passages] > 0]
    scored = [(matched, scores[matched])]
    if cues.vector is not None:
        scored.append(index.vectors.near(cues.vector, wanted, passages))
    return [_best(index, *pair, wanted, eligible) for pair in scored]


def _best(index: Index, passages: Ints, scores: Floats, wanted: int, eligible: Eligible) -> Ints:
    """From half of `wanted` to that many eligible memories, those with the highest-scoring passages first."""
    depth = wanted
    while True:
        top = _highest(scores, depth)
        owners = index.owner.values[passages[top]]
        if len(index.owner.values) > len(index.key.values):
            owners = np.fromiter(dict.fromkeys(owners.tolist()), np.intp)
        owners = owners[eligible(owners)]
        if len(owners) >= wanted // 2 or depth >= len(scores):
            return owners[:wanted]
        depth *= 4


def _highest(scores: Floats, count: int) -> Ints:
    """Positions, highest first; of equals, the last, which is the newest."""
    top = np.arange(len(scores))
    if count < len(scores):
        top = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return top[np.argsort(scores[top], kind="stable")[: -count - 1 : -1]]
