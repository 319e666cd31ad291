"""What a session is in the middle of: four of its recent messages, which give a short question its subject."""

import math
from datetime import datetime

import numpy as np
from sqlalchemy import Connection

from xinhu.index.index import NO_SLOT, Index
from xinhu.index.speakers import USER
from xinhu.language.encoding.encoder import Vectors, quantise
from xinhu.language.script import fold, weight
from xinhu.language.traits import Trait, is_question
from xinhu.language.wordlists import regex_of
from xinhu.store import records
from xinhu.store.tables import to_microseconds

_SLOTS = 4
_LOOKED_BACK = 12
_FADING_MICROSECONDS = 30 * 60 * 10**6
# A turn further back counts as this much older, so that a quick exchange moves on too.
_TURN_MICROSECONDS = 4 * 60 * 10**6
_LONGEST_LEANING = 60
_SUBJECT_WEIGHT = 160


def held(index: Index, session: int | None, now: datetime) -> list[int]:
    """Slots, the most present first: recent, substantial, and the user's own."""
    slot = NO_SLOT if session is None else index.last_in_session[session]
    presence: dict[int, float] = {}
    for steps in range(_LOOKED_BACK if slot != NO_SLOT else 0):
        if index.active.values[slot] and not index.traits.values[slot] & Trait.FILLER.value:
            age = max(to_microseconds(now) - int(index.at.values[slot]), 0) + steps * _TURN_MICROSECONDS
            importance = (min(float(index.length.values[slot]) / 6, 1) + int(index.role.values[slot] == USER)) / 2
            presence.setdefault(slot, 0.6 * math.exp(-age / _FADING_MICROSECONDS) + 0.4 * importance)
        slot = int(index.before.values[slot])
    return sorted(presence, key=presence.__getitem__, reverse=True)[:_SLOTS]


def leans_back(message: str) -> bool:
    """True for "and that one?" or 那它的端口呢, which mean nothing alone."""
    if weight(message[: _LONGEST_LEANING + 1]) > _LONGEST_LEANING:
        return False
    return is_question(message) and regex_of("queries", "leans_back").search(fold(message)) is not None


def with_subject(message: str, connection: Connection, index: Index, slots: list[int]) -> str:
    """The message, after as much of the held ones as makes a subject."""
    keys = index.key.values[slots].tolist()
    found, room = records.by_keys(connection, keys), _SUBJECT_WEIGHT
    parts: dict[int, str] = {}
    for key in keys:
        text = found[key].text[:_SUBJECT_WEIGHT]
        if not parts or weight(text) <= room:
            parts[key] = text
            room -= weight(text)
    return "\n".join([*(parts[key] for key in sorted(parts)), message])


def drift(index: Index, slots: list[int]) -> Vectors | None:
    """The temporal context: where the held messages point together."""
    passages = index.first_passage.values[slots]
    passages = passages[index.vectors.has(passages)]
    if not len(passages):
        return None
    return quantise(0.6 ** np.arange(len(passages), dtype=np.float32) @ index.vectors.rows(passages))
