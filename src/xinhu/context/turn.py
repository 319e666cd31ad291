"""Assembling a turn's context, and keeping the record of what a session has in view."""

from dataclasses import dataclass, field

from sqlalchemy import Connection, insert, select

from xinhu.context import opening as openings
from xinhu.context.gate import may_volunteer, worth_saying
from xinhu.context.note import Note
from xinhu.context.opening import Opening, Turn
from xinhu.index.index import Index
from xinhu.memory import prospects
from xinhu.recall.search import Search
from xinhu.store import records, sessions
from xinhu.store.database import Database
from xinhu.store.records import Record
from xinhu.store.sessions import Shown
from xinhu.store.tables import MINUTE, injections, memories, notes, to_microseconds
from xinhu.values import STANDING_KINDS, Hit

_ACKNOWLEDGEMENT_CHARS = 160


@dataclass(slots=True)
class Said:
    note: str = ""
    hits: list[Hit] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    revoked: list[int] = field(default_factory=list)
    fired: list[int] = field(default_factory=list)
    lore: list[int] = field(default_factory=list)
    tone: str | None = None


def changes_of_rule(
    connection: Connection, index: Index, turn: Turn, opening: Opening, note: Note, with_growth: bool
) -> Said:
    """An explicit correction is in force from the next turn. What is only inferred waits for the next session."""
    withdrawn = records.by_keys(connection, sorted(opening.in_view & index.retired)).values()
    binding = (*STANDING_KINDS, "growth")
    revoked = [item.key for item in withdrawn if item.kind not in binding or not item.text or note.revoke(item)]
    changed = [item for item in index.special.values() if item.revision > opening.revision]
    corrections = (item for item in changed if item.kind == "growth" and item.stability is None and with_growth)
    new = *openings.standing(changed, turn.now), *corrections
    unseen = [item for item in new if item.key not in opening.in_view and not _was_said_in_view(item, turn, opening)]
    return Said(revoked=revoked, shown=[Shown(item.key) for item in unseen if note.grant(item)])


def add_what_bears(index: Index, turn: Turn, opening: Opening, search: Search | None, note: Note, said: Said) -> None:
    """Due intentions, memories, and then skills."""
    waiting = index.special.values()
    said.fired = [item.key for item in prospects.due(waiting, note.message, turn.now) if note.remind(item)]
    said.shown += map(Shown, said.fired)
    if search is not None:
        _add_memories(search, turn, opening, note, said)
    known = opening.in_view.union(item.key for item in said.shown)
    skills = prospects.skills_for((item for item in waiting if item.key not in known), note.message, turn.now)
    said.shown += [Shown(item.key) for item in skills if note.teach(item)]


def _was_said_in_view(record: Record, turn: Turn, opening: Opening) -> bool:
    view_from = opening.session.view_from if opening.session else 0
    return record.reason == "noticed" and record.session == turn.session and record.key > view_from


def _only_acknowledges(record: Record, reminders: list[Record]) -> bool:
    """A promise to remind adds nothing to the reminder itself."""
    is_brief_reply = record.role == "assistant" and len(record.text) <= _ACKNOWLEDGEMENT_CHARS
    return is_brief_reply and any(
        item.session == record.session and 0 <= record.at - item.at < MINUTE for item in reminders
    )


def _add_memories(search: Search, turn: Turn, opening: Opening, note: Note, said: Said) -> None:
    own = search.index.sessions.get((turn.view.workspace, turn.session))
    eligible = may_volunteer(search.index, own, opening.session.view_from if opening.session else 0)
    chosen, probe = worth_saying(search, eligible, opening.in_view.union(item.key for item in said.shown))
    fired = [search.index.special[key] for key in said.fired]
    chosen = [
        entry
        for entry in chosen
        if not _was_said_in_view(entry.record, turn, opening) and not _only_acknowledges(entry.record, fired)
    ]
    # A rule that the stable text had no room for is still an instruction, and no mere quotation.
    rules, others = [], []
    for entry in chosen:
        drawn = openings.standing(search.index.drawn_from(entry.record), turn.now)
        if fitted := [item.key for item in drawn if item.key not in opening.in_view and note.bring_back(item)]:
            said.shown += (Shown(key) for key in fitted if key != entry.record.key)
            rules.append(entry)
        else:
            others.append(entry)
    for entry in [*rules, *others[: note.quote([entry.hit for entry in others])]]:
        said.hits.append(entry.hit)
        said.shown.append(Shown(entry.record.key, entry.hit.confidence, entry.hit.why))
    if probe:
        note.hint(probe)


def record(database: Database, turn: Turn, opening: Opening, said: Said) -> None:
    if opening.rebuilt is None and not (said.shown or said.revoked or said.lore) and said.tone is None:
        return
    with database.write() as connection:
        session = sessions.ensure(connection, turn.view, turn.session)
        openings.save(connection, session, opening, turn.now)
        if said.revoked:
            sessions.leave_view(connection, session, injections.c.memory_key.in_(said.revoked))
        sessions.show(connection, session, "note", said.shown, turn.now)
        if said.note:
            parts = {"chars": len(said.note), "tone": said.tone, "lore": len(said.lore), "revoked": len(said.revoked)}
            connection.execute(insert(notes), {"session_key": session.key, "at": to_microseconds(turn.now), **parts})
        if said.lore or said.tone is not None:
            tone = session.tone if said.tone is None else said.tone
            sessions.change(connection, session, tone=tone, lore=[*(session.lore or ()), *said.lore])
        prospects.mark_fired(connection, said.fired, turn.now)


def record_asked(database: Database, turn: Turn, hits: list[Hit]) -> None:
    """What a tool has shown is in view too."""
    with database.write() as connection:
        shown = [Shown(records.by_id(connection, turn.view, hit.id).key, hit.confidence, hit.why) for hit in hits]
        sessions.show(connection, sessions.ensure(connection, turn.view, turn.session), "tool", shown, turn.now)


def reset_view(database: Database, turn: Turn) -> None:
    with database.write() as connection:
        session = sessions.ensure(connection, turn.view, turn.session)
        sessions.leave_view(connection, session)
        sessions.change(connection, session, stable=None, tone=None, lore=None, view_from=records.last_key(connection))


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
            tone=parent.tone,
            lore=parent.lore,
        )
        spoken = select(memories.c.key).where(
            records.in_session(turn.view, parent_name), memories.c.key > parent.view_from
        )
        in_stable = sessions.in_view(connection, parent, injections.c.channel == "stable")
        others = sessions.in_view(connection, parent).union(connection.execute(spoken).scalars()) - in_stable
        sessions.show(connection, child, "stable", [Shown(key) for key in in_stable], turn.now)
        sessions.show(connection, child, "summary", list(map(Shown, sessions.in_summary(connection, parent))), turn.now)
        sessions.show(connection, child, "fork", [Shown(key) for key in others], turn.now)
