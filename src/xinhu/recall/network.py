"""The small fitted networks that score and that judge confidence. `benchmarks.fit` writes their weights."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from xinhu.index.columns import Floats, Ints


@dataclass(frozen=True, slots=True)
class Network:
    """A linear model plus one layer of rectified units. Inputs are features × items."""

    features: list[str]
    linear: Floats
    hidden: Floats
    bias: Floats
    output: Floats
    offset: float

    def score(self, inputs: Floats) -> Floats:
        return self.linear @ inputs + self.output @ np.maximum(self._units(inputs), 0) + self.offset

    def slopes(self, inputs: Floats) -> Floats:
        """Around each input the network is linear. These are its weights there."""
        return self.linear[:, None] + self.hidden.T @ (self.output[:, None] * (self._units(inputs) > 0))

    def _units(self, inputs: Floats) -> Floats:
        return self.hidden @ inputs + self.bias[:, None]


@cache
def fitted(name: str) -> Network:
    saved = _saved(name)
    arrays = {part: np.array(saved[part], np.float32) for part in ("linear", "hidden", "bias", "output")}
    return Network(saved["features"], offset=saved["offset"], **arrays)


def rarity_at_large(terms: Ints) -> Floats:
    """From 0 for a term that is in every text to 1 for an uncommon one. A small store cannot tell that itself."""
    common, rarities = _common_terms()
    places = common.searchsorted(terms).clip(max=len(common) - 1)
    return np.where(common[places] == terms, rarities[places], 1)


@cache
def _common_terms() -> tuple[Ints, Floats]:
    saved = _saved("common-terms")
    return np.array(saved["hashes"], np.uint32), np.array(saved["rarities"], np.float32)


def _saved(name: str) -> Any:
    return json.loads((files("xinhu.recall") / "fitted" / f"{name}.json").read_bytes())
