"""Warm `recall` and `context` against the floor: encoding the query plus one exact int8 scan, on one thread."""

import argparse
from pathlib import Path

import numkong
import numpy as np

from benchmarks import corpus
from benchmarks.stores import add_homes_option, homes_folder
from benchmarks.timing import served, take_turns
from xinhu import Mind


def measure(home: Path, workspace: Path, queries: list[str]) -> None:
    with Mind(home, workspace=workspace, clock=lambda: corpus.NOW) as mind, served(home, workspace) as client:
        client.await_meaning()
        encoder = mind.engine.encoder()
        with mind.engine.index(mind.place(), encoder) as index:
            count = index.active_count
            vectors = index.vectors.rows(index.first_passage.values)
        times = take_turns(
            {
                "floor": lambda query: numkong.cdist(encoder.encode([query]), vectors, metric="dot"),
                "recall": mind.recall,
                "context": lambda query: mind.context(query, peek=True),
                "recall over HTTP": lambda query: client.call("recall", query=query),
            },
            queries,
        )
        print(f"\n{count:,} memories; the service holds {client.process.memory_info().rss / 1e6:.0f} MB\n")
    print("| | Median, ms | × floor | p95 ÷ median |\n|---|---|---|---|")
    for name, values in times.items():
        median, p95 = np.percentile(values, [50, 95])
        print(f"| {name} | {median:.1f} | {median / np.median(times['floor']):.2f} | {p95 / median:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/ and affect/")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000])
    parser.add_argument("--queries", type=int, default=430)
    add_homes_option(parser)
    options = parser.parse_args()
    with homes_folder(options.homes) as homes:
        for size in options.sizes:
            measure(
                corpus.filled_home(options.data, homes, size), homes, corpus.queries(options.data)[: options.queries]
            )


if __name__ == "__main__":
    main()
