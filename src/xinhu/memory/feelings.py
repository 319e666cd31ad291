"""The record of what the mind has felt: each event, with the state that it led to."""

import time
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select

from xinhu.affect import appraisal, scenes
from xinhu.affect import state as states
from xinhu.affect.state import Event, Pad, State
from xinhu.language.script import weight
from xinhu.language.sentiment import Sentiment
from xinhu.settings import FeelingSettings
from xinhu.store import soundness
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL, feelings, to_microseconds

soundness.expect(feelings.c.event, Event)
soundness.expect(feelings.c.state, State)

_LAST = (
    select(feelings.c.state)
    .where(feelings.c.mind_key == bindparam("mind"), feelings.c.heart == bindparam("heart"))
    .order_by(feelings.c.key.desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class Heart:
    """Whose state is meant: the mind's one, or a workspace's own. It has the key of that, or of the global place."""

    view: View
    key: int
    rest: Pad
    reflexes: bool


@dataclass(frozen=True, slots=True)
class Line:
    """One line of the trace."""

    memory_key: int | None
    session: str | None
    event: Event
    state: State


def heart_of(view: View, settings: FeelingSettings, rest: Pad) -> Heart | None:
    key = view.workspace if settings.scope == "workspace" and view.workspace is not None else GLOBAL
    return Heart(view, key, rest, settings.reflexes) if settings.enabled else None


def spirits(connection: Connection, view: View, settings: FeelingSettings, now: datetime) -> float:
    """A state carries its own rest, so this needs no look at the persona."""
    heart = heart_of(view, settings, Pad())
    return current(connection, heart, now).spirits if heart else 0


def last_state(connection: Connection, heart: Heart) -> State:
    saved = connection.scalar(_LAST, {"mind": heart.view.mind, "heart": heart.key})
    return states.unpack_state(saved) if saved else states.at_rest(heart.rest, 0)


def current(connection: Connection, heart: Heart, now: datetime) -> State:
    return states.relaxed(last_state(connection, heart), now.timestamp())


def message_event(heart: Heart, text: str, read: Sentiment, at: datetime, *, repeated: bool = False) -> Event:
    bearing, scores = appraisal.of_message(read, repeated=repeated), scenes.scores_of(text, read, at.hour)
    return Event(
        at.timestamp(),
        "human",
        bearing,
        heart.rest,
        heart.reflexes,
        read.stance,
        read.asks,
        repeated,
        weight(text[:2000]),
        at.hour,
        scores,
    )


def feel(connection: Connection, heart: Heart, state: State, event: Event, record: Record | None = None) -> State:
    """History that is imported after the present has been felt moves nothing.

    What happens now by the machine's clock is never history, even if a wrong clock has left a state in the future.
    """
    if states.is_past(event, state) and abs(event.at - time.time()) > states.PRESENT_SECONDS:
        return state
    state = states.step(state, event)
    row = {
        "mind_key": heart.view.mind,
        "heart": heart.key,
        "workspace_key": heart.view.workspace,
        "at": int(event.at * 10**6),
    }
    origin = {"memory_key": record and record.key, "session": record and record.session, "source": event.source}
    connection.execute(insert(feelings), row | origin | {"event": states.packed(event), "state": states.packed(state)})
    return state


def trace(connection: Connection, mind: int, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Line]:
    """The latest lines, oldest first."""
    rows = select(*feelings.c["memory_key", "session", "event", "state"]).where(
        feelings.c.mind_key == mind, *conditions
    )
    found = connection.execute(rows.order_by(feelings.c.key.desc()).limit(limit)).all()
    return [
        Line(key, name, states.unpack_event(event), states.unpack_state(state))
        for key, name, event, state in found[::-1]
    ]


def since(moment: datetime) -> ColumnElement[bool]:
    return feelings.c.at >= to_microseconds(moment)
