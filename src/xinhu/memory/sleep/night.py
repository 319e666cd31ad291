"""One sleep: over what is new since the last, a stretch at a time, each stretch one transaction with its receipt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection

from xinhu.memory import digestion, digests, jobs
from xinhu.memory.bench import Bench
from xinhu.memory.digests import Digest
from xinhu.memory.sleep import chain, days, dreams, replay, settling
from xinhu.store import links, records
from xinhu.store.feed import View
from xinhu.store.records import Record, Stage
from xinhu.store.tables import to_microseconds
from xinhu.values import Memory, Receipt, Slept

_PER_STRETCH = 400


@dataclass(frozen=True, slots=True)
class _Plan:
    """Worked out without the write lock, from memories that are checked again under it."""

    fresh: list[Record]
    returning: list[Record]
    episodes: list[Digest]
    learnt: list[Digest]
    links: list[dreams.Link]

    @property
    def read(self) -> dict[int, Record]:
        quoted = (source for digest in (*self.episodes, *self.learnt) for source in digest.sources)
        linked = (end for link in self.links for end in (link.near, link.far))
        return {record.key: record for record in (*self.fresh, *self.returning, *quoted, *linked)}


def sleep(bench: Bench, now: datetime, *, with_jobs: bool) -> Slept:
    so_far = digestion.so_far(bench.database)
    while not bench.stopping() and digestion.digest_some(bench, so_far):
        continue
    receipts: list[Receipt] = []
    insights: dict[str, Memory] = {}
    while not bench.stopping() and (slept := stretch(bench, now, so_far, with_jobs=with_jobs)):
        receipts += slept.receipts
        insights |= {memory.id: memory for memory in slept.insights}
    counts = sum((Counter(receipt.counts) for receipt in receipts), Counter[str]())
    return Slept(dict(counts), list(insights.values()), receipts)


def stretch(bench: Bench, now: datetime, *conditions: ColumnElement[bool], with_jobs: bool) -> Slept | None:
    """None when there is nothing left to sleep on."""
    if (plan := _plan(bench, conditions)) is None:
        return None
    with bench.database.write() as connection:
        if not _still_stands(connection, plan):
            return Slept({}, [], [])
        changes = _carry_out(connection, bench.view, plan, now, with_jobs)
        receipt = chain.add(connection, bench.view.mind, changes, now)
    chain.mark_head(bench.database, bench.view.mind)
    return Slept(receipt.counts, [record.memory() for action, record in changes if action == "insights"], [receipt])


def _plan(bench: Bench, conditions: Sequence[ColumnElement[bool]]) -> _Plan | None:
    with bench.database.read() as connection:
        stages = Stage.DIGESTED, Stage.UNSETTLED
        keys = (records.keys_at(connection, bench.view, stage, _PER_STRETCH, *conditions) for stage in stages)
        fresh, returning = (list(records.by_keys(connection, each).values()) for each in keys)
    if not fresh and not returning:
        return None
    messages = [record for record in (*fresh, *returning) if record.kind == "message"]
    seeds = replay.chosen(fresh, max(len(fresh) // 16, 6))
    again = [record for record in returning if replay.is_telling(record)]
    learnt = replay.learn(bench, [*seeds, *again], messages)
    return _Plan(fresh, returning, days.episodes_of(bench, messages), learnt, dreams.remote_links(bench, seeds))


def _still_stands(connection: Connection, plan: _Plan) -> bool:
    """An erase, a change of truth or another process's sleep in the meantime calls for a new plan."""
    read = plan.read
    return all(
        (item.state, item.superseded_by, item.stage) == (read[key].state, read[key].superseded_by, read[key].stage)
        for key, item in records.by_keys(connection, list(read)).items()
    )


def _carry_out(connection: Connection, view: View, plan: _Plan, now: datetime, with_jobs: bool) -> chain.Changes:
    changes: chain.Changes = [("replayed", record) for record in (*plan.fresh, *plan.returning)]
    records.set_stage(connection, [record.key for _, record in changes], Stage.SLEPT_ON)
    lived = _keep(connection, view, plan.episodes)
    days.drop_outgrown(connection, view, plan.episodes)
    changes += [("episodes", record) for record in lived]
    changes += [
        ("diaries", record) for record in _keep(connection, view, days.diaries(connection, view, plan.episodes))
    ]
    changes += [(f"{record.kind}s", record) for record in _keep(connection, view, plan.learnt)]
    changes += [("captured", record) for record in settling.capture(connection, view, plan.fresh)]
    changes += [("merged", record) for record in settling.merge(connection, plan.fresh, to_microseconds(now))]
    changes += [("softened", record) for record in settling.soften(connection, view, now)]
    changes += [
        ("links", link.far) for link in plan.links if links.add(connection, link.near.key, link.far.key, link.weight)
    ]
    if with_jobs:
        jobs.offer(connection, view, plan.fresh, now)
    return changes


def _keep(connection: Connection, view: View, made: Sequence[Digest]) -> list[Record]:
    return [record for digest in made if (record := digests.keep(connection, view, digest))]
