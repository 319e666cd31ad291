"""A warm hook as a whole process, beside a Python that only imports what an HTTP client needs."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import corpus
from benchmarks.stores import add_homes_option, homes_folder
from benchmarks.timing import served

_SIZES, _ROUNDS = (300, 100_000), 60


def milliseconds(arguments: list[str], event: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], input=json.dumps(event).encode(), capture_output=True, check=True)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    add_homes_option(parser)
    options = parser.parse_args()
    prompts = corpus.queries(options.data)[:_ROUNDS]
    print("| Memories | The floor | A prompt's hook | Ratio |\n|---|---|---|---|")
    with homes_folder(options.homes) as homes:
        for size in _SIZES:
            with served(home := corpus.filled_home(options.data, homes, size), homes) as client:
                client.await_meaning()
                hook = ["-P", "-m", "xinhu", "hook", "codex", "--home", str(home)]
                event = {"session_id": f"hooks {time.time()}", "cwd": str(homes), "hook_event_name": "UserPromptSubmit"}
                rounds = []
                for prompt in prompts:
                    floor = milliseconds(["-c", "import json, http.client"], event)
                    rounds.append((floor, milliseconds(hook, event | {"prompt": prompt})))
                    # What follows a prompt in the background is over long before a person's next one.
                    time.sleep(0.3)
                floor, taken = map(statistics.median, zip(*rounds, strict=True))
                print(f"| {size:,} | {floor:.0f} ms | {taken:.0f} ms | {taken / floor:.2f} |")


if __name__ == "__main__":
    main()
