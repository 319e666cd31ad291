"""Warm `recall` and `context` against the floor: encoding the query plus one exact int8 scan, on one thread."""

import argparse
import copy
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numkong
import numpy as np

from benchmarks import corpus
from benchmarks.stores import add_homes_option, homes_folder
from benchmarks.timing import Served, served, take_turns
from xinhu import Message, Mind
from xinhu.language.script import language_of
from xinhu.settings import Settings

_LOAD_ENCODER = (
    "from xinhu.language.encoding.loader import load_encoder\n"
    "from xinhu.settings import EncoderSettings\n"
    "load_encoder(EncoderSettings()).encode(['ready'])"
)


def time_calls(mind: Mind, client: Served, queries: list[str]) -> dict[str, np.ndarray]:
    encoder, run, numbers = mind.engine.encoder(), os.urandom(4).hex(), itertools.count()
    with mind.engine.index(mind.place(), encoder) as index:
        vectors = index.vectors.rows(index.first_passage.values)

    def write(_query: str) -> None:
        text = f"Parcel {next(numbers)} of run {run} has come"
        mind.observe([Message(ref=text, session=run, role="user", text=text, at=corpus.NOW)])
        # The service takes the write in now, so that each rival pays only for its own catching up.
        client.call("recall", query="")

    unfeeling = Mind(copy.copy(mind.engine), workspace=mind.locator.folder, clock=lambda: corpus.NOW)
    unfeeling.engine.settings_file = SimpleNamespace(current=Settings(feeling={"enabled": False}), problem=None)
    rivals = {
        "floor": lambda query: numkong.cdist(encoder.encode([query], threads=1), vectors, metric="dot"),
        "recall after a write": mind.recall,
        "recall": mind.recall,
        # A new session every twenty turns, with all that it records.
        "context": lambda query: mind.context(query, f"{run} {queries.index(query) // 20}"),
        "context, feeling off": lambda query: unfeeling.context(query, f"{run} off {queries.index(query) // 20}"),
        "recall over HTTP": lambda query: client.call("recall", query=query),
    }
    return take_turns(rivals, queries, prepare={"recall after a write": write})


def measure(home: Path, workspace: Path, queries: list[str]) -> None:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", _LOAD_ENCODER], check=True)
    load, start = time.perf_counter() - start, time.perf_counter()
    with served(home, workspace) as client, Mind(home, workspace=workspace, clock=lambda: corpus.NOW) as mind:
        client.call("recall", query=queries[0])
        first = time.perf_counter() - start
        client.await_meaning()
        whole = time.perf_counter() - start
        mind.recall(queries[0])
        times = time_calls(mind, client, queries)
        print(f"\n{home.name}: the service holds {client.process.memory_info().rss / 1e6:.0f} MB.")
    print(
        f"A process that only loads the encoder takes {load:.1f} s. A new service answers after {first:.1f} s", end=" "
    )
    print(f"({first / load:.1f}×), and by meaning after {whole:.1f} s ({whole / load:.1f}×).\n")
    chinese = np.array([language_of(query) == "zh" for query in queries])
    print("| | Median, ms | × floor | p95 ÷ median | English | Chinese |\n|---|---|---|---|---|---|")
    for name, values in times.items():
        tails = (np.percentile(part, 95) / np.median(part) for part in (values, values[~chinese], values[chinese]))
        ratios = " | ".join(f"{ratio:.2f}" for ratio in (np.median(values) / np.median(times["floor"]), *tails))
        print(f"| {name} | {np.median(values):.1f} | {ratios} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/ and affect/")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--queries", type=int, default=300)
    add_homes_option(parser)
    options = parser.parse_args()
    queries = corpus.queries(options.data)[: options.queries]
    with homes_folder(options.homes) as homes:
        for size in options.sizes:
            measure(corpus.filled_home(options.data, homes, size), homes, queries)


if __name__ == "__main__":
    main()
