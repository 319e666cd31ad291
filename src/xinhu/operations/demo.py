"""The main job, shown on a small history in a scratch home."""

import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from xinhu.operations.finding import list_
from xinhu.operations.registry import TERMINAL, Call, operation
from xinhu.paths import find_home
from xinhu.values import Hit, Memory, Message


@dataclass(frozen=True, slots=True)
class DemoTurn:
    point: str
    message: str
    note: str
    hits: list[Hit]


@dataclass(frozen=True, slots=True)
class Demo:
    stored: list[Memory]
    stable: str
    turns: list[DemoTurn]
    degraded: list[str]


@operation(TERMINAL, scoped=False)
def demo(call: Call) -> Demo:
    """See what a later session is told, and why. Your own memories are not touched."""
    from xinhu.engine import Engine
    from xinhu.settings import LOCAL_DATABASE, SettingsFile

    script = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    encoder = SettingsFile(find_home()).current.encoder
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        SettingsFile(home := Path(scratch, "home")).save("database_url", LOCAL_DATABASE)
        engine = stack.enter_context(closing(Engine(home, progress=call.progress)))
        engine.settings_file.save("encoder", encoder.model_dump(exclude_defaults=True))
        here = Call(lambda: engine, workspace=str(Path(scratch, "shop")))
        here.mind.observe(_history(script, here.mind.now()))
        turns, degraded = [], []
        for number, turn in enumerate(script["turns"]):
            told = here.mind_in(str(Path(scratch, turn.get("workspace", "shop")))).context(
                turn["message"], f"today {number}"
            )
            turns.append(DemoTurn(turn["point"], turn["message"], told.note, told.hits))
            degraded += told.degraded
        return Demo(
            list_(here, limit=100).memories[::-1], here.mind.stable("today"), turns, list(dict.fromkeys(degraded))
        )


def _history(script: dict[str, Any], now: datetime) -> Iterator[Message]:
    for session in script["sessions"]:
        start = now - timedelta(days=session["days_ago"])
        for number, (role, text) in enumerate(session["messages"]):
            yield Message(
                ref=str(number), session=f"{start:%Y-%m-%d}", role=role, text=text, at=start + timedelta(minutes=number)
            )
