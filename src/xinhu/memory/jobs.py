"""Handing out the optional model's work, within its daily cap, and keeping the record of how it went."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import groupby

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from xinhu.errors import NotFoundError
from xinhu.language.traits import Trait
from xinhu.llm import endpoint
from xinhu.llm.prompts import ANSWER_TOKENS, Job, tokens_in
from xinhu.memory import sharpening
from xinhu.memory.bench import Bench
from xinhu.settings import LlmSettings
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, MINUTE, jobs, to_microseconds

_MESSAGES_PER_JOB = 24
# Older history, as an import brings, would use up the cap for weeks.
_WORTH_SHARPENING = 7 * DAY
_GIVEN_UP_AFTER = 10 * MINUTE


@dataclass(frozen=True, slots=True)
class Usage:
    """Of today, in all minds."""

    tokens: int
    done: int
    failed: int
    accepted: int
    waiting: int
    problem: str | None
    """What went wrong with the last job."""


def offer(connection: Connection, view: View, fresh: Sequence[Record], now: datetime) -> None:
    """A job holds only keys. Its prompt is put together when it is taken, from what is then still there."""
    since = to_microseconds(now) - _WORTH_SHARPENING
    said = [item for item in fresh if item.kind == "message" and item.role != "tool" and item.at >= since]
    said = [item for item in said if item.is_current and not item.traits & Trait.FILLER]
    for _, group in groupby(sorted(said, key=lambda item: (item.session, item.key)), lambda item: item.session):
        session = list(group)
        for batch in (
            session[start : start + _MESSAGES_PER_JOB] for start in range(0, len(session), _MESSAGES_PER_JOB)
        ):
            if any(item.role == "user" for item in batch):
                row = {"mind_key": view.mind, "workspace_key": view.workspace, "messages": [item.key for item in batch]}
                connection.execute(insert(jobs).values(state="waiting", at=batch[-1].at, tokens=0, accepted=0, **row))


def take(bench: Bench, daily_tokens: int, now: datetime) -> Job | None:
    """The newest job, if today's cap has room for the most that it can cost. That much is booked meanwhile."""
    since = to_microseconds(now) - _WORTH_SHARPENING
    while True:
        with bench.look() as (connection, index):
            waiting = select(jobs.c.key, jobs.c.messages, jobs.c.at).where(
                *_here(bench.view), jobs.c.state == "waiting"
            )
            if (row := connection.execute(waiting.order_by(jobs.c.key.desc()).limit(1)).first()) is None:
                return None
            prompt = sharpening.prompt_for(connection, index, row.messages) if row.at >= since else None
        job = prompt and Job(row.key, *prompt, ANSWER_TOKENS)
        cost = tokens_in(job.system + job.prompt) + job.max_tokens if job else 0
        with bench.database.write() as connection:
            if job and usage(connection, now).tokens + cost > daily_tokens:
                return None
            claim = update(jobs).where(jobs.c.key == row.key, jobs.c.state == "waiting")
            values = {"state": "taken" if job else "lapsed", "at": to_microseconds(now), "tokens": cost}
            if connection.execute(claim.values(values)).rowcount and job:
                return job


def finish(bench: Bench, key: int, answer: str, tokens: int | None, problem: str | None, now: datetime) -> int:
    """Take in what holds of an answer, and say how many items that was."""
    with bench.database.write() as connection:
        this = jobs.c.key == key, jobs.c.state == "taken", *_here(bench.view)
        if (row := connection.execute(select(jobs.c.messages, jobs.c.tokens).where(*this)).first()) is None:
            raise NotFoundError(f"No job {key} is under way here.")
        accepted = 0
        if problem is None:
            accepted, problem = sharpening.take_answer(connection, bench.view, row.messages, answer)
        state = "failed" if problem and not accepted else "done"
        values = {"state": state, "tokens": row.tokens if tokens is None else tokens, "accepted": accepted}
        connection.execute(update(jobs).where(*this).values(problem=problem, at=to_microseconds(now), **values))
    return accepted


def run_one(bench: Bench, settings: LlmSettings, now: datetime) -> bool:
    """Run the next job at the configured endpoint. False if there is none, or no room for it today."""
    if job := take(bench, settings.daily_tokens, now):
        reply = endpoint.ask(settings, job)
        finish(bench, job.id, reply.text, reply.tokens, reply.problem, now)
    return job is not None


def views_waiting(connection: Connection) -> list[View]:
    waiting = select(jobs.c.mind_key, jobs.c.workspace_key).where(jobs.c.state == "waiting").distinct()
    return [View(*row) for row in connection.execute(waiting)]


def usage(connection: Connection, now: datetime) -> Usage:
    midnight = to_microseconds(datetime.combine(now.date(), time(), now.tzinfo))
    started = jobs.c.state.in_(("taken", "done", "failed"))
    today = connection.execute(select(jobs).where(started, jobs.c.at >= midnight)).all()
    last = connection.execute(select(jobs).where(started).order_by(jobs.c.at.desc(), jobs.c.key).limit(1)).first()
    lost = last and last.state == "taken" and last.at < to_microseconds(now) - _GIVEN_UP_AFTER
    return Usage(
        tokens=sum(row.tokens for row in today),
        done=sum(row.state == "done" for row in today),
        failed=sum(row.state == "failed" for row in today),
        accepted=sum(row.accepted for row in today),
        waiting=connection.execute(select(func.count()).where(jobs.c.state == "waiting")).scalar_one(),
        problem="No answer came back." if lost else last.problem if last else None,
    )


def _here(view: View) -> tuple[ColumnElement[bool], ...]:
    return jobs.c.mind_key == view.mind, jobs.c.workspace_key == view.workspace
