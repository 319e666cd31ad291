"""Looking back: the last session, a day's log and a month's journey."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import ColumnElement, Connection, func, select

from xinhu.index.index import Index
from xinhu.index.speakers import USER
from xinhu.language.traits import Trait
from xinhu.memory import episodes
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, memories, to_datetime, to_microseconds
from xinhu.values import STANDING_KINDS, Language

_STALE_AFTER = 30 * DAY
_MESSAGES_READ, _EPISODES_TOLD, _FEWEST_MESSAGES = 120, 3, 3
_TOPICS_OF_A_MONTH, _ITEMS_OF_A_MONTH = 8, 8


@dataclass(frozen=True, slots=True)
class LastSession:
    at: datetime
    lines: list[str]
    quoted: list[int]
    ids: list[str]
    """For each line, the first memory that it quotes."""


def last_session(connection: Connection, index: Index, view: View, own: str, now: datetime) -> LastSession | None:
    """Read from its messages, not from sleep's episodes, as the next session may start before any sleep."""
    name = _last_session_name(index, view, own, to_microseconds(now))
    if name is None:
        return None
    messages = records.newest(connection, records.in_session(view, name), records.IS_ACTIVE, limit=_MESSAGES_READ)[::-1]
    telling = [item for item in messages if not item.traits & Trait.FILLER]
    if len(telling) < _FEWEST_MESSAGES or all(item.role == "user" for item in telling):
        return None
    at = messages[-1].moment.astimezone(now.tzinfo)
    written = view.covers(), memories.c.kind == "summary", memories.c.session == name, records.IS_ACTIVE
    summaries = records.newest(connection, *written, limit=_EPISODES_TOLD)[::-1]
    accounts = list(filter(None, map(episodes.account_of, episodes.split(index, messages))))
    # The model's summaries stand in for as much of the session as they cover.
    accounts = [item for item in accounts if not summaries or item.quoted[0].at > summaries[-1].at]
    told = [(item.text, [item]) for item in summaries] + [(item.text, item.quoted) for item in accounts]
    told = told[-_EPISODES_TOLD:]
    keys = [item.key for _, quoted in told for item in quoted]
    return LastSession(at, [text for text, _ in told], keys, [quoted[0].id for _, quoted in told]) if told else None


def _last_session_name(index: Index, view: View, own: str, now: int) -> str | None:
    at = index.at.values
    spoken = index.active.values & (index.role.values == USER) & (at <= now) & (at >= now - _STALE_AFTER)
    spoken &= index.traits.values & Trait.FILLER.value == 0
    if (number := index.sessions.get((view.workspace, own))) is not None:
        spoken &= index.session.values != number
    slots = spoken.nonzero()[0][::-1]
    if not len(slots):
        return None
    last = int(index.session.values[slots[at[slots].argmax()]])
    return next(name for (_, name), number in reversed(index.sessions.items()) if number == last)


def last_day_of_talk(connection: Connection, view: View, now: datetime) -> date:
    """Today, if there has been none."""
    spoken = records.IS_MESSAGE, records.IS_CURRENT, memories.c.role == "user", memories.c.at <= to_microseconds(now)
    telling = memories.c.traits.bitwise_and(Trait.FILLER.value) == 0
    at = connection.scalar(select(func.max(memories.c.at)).where(view.covers(), *spoken, telling))
    return (now if at is None else to_datetime(at).astimezone(now.tzinfo)).date()


def log(connection: Connection, index: Index, view: View, during: ColumnElement[bool], now: datetime) -> list[str]:
    """A line for each episode, the oldest first, with the id of the first message that it quotes."""
    messages = records.newest(connection, view.covers(), records.IS_MESSAGE, records.IS_ACTIVE, during, limit=5000)[
        ::-1
    ]
    sessions = dict.fromkeys(item.session for item in messages)
    runs = (run for name in sessions for run in episodes.split(index, [m for m in messages if m.session == name]))
    told = sorted(
        (run[0].moment, account.quoted[0].id, account.text) for run in runs if (account := episodes.account_of(run))
    )
    return [f"{moment.astimezone(now.tzinfo):%Y-%m-%d %H:%M} [{id}] {text}" for moment, id, text in told]


def journey(connection: Connection, view: View, during: ColumnElement[bool], language: Language) -> list[str]:
    """What a stretch of time was about, and what came of it."""
    words = episodes.wording(language)

    def of_kinds(*kinds: str) -> list[Record]:
        return records.newest(connection, view.covers(), memories.c.kind.in_(kinds), records.IS_CURRENT, during)[::-1]

    lived = of_kinds("episode")
    lines = [words["span"].format(episodes=len(lived), days=len({item.moment.date() for item in lived}))]
    if topics := common_topics(lived, _TOPICS_OF_A_MONTH):
        lines.append(words["about"].format(words["comma"].join(topics)))
    gained = of_kinds("milestone", "insight", "lesson", "skill", "promise", *STANDING_KINDS)
    gained = sorted(sorted(gained, key=lambda item: -item.importance)[:_ITEMS_OF_A_MONTH], key=lambda item: item.at)
    return [*lines, *(f"{item.moment:%Y-%m-%d} [{item.id}] {item.text}" for item in gained)]


def common_topics(lived: Sequence[Record], most: int) -> list[str]:
    topics = Counter(topic for item in lived for topic in (item.extra.title or "").split(", ") if topic)
    return [topic for topic, _ in topics.most_common(most)]
