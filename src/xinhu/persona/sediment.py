"""What the trace of turns shows over weeks: habits, character and growth rings. No model can write these."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, func, select

from xinhu.errors import InputError
from xinhu.language.wordlists import load
from xinhu.memory import feelings
from xinhu.memory.feelings import Line
from xinhu.persona import growth
from xinhu.persona.evidence import Observation
from xinhu.store import marks, records
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, memories, to_microseconds
from xinhu.store.tables import feelings as trace_table
from xinhu.values import Category, Language

_EVERY_TURNS = 15
_WINDOW, _MOST_LINES = timedelta(days=14), 1500
_RECONFIRMED_AFTER = 14 * DAY
_LONG_SESSION, _RINGS_AT_ONCE = 12, 2
Test = Callable[[Line, Counter[str | None]], bool]
# Each pattern's category, what a turn must show, and in what share of the turns.
_PATTERNS: dict[str, tuple[Category, Test, float]] = {
    "ongoing": ("habit", lambda line, turns: turns[line.session] >= _LONG_SESSION, 0.7),
    "direct": ("habit", lambda line, _: line.event.length < 30 and line.event.stance == "shop", 0.4),
    "thorough": ("habit", lambda line, _: line.event.length > 300, 0.3),
    "late": ("habit", lambda line, _: line.event.hour >= 23 or line.event.hour < 5, 0.4),
    "curious": ("character", lambda line, _: line.event.asks, 0.4),
    "appreciative": ("character", lambda line, _: line.event.stance == "praise", 0.2),
    "confiding": ("character", lambda line, _: line.event.stance in ("sad", "glad"), 0.2),
}


def is_due(connection: Connection, mind: int) -> bool:
    last = marks.parsed(connection, _mark(mind), int, 0)
    turns = select(func.count()).where(
        trace_table.c.key > last, trace_table.c.mind_key + 0 == mind, trace_table.c.source == "human"
    )
    return connection.execute(turns).scalar_one() >= _EVERY_TURNS


def settle(database: Database, view: View, now: datetime, language: Language) -> list[Record]:
    """The entries that are new or confirmed."""
    words, grown = load("personas")[language], []
    with database.write() as connection:
        marks.put(connection, _mark(view.mind), str(connection.scalar(select(func.max(trace_table.c.key))) or 0))
        recent = trace_table.c.source == "human", feelings.since(now - _WINDOW)
        lines = feelings.trace(connection, view.mind, *recent, limit=_MOST_LINES)
        said = records.by_keys(connection, [line.memory_key for line in lines if line.memory_key])
        lines = [line for line in lines if line.memory_key and said[line.memory_key].state == "active"]
        entries = growth.entries_of(connection, view)
        lately = {
            item.subject for item in entries if to_microseconds(now) - (item.used_at or item.at) < _RECONFIRMED_AFTER
        }
        for subject, category, text, observations in (*_patterns(lines, words), *_rings(connection, view, words)):
            if subject not in lately:
                with suppress(InputError):
                    grown.append(growth.grow(connection, view, category, text, observations, now, subject=subject))
    return list(filter(None, grown))


def _patterns(
    lines: Sequence[Line], words: dict[str, dict[str, str]]
) -> list[tuple[str, Category, str, list[Observation]]]:
    """Each day has one vote, so that an intense one cannot carry the rest."""
    turns, per_day = Counter(line.session for line in lines), Counter(_observation(line).day for line in lines)
    found = []
    for name, (category, shows, least_share) in _PATTERNS.items():
        observations = [_observation(line) for line in lines if shows(line, turns)]
        shown = Counter(item.day for item in observations)
        days = {day for day, count in shown.items() if count >= least_share * per_day[day]}
        if 2 * len(days) > len(per_day):
            found.append(
                (
                    f"pattern {name}",
                    category,
                    words["patterns"][name],
                    [item for item in observations if item.day in days],
                )
            )
    return found


def _rings(
    connection: Connection, view: View, words: dict[str, str]
) -> list[tuple[str, Category, str, list[Observation]]]:
    """A subject that sleep has made a schema of has become part of who the mind is here."""
    found: list[tuple[str, Category, str, list[Observation]]] = []
    schemas = memories.c.kind == "insight", memories.c.reason == "schema", records.IS_ACTIVE
    for schema in records.newest(connection, view.covers(), *schemas, limit=_RINGS_AT_ONCE):
        said = sorted(
            records.by_keys(connection, sorted(records.sources_of(connection, [schema.key]))).values(),
            key=lambda item: item.at,
        )
        text = words["ring"].format(topic=schema.extra.title, since=said[0].moment)
        found.append(
            (
                f"ring {schema.id}",
                "ring",
                text,
                [Observation(item.key, item.session, item.moment.date(), "work") for item in said],
            )
        )
    return found


def _observation(line: Line) -> Observation:
    """A day begins at four in the morning, so that one late night is one day."""
    day = datetime.fromtimestamp(line.event.at - (line.event.hour - 4) % 24 * 3600, UTC).date()
    return Observation(line.memory_key or 0, line.session, day, line.state.stage.scene)


def _mark(mind: int) -> str:
    return f"sedimented {mind}"
