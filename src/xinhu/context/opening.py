"""A session's stable text: composing it once, and keeping it with the record of what it holds."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection

from xinhu.context.character import character_of
from xinhu.context.stable import Stable, compose_stable
from xinhu.index.index import Index
from xinhu.memory.episodes import gist_of
from xinhu.memory.journal import last_session
from xinhu.memory.strength import is_sunk
from xinhu.persona.selection import Persona
from xinhu.store import records, sessions
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.sessions import Session, Shown
from xinhu.store.tables import injections, to_microseconds
from xinhu.values import STANDING_KINDS


@dataclass(frozen=True, slots=True)
class Turn:
    view: View
    revision: int
    session: str
    now: datetime


@dataclass(slots=True)
class Opening:
    """A session's stable text and what else it has in view. `rebuilt` is a text not yet saved."""

    session: Session | None
    stable: str
    persona: str
    revision: int
    in_view: set[int]
    rebuilt: Stable | None = None
    problems: list[str] = field(default_factory=list)


def standing(among: Iterable[Record], now: datetime) -> list[Record]:
    """What every session is to know: rules, taboos, the profile and resident skills."""
    always = (item for item in among if item.kind in STANDING_KINDS or (item.kind == "skill" and item.extra.resident))
    return [item for item in always if item.settled_at is None or not is_sunk(item, to_microseconds(now))]


def open_turn(connection: Connection, index: Index, turn: Turn, persona: Persona, *, with_summary: bool) -> Opening:
    """While the card cannot be read, a session that has its text keeps it."""
    session = sessions.find(connection, turn.view, turn.session)
    in_view = sessions.in_view(connection, session) if session else set()
    foundation = persona.foundation
    digest = hashlib.sha256((foundation or "").encode()).hexdigest()
    if session and session.stable is not None and (foundation is None or session.stable_persona == digest):
        return Opening(session, session.stable, digest, session.stable_revision or 0, in_view)
    # After a compaction, the session has a summary of its own.
    with_summary &= bool(turn.session) and not (session and session.view_from)
    last = last_session(connection, index, turn.view, turn.session, turn.now) if with_summary else None
    rules = standing(index.special.values(), turn.now)
    character = character_of(connection, index, persona, persona.heart(turn.view), turn.now)
    later = filter(None, (records.find(connection, rule.disputed_by) for rule in rules))
    disputing = [item for item in later if turn.view.holds(item.mind_key, item.workspace_key)]
    stable = compose_stable(
        rules, {item.id: gist_of(item) for item in disputing}, character, last, persona.settings.language
    )
    stable.summary_keys.extend(item.key for item in disputing)
    in_view.update(stable.rule_keys)
    return Opening(session, stable.text, digest, turn.revision, in_view, stable, stable.left_out)


def save(connection: Connection, session: Session, opening: Opening, now: datetime) -> None:
    if (stable := opening.rebuilt) is None:
        return
    # What was erased since the text was composed must not be written back with it.
    if all(item.text for item in records.by_keys(connection, [*stable.rule_keys, *stable.summary_keys]).values()):
        sessions.leave_view(connection, session, injections.c.channel == "stable")
        values = {"stable": stable.text, "stable_persona": opening.persona, "stable_revision": opening.revision}
        sessions.change(connection, session, **values)
        sessions.show(connection, session, "stable", list(map(Shown, stable.rule_keys)), now)
        sessions.show(connection, session, "summary", list(map(Shown, stable.summary_keys)), now)
