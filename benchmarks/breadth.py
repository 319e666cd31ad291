"""Each operation through each interface that has it, in a small mind and a large one. Needs the `test` extra."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client

from benchmarks import corpus
from benchmarks.errands import ASKED, ERRANDS, LONG
from benchmarks.stores import add_homes_option, homes_folder
from benchmarks.timing import served
from tests.hosts.agents.clients import stdio
from tests.hosts.dsh import harness
from xinhu.engine import Engine
from xinhu.hosts.dsh.install import install
from xinhu.operations import OPERATIONS, Call, Operation
from xinhu.operations.schemas import validate

Way = Callable[[Operation, dict], object]
_SIZES, _ROUNDS, _SLOW_SECONDS = (1000, 100_000), 5, 0.25


def filled(arguments: dict, remember: Callable[[str], str], folder: str) -> dict:
    text, new = json.dumps(arguments), f"q{os.urandom(4).hex()}"
    blanks = {"NEW": new, "NOW": datetime.now(UTC).isoformat(), "FOLDER": Path(folder).as_posix()}
    if '"ID"' in text or "cue" in arguments:
        blanks["ID"] = remember(f"The spare key of cabinet {new} is with the porter")
    for blank, value in blanks.items():
        text = text.replace(blank, value)
    return json.loads(text)


def by_command(workspace: Path, operation: Operation, arguments: dict) -> None:
    words = (operation.command or operation.name).split()
    for item in (item for item in operation.parameters if item.name in arguments):
        value = arguments[item.name]
        flag = [] if item.required or item.name in operation.positional else [f"--{item.name}"]
        words += flag + ([] if value is True else value if isinstance(value, list) else [value])
    scope = ["--session", "s"] if operation.scoped else []
    done = subprocess.run(
        [sys.executable, "-m", "xinhu", *words, *scope], cwd=workspace, capture_output=True, check=False
    )
    if done.stderr.startswith((b"xinhu:", b"Usage", b"Traceback")):
        raise SystemExit(done.stderr.decode())


@contextmanager
def interfaces(home: Path, workspace: Path) -> Iterator[dict[str, tuple[set[str], Way]]]:
    """Each with the callers whose operations it offers."""
    os.environ["XINHU_HOME"] = str(home)
    with ExitStack() as stack:
        client, engine = stack.enter_context(served(home, workspace)), stack.enter_context(closing(Engine(home)))
        client.await_meaning()
        portal = stack.enter_context(start_blocking_portal())
        mcp = stack.enter_context(portal.wrap_async_context_manager(Client(stdio(workspace))))

        def in_process(operation: Operation, arguments: dict) -> object:
            call = Call(lambda: engine, None, str(workspace), "s")
            return operation.function(call, **validate(operation, arguments, with_scope=False))

        def over_mcp(operation: Operation, arguments: dict) -> None:
            if (result := portal.call(mcp.call_tool, operation.name, arguments)).is_error:
                raise SystemExit(result.content)

        yield {
            "in process": ({"terminal", "http", "model", "mcp"}, in_process),
            "HTTP": ({"http"}, lambda operation, arguments: client.call(operation.name, session="s", **arguments)),
            "MCP": ({"model", "mcp"}, over_mcp),
            "CLI": ({"terminal"}, partial(by_command, workspace)),
        }


def median_ms(work: Callable[[object], object], prepare: Callable[[], object] = dict) -> float:
    """What is slow is run twice, and its second time counts."""
    times: list[float] = []
    while len(times) < 2 or (len(times) <= _ROUNDS and times[-1] < _SLOW_SECONDS):
        given, start = prepare(), time.perf_counter()
        work(given)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def in_dsh(home: Path, workspace: Path, folder: str) -> dict[str, float]:
    """What a whole turn takes beyond the same turn without Xinhu, or, for a tool, beyond one that calls none."""
    taken: dict[bool, dict[str, float]] = defaultdict(dict)
    with harness.LoopbackModel() as model:
        for installed in (False, True):
            host = harness.DshHome(Path(folder, str(installed)), model)
            host.path.mkdir(parents=True)
            if installed:
                install(home, host.path)
            with host.start(workspace) as dsh:
                for name, text in {"a turn": ASKED, "a turn, long": LONG}.items():
                    taken[installed][name] = median_ms(
                        partial(dsh.say, f"s{len(text)}"), lambda text=text: f"{text} {time.time()}"
                    )
                recalling = [harness.Call("memory_recall", {"query": ASKED})]
                taken[installed]["memory_recall"] = median_ms(lambda _, d=dsh, r=recalling: d.say("tool", "Look", *r))
    return {name: taken[True][name] - taken[False][name] for name in taken[True]}


def measure(original: Path, workspace: Path, only: list[str]) -> dict[tuple[str, str], float]:
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        home = Path(shutil.copytree(original, Path(folder, "home"), ignore=shutil.ignore_patterns("backups")))
        with interfaces(home, workspace) as ways:

            def remember(text: str) -> str:
                return ways["in process"][1](OPERATIONS["remember"], {"text": text}).id

            for name in only or ERRANDS:
                operation = OPERATIONS[name.partition(",")[0]]
                for interface, (callers, way) in ways.items():
                    if operation.callers & callers:
                        prepare = partial(filled, ERRANDS[name], remember, folder)
                        times[name, interface] = median_ms(partial(way, operation), prepare)
            if not only:
                times |= {(name, "DSH"): taken for name, taken in in_dsh(home, workspace, folder).items()}
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", default=[], choices=ERRANDS, metavar="OPERATION")
    add_homes_option(parser)
    options = parser.parse_args()
    with homes_folder(options.homes) as homes:
        small, large = (measure(corpus.filled_home(options.data, homes, size), homes, options.only) for size in _SIZES)
    columns = "in process", "HTTP", "MCP", "CLI", "DSH"
    print(f"| ms at 1,000 → 100,000 | {' | '.join(columns)} |\n|{'---|' * 6}")
    for name in dict.fromkeys(name for name, _ in sorted(large, key=lambda key: (key[1] != "in process", -large[key]))):
        cells = (f"{small[name, way]:.0f} → {large[name, way]:.0f}" if (name, way) in large else "" for way in columns)
        print(f"| {name} | {' | '.join(cells)} |")
    print(f"\nNot timed here: {', '.join(name for name in OPERATIONS if name not in ERRANDS)}.")


if __name__ == "__main__":
    main()
