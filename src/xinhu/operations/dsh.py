"""What the DeepSeek Harness bundle sends."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

from xinhu.errors import InputError
from xinhu.operations.llm import has_jobs_for_host
from xinhu.operations.registry import HOST, Call, operation
from xinhu.values import Message

if TYPE_CHECKING:
    from xinhu.hosts.dsh.traces import Backlog
    from xinhu.mind import Mind

# DSH writes its log in the background. What is not there after this long was lost with its process.
_LOG_DELAY = timedelta(minutes=1)

# Another host's catch-up may replay a session whose own events are just arriving.
_replaying = threading.Lock()


@dataclass(slots=True)
class Captured:
    stored: int = 0
    problems: list[str] = field(default_factory=list)
    jobs: bool = False
    """Whether `job_take` may have something for the host's model."""


@operation(HOST)
def dsh_events(call: Call, events: Annotated[list[dict[str, Any]], "The session's new events, in order."]) -> Captured:
    """Store the messages among a DSH session's events."""
    from xinhu.transfer.dsh_events import Transcript

    transcript = Transcript(call.require_session())
    for event in events:
        transcript.add(event)
    return Captured(
        _observe(call.mind, transcript.session, transcript.messages, transcript.paused), jobs=has_jobs_for_host(call)
    )


@operation(HOST, scoped=False)
def dsh_catch_up(call: Call) -> Captured:
    """Store, from DSH's own logs, the turns that were made while the service could not be reached."""
    from xinhu.hosts.dsh.traces import backlogs

    result = Captured()
    for backlog in backlogs(call.engine.home):
        try:
            result.stored += _catch_up_on(call, backlog)
        except InputError as error:
            # Its marker stays, and `doctor` shows it.
            result.problems.append(str(error))
    return result


def _catch_up_on(call: Call, backlog: Backlog) -> int:
    from xinhu.transfer.dsh_log import find_logs, read_log

    stored, complete = 0, False
    for path in find_logs(backlog.log.parent):
        log = read_log(path)
        mind = call.mind_in(log.cwd)
        mind.locator.inherit_choices(log.parent, log.id)
        missed = [message for message in log.messages if backlog.first <= int(message.ref) <= backlog.last]
        stored += _observe(mind, log.id, missed, log.paused)
        complete = log.last_seq >= backlog.last
    if complete or datetime.now(UTC) - backlog.at > _LOG_DELAY:
        backlog.marker.unlink(missing_ok=True)
    return stored


def _observe(mind: Mind, session: str, messages: list[Message], paused: bool | None) -> int:
    with replaying(mind, session, messages, paused):
        return len(mind.observe(messages))


@contextmanager
def replaying(mind: Mind, session: str, messages: list[Message], paused: bool | None) -> Iterator[None]:
    """`paused` is how the events left the session, if they paused or resumed it at all."""
    if paused is None:
        yield
        return
    with _replaying:
        try:
            # These messages are from outside the pauses, and a pause still in force would drop them for good.
            mind.locator.choose_for_session(session, paused=paused and not messages)
            yield
        finally:
            mind.locator.choose_for_session(session, paused=paused)
