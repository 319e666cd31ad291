"""What sleep and each mechanism of the living memory do to recall, and what a sleep costs as the store grows."""

import argparse
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

import numpy as np

from benchmarks import corpus
from benchmarks.stores import Store, add_homes_option, homes_folder, stores_in
from xinhu import Message, Mind
from xinhu.recall import associations, features, search
from xinhu.recall.currency import Currency

_BEAM_KINDS = "knowledge-update", "contradiction-resolution"
_TURNS, _SLEEPS = 12, 15


@contextmanager
def at_max(mind: Mind, *, spreading: bool) -> Iterator[None]:
    mind.engine.settings_file.save("quality", "max")
    try:
        with nullcontext() if spreading else patch.object(associations, "activated", lambda *_: {}):
            yield
    finally:
        mind.engine.settings_file.save("quality", "high")


def variants(mind: Mind) -> dict[str, AbstractContextManager]:
    return {
        "After sleep": nullcontext(),
        "…without activation": patch.object(search, "activation_of", lambda *_: 0),
        "…without the newest first": patch.object(Currency, "order", lambda _self, found: found),
        "…without completion": patch.object(features, "completed", lambda likeness, *_: np.zeros(likeness.shape[1])),
        "…at `max`": at_max(mind, spreading=True),
        "…at `max`, without spreading": at_max(mind, spreading=False),
    }


def score(stores: list[Store], homes: Path, table: dict[str, dict[str, list[float]]]) -> None:
    def ask(store: Store, mind: Mind, row: dict[str, list[float]]) -> None:
        for question in store.questions:
            store.now = question.at
            refs = [hit.ref for hit in mind.recall(question.text).hits]
            row[store.group].append(question.found_share(refs))
            if question.kind in _BEAM_KINDS:
                row[f"{question.kind} @10"].append(question.found_share(refs))
                row[f"{question.kind} @1"].append(refs[0] in question.evidence)

    for store in stores:
        with store.open(homes) as mind:
            ask(store, mind, table["Before sleep"])
        with homes_folder(None) as scratch:
            shutil.copytree(homes / store.name, scratch / "home")
            with Mind(scratch / "home", workspace=homes, clock=lambda store=store: store.now) as mind:
                mind.sleep()
                for name, variant in variants(mind).items():
                    with variant:
                        ask(store, mind, table[name])


def sleep_costs(data: Path, homes: Path) -> None:
    """Both stores take the same new turns, in alternation."""
    texts, times = iter(corpus.queries(data)), defaultdict(list)
    with homes_folder(None) as scratch:
        minds = {}
        for size in (1000, corpus.REAL):
            shutil.copytree(corpus.filled_home(data, homes, size), scratch / str(size))
            minds[size] = Mind(scratch / str(size), workspace=homes, clock=lambda: corpus.NOW)
        for night in range(_SLEEPS):
            at = corpus.NOW + timedelta(days=night)
            roles = ("user", "assistant") * _TURNS
            turns = [
                Message(ref=str(n), session=f"night {night}", role=role, text=next(texts), at=at)
                for n, role in enumerate(roles)
            ]
            for size, mind in minds.items():
                mind.observe(turns)
                start = time.perf_counter()
                mind.sleep()
                times[size].append(time.perf_counter() - start)
        for mind in minds.values():
            mind.close()
    small, large = (1000 * median(each) for each in times.values())
    print(f"\nSleep after {_TURNS} turns: {small:.0f} ms with 1,000 memories,", end=" ")
    print(f"{large:.0f} ms with 100,000 ({large / small:.2f}×).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/ and affect/")
    parser.add_argument("--only", choices=("recall", "cost"))
    add_homes_option(parser)
    options = parser.parse_args()
    with homes_folder(options.homes) as homes:
        if options.only != "cost":
            table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
            for split in sorted(options.data.glob("recall/*/test")):
                score(stores_in(split), homes, table)
            columns = sorted(table["Before sleep"], key=lambda name: ("@" in name, name))
            print(f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
            for name, row in table.items():
                print(f"| {name} | {' | '.join(f'{mean(row[column]):.3f}' for column in columns)} |")
        if options.only != "recall":
            sleep_costs(options.data, homes)


if __name__ == "__main__":
    main()
