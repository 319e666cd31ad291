"""Texts to the int8 vectors that are stored and compared."""

import hashlib
import json
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from xinhu.errors import EncoderError
from xinhu.language.encoding.cache import cache_folder
from xinhu.language.script import chinese_share, fold
from xinhu.language.wordlists import load
from xinhu.paths import write_private

Vectors = NDArray[np.int8]

# Components further out than this many standard deviations are clipped.
_SIGMAS = 4.5


class Model(Protocol):
    identity: str

    def embed(self, texts: Sequence[str], threads: int) -> NDArray[np.float32]: ...


def unit_length(dimensions: int) -> float:
    """The length of every stored vector: a dot product over its square is a cosine."""
    return 127 * math.sqrt(dimensions) / _SIGMAS


def quantise(directions: NDArray[np.float32]) -> Vectors:
    """Scale each direction to the length of a stored vector."""
    vectors: Vectors = np.rint(_unit(directions) * unit_length(directions.shape[-1])).clip(-127, 127).astype(np.int8)
    return vectors


class Encoder:
    """Vectors are centred on the everyday mean of their language, so that unrelated texts score near zero."""

    def __init__(self, model: Model) -> None:
        self._model = model
        background = load("background")["sentences"]
        self.identity = hashlib.sha256(json.dumps([model.identity, background]).encode()).hexdigest()[:16]
        self._means = self._background_means([background[language].strip().splitlines() for language in ("en", "zh")])
        self.dimensions: int = self._means.shape[1]

    def encode(self, texts: Sequence[str], threads: int = 1) -> Vectors:
        texts = [fold(text).strip() or "." for text in texts]
        raw = self._model.embed(texts, threads)
        if raw.shape[1] != self.dimensions or not np.isfinite(raw).all():
            raise EncoderError(f"The encoder no longer gives {self.dimensions} finite numbers for a text.")
        mixes = np.array([(1 - share, share) for share in map(chinese_share, texts)], dtype=np.float32)
        return quantise(_unit(raw) - mixes @ self._means)

    def _background_means(self, languages: list[list[str]]) -> NDArray[np.float32]:
        path = cache_folder() / "background" / f"{self.identity}.json"
        with suppress(OSError, ValueError):
            return np.array(json.loads(path.read_bytes()), dtype=np.float32).reshape(len(languages), -1)
        means = np.stack([_unit(self._model.embed(list(map(fold, texts)), 1)).mean(axis=0) for texts in languages])
        with suppress(OSError):
            write_private(path, json.dumps(means.tolist()))
        return means


def _unit(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = rows / np.sqrt((rows * rows).sum(axis=-1, keepdims=True) + 1e-12)
    return unit
