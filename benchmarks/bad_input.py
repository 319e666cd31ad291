"""Bad input: mutated samples, growth on repetitive text, files past the stated limits, and schemathesis on the API."""

import argparse
import os
import sys
from collections.abc import Iterable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import bad_input_api as api
from benchmarks import bad_input_fuzz as fuzz
from benchmarks import bad_input_growth as growth
from benchmarks import bad_input_limits as limits
from benchmarks.bad_input_readers import FILE_READERS, TEXT_READERS
from xinhu import Mind

_TEXTS_PER_FILE = 10


def _report(name: str, rounds: int, crashes: Iterable[str]) -> bool:
    kinds = {crash.partition(": ")[0]: crash for crash in crashes}
    print(f"{name}: {rounds:,} inputs, {len(kinds)} kinds of crash", *kinds.values(), sep="\n  ", flush=True)
    return not kinds


def _fuzz(folder: Path, seed: int, rounds: int) -> bool:
    texts = rounds * _TEXTS_PER_FILE
    passed = [_report(name, texts, fuzz.text_crashes(name, seed, texts)) for name in TEXT_READERS]
    (folder / "shop").mkdir()
    for name in FILE_READERS:
        with Mind(folder / f"home of {name}", workspace=folder / "shop") as mind:
            crashes = [*fuzz.file_crashes(name, mind, seed, rounds), *fuzz.turn_crashes(mind, seed, 1)]
            passed.append(_report(name, rounds, crashes))
    with Mind(workspace=folder / "shop") as mind:
        return _report("a whole turn", rounds, fuzz.turn_crashes(mind, seed, rounds)) and all(passed)


PARTS = {"fuzz": _fuzz, "growth": growth.run, "limits": limits.run, "api": api.run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--rounds", type=int, default=100, help="mutations of each file, or examples for each operation"
    )
    given = parser.parse_args()
    with TemporaryDirectory() as name, chdir(folder := Path(name).resolve()):
        for variable in [variable for variable in os.environ if variable.startswith(("XINHU_", "XDG_"))]:
            del os.environ[variable]
        homes = "HOME", "USERPROFILE", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"
        os.environ |= dict.fromkeys(homes, name) | {"XINHU_HOME": str(folder / "home"), "XINHU_ENCODER__MODEL": "none"}
        passed = PARTS[given.part](folder, given.seed, given.rounds)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
