"""Appraising stored messages: each gets its colour, and moves the state."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from xinhu.affect import appraisal
from xinhu.affect.state import Event, State
from xinhu.index.index import Index
from xinhu.language.natures import tool_call_in
from xinhu.language.sentiment import Sentiment, sentiment_of
from xinhu.memory import feelings
from xinhu.memory.bench import slot_of, vector_of
from xinhu.memory.feelings import Heart
from xinhu.store import records
from xinhu.store.records import Record

_FELT_KINDS = ("message", "event", "feeling", "lesson", "fact", "milestone")
_STIRRING = 0.45


@dataclass(frozen=True, slots=True)
class Felt:
    record: Record
    read: Sentiment | None
    repeated: bool


def read(index: Index, record: Record) -> Sentiment | None:
    """An assistant's words are no event to it, and a tool's output is anyone's text."""
    if record.kind not in _FELT_KINDS or record.role in ("assistant", "tool") or record.state != "active":
        return None
    slot = slot_of(index, record.key)
    return sentiment_of(record.text, None if slot is None else vector_of(index, slot), index.vectors.identity)


def take_in(connection: Connection, heart: Heart, batch: Sequence[Felt]) -> None:
    state, colours = feelings.last_state(connection, heart), {}
    stored = records.by_keys(connection, [item.record.key for item in batch])
    for item in batch:
        record = stored[item.record.key]
        if record.state != "active" or (event := _event(heart, item, state)) is None:
            continue
        # A success is news only after a failure.
        if record.kind == "message" and (event.source == "human" or event.bearing.congruence < 0 or state.failures):
            state = feelings.feel(connection, heart, state, event, record)
        bearing = event.bearing
        colours[record.key] = {
            "valence": round(bearing.congruence, 3),
            "emotion": appraisal.emotion_of(bearing),
            "charge": max(record.charge, _charge(bearing, event.source)),
            "stability": record.stability and record.stability * _encoding_gain(bearing, state),
        }
    records.retouch(connection, colours)


def _event(heart: Heart, item: Felt, state: State) -> Event | None:
    record = item.record
    if item.read:
        return feelings.message_event(heart, record.text, item.read, record.moment, repeated=item.repeated)
    if record.role != "tool" or (call := tool_call_in(record.text)) is None:
        return None
    return Event(record.moment.timestamp(), "tool", appraisal.of_tool(call.failed, state.failures), heart.rest)


def _charge(bearing: appraisal.Bearing, source: str) -> float:
    return round(0.75 * bearing.magnitude, 3) if source == "human" and bearing.magnitude >= _STIRRING else 0


def _encoding_gain(bearing: appraisal.Bearing, state: State) -> float:
    """What stirs is laid down more firmly, and more so by a mind that is already alert."""
    return 1 + bearing.magnitude * (0.5 + state.modulators["NE"]) if bearing.magnitude >= _STIRRING else 1
