"""Fitted weights of named features. The scripts in `benchmarks` write them."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

Features = dict[str, float]


@cache
def saved(name: str) -> Any:
    return json.loads((files("xinhu.language") / "fitted" / f"{name}.json").read_bytes())


def weigh(weights: Mapping[str, float], features: Features) -> float:
    return sum(weights[name] * value for name, value in features.items() if name in weights)
