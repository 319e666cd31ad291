"""Candidates by words and by meaning, scored with their neighbours, session and speaker."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xinhu.index.columns import Bools, Floats, Ints
from xinhu.index.index import NO_SLOT, USER, WRITTEN, Index
from xinhu.language.traits import Trait
from xinhu.recall.cues import Cues
from xinhu.recall.words import WordMatches, saturate

Eligible = Callable[[Ints], Bools]

_WEIGHTS = {
    "meaning": 0.75,
    "words": 0.35,
    "nearby words": 0.25,
    "nearby meaning": 0.1,
    "answers": 0.2,
    "session": 0.4,
    "speaker": 2.0,
    "length": 0.4,
    "first person": 0.3,
    "question": -0.35,
    "bare question": -1.0,
    "filler": -3.0,
}
_SEEDS = 100


@dataclass(frozen=True, slots=True)
class Ranked:
    key: int
    slot: int
    passage: int
    score: float
    confidence: float
    why: dict[str, float]


def rank(index: Index, cues: Cues, limit: int, eligible: Eligible) -> list[Ranked]:
    words = WordMatches(index, cues.terms)
    scan = index.vectors.scan(cues.vector) if cues.vector is not None and index.vectors.count else None
    seeds = [
        _best(index, scores, max(_SEEDS, limit), eligible)
        for scores in (words.passage_scores, scan)
        if scores is not None
    ]
    slots = np.concatenate([*seeds, *(index.after.values[found[:20]] for found in seeds)])
    slots = np.unique(slots[slots != NO_SLOT])
    slots = slots[eligible(slots)]
    if not len(slots):
        return []
    window = np.stack([index.before.values[slots], slots, index.after.values[slots]], axis=1)
    pool, inverse = np.unique(np.where(window == NO_SLOT, slots[:, None], window), return_inverse=True)
    inverse, there = inverse.reshape(window.shape), (window != NO_SLOT) & index.active.values[window]
    passages = index.passages_of(pool)
    starts = np.cumsum(index.passage_count.values[pool]) - index.passage_count.values[pool]
    by_meaning = scan[passages] if scan is not None else np.zeros(len(passages))
    by_words = words.passage_scores[passages]
    cosine = np.maximum.reduceat(by_meaning, starts)[inverse] * there
    bm25 = np.maximum.reduceat(by_words, starts)[inverse] * there
    counts = words.counts_in(pool)[inverse] * there[:, :, None]
    length = index.length.values[window] * there
    sessions, session_of = np.unique(index.session.values[slots], return_inverse=True)
    traits, role = index.traits.values[slots], index.role.values[slots]
    asked = (index.traits.values[window[:, 0]] & Trait.ASKS > 0) & there[:, 0]
    features = {
        "meaning": _standard(cosine[:, 1]),
        "words": _standard(bm25[:, 1]),
        "nearby words": _standard(
            saturate(counts.sum(1), length.sum(1, keepdims=True) / (length.sum(1).mean() + 1)) @ words.idf
        ),
        "nearby meaning": _standard(cosine[:, 0]) + _standard(cosine[:, 2]),
        "answers": _standard(cosine[:, 0]) * asked,
        "session": _standard(words.session_scores(sessions)[session_of]),
        "speaker": np.isin(index.speaker.values[slots], cues.speakers)
        if cues.speakers
        else (role <= USER) * cues.about_self * 0.6,
        "length": np.log1p(np.minimum(length[:, 1], 40)),
        "first person": (traits & Trait.FIRST_PERSON > 0) | (role == WRITTEN),
        "question": traits & Trait.ASKS > 0,
        "bare question": traits & Trait.ONLY_ASKS > 0,
        "filler": traits & Trait.FILLER > 0,
    }
    parts = np.stack([features[name] * weight for name, weight in _WEIGHTS.items()], axis=1)
    scores = parts.sum(axis=1)
    size = max(index.active_count, 1)
    matched = (counts[:, 1] > 0) @ words.idf
    with_meaning = (
        13.65 * cosine[:, 1] + 4.12 * np.log1p(matched / np.log(2 * size + 2)) - 0.96 * np.log(size + 4) - 3.5
    )
    by_words_alone = 12 * (matched / np.minimum(words.idf, np.log(2 + size / 20)).sum().clip(1e-6) - 0.25)
    encoded = index.vectors.has(index.first_passage.values[slots]) & (scan is not None)
    confidence = 1 / (1 + np.exp(-np.where(encoded, with_meaning, by_words_alone).clip(-30, 30)))
    fit = _standard(by_meaning) + _standard(by_words)
    ranked = []
    for row in np.lexsort((-index.at.values[slots], -scores))[:limit].tolist():
        slot, start = int(slots[row]), starts[inverse[row, 1]]
        passage = int(fit[start : start + index.passage_count.values[slot]].argmax())
        why = {name: round(part, 3) for name, part in zip(_WEIGHTS, parts[row].tolist(), strict=True) if part}
        ranked.append(
            Ranked(int(index.key.values[slot]), slot, passage, float(scores[row]), float(confidence[row]), why)
        )
    return ranked


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() + 1e-6)


def _best(index: Index, scores: Floats, wanted: int, eligible: Eligible) -> Ints:
    """The eligible memories with the highest-scoring passages, best first."""
    scored, depth = np.flatnonzero(scores != 0), wanted
    while True:
        depth *= 2
        top = scored[np.argpartition(-scores[scored], depth)[:depth]] if depth < len(scored) else scored
        owners = index.owner.values[top[np.argsort(-scores[top], kind="stable")]]
        owners = owners[np.sort(np.unique(owners, return_index=True)[1])]
        owners = owners[eligible(owners)]
        if len(owners) >= wanted or depth >= len(scored):
            return owners[:wanted]
        depth *= 2
