"""Reminders and promises in a person's words."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from typing import Literal

from xinhu.errors import InputError
from xinhu.language.due import Due, due_within
from xinhu.language.own_words import clauses, own_sentences
from xinhu.language.script import fold, weight
from xinhu.language.terms import terms_of
from xinhu.language.traits import is_question
from xinhu.language.wordlists import regex_of
from xinhu.values import Details

_LONGEST = 320


@dataclass(frozen=True, slots=True)
class Commitment:
    text: str
    kind: Literal["intention", "promise"]
    details: Details


def _find(name: str, folded: str) -> re.Match[str] | None:
    return regex_of("reminders", name).search(folded)


def commitments(message: str, now: datetime) -> Iterator[Commitment]:
    for sentence in map(str.strip, own_sentences(message)):
        folded = fold(sentence)
        if weight(sentence) > _LONGEST:
            continue
        if _find("asks", folded) and not _find("refuses", folded):
            if details := _reminder(folded, now):
                yield Commitment(sentence, "intention", details)
        elif (promise := _find("promises", folded)) and not _is_idle(folded):
            details = Details(due=_deadline(folded, now), who="user", to_whom=promise["to"] or promise["zh_to"])
            yield Commitment(sentence, "promise", details)


def _is_idle(folded: str) -> bool:
    return is_question(folded) or regex_of("statements", "supposes").search(folded) is not None


def _reminder(folded: str, now: datetime) -> Details | None:
    try:
        due = _asked_for(folded, now)
    except InputError:
        return None
    if not due:
        triggers = () if _find("habit", folded) else _occasion(folded)
        return Details(triggers=triggers) if triggers else None
    if due.at <= now or (due.schedule and not _find("requests", folded)):
        return None
    return Details(title=due.schedule, due=due.at)


def _asked_for(folded: str, now: datetime) -> Due | None:
    """The time beside "remind me" goes before one in the task or in another clause."""
    asks = _find("asks", folded)
    begins = asks.start() if asks else 0
    task = regex_of("reminders", "before_task").search(folded, begins)
    start = max(start for start, _ in clauses(folded) if start <= begins)
    near = due_within(folded[start : task.end() if task else None], now)
    if near and near.at.time() != time():
        # "Tomorrow, remind me at 3".
        earlier = due_within(folded[:start], now) if start else None
        is_a_later_day = earlier and not earlier.schedule and earlier.at.date() > now.date()
        return due_within(folded[: task.end() if task else None], now) if is_a_later_day else near
    if not near:
        return due_within(folded, now)
    with suppress(InputError):
        whole = due_within(folded, now)
        if (
            whole
            and (whole.at.date() == near.at.date() or near.schedule)
            and bool(whole.schedule) == bool(near.schedule)
        ):
            return whole
    return near


def _deadline(folded: str, now: datetime) -> datetime | None:
    with suppress(InputError):
        due = due_within(folded, now)
        return due.at if due and not due.schedule else None
    return None


def _occasion(folded: str) -> tuple[str, ...]:
    found = _find("occasion", folded)
    words = regex_of("reminders", "coming_up").sub(" ", next(filter(None, found.groups()))) if found else ""
    kept = " ".join(word for word in words.split() if terms_of(word))
    return (kept,) if kept else ()
