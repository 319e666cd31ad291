"""What sleep makes of other memories: episodes, diaries, insights, skills and summaries.

They quote their sources, so none outlives one of them. The next sleep makes it again from those that are left.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from xinhu.memory.writing import Draft, row_of
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.records import Record, Stage
from xinhu.store.tables import memories
from xinhu.values import Author


@dataclass(frozen=True, slots=True)
class Digest:
    subject: str
    """Its later versions have the same one."""
    draft: Draft
    at: datetime
    sources: Sequence[Record]
    session: str | None = None
    is_schema: bool = False
    author: Author = "sleep"


def keep(connection: Connection, view: View, digest: Digest) -> Record | None:
    """Store it, or its new version under the old id. None if there is nothing new, or a person has forgotten it."""
    old = next(iter(records.with_subject(connection, view, memories.c.subject == digest.subject)), None)
    cited = {source.key for source in digest.sources}
    if old and old.state != "active":
        return None
    if old and old.text == digest.draft.text and records.sources_of(connection, [old.key]) == cited:
        return None
    row = _row(view, digest)
    if old:
        row |= {"id": old.id, "uses": old.uses, "used_at": old.used_at}
    if old and not old.spans:
        records.change(connection, view.mind, [old.key], **row)
        record = records.by_keys(connection, [old.key])[old.key]
    else:
        if old:
            # An index cannot take a text back, so the new one needs a row of its own.
            records.change(connection, view.mind, [old.key], **records.TOMBSTONE, id=records.new_id())
        record = records.add_one(connection, view.mind, row)
    records.cite_only(connection, record.key, cited)
    return record


def _row(view: View, digest: Digest) -> dict[str, Any]:
    row = row_of(view, digest.draft, digest.at, digest.author)
    row |= {"subject": digest.subject, "session": digest.session, "stage": Stage.SLEPT_ON}
    if digest.is_schema:
        row |= {"stability": None, "reason": "schema"}
    # The others have no word that their sources lack, and would only crowd those out of a recall.
    return row if digest.draft.kind == "insight" else row | records.UNINDEXED


def resting_on(connection: Connection, keys: Iterable[int]) -> list[Record]:
    found: dict[int, Record] = {}
    frontier = set(keys)
    while frontier:
        derived = records.by_keys(connection, sorted(records.derived_from(connection, frontier) - found.keys()))
        frontier = {key for key, item in derived.items() if item.is_digest and item.state != "erased"}
        found |= {key: derived[key] for key in frontier}
    return list(found.values())


def irreplaceable(connection: Connection, keys: Iterable[int]) -> set[int]:
    """The persona's entries on these memories that sleep could not make again, so that a forget may only hide them."""
    return {item.key for item in resting_on(connection, keys) if item.kind == "growth" and item.author != "sleep"}


def unmake(connection: Connection, mind: int, keys: Iterable[int], *, even_forgotten: bool = False) -> None:
    """Destroy the digests that rest on these memories, and have sleep come back to their other sources."""
    going = sorted(item.key for item in resting_on(connection, keys) if even_forgotten or item.state == "active")
    if going:
        records.change(connection, mind, going, **records.TOMBSTONE)
        sleep_again(connection, records.sources_of(connection, going))


def sleep_again(connection: Connection, keys: Iterable[int]) -> None:
    """A diary cites episodes, so their messages come back as well."""
    keys = set(keys)
    found = records.by_keys(connection, sorted(keys | records.sources_of(connection, keys))).values()
    again = (item.key for item in found if item.kind == "message" and item.stage == Stage.SLEPT_ON)
    records.set_stage(connection, again, Stage.UNSETTLED)
