"""Fitting the small networks and linear models, with NumPy alone."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

from xinhu.recall.network import Network


@dataclass(frozen=True)
class Example:
    """One list of items: features × items, and each item's target and weight."""

    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Recipe:
    units: int = 48
    members: int = 4
    steps: int = 250
    batch: int = 48
    rate: float = 0.01
    linear_decay: float = 0.003
    hidden_decay: float = 0.01


Slope = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""The loss's gradient in the scores, given scores, targets, weights and where each list starts."""


def listwise(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Softmax cross-entropy of each piece of evidence against the items that are not evidence."""
    owner = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(scores)))
    odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
    rivals = odds * (targets == 0)
    total = np.add.reduceat(rivals, starts)[owner] + 1e-12
    pull = targets * total / (total + odds)
    return weights * (rivals / total * np.add.reduceat(pull, starts)[owner] - pull)


def logistic(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, _starts: np.ndarray) -> np.ndarray:
    return weights * (1 / (1 + np.exp(-scores.clip(-30, 30))) - targets)


def fit(names: list[str], examples: list[Example], slope: Slope, recipe: Recipe) -> Network:
    """The average of several networks, which is itself one wider network."""
    sample = np.hstack([example.inputs for example in examples[:: max(1, len(examples) // 2000)]])
    mean, scale = sample.mean(axis=1), np.maximum(sample.std(axis=1), 0.15)
    live = sample.std(axis=1) > 0
    standard = [
        Example(((e.inputs.T - mean) / scale * live).astype(np.float32), e.targets, e.weights) for e in examples
    ]
    members = [_train(standard, slope, recipe, np.random.default_rng(seed)) for seed in range(recipe.members)]
    linear = np.mean([member["linear"] for member in members], axis=0) / scale * live
    hidden = np.vstack([member["hidden"].T for member in members]) / scale * live
    output = np.concatenate([member["output"] for member in members]) / recipe.members
    bias = np.concatenate([member["bias"] for member in members]) - hidden @ mean
    offset = float(np.mean([member["offset"] for member in members]) - linear @ mean)
    used = np.abs(output) * np.linalg.norm(hidden * scale, axis=1) > 1e-3
    return Network(names, linear, hidden[used], bias[used], output[used], offset)


def _train(examples: list[Example], slope: Slope, recipe: Recipe, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Adam on minibatches, with a rate that falls to zero."""
    width, units = examples[0].inputs.shape[1], recipe.units
    shapes = {"linear": (width,), "hidden": (width, units), "bias": (units,), "output": (units,), "offset": ()}
    spread = {"hidden": width**-0.5, "output": 0.1}
    values = {
        name: (spread.get(name, 0) * random.standard_normal(shape)).astype(np.float32) for name, shape in shapes.items()
    }
    first, second = ({name: np.zeros_like(value) for name, value in values.items()} for _ in range(2))
    decay = {"linear": recipe.linear_decay, "hidden": recipe.hidden_decay, "output": recipe.hidden_decay}
    chances = np.array([example.weights.mean() for example in examples], np.float64)
    for step in range(1, recipe.steps + 1):
        batch = [examples[i] for i in random.choice(len(examples), recipe.batch, p=chances / chances.sum())]
        for name, gradient in _gradients(values, batch, slope).items():
            gradient = gradient + decay.get(name, 0) * values[name]
            first[name] = 0.9 * first[name] + 0.1 * gradient
            second[name] = 0.99 * second[name] + 0.01 * gradient**2
            move = first[name] / (1 - 0.9**step) / (np.sqrt(second[name] / (1 - 0.99**step)) + 1e-8)
            values[name] = values[name] - recipe.rate * 2 * (1 - step / recipe.steps) * move
    return values


def _gradients(values: dict[str, np.ndarray], batch: list[Example], slope: Slope) -> dict[str, np.ndarray]:
    inputs = np.vstack([example.inputs for example in batch])
    targets = np.concatenate([example.targets for example in batch])
    weights = np.concatenate([example.weights / example.weights.mean() for example in batch])
    sizes = np.array([len(example.targets) for example in batch])
    units = np.maximum(inputs @ values["hidden"] + values["bias"], 0)
    scores = inputs @ values["linear"] + units @ values["output"] + values["offset"]
    outer = (slope(scores, targets, weights, np.cumsum(sizes) - sizes) / len(batch)).astype(np.float32)
    inner = outer[:, None] * values["output"] * (units > 0)
    return {
        "linear": outer @ inputs,
        "hidden": inputs.T @ inner,
        "bias": inner.sum(axis=0),
        "output": outer @ units,
        "offset": outer.sum(),
    }


def fit_softmax(
    rows: list[dict[str, float]], labels: list[str | None], decay: float, steps: int = 300
) -> dict[str, dict[str, float]]:
    """Each label's weights against None's, for the features that occur twice or more."""
    counts = Counter(name for row in rows for name in row)
    names = {name: column for column, name in enumerate(sorted(name for name in counts if counts[name] > 1))}
    entries = [(number, names[name], row[name]) for number, row in enumerate(rows) for name in row if name in names]
    row_of, column_of, value = map(np.array, zip(*entries, strict=True))
    classes = sorted(set(labels) - {None})
    targets = np.array([[label == name for label in labels] for name in classes])
    weights, first, second = np.zeros((3, len(classes), len(names)))
    for step in range(1, steps + 1):
        odds = np.exp([np.bincount(row_of, each[column_of] * value, len(rows)) for each in weights])
        errors = odds / (1 + odds.sum(axis=0)) - targets
        gradient = [np.bincount(column_of, each[row_of] * value, len(names)) for each in errors] + decay * weights
        first, second = 0.9 * first + 0.1 * gradient, 0.99 * second + 0.01 * gradient**2
        weights -= 0.2 * (1 - step / steps) * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
    return {
        label: {name: round(float(weight), 2) for name, weight in zip(names, each, strict=True) if abs(weight) >= 0.02}
        for label, each in zip(classes, weights, strict=True)
    }


def write_fitted(beside: ModuleType, name: str, content: dict) -> None:
    path = Path(beside.__file__).with_name("fitted") / f"{name}.json"
    path.write_text(json.dumps(content, separators=(",", ":"), ensure_ascii=False) + "\n", encoding="utf-8")
