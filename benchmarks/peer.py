"""Import and recall, side by side with MemPalace, on the same model and messages. Each has the whole machine."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import corpus
from xinhu import Mind
from xinhu.language.passages import passages
from xinhu.settings import DEFAULT_MODEL

_QUIET = {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_BARE_SAMPLE = 5
_QUERIES_PER_ROUND, _ROUNDS = 50, 6


def timed(work, *arguments) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def compare(mind: Mind, peer: subprocess.Popen, data: Path, count: int) -> None:
    def ask_peer(**request: object) -> float:
        print(json.dumps(request), file=peer.stdin, flush=True)
        return float(peer.stdout.readline())

    messages, queries = corpus.messages(data, count), corpus.queries(data)
    ask_peer()
    encoder = mind.engine.encoder()
    sample = [item.text[start:end] for item in messages[::_BARE_SAMPLE] for start, end in passages(item.text)]
    bare = timed(encoder.encode, sample, os.process_cpu_count()) * _BARE_SAMPLE
    ours, theirs = timed(mind.observe, messages), ask_peer(texts=[item.text for item in messages])
    # In rounds, since torch's threads spin on after a query and would be charged to whoever came next.
    times: dict[str, list[float]] = {"ours": [], "theirs": []}
    for start in range(0, _ROUNDS * _QUERIES_PER_ROUND, _QUERIES_PER_ROUND):
        asked = queries[start : start + _QUERIES_PER_ROUND]
        times["ours"] += [timed(mind.recall, query) for query in asked]
        times["theirs"] += [ask_peer(query=query) for query in asked]
        time.sleep(0.5)
    our_query, their_query = (1000 * np.median(values) for values in times.values())
    print(f"| {count:,} messages | Xinhu | MemPalace | Ratio |\n|---|---|---|---|")
    print(f"| Median recall, ms | {our_query:.1f} | {their_query:.1f} | {their_query / our_query:.1f} |")
    print(f"| Import, messages a second | {count / ours:.0f} | {count / theirs:.0f} | {theirs / ours:.1f} |")
    print(f"\nImport runs at {bare / ours:.0%} of the bare encoder's rate.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/ and affect/")
    parser.add_argument("python", help="the interpreter of an environment with mempalace and sentence-transformers")
    parser.add_argument("--messages", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Mind(Path(scratch, "home"), clock=lambda: corpus.NOW) as mind:
        script = Path(__file__).with_name("peer_mempalace.py")
        command = [options.python, "-P", script, DEFAULT_MODEL, Path(scratch, "palace")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(command, env=os.environ | _QUIET | {"HOME": scratch}, **pipes) as peer:
            compare(mind, peer, options.data, options.messages)


if __name__ == "__main__":
    main()
