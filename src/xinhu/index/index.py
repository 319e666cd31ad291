"""What recall needs to know of a view's memories, as arrays. A memory's position in them is its slot."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from xinhu.index.columns import Column, Ints, expand
from xinhu.index.postings import Postings
from xinhu.index.speakers import ASSISTANT, TOOL, USER, WRITTEN, Speakers
from xinhu.index.vectors import VectorTable
from xinhu.language.reading import SPAN_FIELDS, WORD
from xinhu.store.feed import AnyRow
from xinhu.store.records import Record
from xinhu.store.verdicts import Judged
from xinhu.values import STANDING_KINDS

NO_SLOT = -1
SPECIAL_KINDS = frozenset({*STANDING_KINDS, "intention", "promise", "skill", "growth"})
_ROLES = {"user": USER, "assistant": ASSISTANT, "tool": TOOL}
_SPAN_BYTES = SPAN_FIELDS * WORD.itemsize


class Index:
    def __init__(self, encoder: str) -> None:
        self.revision = 0
        self.epoch = 0
        self.postings = Postings()
        self.vectors = VectorTable(encoder)
        self.special: dict[int, Record] = {}
        """By key, the current memories that are not left to the ranker: rules, intentions, skills and the like."""
        self.retired: set[int] = set()
        """The keys of those that are no longer current."""
        self.sessions: dict[tuple[int | None, str | None], int] = {}
        self.speakers = Speakers()
        self.verdicts: dict[int, Judged] = {}
        self.asides: dict[str, list[int]] = {"diary": [], "insight": []}
        self.active_count = 0
        self.unencoded_count = 0
        self.term_count = 0

        self.key = Column(np.int64)
        self.at = Column(np.int64)
        self.active = Column(np.bool_)
        self.role = Column(np.int8)
        self.echo = Column(np.bool_)
        self.aside = Column(np.bool_)
        """What a search passes over: diaries, sleep's insights, and sentences that their messages stand for."""
        self.traits = Column(np.int32)
        self.speaker = Column(np.int32)
        self.session = Column(np.int32)
        self.before = Column(np.int32)
        self.after = Column(np.int32)
        """The neighbours in the session. At either end, the memory itself."""
        self.length = Column(np.float32)
        self.first_passage = Column(np.int32)
        self.passage_count = Column(np.int32)

        self.owner = Column(np.int32)
        self.passage_length = Column(np.float32)
        self.session_length = Column(np.float32)

        self.date_owner = Column(np.int32)
        self.date_start = Column(np.int32)
        self.date_end = Column(np.int32)

        self.last_in_session: list[int] = []
        self._slot_after_key = Column(np.int32)

    def slots_of(self, keys: Sequence[int]) -> Ints:
        self._slot_after_key.grow_to(max(keys, default=0) + 1)
        return self._slot_after_key.values[np.array(keys, dtype=np.intp)] - 1

    def passages_of(self, slots: Ints) -> Ints:
        return expand(self.first_passage.values[slots], self.passage_count.values[slots])

    def apply(self, rows: Sequence[AnyRow]) -> None:
        """Take in rows of the change feed, in the order of their keys. Applying one twice does no harm."""
        columns = dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))
        unseen = self.slots_of(columns["key"]) == NO_SLOT
        new = [position for position in np.flatnonzero(unseen).tolist() if columns["spans"][position]]
        if len(new) == len(rows):
            self._append(columns)
        elif new:
            self._append({name: [values[position] for position in new] for name, values in columns.items()})
        slots = self.slots_of(columns["key"])
        self.unencoded_count -= self._count_unencoded(slots)
        self._set_states(slots, columns)
        identity, vectors = self.vectors.identity, columns["vectors"]
        encoded = [
            position for position, name in enumerate(columns["encoder"]) if name == identity and vectors[position]
        ]
        if encoded:
            self.vectors.put(self.passages_of(slots[encoded]), b"".join(vectors[position] for position in encoded))
        self.unencoded_count += self._count_unencoded(slots)

    def hold(self, records: Iterable[Record]) -> None:
        """Take in changed memories of the special kinds."""
        for record in records:
            if record.is_current:
                self.special[record.key] = record
                self.retired.discard(record.key)
            else:
                self.special.pop(record.key, None)
                self.retired.add(record.key)

    def drawn_from(self, record: Record) -> list[Record]:
        """The rules, reminders and the like that a memory is, or is the message of."""
        if record.kind != "message":
            return [self.special[record.key]] if record.key in self.special else []
        return [item for item in self.special.values() if item.ref == record.ref and item.session == record.session]

    def shadow(self, key: int, sources: Sequence[int]) -> None:
        """A sentence whose message is here too is found as that."""
        self.aside.values[self.slots_of([key])] = (self.slots_of(sources) != NO_SLOT).any()

    def _count_unencoded(self, slots: Ints) -> int:
        slots = slots[slots != NO_SLOT]
        return int(np.count_nonzero(self.active.values[slots] & ~self.vectors.has(self.first_passage.values[slots])))

    def _append(self, columns: dict[str, Any]) -> None:
        first_slot, first_passage = len(self.key.values), len(self.owner.values)
        slots = np.arange(first_slot, first_slot + len(columns["key"]))
        counts = np.fromiter(map(len, columns["spans"]), np.intp) // _SPAN_BYTES
        lengths = np.frombuffer(b"".join(columns["spans"]), WORD)[SPAN_FIELDS - 1 :: SPAN_FIELDS].astype(np.intp)
        starts = np.cumsum(counts) - counts
        self._slot_after_key.values[list(columns["key"])] = slots + 1
        for name in ("key", "at", "echo", "traits"):
            getattr(self, name).extend(columns[name])
        self.active.grow_to(first_slot + len(slots))
        roles = [
            _ROLES[role] if kind == "message" else WRITTEN
            for kind, role in zip(columns["kind"], columns["role"], strict=True)
        ]
        self.role.extend(roles)
        self._set_aside(slots[self.role.values[slots] == WRITTEN] - first_slot, first_slot, columns)
        self.speaker.extend(
            [self.speakers.number(name) if name else role for name, role in zip(columns["speaker"], roles, strict=True)]
        )
        self.length.extend(np.add.reduceat(lengths, starts))
        self.first_passage.extend(first_passage + starts)
        self.passage_count.extend(counts)
        self.owner.extend(np.repeat(slots, counts))
        self.passage_length.extend(lengths)
        self.term_count += int(lengths.sum())
        self.postings.add(first_passage, lengths, np.frombuffer(b"".join(columns["terms"]), WORD))
        self.vectors.grow_to(len(self.owner.values))
        self._thread(slots, roles, columns)
        self._note_dates(slots, columns["dates"])

    def _set_aside(self, written: Ints, first_slot: int, columns: dict[str, Any]) -> None:
        self.aside.grow_to(len(self.key.values))
        for position in written.tolist():
            if (kind := columns["kind"][position]) == "diary" or columns["author"][position] == "sleep":
                self.aside.values[first_slot + position] = True
                self.asides[kind].append(first_slot + position)

    def _thread(self, slots: Ints, roles: list[int], columns: dict[str, Any]) -> None:
        """Link each message to the one before it in its session. A written memory is a session by itself."""
        last, sessions, before = self.last_in_session, [], []
        names = zip(columns["workspace_key"], columns["session"], strict=True)
        for slot, role, name in zip(slots.tolist(), roles, names, strict=True):
            session = len(last) if role == WRITTEN else self.sessions.setdefault(name, len(last))
            if session == len(last):
                last.append(NO_SLOT)
            sessions.append(session)
            before.append(slot if last[session] == NO_SLOT else last[session])
            # Tool outcomes are passed over, so that an answer stays next to its question.
            if role != TOOL:
                last[session] = slot
        self.session.extend(sessions)
        self.before.extend(before)
        self.after.extend(slots)
        linked = slots[(self.before.values[slots] != slots) & (self.role.values[slots] != TOOL)]
        self.after.values[self.before.values[linked]] = linked
        self.session_length.grow_to(len(last))
        np.add.at(self.session_length.values, sessions, self.length.values[slots])

    def _note_dates(self, slots: Ints, packed: Sequence[bytes]) -> None:
        days = np.frombuffer(b"".join(packed), WORD).reshape(-1, 2)
        self.date_owner.extend(np.repeat(slots, np.fromiter(map(len, packed), np.intp) // (2 * WORD.itemsize)))
        self.date_start.extend(days[:, 0])
        self.date_end.extend(days[:, 1])

    def _set_states(self, slots: Ints, columns: dict[str, Any]) -> None:
        known = slots != NO_SLOT
        active = np.array([state == "active" for state in columns["state"]])
        self.active_count += int(active[known].sum()) - int(self.active.values[slots[known]].sum())
        self.active.values[slots[known]] = active[known]
