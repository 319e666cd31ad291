"""`xinhu pet`: the smallest shell, which shows `/render-hints` and sends keys to `/interact`."""

import sys
import threading
from contextlib import suppress
from typing import Any

import typer
from rich.live import Live
from rich.text import Text

from xinhu.errors import TooOftenError, XinhuError
from xinhu.hosts import service
from xinhu.paths import find_home
from xinhu.values.temper import CAUSES

_FACES = {
    "smile": "(^ v ^)",
    "blush": "(*^ . ^*)",
    "smug": "(- w -)b",
    "soft": "(- u -)",
    "sparkle": "(* o *)",
    "calm": "(- . -)=3",
    "neutral": "(o _ o)",
    "annoyed": "(> _ <)",
    "worried": "(o ~ o;)",
    "angry": "(` n ')#",
    "downcast": "(. _ .)",
    "shy": "(/ _ \\)",
    "sad": "(T _ T)",
    "scared": "((O ~ O))",
}
_KEYS = {"p": "pet", "f": "feed", "g": "praise", "s": "scold"}
_HELP = "p pat · f feed · g good! · s scold · q quit"
_POLL_SECONDS = 1


def run(scope: dict[str, Any]) -> None:
    """Without a terminal, it prints one line."""
    address = service.ensure(find_home())
    shown = _picture(service.call(address, "render_hints", scope))
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        print(shown.plain)
        return
    print(_HELP)
    leaving = threading.Event()
    # One line, because a terminal that waits for a key does not return to the margin after a line feed.
    with Live(shown, auto_refresh=False) as live:

        def poll() -> None:
            printed = None
            while not leaving.wait(_POLL_SECONDS):
                try:
                    hints = service.call(address, "render_hints", scope)
                    live.update(_picture(hints), refresh=True)
                    # A remark is made once, so it stays on the screen, whole.
                    if hints["reason"] in CAUSES and hints["cue"] != printed:
                        live.console.print(Text(_line(hints)), soft_wrap=True)
                        printed = hints["cue"]
                except XinhuError as error:
                    live.update(Text(str(error), no_wrap=True), refresh=True)

        threading.Thread(target=poll, daemon=True).start()
        try:
            while (key := typer.getchar().lower()) != "q":
                with suppress(TooOftenError):
                    if key in _KEYS:
                        live.update(
                            _picture(service.call(address, "interact", scope | {"kind": _KEYS[key]})), refresh=True
                        )
        finally:
            leaving.set()


def _picture(hints: dict[str, Any]) -> Text:
    parts = (f"{_FACES[hints['expression']]:<11}", "bold cyan"), _line(hints), (f"  {hints['emotion']}", "dim")
    return Text.assemble(*parts, no_wrap=True, overflow="ellipsis")


def _line(hints: dict[str, Any]) -> str:
    return "".join(filter(str.isprintable, hints["line"]))
