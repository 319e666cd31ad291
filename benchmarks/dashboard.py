"""How the dashboard's pictures grow with the mind. Needs the `test` extra, and Chromium."""

import argparse
import json
import shutil
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks import corpus
from benchmarks.stores import add_homes_option, homes_folder
from benchmarks.timing import Served, served

_SIZES, _ROUNDS = (300, 100_000), 9
_PICTURES = {"lake": "lake_points", "sea": "sea"}
_AWAIT_PAINT = """() => new Promise(done => {
  const look = () => document.querySelector('canvas[data-points]') ? done(performance.now()) : setTimeout(look, 1)
  look()
})"""


def first_paint(browser: Browser, client: Served, view: str) -> float:
    """Milliseconds from the start of navigation, in a page with nothing cached, until the points are drawn."""
    page, base = browser.new_page(), f"http://127.0.0.1:{client.connection.port}/"
    page.add_init_script(f"localStorage.setItem('xinhu token', {json.dumps(client.token)})")
    page.goto(f"{base}#{view}", wait_until="commit")
    painted = page.evaluate(_AWAIT_PAINT)
    page.wait_for_selector("#scope select")
    page.close()
    return painted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    add_homes_option(parser)
    options = parser.parse_args()
    with ExitStack() as stack:
        homes = stack.enter_context(homes_folder(options.homes))
        clients = [stack.enter_context(served(corpus.filled_home(options.data, homes, n), homes)) for n in _SIZES]
        for client in clients:
            client.await_meaning()
        time.sleep(2)
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-background-networking"]
        )
        print("| | First paint at 300 | At 100,000 | Ratio | Data at 100,000 |\n|---|---|---|---|---|")
        for view, operation in _PICTURES.items():
            rounds = [[first_paint(browser, client, view) for client in clients] for _ in range(_ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            size = len(json.dumps(clients[-1].call(operation), separators=(",", ":")))
            print(f"| The {view} | {small:.0f} ms | {large:.0f} ms | {large / small:.2f} | {size / 1000:.0f} KB |")


if __name__ == "__main__":
    main()
