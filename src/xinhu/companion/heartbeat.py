"""What the mind does when nobody is talking to it: it turns something over, and speaks up if it has a cause."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from xinhu.companion.expression import words_in
from xinhu.language.lines import shortened
from xinhu.language.script import language_of
from xinhu.language.traits import Trait
from xinhu.memory import digests
from xinhu.memory.digests import Digest
from xinhu.memory.episodes import gist_of
from xinhu.memory.writing import Draft
from xinhu.settings import HeartbeatSettings
from xinhu.store import history, links, marks, records
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, MINUTE, memories, to_microseconds
from xinhu.store.tables import history as history_table
from xinhu.values import STANDING_KINDS, Language
from xinhu.values.temper import Cause

_STALE_AFTER, _REPLAYED_WITHIN = 7 * DAY, DAY
_MESSAGES_READ, _THOUGHT_CHARS, _REMARK_CHARS = 60, 60, 90


@dataclass(frozen=True, slots=True)
class Remark:
    at: datetime
    cause: Cause
    id: str
    """The memory that it is about."""
    text: str


def is_quiet(settings: HeartbeatSettings, now: datetime) -> bool:
    start, end = settings.quiet_from, settings.quiet_until
    return start <= now.hour < end if start <= end else not end <= now.hour < start


def speak_up(
    database: Database, mind: int, settings: HeartbeatSettings, now: datetime, language: Language
) -> Remark | None:
    """At most one cause, which is then on record as spoken."""
    if not settings.speak_up or is_quiet(settings, now):
        return None
    with database.read() as connection:
        if not _next_cause(connection, mind, settings, now):
            return None
    with database.write() as connection:
        if not (record := _next_cause(connection, mind, settings, now)):
            return None
        history.note(connection, record.id, "spoken", to_microseconds(now), _rival(record))
        marks.put(connection, _mark(mind), str(to_microseconds(now)))
    return _remark(record, now, language)


def remarks(connection: Connection, view: View, language: Language, limit: int) -> list[Remark]:
    """The latest first. Their words are not stored, so they go with their memories."""
    asked = memories.c.kind.in_(("intention", "promise", *STANDING_KINDS))
    spoken = select(memories.c.key, history_table.c.at).join(history_table, history_table.c.memory_id == memories.c.id)
    spoken = spoken.where(view.covers(), asked, records.IS_ACTIVE, history_table.c.action == "spoken")
    rows = connection.execute(spoken.order_by(history_table.c.at.desc()).limit(limit)).all()
    found = records.by_keys(connection, [key for key, _ in rows])
    return [_remark(found[key], datetime.fromtimestamp(at / 10**6).astimezone(), language) for key, at in rows]


def think(database: Database, mind: int, settings: HeartbeatSettings, now: datetime) -> Record | None:
    """Once in each idle spell, go over the weightiest thing said lately. That does not strengthen it."""
    with database.read() as connection:
        heard = memories.c.mind_key + 0 == mind, records.IS_MESSAGE, memories.c.role == "user", records.IS_CURRENT
        keys = connection.scalars(
            select(memories.c.key).where(*heard).order_by(memories.c.key.desc()).limit(_MESSAGES_READ)
        )
        said = sorted(records.by_keys(connection, list(keys)).values(), key=lambda item: item.at)
        if not said or not settings.idle_minutes * MINUTE <= to_microseconds(now) - said[-1].at < _REPLAYED_WITHIN:
            return None
        if marks.get(connection, mark := f"last thought {mind}") == said[-1].id:
            return None
        fresh = [
            item for item in said if to_microseconds(now) - item.at < _REPLAYED_WITHIN and _is_food(connection, item)
        ]
    with database.write() as connection:
        marks.put(connection, mark, said[-1].id)
        # It may have been erased since it was read.
        still = (item for item in records.by_keys(connection, [item.key for item in fresh]).values() if item.is_current)
        if (seed := max(still, key=lambda item: (item.importance, item.at), default=None)) is None:
            return None
        return digests.keep(connection, View(mind, seed.workspace_key), _thought(connection, seed, now))


def _is_food(connection: Connection, message: Record) -> bool:
    if message.traits & Trait.FILLER or not gist_of(message):
        return False
    return not records.count(connection, memories.c.subject == f"thought {message.id}")


def _thought(connection: Connection, seed: Record, now: datetime) -> Digest:
    words, linked = words_in(language_of(seed.text)), links.of(connection, seed.key)
    others = records.by_keys(connection, sorted(linked)).values()
    others_here = (item for item in others if item.is_current and item.workspace_key == seed.workspace_key)
    if other := max(others_here, key=lambda item: linked[item.key], default=None):
        room = (_THOUGHT_CHARS - len(words["linked_thought"].format(text="", other=""))) // 2
        text = words["linked_thought"].format(
            text=shortened(gist_of(seed), room), other=shortened(gist_of(other), room)
        )
    else:
        text = words["thought"].format(
            text=shortened(gist_of(seed), _THOUGHT_CHARS - len(words["thought"].format(text="")))
        )
    return Digest(f"thought {seed.id}", Draft(text, "thought", "workspace"), now, [seed, *filter(None, [other])])


def _next_cause(connection: Connection, mind: int, settings: HeartbeatSettings, now: datetime) -> Record | None:
    moment = to_microseconds(now)
    if abs(moment - marks.parsed(connection, _mark(mind), int, 0)) < settings.cooldown_minutes * MINUTE:
        return None
    own = memories.c.mind_key == mind, records.IS_CURRENT
    waiting = records.newest(
        connection, *own, memories.c.kind.in_(("intention", "promise")), memories.c.settled_at.is_(None)
    )
    due = [(to_microseconds(item.extra.due), item) for item in waiting if item.extra.due and not item.extra.outcome]
    # Other disputes are many and often mistaken; they wait in the review list.
    disputed = records.newest(
        connection, *own, memories.c.kind.in_(STANDING_KINDS), memories.c.disputed_by.is_not(None)
    )
    rivals = ((records.find(connection, item.disputed_by), item) for item in disputed)
    causes = [*sorted(due, key=lambda pair: pair[0]), *((later.at, item) for later, item in rivals if later)]
    timely = (
        item for since, item in causes if 0 <= moment - since < _STALE_AFTER and not _spoken(connection, item, since)
    )
    return next(timely, None)


def _spoken(connection: Connection, record: Record, since: int) -> bool:
    events = history.of(connection, record.id)
    return any(event.action == "spoken" and to_microseconds(event.at) >= since for event in events)


def _rival(record: Record) -> str | None:
    return record.disputed_by if record.kind in STANDING_KINDS else None


def _remark(record: Record, at: datetime, language: Language) -> Remark:
    causes: dict[str, Cause] = {"promise": "promise", "intention": "reminder"}
    cause = causes.get(record.kind, "contradiction")
    return Remark(at, cause, record.id, words_in(language)[cause].format(text=shortened(record.text, _REMARK_CHARS)))


def _mark(mind: int) -> str:
    return f"last remark {mind}"
