"""Processor time on repetitive text of n and 4n characters. Linear work takes 4 times as long, quadratic 16."""

import gc
import importlib
import pkgutil
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from re import _parser
from typing import NamedTuple

import xinhu
from benchmarks import bad_input_fuzz as fuzz
from benchmarks.bad_input_readers import FILE_READERS, TEXT_READERS
from tests.transfer import stores
from xinhu.errors import XinhuError
from xinhu.transfer import markdown

_PACKAGE = str(Path(xinhu.__file__).parent)
_STEEP, _NOISE_SECONDS, _WALKS = 9, 0.002, 150
_SERIAL = count()
_LETTERS = "a1 \n的.-A_/'\"=:,\t"
_CLASSES = {"DIGIT": "1", "SPACE": " \n", "WORD": "a1的"}


class Hostile(NamedTuple):
    opening: str
    unit: str

    def text(self, size: int) -> str:
        return f"{self.opening}{self.unit * (size // len(self.unit))}\x01"


_UNITS = [
    *" \n1a的.-{<(\"'一月",
    "a ",
    "a. ",
    "1 ",
    "1-",
    "a=",
    "不",
    "，",
    "{{",
    "May ",
    "明天",
    "1月",
    "not ",
    "a\n",
    "Ab ",
]
PLAIN = [*(Hostile("", unit) for unit in _UNITS), *(Hostile("I always use ", unit) for unit in " a1")]


def _seconds(read: Callable[[str], object], text: str) -> float:
    # A cached answer would take no time, and a collection of the whole heap would be charged to one input.
    text, start = f"{text}{next(_SERIAL)}", time.process_time()
    gc.disable()
    with suppress(XinhuError):
        read(text)
    seconds = time.process_time() - start
    gc.enable()
    return seconds


def steepness(read: Callable[[str], object], hostile: Hostile, size: int) -> tuple[float, float] | None:
    """The ratio and the longer time, if three measurements in a row are steep."""
    for _ in range(3):
        if (long := _seconds(read, hostile.text(4 * size))) < _NOISE_SECONDS:
            return None
        if (ratio := long / max(_seconds(read, hostile.text(size)), 1e-6)) < _STEEP:
            return None
    return ratio, long


def _member(items: list, random: Random) -> str:
    if items[0][0].name == "NEGATE":
        named = {chr(value) for kind, value in items if kind.name == "LITERAL"}
        return random.choice([letter for letter in _LETTERS if letter not in named])
    kind, value = random.choice(items)
    if kind.name == "CATEGORY":
        return random.choice(_CLASSES.get(value.name.removeprefix("CATEGORY_"), "a-"))
    return chr(value[0] if kind.name == "RANGE" else value)


def _example(nodes: list, random: Random, before: str, found: set[Hostile]) -> str:
    """A text that the pattern may match. Each long repeat on the way is pumped alone, and with what leads to it."""
    text = ""
    for kind, value in nodes:
        inner = partial(_example, random=random, before=before + text, found=found)
        if kind.name in ("LITERAL", "IN"):
            text += chr(value) if kind.name == "LITERAL" else _member(value, random)
        elif kind.name in ("ANY", "NOT_LITERAL"):
            text += random.choice(_LETTERS)
        elif kind.name == "BRANCH":
            text += inner(random.choice(value[1]))
        elif kind.name in ("SUBPATTERN", "ATOMIC_GROUP"):
            text += inner(value[-1] if kind.name == "SUBPATTERN" else value)
        elif kind.name.startswith("ASSERT"):
            inner(value[1])
        elif kind.name.endswith("REPEAT"):
            least, most, unit = value[0], value[1], inner(value[2])
            if most > 1000 and unit:
                found |= {Hostile(before + text, unit), Hostile("", before + text + unit)}
            text += unit * max(least, random.randrange(2))
    return text


def hostile_to(pattern: re.Pattern[str], random: Random) -> list[Hostile]:
    nodes, found = _parser.parse(pattern.pattern, pattern.flags), set[Hostile]()
    for _ in range(_WALKS):
        _example(nodes, random, "", found)
    return random.sample(sorted(found), min(len(found), _WALKS))


def patterns_in_use(exercise: Callable[[], object]) -> dict[tuple[re.Pattern[str], str], str]:
    """Where each pattern runs, and by which method. A module's constant that was not reached counts as searched."""
    used = {}

    def watch(frame, event, called):
        if event == "c_call" and isinstance(pattern := getattr(called, "__self__", None), re.Pattern):
            caller = frame.f_back if frame.f_globals is vars(re) else frame
            if caller.f_code.co_filename.startswith(_PACKAGE):
                method = called.__name__ if "match" in called.__name__ or called.__name__ == "search" else "findall"
                used.setdefault((pattern, method), f"{Path(caller.f_code.co_filename).name}:{caller.f_lineno}")

    sys.setprofile(watch)
    try:
        exercise()
    finally:
        sys.setprofile(None)
    reached = {pattern for pattern, _ in used}
    for module in pkgutil.walk_packages(xinhu.__path__, "xinhu."):
        if ".migrations" not in module.name:
            for name, value in vars(importlib.import_module(module.name)).items():
                if isinstance(value, re.Pattern) and value not in reached:
                    used[value, "search"] = f"{module.name}.{name}"
    return {key: place for key, place in used.items() if isinstance(key[0].pattern, str)}


def _exercise(folder: Path, seed: int) -> None:
    (folder / "shop").mkdir()
    with xinhu.Mind(workspace=folder / "shop") as mind:
        for name in TEXT_READERS:
            list(fuzz.text_crashes(name, seed, 30))
        for name in FILE_READERS:
            list(fuzz.file_crashes(name, mind, seed, 2))
        list(fuzz.turn_crashes(mind, seed, 15))


def _steep_among(read: Callable[[str], object], texts: list[Hostile], size: int) -> Iterator[tuple[Hostile, str]]:
    for hostile in texts:
        if steep := steepness(read, hostile, size):
            yield hostile, f"{steep[0]:.0f} times, {steep[1] * 1000:.0f} ms, on {hostile.opening!r} + {hostile.unit!r}"


def run(folder: Path, seed: int, _rounds: int) -> bool:
    """A pattern that is steep alone may only ever see short text. So what it is steep on is given to every reader."""
    random, suspects = Random(seed), []
    used = patterns_in_use(partial(_exercise, folder, seed))
    for (pattern, method), place in used.items():
        if first := next(_steep_among(getattr(pattern, method), hostile_to(pattern, random), 1000), None):
            suspects.append(first[0])
            print(f"  {place} {method} {pattern.pattern[:70]!r}: {first[1]}", flush=True)
    print(f"{len(used)} uses of patterns, of which {len(suspects)} are steep alone")
    texts, faults = list(dict.fromkeys(suspects + PLAIN)), 0
    with xinhu.Mind(folder / "turns", workspace=folder) as mind:
        readers = {name: read for name, (read, _) in TEXT_READERS.items()} | {
            "Markdown": lambda text: markdown.read(stores.put(folder / "page.md", text)).messages(),
            "a whole turn": lambda text: fuzz.take_turn(mind, text, str(next(_SERIAL))),
        }
        for name, read in readers.items():
            steep = [words for _, words in _steep_among(read, texts, 1500)]
            print(f"{name}: steep on {len(steep)} of {len(texts)} texts", *steep, sep="\n  ", flush=True)
            faults += len(steep)
    return not faults
