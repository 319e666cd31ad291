"""What the service does between turns, a short step at a time: digest, sleep when due, run the optional model."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import Connection, case, func, select

from xinhu.memory import digestion, jobs
from xinhu.memory.bench import Bench
from xinhu.memory.sleep import night
from xinhu.settings import LlmSettings
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.records import Stage
from xinhu.store.tables import memories, to_microseconds

_TURNS_BETWEEN_SLEEPS = 12
_IDLE_SECONDS = 120
_ROWS_READ = 2000


def step(
    database: Database,
    bench_of: Callable[[View], Bench],
    llm: LlmSettings,
    now: datetime,
    after_sleep: Callable[[View, datetime], None],
) -> float | None:
    """The seconds until there is more to do, or None if there is nothing."""
    if view := undigested(database):
        digestion.digest_some(bench_of(view))
        return 0
    with database.read() as connection:
        waits = _seconds_until_sleep(connection, now)
        with_jobs = jobs.views_waiting(connection) if llm.enabled and llm.url else []
    if due := next((view for view, wait in waits.items() if wait <= 0), None):
        night.stretch(bench_of(due), now, with_jobs=llm.enabled)
        after_sleep(due, now)
        return 0
    return 0 if any(jobs.run_one(bench_of(view), llm, now) for view in with_jobs) else min(waits.values(), default=None)


def undigested(database: Database) -> View | None:
    """Workspaces before the global memories, which are digested along with any of them."""
    waiting = select(*memories.c["mind_key", "workspace_key"]).where(memories.c.stage == Stage.STORED)
    with database.read() as connection:
        row = connection.execute(
            waiting.order_by(memories.c.mind_key.desc(), memories.c.workspace_key.desc()).limit(1)
        ).first()
    return View(*row) if row else None


def _seconds_until_sleep(connection: Connection, now: datetime) -> dict[View, float]:
    rows = select(*memories.c["mind_key", "workspace_key", "role", "kind", "at"])
    tired = rows.where(memories.c.stage.in_((Stage.DIGESTED, Stage.UNSETTLED))).limit(_ROWS_READ).subquery()
    turns = func.count(case(((tired.c.role == "user") & (tired.c.kind == "message"), 1)))
    place = tired.c.mind_key, tired.c.workspace_key
    waits = {}
    for mind, workspace, count, last in connection.execute(
        select(*place, turns, func.max(tired.c.at)).group_by(*place)
    ):
        idle = abs(to_microseconds(now) - last) / 10**6
        waits[View(mind, workspace)] = 0 if count >= _TURNS_BETWEEN_SLEEPS else _IDLE_SECONDS - idle
    return waits
