"""Carrying a home's erasures into the archives that were made before them, and an archive's into a home."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from xinhu.language.traits import is_filler
from xinhu.memory import digests, removal
from xinhu.store import directory, feed, records
from xinhu.store.records import ERASED, Record
from xinhu.store.tables import memories
from xinhu.transfer import archive
from xinhu.transfer.archive import Chunk, Reader
from xinhu.transfer.dump import batches

# The `reason` of a row that was blanked in an archive, where what follows from that could not be done.
_SCRUBBED = "scrubbed"
UNFINISHED = "Erased text is still in the home's files. `xinhu doctor` finishes the job."
_MOST_TEXTS, _SHORTEST_TEXT = 50, 6
_IDENTITY = "key", "id", "session", "ref", "at", "state"
_IS_KEPT = memories.c.state != "erased"


@dataclass(frozen=True, slots=True)
class Erasures:
    """What a home has erased. An archive may hold the same under other ids, as when a log was imported twice."""

    home: Connection
    ids: set[str]
    coordinates: set[tuple[str, str, int]]
    texts: Sequence[str]

    def among(self, rows: Iterable[Sequence[Any]], texts: Sequence[str] | None = None) -> set[int]:
        """The keys of the rows that must go, given their `_IDENTITY` and perhaps their texts."""
        found, suspects = set[int](), dict[str, int]()
        for position, (key, memory_id, session, ref, at, state) in enumerate(rows):
            if state == "erased":
                continue
            if memory_id in self.ids:
                found.add(key)
            elif (session, ref, at) in self.coordinates or (texts and any(t in texts[position] for t in self.texts)):
                suspects[memory_id] = key
        for ids in feed.in_chunks(list(suspects)):
            # What the home still has, the erase has seen and spared.
            spared = set(self.home.scalars(select(memories.c.id).where(memories.c.id.in_(ids), _IS_KEPT)))
            found |= {suspects[memory_id] for memory_id in ids if memory_id not in spared}
        return found


def of(home: Connection, texts: Sequence[str] = ()) -> Erasures:
    rows = home.execute(select(*memories.c["id", "session", "ref", "at"]).where(memories.c.reason == ERASED)).all()
    telling = [text.strip() for text in texts[:_MOST_TEXTS] if len(text.strip()) >= _SHORTEST_TEXT]
    coordinates = {(session, ref, at) for _, session, ref, at in rows if ref is not None}
    return Erasures(home, {row.id for row in rows}, coordinates, [text for text in telling if not is_filler(text)])


def apply(erasures: Erasures, staged: Connection) -> None:
    """Erase the same in a scratch database."""
    keys = set(records.keys_of(staged, memories.c.reason == _SCRUBBED))
    if erasures.ids:
        keys.update(*map(erasures.among, batches(staged, select(*memories.c[_IDENTITY]))))
    found = records.by_keys(staged, sorted(keys)).values()
    for mind in directory.mind_keys(staged).values():
        if going := [item for item in found if item.mind_key == mind]:
            removal.blank(staged, mind, going)
            digests.sleep_again(staged, records.sources_of(staged, (item.key for item in going if item.is_digest)))


def take_over(staged: Connection, home: Connection) -> list[Record]:
    """Erase in the home what the archive has erased under the same ids, with what only the home has made of that."""
    ids = list(staged.scalars(select(memories.c.id).where(memories.c.reason == ERASED)))
    found = (records.newest(home, memories.c.id.in_(some), _IS_KEPT) for some in feed.in_chunks(ids))
    going = {item.key: item for items in found for item in items}
    frontier = set(going)
    while frontier:
        # A digest's sources are not its wordings, and `destroy` deals with the digests that rest on these.
        stated = [key for key in frontier if not going[key].is_digest]
        drawn = records.by_keys(home, sorted(records.derived_from(home, stated))).values()
        cited = records.by_keys(home, sorted(records.sources_of(home, stated))).values()
        kin = [*(item for item in drawn if not item.is_digest), *(item for item in cited if item.state == "replaced")]
        own = {item.key: item for item in kin if item.state != "erased" and not records.find(staged, item.id)}
        frontier = own.keys() - going.keys()
        going |= own
    for mind in {item.mind_key for item in going.values()}:
        own_keys = [key for key, item in going.items() if item.mind_key == mind]
        removal.destroy(home, mind, [going[key] for key in own_keys])
        digests.sleep_again(home, records.sources_of(home, (key for key in own_keys if going[key].is_digest)))
    return list(going.values())


def scrub(erasures: Erasures, path: Path) -> None:
    """Rewrite an archive without what was erased, if it holds any of that."""
    with archive.reading(path) as reader:
        keys = _erased_in(reader, erasures)
    if not keys:
        return
    # Windows cannot replace a file that is open, so the reader closes first.
    with archive.drafting(path) as target, archive.reading(path) as reader:
        written = set()
        for chunk in _blanked(reader, keys):
            target.writestr(chunk.member, chunk.packed())
            written.add(chunk.member)
        for member, content in reader.members(but=written):
            target.writestr(member, content)


def _erased_in(reader: Reader, erasures: Erasures) -> dict[int, int]:
    """By key, the number of the chunk that holds each row that must go."""
    # Only one from before a restore can hold memories that the home knows nothing of.
    texts = erasures.texts if reader.manifest.epoch != feed.epoch_of(erasures.home) else ()
    times, found, summing_up = {at for *_, at in erasures.coordinates}, dict[int, int](), dict[int, int]()
    for number, chunk in enumerate(reader.chunks("memories")):
        holds_text = any(chunk.mentions("text", text) for text in texts)
        if holds_text or not (erasures.ids.isdisjoint(chunk["id"]) and times.isdisjoint(chunk["at"])):
            rows = zip(*(chunk[name] for name in _IDENTITY), strict=True)
            found |= dict.fromkeys(erasures.among(rows, chunk["text"] if holds_text else None), number)
        is_digest = map(records.is_digest, chunk["author"], chunk["kind"], strict=True)
        summing_up |= dict.fromkeys(compress(chunk["key"], is_digest), number)
    frontier = set(found)
    while frontier:
        chunks = reader.chunks("sources")
        cited = (pair for chunk in chunks for pair in zip(chunk["memory_key"], chunk["source_key"], strict=True))
        frontier = {key for key, source in cited if source in frontier and key in summing_up} - found.keys()
        found |= {key: summing_up[key] for key in frontier}
    return found


def _blanked(reader: Reader, keys: dict[int, int]) -> Iterator[Chunk]:
    for chunks, column, values in (
        (reader.chunks("memories", set(keys.values())), "key", records.TOMBSTONE | {"reason": _SCRUBBED}),
        (reader.chunks("verdicts"), "memory_key", {"terms": []}),
    ):
        for chunk in chunks:
            chunk.set((position for position, key in enumerate(chunk[column]) if key in keys), values)
            yield chunk
    for chunk in reader.chunks("sessions"):
        chunk.set(range(len(chunk["key"])), {"stable": None})
        yield chunk
