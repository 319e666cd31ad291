"""How a message feels, and how it stands toward the assistant: a small head on its words and its vector."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from xinhu.language.encoding.encoder import Vectors, unit_length
from xinhu.language.passages import sentences
from xinhu.language.script import CJK, chinese_share, fold, storable
from xinhu.language.terms import hash_terms, stems_of
from xinhu.language.traits import is_question
from xinhu.language.wordlists import regex_of
from xinhu.values.temper import Stance

EMOTIONS = "anger", "disgust", "fear", "joy", "sadness", "surprise"
STANCES: tuple[Stance, ...] = get_args(Stance)
OUTPUTS = "valence", *EMOTIONS, *STANCES
_TOKEN = re.compile(rf"[{CJK}]|[^\W\d_{CJK}]+(?:'t)?|[!?\U0001f300-\U0001faff]")
_READ_CHARS = 600
_SIGNS: dict[Stance, int] = {"praise": 1, "glad": 1, "blame": -1, "sad": -1}
_CLEAR = 0.35
# The head was fitted on far more talk of other things than an assistant hears.
_PLAIN_DISCOUNT = 0.1
# A ridge pulls its answers toward zero, and this undoes that.
_GAIN = 1.4


@dataclass(frozen=True, slots=True)
class Sentiment:
    valence: float
    emotions: dict[str, float]
    stance: Stance
    asks: bool
    thanks: bool
    hopes: bool


def sentiment_of(text: str, vector: Vectors | None, encoder: str | None) -> Sentiment:
    """The vector counts only if it is from the encoder that the head was fitted on."""
    folded = fold(storable(text[:_READ_CHARS])).strip()
    head = _head()
    by_meaning = vector is not None and encoder == str(head["encoder"])
    hashes = word_features(folded)
    places = head["words"].searchsorted(hashes).clip(max=len(head["words"]) - 1)
    known = places[head["words"][places] == hashes]
    name = "with_meaning" if by_meaning else "alone"
    scores = head[f"words_{name}"][known].sum(axis=0) / np.sqrt(len(known) + 5) + head[f"bias_{name}"]
    if by_meaning and vector is not None:
        scores += (
            meaning_features(vector[None], np.array([chinese_share(folded)]), head["centres"])[0] @ head["meaning"]
        )
    return _sentiment(folded, dict(zip(OUTPUTS, scores.tolist(), strict=True)))


def word_features(folded: str) -> NDArray[np.uint32]:
    stems = stems_of(_TOKEN.findall(folded.lower()))
    return np.array(hash_terms({*stems, *map(" ".join, pairwise(stems))}), np.uint32)


def meaning_features(vectors: Vectors, chinese: NDArray[Any], centres: NDArray[Any]) -> NDArray[Any]:
    """The vector, again as far as the text is Chinese, and its nearness to each of some typical texts."""
    unit = vectors * np.float32(1 / unit_length(vectors.shape[1]))
    return np.hstack([unit, 0.7 * unit * chinese[:, None].astype(np.float32), np.exp(3 * (unit @ centres.T - 1))])


def _sentiment(folded: str, scores: dict[str, float]) -> Sentiment:
    odds = np.exp(np.array([scores[name] for name in STANCES]).clip(-30, 30))
    chances = dict(zip(STANCES, (odds / odds.sum()).tolist(), strict=True))
    # "Kill the process" is shop talk, whatever its words mean elsewhere.
    valence = float(np.tanh(_GAIN * scores["valence"])) * (1 - chances["shop"])
    thanks = regex_of("natures", "thanks").search(folded) is not None
    chances["plain"] *= _PLAIN_DISCOUNT
    stance: Stance = "praise" if thanks and valence >= _CLEAR else max(chances, key=chances.__getitem__)
    if _takes_no_stance(folded, stance):
        stance, valence = "plain", 0.2 * valence
    elif stance in ("praise", "blame") and _shows("something_else", folded) and not _shows("assistant", folded):
        stance = "plain"
    if sign := _SIGNS.get(stance):
        is_borne_out = sign * valence >= _CLEAR or (sign * valence > 0 and chances[stance] >= sum(chances.values()) / 2)
        stance, valence = (stance, sign * max(sign * valence, _CLEAR)) if is_borne_out else ("plain", valence)
    return Sentiment(
        valence=round(valence, 3),
        emotions={name: scores[name] for name in EMOTIONS},
        stance=stance,
        asks=is_question(folded),
        thanks=thanks,
        hopes=regex_of("natures", "natures.wish").search(folded) is not None,
    )


def _takes_no_stance(folded: str, stance: Stance) -> bool:
    is_a_joke = stance == "praise" and regex_of("statements", "jokes").search(folded)
    only_asks = _shows("asks_of_memory", folded) and not _shows("heat", folded) and len(list(sentences(folded))) == 1
    return bool(is_a_joke or only_asks or regex_of("natures", "no_stance").search(folded))


def _shows(name: str, folded: str) -> bool:
    return regex_of("aims", name).search(folded) is not None


@cache
def _head() -> dict[str, NDArray[Any]]:
    with (files("xinhu.language") / "fitted" / "sentiment.npz").open("rb") as file, np.load(file) as saved:
        return {name: part.astype(np.float32) if part.dtype == np.float16 else part for name, part in saved.items()}
