"""What the work behind a turn is done with."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from xinhu.index.columns import Bools, Floats, Ints
from xinhu.index.index import NO_SLOT, Index
from xinhu.index.speakers import USER
from xinhu.index.vectors import cosines
from xinhu.language.encoding.encoder import Vectors
from xinhu.language.traits import Trait
from xinhu.memory.feelings import Heart
from xinhu.store import feed
from xinhu.store.database import Database
from xinhu.store.feed import View

_POSTINGS_READ = 3000


@dataclass(frozen=True, slots=True)
class Bench:
    database: Database
    view: View
    index_at: Callable[[int], AbstractContextManager[Index]]
    stopping: Callable[[], bool]
    heart: Heart | None
    """None when feeling is switched off."""

    @contextmanager
    def look(self) -> Iterator[tuple[Connection, Index]]:
        """A live turn waits while the index is held, so hold it for a few memories at a time."""
        with self.database.read() as connection, self.index_at(feed.revision_of(connection, self.view.mind)) as index:
            yield connection, index


def slot_of(index: Index, key: int) -> int | None:
    slot = int(index.slots_of([key])[0])
    return None if slot == NO_SLOT else slot


def vector_of(index: Index, slot: int) -> Vectors | None:
    passage = index.first_passage.values[slot : slot + 1]
    return index.vectors.rows(passage)[0] if index.vectors.has(passage)[0] else None


def likeness(index: Index, slot: int, others: Ints) -> Floats | None:
    """The cosine of a memory's opening passage to each other's, or None if it has no vector."""
    vector = vector_of(index, slot)
    return None if vector is None else cosines(index.vectors.rows(index.first_passage.values[others]), vector)


def is_human_statement(index: Index, slots: Ints) -> Bools:
    says_nothing = index.traits.values[slots] & (Trait.FILLER | Trait.ONLY_ASKS).value > 0
    telling: Bools = index.active.values[slots] & (index.role.values[slots] <= USER) & ~says_nothing
    return telling & ~index.aside.values[slots]


def sharing_terms(index: Index, terms: NDArray[np.uint32]) -> tuple[Ints, Floats]:
    """The memories that hold the rarer of these terms, and how much of them. It costs the same in any store."""
    matches = index.postings.match(terms[index.postings.frequency(terms) <= _POSTINGS_READ], _POSTINGS_READ)
    slots, place = np.unique(index.owner.values[matches.passage], return_inverse=True)
    rarity = np.log1p(len(index.owner.values) / np.maximum(matches.frequency, 1))
    return slots, np.bincount(place, rarity[matches.term], len(slots))
