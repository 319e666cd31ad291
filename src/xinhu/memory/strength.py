"""The forgetting law, applied to stored memories."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection

from xinhu.language.wordlists import load
from xinhu.memory import retention
from xinhu.store import history, records
from xinhu.store.database import Database
from xinhu.store.records import Record
from xinhu.store.tables import DAY, memories
from xinhu.values import STANDING_KINDS, Hit, Kind, Language, Strength

_PERMANENT_KINDS = (*STANDING_KINDS, "promise", "milestone")
_IMPORTANCE: dict[Kind, float] = {
    **dict.fromkeys(_PERMANENT_KINDS, 0.9),
    **dict.fromkeys(("preference", "lesson", "insight", "trait", "skill"), 0.8),
    **dict.fromkeys(("fact", "event", "plan", "wish", "expectation", "intention", "diary", "growth"), 0.6),
    **dict.fromkeys(("message", "feeling", "episode", "summary", "narration", "thought"), 0.3),
}


def at_birth(kind: Kind, importance: float | None = None, reason: str = "kind") -> dict[str, Any]:
    """The columns that place a new memory in its first ring."""
    if kind in _PERMANENT_KINDS:
        return {"stability": None, "importance": importance or _IMPORTANCE[kind], "reason": reason}
    if importance is None:
        importance = _IMPORTANCE[kind]
    elif reason == "kind":
        reason = "importance"
    return {"stability": retention.first_stability(importance), "importance": importance, "reason": reason}


def idle_days(at: int, used_at: int | None, now: int) -> float:
    return (now - (at if used_at is None else max(at, used_at))) / DAY


def brightness_of(record: Record, now: int) -> float:
    return retention.brightness(record.stability, idle_days(record.at, record.used_at, now), record.uses)


def has_sunk(bright: float, settled_at: int | None, now: int) -> bool:
    return bright < retention.SUNK_BELOW or (
        settled_at is not None and now - settled_at >= retention.SINKS_AFTER_DAYS * DAY
    )


def is_sunk(record: Record, now: int) -> bool:
    return has_sunk(brightness_of(record, now), record.settled_at, now)


def activation_of(record: Record, now: int) -> float:
    return retention.activation(brightness_of(record, now), record.uses, record.charge)


def strength_of(connection: Connection, record: Record, now: int, language: Language) -> Strength:
    words = load("reasons")[language]
    kind = load("wording")[language]["kinds"][record.kind]
    reason = [words["permanent" if record.stability is None and record.reason == "kind" else record.reason]]
    if record.stability is not None:
        actions = {event.action for event in history.of(connection, record.id)}
        reason += [words[action] for action in ("captured", "doubted") if action in actions]
        reason += [words["used"]] * bool(record.uses)
    return Strength(
        ring=retention.ring_of(record.stability),
        brightness=round(brightness_of(record, now), 4),
        half_life_days=record.stability and round(record.stability * retention.HALF_LIFE_PER_STABILITY, 2),
        sunk=is_sunk(record, now),
        reason=words["joiner"].join(reason).format(kind=kind, importance=record.importance, uses=record.uses),
    )


def use(connection: Connection, key: int, how: history.Use, now: int) -> bool:
    """Count a use, at most one a day, or the favourites would snowball. True if it counted."""
    record = records.by_keys(connection, [key])[key]
    if record.state != "active" or (record.used_at is not None and now - record.used_at < DAY):
        return False
    idle = idle_days(record.at, record.used_at, now)
    stability = record.stability and retention.rehearsed(record.stability, idle, retrieved=how != "restated")
    records.retouch(connection, {key: {"uses": record.uses + 1, "used_at": now, "stability": stability}})
    history.note(connection, record.id, how, now)
    return True


def adjust(connection: Connection, key: int, law: Callable[[float], float]) -> bool:
    """True if the law changed the memory's stability."""
    stability = records.by_keys(connection, [key])[key].stability
    if stability is None or law(stability) == stability:
        return False
    records.retouch(connection, {key: {"stability": law(stability)}})
    return True


def rehearse(database: Database, hits: Sequence[Hit], now: int) -> None:
    """The first hit was brought to mind, at a small cost to its close rivals."""
    winner, *rivals = hits
    with database.write() as connection:
        keys = {item.id: item.key for item in records.newest(connection, memories.c.id.in_([hit.id for hit in hits]))}
        if use(connection, keys[winner.id], "recalled", now):
            for rival in rivals:
                law = partial(
                    retention.suppressed, rival_confidence=rival.confidence, winner_confidence=winner.confidence
                )
                adjust(connection, keys[rival.id], law)
