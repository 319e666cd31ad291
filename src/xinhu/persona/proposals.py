"""A model's proposals for its own persona. All rest on what the human said."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.language.script import fold
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.wordlists import regex_of
from xinhu.memory import feelings
from xinhu.memory.quotes import own_statement
from xinhu.persona import evidence, growth
from xinhu.persona.evidence import Observation
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import feelings as trace_table
from xinhu.store.tables import memories
from xinhu.values import Category

_QUOTABLE, _MOST_EVIDENCE = 10, 24


def stated(
    connection: Connection, view: View, session: str, category: Category, lesson: str, quote: str, now: datetime
) -> Record | None:
    """The user's sentence is the entry. The model's lesson is added only if it is drawn from that sentence."""
    said = records.newest(
        connection, records.in_session(view, session), memories.c.role == "user", records.IS_ACTIVE, limit=_QUOTABLE
    )
    source, words = next(((item, words) for item in said if (words := own_statement(item.text, quote))), (None, None))
    if source is None or words is None or not regex_of("growth", "teaches").search(fold(words)):
        raise InputError(
            "Give in `quote` the user's exact words, from this session, that correct you or state a preference."
        )
    if lesson and regex_of("growth", "performs").search(fold(lesson)):
        raise InputError("An entry says how to act. It claims no feelings, attachment or merits.")
    own = _words(lesson)
    text = f"“{' '.join(words.split())}”" + (f" → {lesson}" if own and 2 * len(own & _words(words)) >= len(own) else "")
    return growth.grow(connection, view, category, text, _observed(connection, [source], supports=True), now)


def evidenced(
    connection: Connection,
    view: View,
    category: Category,
    text: str,
    support: Sequence[str],
    against: Sequence[str],
    now: datetime,
) -> Record | None:
    """One whose evidence has no word in common with it waits for review: any ids would do for a planted text."""
    ups, downs = (_said_by_user(connection, view, ids) for ids in (support, against))
    observations = [*_observed(connection, ups, supports=True), *_observed(connection, downs, supports=False)]
    if growth.TERMS[category].bar is not evidence.SELF_KNOWLEDGE:
        raise InputError("Habits, character and rings come only from the record of turns.")
    known = {item.key for item in growth.entries_of(connection, view)}
    entry, own = growth.grow(connection, view, category, text, observations, now), _words(text)
    if entry and entry.key not in known and 3 * len(own & _words(" ".join(item.text for item in ups))) < len(own):
        records.change(connection, view.mind, [entry.key], state="pending")
        return records.by_keys(connection, [entry.key])[entry.key]
    return entry


def refute(connection: Connection, view: View, entry: Record, against: Sequence[str], now: datetime) -> None:
    if entry.kind != "growth" or growth.TERMS[entry.extra.category or "correction"].bar is evidence.STATED:
        raise InputError("Only what was inferred can be refuted.")
    if not _said_by_user(connection, view, against):
        raise InputError("Give in `against` the ids of the user's messages that speak against it.")
    growth.refute(connection, entry, now)


def _said_by_user(connection: Connection, view: View, ids: Sequence[str]) -> list[Record]:
    found = {record.key: record for record in (records.by_id(connection, view, each) for each in ids[:_MOST_EVIDENCE])}
    if not all((item.kind, item.role, item.state) == ("message", "user", "active") for item in found.values()):
        raise InputError("Evidence must be the user's own messages.")
    return list(found.values())


def _observed(connection: Connection, said: Sequence[Record], *, supports: bool) -> list[Observation]:
    def scene_of(item: Record) -> list[feelings.Line]:
        about_then = trace_table.c.at.between(item.at - 10**6, item.at + 10**6)
        return feelings.trace(connection, item.mind_key, about_then, trace_table.c.memory_key == item.key)

    return [
        Observation(
            item.key,
            item.session,
            item.moment.date(),
            lines[0].state.stage.scene if (lines := scene_of(item)) else "work",
            supports,
        )
        for item in said
    ]


def _words(text: str) -> set[str]:
    return set(filter(is_whole_word, terms_of(text)))
