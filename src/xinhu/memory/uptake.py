"""Whether an answer took up the memories that its turn was given."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from xinhu.index.index import Index
from xinhu.index.speakers import USER
from xinhu.language.rarity import rarity_at_large
from xinhu.memory.bench import slot_of
from xinhu.memory.echoes import term_set
from xinhu.store import records
from xinhu.store.records import Record

_LOOKED_BACK = 30
_ENOUGH, _ENOUGH_SHARE = 3, 0.3


def taken_up(connection: Connection, index: Index, reply: Record, shown: Sequence[int]) -> list[int]:
    """Those whose own words are in the reply. Words that the user's message had too prove nothing."""
    if (slot := slot_of(index, reply.key)) is None:
        return []
    for _ in range(_LOOKED_BACK):
        slot = slot if index.role.values[slot] == USER else int(index.before.values[slot])
    asked = int(index.key.values[slot])
    terms = {
        key: term_set(packed) for key, packed in records.terms_by_keys(connection, [reply.key, asked, *shown]).items()
    }

    def weight(hashes: set[int]) -> float:
        return float((rarity_at_large(np.fromiter(hashes, np.uint32)) ** 2).sum())

    own = {key: terms[key] - terms[asked] for key in shown}
    return [
        key
        for key, hashes in own.items()
        if weight(hashes & terms[reply.key]) >= min(_ENOUGH, _ENOUGH_SHARE * weight(hashes)) > 0
    ]
