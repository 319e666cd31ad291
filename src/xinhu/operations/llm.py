"""The optional model: its jobs for a host to run, and the account of its use."""

from dataclasses import dataclass
from typing import Annotated

from xinhu.operations.registry import HOST, PERSON, Call, Done, operation

_PROBLEM_CHARS = 80


@dataclass(frozen=True, slots=True)
class HostJob:
    id: int
    system: str
    prompt: str
    max_tokens: int
    model: str
    """Empty for the host's own choice."""


@dataclass(frozen=True, slots=True)
class Taken:
    job: HostJob | None


@dataclass(frozen=True, slots=True)
class LlmStatus:
    enabled: bool
    tokens_today: int
    daily_tokens: int
    done: int
    failed: int
    waiting: int
    problem: str | None
    text: str


def has_jobs_for_host(call: Call) -> bool:
    from xinhu.memory import jobs

    if not (settings := call.engine.settings_file.current.llm).enabled or settings.url:
        return False
    place = call.mind.place(call.session)
    with call.engine.database.read() as connection:
        return not place.absence and place.view in jobs.views_waiting(connection)


@operation(HOST)
def job_take(call: Call) -> Taken:
    """Get a job for the host's own model, if the optional model is on, has no `url`, and is within its cap."""
    from xinhu.memory import jobs

    settings, view = call.engine.settings_file.current.llm, call.mind.place(call.session).view
    job = (
        jobs.take(call.engine.bench(view), settings.daily_tokens, call.mind.now()) if has_jobs_for_host(call) else None
    )
    return Taken(HostJob(job.id, job.system, job.prompt, job.max_tokens, settings.model) if job else None)


@operation(HOST)
def job_finish(
    call: Call,
    id: Annotated[int, "The job's id."],
    answer: Annotated[str, "What the model said."] = "",
    tokens: Annotated[int | None, "What it cost, if the provider said."] = None,
    failure: Annotated[str, "A short code for what went wrong, which must not quote the prompt."] = "",
) -> Done:
    """Hand in the answer to a job."""
    from xinhu.memory import jobs

    view = call.mind.place(call.session).view
    problem = f"The host's model failed ({failure[:_PROBLEM_CHARS]})." if failure else None
    spent = None if tokens is None else min(max(tokens, 0), 10**9)
    accepted = jobs.finish(call.engine.bench(view), min(max(id, 0), 2**31), answer, spent, problem, call.mind.now())
    call.engine.after_write(view)
    return Done(f"{accepted} items were taken in.")


@operation(PERSON, scoped=False)
def llm(call: Call) -> LlmStatus:
    """Show the optional language model's use today, and its last failure."""
    from xinhu.memory import jobs

    settings = call.engine.settings_file.current.llm
    with call.engine.database.read() as connection:
        used = jobs.usage(connection, call.mind.now())
    text = (
        f"On, through {settings.url or 'the host'}. Today: {used.tokens:,} of {settings.daily_tokens:,} tokens; "
        f"{used.done} jobs done, with {used.accepted} items taken in; {used.failed} failed; {used.waiting} waiting."
        + (f" The last job: {used.problem}" if used.problem else "")
    )
    text = text if settings.enabled else "Off. `xinhu config llm.enabled true` switches it on."
    return LlmStatus(
        settings.enabled, used.tokens, settings.daily_tokens, used.done, used.failed, used.waiting, used.problem, text
    )
