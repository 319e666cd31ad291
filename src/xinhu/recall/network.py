"""The small fitted networks that score and that judge confidence. `benchmarks.fit` writes their weights."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from xinhu.index.columns import Floats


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
    saved = json.loads((files("xinhu.recall") / "fitted" / f"{name}.json").read_bytes())
    arrays = {part: np.array(saved[part], np.float32) for part in ("linear", "hidden", "bias", "output")}
    return Network(saved["features"], offset=saved["offset"], **arrays)
