"""An invented year, lived through turn by turn, that fills every view of the dashboard."""

import random
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from tzlocal import get_localzone

from xinhu.engine import Engine
from xinhu.hosts import service
from xinhu.language.encoding.cache import cache_folder
from xinhu.language.encoding.files import Progress
from xinhu.memory.writing import Draft, write_for_model
from xinhu.mind import Mind
from xinhu.paths import find_home
from xinhu.settings import LOCAL_DATABASE, SettingsFile
from xinhu.values import Message, WrittenKind

_DAYS, _CHORE_DAYS = 400, 52


@dataclass(frozen=True, slots=True)
class _Day:
    ago: float
    workspace: str
    turns: list[list[str]]
    written: list[tuple[WrittenKind, str]] = field(default_factory=list)
    model_rule: str = ""
    forgotten: bool = False


def build_home(progress: Progress) -> Path:
    """In the cache, and anew each time, so that what was tried on the last one does not matter."""
    folder = cache_folder() / "demo"
    service.stop(folder / "home")
    shutil.rmtree(folder, ignore_errors=True)
    encoder = SettingsFile(find_home()).current.encoder
    SettingsFile(folder / "home").save("database_url", LOCAL_DATABASE)
    with closing(Engine(folder / "home", progress=progress)) as engine:
        engine.settings_file.save("encoder", encoder.model_dump(exclude_defaults=True))
        engine.encoder()
        engine.progress = lambda _task, _done, _total: None
        live(engine, folder, progress)
    return folder / "home"


def live(engine: Engine, projects: Path, progress: Progress) -> None:
    script = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    days = sorted([*(_Day(**day) for day in script["days"]), *_chores(script)], key=lambda day: -day.ago)
    today = datetime.now(get_localzone())
    for number, day in enumerate(days, start=1):
        _live_day(engine, projects / day.workspace, day, today - timedelta(days=day.ago))
        progress("Living a year", number, len(days))


def _live_day(engine: Engine, workspace: Path, day: _Day, now: datetime) -> None:
    mind, session, ids = Mind(engine, workspace=workspace, clock=lambda: now), f"{now:%Y-%m-%d %H:%M}", []
    for number, (said, reply) in enumerate(day.turns):
        mind.context(said, session)
        asked = Message(ref=str(2 * number), session=session, role="user", text=said, at=now)
        ids += mind.observe([asked, replace(asked, ref=str(2 * number + 1), role="assistant", text=reply)])
        now += timedelta(minutes=3)
    for kind, text in day.written:
        mind.remember(text, kind)
    if day.model_rule:
        write_for_model(engine.database, mind.place(), session, Draft(day.model_rule, "rule", "workspace"), None, now)
    if day.forgotten:
        mind.forget(ids[0])
    mind.sleep()


def _chores(script: dict[str, Any]) -> Iterator[_Day]:
    chance = random.Random(3)
    for number in range(_CHORE_DAYS):
        work = script["chores"][number % len(script["chores"])]
        part = chance.choice(work["parts"])
        turns = [[text.format(part) for text in turn] for turn in chance.sample(work["turns"], 3)]
        yield _Day(1 + round(_DAYS * (number / _CHORE_DAYS) ** 2) + chance.random() / 5, work["workspace"], turns)
