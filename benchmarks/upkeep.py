"""What Xinhu costs beside its work: the command's start, an idle service, and a service's memory over many turns."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import corpus
from benchmarks.timing import Served, served

_ROUNDS, _IDLE_SECONDS, _TURNS_OF_A_SESSION = 15, 30, 20


def help_ratio() -> float:
    def seconds(*arguments: str) -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
        return time.perf_counter() - start

    rounds = (seconds("-m", "xinhu", "--help") / seconds("-c", "import typer, rich.console") for _ in range(_ROUNDS))
    return statistics.median(rounds)


def idle_share(client: Served) -> float:
    # The day's backup is made a few seconds after a start.
    time.sleep(10)
    before = sum(client.process.cpu_times()[:2])
    time.sleep(_IDLE_SECONDS)
    return (sum(client.process.cpu_times()[:2]) - before) / _IDLE_SECONDS


def held_after(client: Served, texts: list[str], turns: range) -> float:
    """Megabytes."""
    for turn in turns:
        session, at = f"s{turn // _TURNS_OF_A_SESSION}", datetime.now(UTC).isoformat()
        said = {"user": texts[2 * turn], "assistant": texts[2 * turn + 1]}
        client.call("context", message=said["user"], session=session)
        rows = [
            {"ref": f"{turn}{role}", "session": session, "role": role, "text": said[role], "at": at} for role in said
        ]
        client.call("observe", messages=rows)
    return client.process.memory_info().rss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--turns", type=int, default=10_000)
    options = parser.parse_args()
    print(f"`xinhu --help` takes {help_ratio():.1f}× the import of typer and rich.")
    texts = corpus.texts(options.data)
    with tempfile.TemporaryDirectory() as folder:
        with served(Path(folder, "home"), Path(folder)) as client:
            client.await_meaning()
            print(f"An idle service uses {idle_share(client):.2%} of a core.")
            step = options.turns // 10
            for end in range(step, options.turns + 1, step):
                megabytes = held_after(client, texts, range(end - step, end))
                print(f"After {end:,} turns it holds {megabytes:.0f} MB.", flush=True)
        # The index grows with the store, so a leak is what the old service held beyond a new one.
        with served(Path(folder, "home"), Path(folder)) as client:
            client.await_meaning()
            megabytes = held_after(client, texts, range(end, end + step))
            print(f"A new service on that store holds {megabytes:.0f} MB after {step:,} turns.")


if __name__ == "__main__":
    main()
