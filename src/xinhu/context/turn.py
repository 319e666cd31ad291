"""Assembling a turn's context, and keeping the record of what a session has in view."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, select

from xinhu.context.gate import worth_saying
from xinhu.context.note import Note
from xinhu.context.stable import compose_stable
from xinhu.index.index import STANDING_KINDS, Index
from xinhu.recall.search import Search
from xinhu.store import records, sessions
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.sessions import Session, Shown
from xinhu.store.tables import injections, memories
from xinhu.values import Hit, Language


@dataclass(frozen=True, slots=True)
class Turn:
    view: View
    revision: int
    session: str
    now: datetime


@dataclass(slots=True)
class Opening:
    """A session's stable text and what else it has in view. `rebuilt` lists the rules of a text not yet saved."""

    session: Session | None
    stable: str
    persona: str
    revision: int
    in_view: set[int]
    rebuilt: list[int] | None = None
    problems: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Said:
    note: str = ""
    hits: list[Hit] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    revoked: list[int] = field(default_factory=list)


def standing_rules(connection: Connection, view: View) -> list[Record]:
    return records.newest(connection, view.covers(), memories.c.kind.in_(STANDING_KINDS), records.IS_ACTIVE)


def open_turn(connection: Connection, turn: Turn, persona: str | None, language: Language) -> Opening:
    """`persona` is None when the card cannot be read; a session that has its text then keeps it."""
    session = sessions.find(connection, turn.view, turn.session)
    in_view = sessions.in_view(connection, session) if session else set()
    digest = hashlib.sha256((persona or "").encode()).hexdigest()
    if session and session.stable is not None and (persona is None or session.stable_persona == digest):
        return Opening(session, session.stable, digest, session.stable_revision or 0, in_view)
    stable = compose_stable(standing_rules(connection, turn.view), persona or "", language)
    in_view.update(stable.rule_keys)
    return Opening(session, stable.text, digest, turn.revision, in_view, stable.rule_keys, stable.left_out)


def write_note(
    connection: Connection, index: Index, turn: Turn, opening: Opening, search: Search | None, note: Note
) -> Said:
    revoked = sorted(opening.in_view & index.retired)
    granted = sorted(
        key for key, revision in index.standing.items() if revision > opening.revision and key not in opening.in_view
    )
    rules = records.by_keys(connection, [*revoked, *granted])
    said = Said(revoked=[key for key in revoked if not rules[key].text or note.revoke(rules[key])])
    said.shown = [Shown(key) for key in granted if note.grant(rules[key])]
    if search is not None:
        own = index.sessions.get((turn.view.workspace, turn.session))
        view_from = opening.session.view_from if opening.session else 0
        chosen, probe = worth_saying(search, own, view_from, opening.in_view.union(granted))
        for item, hit in chosen[: note.quote([hit for _, hit in chosen])]:
            said.hits.append(hit)
            said.shown.append(Shown(item.key, hit.confidence, hit.why))
        if probe:
            note.hint(probe)
    said.note = note.text
    return said


def record(database: Database, turn: Turn, opening: Opening, said: Said) -> None:
    if opening.rebuilt is None and not said.shown and not said.revoked:
        return
    with database.write() as connection:
        session = sessions.ensure(connection, turn.view, turn.session)
        # A rule erased since the text was composed must not be written back with it.
        if opening.rebuilt is not None and all(
            rule.text for rule in records.by_keys(connection, opening.rebuilt).values()
        ):
            sessions.leave_view(connection, session, injections.c.channel == "stable")
            sessions.change(
                connection,
                session,
                stable=opening.stable,
                stable_persona=opening.persona,
                stable_revision=opening.revision,
            )
            sessions.show(connection, session, "stable", [Shown(key) for key in opening.rebuilt], turn.now)
        if said.revoked:
            sessions.leave_view(connection, session, injections.c.memory_key.in_(said.revoked))
        sessions.show(connection, session, "note", said.shown, turn.now)


def record_asked(database: Database, turn: Turn, hits: list[Hit]) -> None:
    """What a tool has shown is in view too."""
    with database.write() as connection:
        shown = [Shown(records.by_id(connection, turn.view, hit.id).key, hit.confidence, hit.why) for hit in hits]
        sessions.show(connection, sessions.ensure(connection, turn.view, turn.session), "tool", shown, turn.now)


def reset_view(database: Database, turn: Turn) -> None:
    with database.write() as connection:
        session = sessions.ensure(connection, turn.view, turn.session)
        sessions.leave_view(connection, session)
        sessions.change(connection, session, stable=None, view_from=records.last_key(connection))


def inherit_view(database: Database, turn: Turn, parent_name: str) -> None:
    """A fork starts with its parent's transcript, so it keeps the same stable text and has seen the same things."""
    with database.write() as connection:
        parent = sessions.find(connection, turn.view, parent_name)
        if parent is None or sessions.find(connection, turn.view, turn.session):
            return
        child = sessions.ensure(connection, turn.view, turn.session)
        sessions.change(
            connection,
            child,
            stable=parent.stable,
            stable_persona=parent.stable_persona,
            stable_revision=parent.stable_revision,
        )
        spoken = select(memories.c.key).where(
            records.in_session(turn.view, parent_name), memories.c.key > parent.view_from
        )
        in_stable = sessions.in_view(connection, parent, injections.c.channel == "stable")
        others = sessions.in_view(connection, parent).union(connection.execute(spoken).scalars()) - in_stable
        sessions.show(connection, child, "stable", [Shown(key) for key in in_stable], turn.now)
        sessions.show(connection, child, "fork", [Shown(key) for key in others], turn.now)
