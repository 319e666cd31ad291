"""Matching what a session was told to the messages that it was told for.

A host asks for the note before it sends the message, and may never send it, so only their times connect the two.
"""

from datetime import timedelta

from sqlalchemy import Connection, func, select

from xinhu.operations.dashboard.turns import Told, Turn
from xinhu.store import records
from xinhu.store.feed import AnyRow, View
from xinhu.store.tables import injections, memories, notes, sessions, to_datetime, to_microseconds

_NEAR = timedelta(minutes=2)


def latest_turns(connection: Connection, view: View, most: int) -> list[Turn]:
    """Newest first. Imported sessions were told nothing, and have no turns here."""
    hosted = [sessions.c.mind_key == view.mind, sessions.c.stable_revision.is_not(None)]
    hosted += [sessions.c.workspace_key == view.workspace] * (view.workspace is not None)
    about = select(*sessions.c["key", "name", "workspace_key"], func.length(sessions.c.stable)).where(*hosted)
    lately_told = select(notes.c.session_key).order_by(notes.c.key.desc()).limit(most)
    candidates = {
        *connection.execute(about.order_by(sessions.c.key.desc()).limit(most)),
        *connection.execute(about.where(sessions.c.key.in_(lately_told))),
    }
    found = [turn for session in candidates for turn in _turns_of(connection, view.mind, session, most)]
    return sorted(found, key=lambda turn: (turn.at, turn.session), reverse=True)[:most]


def _turns_of(connection: Connection, mind: int, session: AnyRow, most: int) -> list[Turn]:
    key, name, workspace, stable_chars = session
    here = records.in_session(View(mind, workspace), name), memories.c.role == "user", records.IS_ACTIVE
    said = records.newest(connection, *here, limit=most)
    turns = [Turn(item.moment, name, item.memory()) for item in said]
    start = to_microseconds(said[-1].moment - _NEAR) if len(said) == most else 0
    noted: dict[int, Turn] = {}
    written = select(notes).where(notes.c.session_key == key, notes.c.at >= start)
    for note in connection.execute(written.order_by(notes.c.key.desc()).limit(most)):
        turn = noted[note.at] = _nearest(turns, [each for each in turns if not each.note_chars], name, note.at)
        turn.note_chars, turn.tone, turn.lore, turn.revoked = note.chars, note.tone, note.lore, note.revoked
    given = injections.c.session_key == key, injections.c.at >= start, injections.c.channel != "fork"
    shown = connection.execute(select(injections).where(*given).order_by(injections.c.key)).all()
    held = records.by_keys(connection, sorted({item.memory_key for item in shown}))
    for item in (item for item in shown if held[item.memory_key].state != "erased"):
        turn = noted.get(item.at) or _turn_during(turns, name, item.at, opens=item.channel != "tool")
        turn.told.append(Told(item.channel, held[item.memory_key].memory(), item.confidence, item.why))
        if item.channel in ("stable", "summary"):
            turn.stable_chars = stable_chars or 0
    return turns


def _nearest(turns: list[Turn], among: list[Turn], session: str, at: int) -> Turn:
    moment = to_datetime(at)
    if near := [turn for turn in among if abs(turn.at - moment) <= _NEAR]:
        return min(near, key=lambda turn: abs(turn.at - moment))
    turns.append(Turn(moment, session, None))
    return turns[-1]


def _turn_during(turns: list[Turn], session: str, at: int, *, opens: bool) -> Turn:
    """A tool is called after its turn's message; a stable text is made at any time before the first."""
    moment = to_datetime(at)
    if not opens and (before := [turn for turn in turns if turn.at <= moment]):
        return max(before, key=lambda turn: turn.at)
    if after := [turn for turn in turns if turn.at > moment + _NEAR and turn.message]:
        return min((turn for turn in turns if turn.at >= moment - _NEAR), key=lambda turn: turn.at, default=after[0])
    return _nearest(turns, turns, session, at)
