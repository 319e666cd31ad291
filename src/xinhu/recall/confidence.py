"""How likely a hit is to bear on the query at all, from measures that do not depend on its rivals."""

import math

import numpy as np

from xinhu.index.columns import Floats, Ints
from xinhu.language.traits import Trait, is_filler
from xinhu.recall.evidence import SELF
from xinhu.recall.features import Features, Group, stack
from xinhu.recall.network import fitted

SURE = 0.5
CLOSE = 0.1
_FAINT = 0.2
# The network has seen no larger store, and past this would go on growing stricter without cause.
_LARGEST_FITTED = 8000
# No word is taken for rarer than one in this many memories is, so that a match counts the same in any store.
_RAREST = math.log(2000)


def measures(features: Features, scores: Floats, rows: Ints) -> Group:
    evidence = features.evidence
    cues, words, size = evidence.cues, evidence.words, evidence.index.active_count
    rarity = np.minimum(words.idf / min(math.log(2 * size + 2), _RAREST), 1)
    holds = evidence.holds[SELF - 1 : SELF + 2, rows]
    is_word, asked = cues.terms.is_word[words.known], max(float(cues.terms.weight.sum()), 1)
    matched, matched_words = holds[1] @ rarity, holds[1] @ (rarity * is_word)
    telling = cues.terms.telling
    matched_telling = holds[1] * telling[words.known]
    missed = np.maximum(telling.sum() - matched_telling.sum(axis=1), 0)
    same_language = (evidence.traits[SELF, rows] & Trait.CHINESE.value > 0) == (cues.form["chinese"] > 0.25)
    cosine, chances = evidence.cosine[:, rows], np.exp(scores - scores.max())
    length = evidence.length[SELF, rows]
    return {
        "cosine": cosine[SELF],
        "distinct": evidence.distinct[SELF, rows],
        "cosine before": cosine[SELF - 1],
        "cosine after": cosine[SELF + 1],
        "best cosine": float(evidence.cosine[SELF].max()),
        "matched": np.log1p(matched),
        "matched words": np.log1p(matched_words),
        "matched names": np.log1p(holds[1] @ (rarity * cues.terms.is_name[words.known])),
        "matched telling": np.log1p(matched_telling.sum(axis=1)),
        "most telling": matched_telling.max(axis=1, initial=0),
        "share of telling": matched_telling.sum(axis=1) / (telling.sum() + 0.1),
        "telling known": float(telling[words.known].sum() / (telling.sum() + 0.1)),
        "telling missed": np.log1p(missed),
        "telling missed in one language": np.log1p(missed) * same_language,
        "owned thing missed": same_language * (cues.terms.is_owned.sum() > holds[1] @ cues.terms.is_owned[words.known]),
        "same language": same_language,
        "usual cosine": float(evidence.cosine[SELF].mean()),
        "share of query": matched / asked,
        "share of query nearby": holds.max(axis=0) @ rarity / asked,
        "share of memory": np.minimum(
            holds[1].sum(axis=1) / (evidence.index.length.values[evidence.slots[rows]] + 1), 1
        ),
        "unknown": words.unknown_share,
        "unknown names": words.unknown_names,
        "behind best": np.maximum(scores[rows] - scores.max(), -6),
        "chance": chances[rows] / chances.sum(),
        "named": features.named[rows],
        "on time": features.on_time[rows],
        "length": np.log1p(np.minimum(length, 300)),
        "first person": evidence.traits[SELF, rows] & Trait.FIRST_PERSON.value > 0,
        "technical": cues.form["code"],
        "score": scores[rows] - scores.mean(),
        "store size": math.log(min(size, _LARGEST_FITTED)),
        "query length": math.log(asked),
        **{name: cues.form[name] for name in ("question", "about me", "advice", "chinese")},
    }


def confidences(features: Features, scores: Floats, rows: Ints) -> Floats:
    """A hit whose vector is missing is judged by its words alone."""
    if is_filler(features.evidence.cues.text):
        return np.zeros(len(rows))
    measured = measures(features, scores, rows)
    inputs = stack([measured], len(rows))
    encoded = features.evidence.encoded[rows]
    logits = fitted("confidence").score(inputs)
    if not encoded.all():
        # With no meaning to go by, one stray word of a longer message is not enough.
        stray = (features.evidence.holds[SELF, rows].sum(axis=1) < 2) & (measured["share of telling"] < _FAINT)
        logits = np.where(
            encoded, logits, np.minimum(fitted("confidence-words").score(inputs), np.where(stray, -1, np.inf))
        )
    # Whatever else speaks for a hit, it or the question that it answers needs a word or some meaning in common.
    evidence = features.evidence
    tied = evidence.holds[SELF - 1 : SELF + 1, rows].any(axis=2) | (evidence.cosine[SELF - 1 : SELF + 1, rows] > _FAINT)
    answers = evidence.traits[SELF - 1, rows] & Trait.ASKS.value > 0
    return (tied[1] | (tied[0] & answers)) / (1 + np.exp(-logits.clip(-30, 30)))
