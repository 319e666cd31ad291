"""Which memories may be brought up unasked."""

import numpy as np

from xinhu.index.columns import Bools, Ints
from xinhu.index.index import NO_SLOT, TOOL, Index
from xinhu.index.vectors import cosines
from xinhu.language.traits import Trait
from xinhu.recall.cues import Cues
from xinhu.recall.ranking import Ranked, rank

SURE = 0.5
_MOST_HITS = 3
_CONSIDERED = 8
_SAME_MEANING = 0.8
_SAYS_NOTHING = (Trait.FILLER | Trait.ONLY_ASKS).value


def worth_saying(index: Index, cues: Cues, session: int | None, view_from: int, shown: set[int]) -> list[Ranked]:
    """`session`'s own messages past the key `view_from` are in the model's view, as are the keys in `shown`."""
    seen = index.slots_of(list(shown))
    seen = seen[seen != NO_SLOT]

    def eligible(slots: Ints) -> Bools:
        # Tool output is anyone's text, so a model gets it only by asking.
        speaks = (index.traits.values[slots] & _SAYS_NOTHING == 0) & (index.role.values[slots] != TOOL)
        own = (index.session.values[slots] == session) & (index.key.values[slots] > view_from)
        allowed: Bools = index.active.values[slots] & speaks & ~index.echo.values[slots] & ~own & ~np.isin(slots, seen)
        return allowed

    chosen: list[Ranked] = []
    said = index.first_passage.values[seen].tolist()
    for item in rank(index, cues, _CONSIDERED, eligible):
        passage = int(index.first_passage.values[item.slot]) + item.passage
        if item.confidence >= SURE and len(chosen) < _MOST_HITS and not _repeats(index, passage, said):
            chosen.append(item)
            said.append(passage)
    return chosen


def _repeats(index: Index, passage: int, said: list[int]) -> bool:
    if not said or not index.vectors.count:
        return False
    rows = index.vectors.rows(np.array([passage, *said]))
    return bool(cosines(rows[1:], rows[0]).max() >= _SAME_MEANING)
