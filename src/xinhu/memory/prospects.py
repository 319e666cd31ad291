"""Memories that wait for their moment: intentions, promises and skills."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.language.due import Due, due_of
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.memory.strength import is_sunk
from xinhu.memory.writing import Draft
from xinhu.store import history, records
from xinhu.store.records import Record
from xinhu.store.tables import to_microseconds
from xinhu.values import Details

_READ_CHARS = 4000
_MOST_SKILLS = 2


def intention(text: str, triggers: Sequence[str], due: datetime | Due | None) -> Draft:
    if not triggers and due is None:
        raise InputError("An intention needs a trigger or a due time.")
    cues = (triggers,) if isinstance(triggers, str) else tuple(triggers)
    return Draft(text, "intention", "workspace", details=replace(timed(due), triggers=cues))


def timed(due: datetime | Due | None) -> Details:
    """One that repeats has its schedule for a title."""
    return Details(title=due.schedule, due=due.at) if isinstance(due, Due) else Details(due=due)


def due(waiting: Iterable[Record], message: str, now: datetime) -> list[Record]:
    """The intentions and promises whose time or trigger has come, the oldest first."""
    unfired = [item for item in waiting if item.kind in ("intention", "promise") and item.settled_at is None]
    unfired = [item for item in unfired if item.details and "outcome" not in item.details]
    timely = [item for item in unfired if (moment := item.extra.due) and moment <= now]
    # The message that asks for a reminder names its trigger too.
    cued = _triggered([item for item in unfired if item not in timely and item.text not in message], message)
    return sorted([*timely, *cued], key=lambda item: item.key)


def skills_for(waiting: Iterable[Record], message: str, now: datetime) -> list[Record]:
    """What a person wrote goes before what was learnt, and then the newer."""
    skills = [item for item in waiting if item.kind == "skill" and item.is_current]
    found = [item for item in _triggered(skills, message) if not is_sunk(item, to_microseconds(now))]
    return sorted(found, key=lambda item: (item.author != "human", -item.at))[:_MOST_SKILLS]


def mark_fired(connection: Connection, keys: list[int], now: datetime) -> None:
    """An intention is then over, unless it repeats. A promise stays open until it is kept or not."""
    for record in records.by_keys(connection, keys).values():
        if record.state == "active" and not record.extra.outcome:
            again = _next_time(record.extra, now)
            details = records.pack_details(
                replace(record.extra, due=again) if again else replace(record.extra, outcome="fired")
            )
            since = to_microseconds(now) if record.kind == "intention" and not again else None
            records.change(connection, record.mind_key, [record.key], details=details, settled_at=since)
            history.note(connection, record.id, "fired", to_microseconds(now))


def _next_time(details: Details, now: datetime) -> datetime | None:
    if details.title and details.due:
        # An imported one may have a title that is no schedule.
        with suppress(InputError):
            following = due_of(details.title, now)
            return following.at if following.schedule else None
    return None


def _triggered(waiting: list[Record], message: str) -> list[Record]:
    waiting = [item for item in waiting if item.details and item.details.get("triggers")]
    said = set(terms_of(message[:_READ_CHARS])) if waiting else set()
    return [item for item in waiting if any(_fires(trigger, said) for trigger in item.extra.triggers)]


def _fires(trigger: str, said: set[str]) -> bool:
    """All the words of a short trigger, and most of a long one."""
    terms = _terms(trigger)
    return len(terms & said) >= (len(terms) if len(terms) <= 2 else 0.6 * len(terms)) > 0


@lru_cache(maxsize=4096)
def _terms(trigger: str) -> frozenset[str]:
    terms = terms_of(trigger)
    return frozenset(filter(is_whole_word, terms)) or frozenset(terms)
