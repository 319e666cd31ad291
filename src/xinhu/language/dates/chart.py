"""A chart parser for short phrases.

A rule's pattern is a row of symbols. `<kind>` passes a word or phrase of that kind to the parameter of the same name,
and `<name:kind>` to another; `[kind]` passes nothing; anything else is literal words, separated by `|`, with `_` for
a space. A trailing `?` makes a symbol optional. A rule that returns None does not apply.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from xinhu.language.dates.tokens import Token
from xinhu.language.dates.when import When

# A word or phrase: its kind, its value and the index of the token after it.
_Edge = tuple[str, Any, int]
# Bounding a phrase keeps the time linear in the length of the text.
_LONGEST_PHRASE = 20
_KIND_OF_GRAIN = {grain: f"a_{grain}" for grain in ("day", "week", "month", "year")}
_KIND_OF_CYCLE = {cycle: f"{cycle}ly" for cycle in ("week", "month", "year")}
_RULES: list[tuple[str, str, Callable[..., object]]] = []


def rule[Build: Callable[..., object]](*patterns: str, gives: str = "date") -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        _RULES.extend((pattern, gives, build) for pattern in patterns)
        return build

    return register


@dataclass(slots=True)
class _Node:
    following: dict[str, _Node] = field(default_factory=dict)
    # The rules that end here: what each gives, its function, and which symbol goes to which parameter.
    complete: list[tuple[str, Callable[..., object], list[tuple[str, int]]]] = field(default_factory=list)


class Parser:
    def __init__(self) -> None:
        self._root = _Node()
        self.literals: set[str] = set()
        for pattern, gives, build in _RULES:
            for choice in product(*map(_choices, pattern.split())):
                symbols = [symbol for symbol in choice if symbol]
                node = self._root
                for _, kind in symbols:
                    node = node.following.get(kind) or node.following.setdefault(kind, _Node())
                node.complete.append((gives, build, [(name, at) for at, (name, _) in enumerate(symbols) if name]))
                self.literals.update(kind[1:] for _, kind in symbols if kind[0] == "'")

    def longest_dates(self, run: list[Token]) -> list[tuple[When, int] | None]:
        """For each token, the longest date that starts there and the index of the token after it."""
        chart: list[list[_Edge]] = [[] for _ in range(len(run) + 1)]
        kinds: list[list[str]] = [[]] * len(chart)
        longest: list[tuple[When, int] | None] = [None] * len(run)
        for start in reversed(range(len(run))):
            edges = chart[start] = [(kind, value, start + 1) for kind, value in run[start][2]]
            seen, reach = set(), start
            # The list grows as it is read. Of two parses of the same words the first, which nests to the right, stays.
            for kind, value, end in edges:
                if (node := self._root.following.get(kind)) is None:
                    continue
                if not node.complete and node.following.keys().isdisjoint(kinds[end]):
                    continue
                for gives, built, stop in _completions(node, value, end, chart, start + _LONGEST_PHRASE):
                    if (gives, stop) in seen:
                        continue
                    seen.add((gives, stop))
                    _add_phrase(edges, gives, built, stop)
                    if stop > reach and gives in ("date", "range"):
                        longest[start], reach = (built, stop), stop
            kinds[start] = [edge[0] for edge in edges]
            # No phrase that starts earlier reaches this far.
            del chart[start + _LONGEST_PHRASE + 1 :], kinds[start + _LONGEST_PHRASE + 1 :]
        return longest


def _choices(symbol: str) -> list[tuple[str, str] | None]:
    if symbol.endswith("?"):
        return [*_choices(symbol[:-1]), None]
    if symbol[0] == "<":
        name, _, kind = symbol[1:-1].partition(":")
        return [(name, kind or name)]
    if symbol[0] == "[":
        return [("", symbol[1:-1])]
    return [("", "'" + word.replace("_", " ")) for word in symbol.split("|")]


def _completions(first: _Node, value: Any, end: int, chart: list[list[_Edge]], limit: int) -> Iterator[_Edge]:
    paths: list[tuple[_Node, tuple[Any, ...], int]] = [(first, (value,), end)]
    for node, values, at in paths:
        for gives, build, parameters in node.complete:
            if (built := build(**{name: values[index] for name, index in parameters})) is not None:
                yield gives, built, at
        if following := node.following:
            for kind, value, stop in chart[at]:
                if kind in following and stop <= limit:
                    paths.append((following[kind], (*values, value), stop))


def _add_phrase(edges: list[_Edge], gives: str, built: Any, stop: int) -> None:
    """A date can also be asked for by the unit that it fills (`a_month`) and by its cycle (`yearly`)."""
    edges.append((gives, built, stop))
    if gives == "date":
        if built.grain in _KIND_OF_GRAIN:
            edges.append((_KIND_OF_GRAIN[built.grain], built, stop))
        if built.cycle:
            edges.append((_KIND_OF_CYCLE[built.cycle], built, stop))
