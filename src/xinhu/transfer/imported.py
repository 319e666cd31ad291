"""The one writer of other programs' memories.

A row keeps its source as its `session` and its name there as its `ref`. So does its tombstone, which is how a second
import knows what it has brought before, and what a person has erased since.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, get_args

from sqlalchemy import Connection, select

from xinhu.language import rules
from xinhu.language.encoding.files import Progress, ignore_progress
from xinhu.language.terms import terms_of
from xinhu.memory import digests, noticing, retention, revising, strength, truth
from xinhu.memory.intake import clean
from xinhu.memory.writing import Draft, row_of
from xinhu.store import links, marks, records
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.records import Record, Stage
from xinhu.store.tables import GLOBAL, memories, minds, to_microseconds
from xinhu.transfer.sources.neutral import Note, ref_of
from xinhu.values import MAX_NAME_CHARS, MAX_TEXT_CHARS, STANDING_KINDS, Details, Kind, Scope

Fate = Literal["added", "updated", "widened", "already_there", "not_kept", "removed", "too_long", "in_force", "waiting"]
_PER_WRITE = 200
_MOST_CUES, _LABEL_CHARS, _WHY_CHARS = 8, 120, 2000
_LEAST_STABILITY, _MOST_STABILITY, _MOST_USES = 0.25, 3650, 10**6
_REMOVED = "removed"
_KINDS = [kind for kind in get_args(Kind) if kind != "message"]


@dataclass(frozen=True, slots=True)
class Target:
    view: View
    source: str
    now: datetime
    scope: Scope = "workspace"
    is_project: bool = False
    """These belong to this very workspace, so a copy of the project may have them too."""
    asked: bool = True
    """False when a source is merely followed. Nothing is then put in force."""

    @property
    def session(self) -> str:
        return session_of(self.source)


@dataclass(frozen=True, slots=True)
class _Entry:
    note: Note
    draft: Draft | None
    """None for one that is removed."""

    @property
    def standing(self) -> str:
        """How it stands in the source. Only a change of this is carried over, so a person's own revision lasts."""
        note = self.note
        flags = (
            note.superseded_by is not None and marks.ENDED + note.superseded_by,
            note.outcome,
            note.doubted,
            note.sunk,
        )
        return _REMOVED if note.removed else " ".join(map(str, flags)) if any(flags) else ""


class Writer:
    def __init__(self, database: Database, target: Target) -> None:
        self._database, self._target, self._mind = database, target, target.view.mind
        self._keys: dict[str, int] = {}
        self._erased: set[str] = set()
        self._seen_key = 0
        self.tally: Counter[Fate] = Counter()
        self.places: set[tuple[int, int]] = set()
        """The minds and workspaces that hold what was already there."""

    def write(self, notes: Sequence[Note], progress: Progress = ignore_progress, *, dry_run: bool = False) -> None:
        with self._database.read() as connection:
            self._catch_up(connection)
        entries, touched = self._entries(notes), list[_Entry]()
        for start in range(0, len(entries), _PER_WRITE):
            with self._database.read() as connection:
                batch = [entry for entry in entries[start : start + _PER_WRITE] if self._count(connection, entry)]
            if batch and not dry_run:
                rows = {item.note.ref: self._row(item.note, item.draft) for item in batch if item.draft}
                with self._database.write() as connection:
                    self._store(connection, batch, rows)
                touched += batch
            progress(f"Storing {self._target.source}", min(start + _PER_WRITE, len(entries)), len(entries))
        # Only now is every successor there.
        for start in range(0, len(touched), _PER_WRITE):
            with self._database.write() as connection:
                self._catch_up(connection)
                for entry in touched[start : start + _PER_WRITE]:
                    self._relate(connection, entry)

    def _entries(self, notes: Sequence[Note]) -> list[_Entry]:
        entries: dict[str, _Entry] = {}
        for note in sorted(notes, key=lambda note: note.at):
            note = replace(note, ref=stored_ref(note.ref))
            if not self._target.asked and note.kind == "profile":
                note = replace(note, kind="fact", permanent=True)
            if len(note.text) > MAX_TEXT_CHARS:
                self.tally["too_long"] += 1
            elif note.ref in entries:
                self.tally["already_there"] += 1
            elif (draft := None if note.removed else _draft(note, self._target.scope)) or note.removed:
                entries[note.ref] = _Entry(note, draft)
            else:
                self.tally["not_kept"] += 1
        return list(entries.values())

    def _catch_up(self, connection: Connection) -> None:
        """Learn of the rows that were added since, by this writer or by another process."""
        last, view = records.last_key(connection), self._target.view
        found = select(*memories.c["key", "ref", "state", "mind_key", "workspace_key"]).where(
            memories.c.session == self._target.session, memories.c.ref.is_not(None)
        )
        if self._seen_key:
            found = found.where(memories.c.key > self._seen_key)
        else:
            found = found.where(memories.c.mind_key.in_(select(minds.c.key)), memories.c.kind.in_(_KINDS))
        for key, ref, state, mind, workspace in sorted(map(tuple, connection.execute(found))):
            if state == "erased":
                self._erased.add(ref)
            if mind == view.mind and (workspace == view.workspace or not self._target.is_project):
                self._keys[ref] = key
        self._seen_key = last

    def _held(self, connection: Connection, ref: str) -> Record | None:
        return records.by_keys(connection, [key])[key] if (key := self._keys.get(ref)) else None

    def _count(self, connection: Connection, entry: _Entry) -> bool:
        """Note what will become of it. True if there is anything to write."""
        old, fate = self._held(connection, entry.note.ref), self._fate_of(connection, entry)
        self.tally[self._cause(connection, old, entry) if old and fate == "updated" else fate] += 1
        if old and fate == "already_there":
            self.places.add((old.mind_key, old.workspace_key))
        if fate not in ("added", "updated"):
            return False
        note = entry.note
        if _binds(note) and entry.standing == "" and (old is None or old.state == "pending" or old.kind != note.kind):
            self.tally["in_force" if self._state_of(note) == "active" else "waiting"] += 1
        return True

    def _cause(self, connection: Connection, old: Record, entry: _Entry) -> Fate:
        """An update is no change in the source if it only widens a memory, or puts in force what was followed."""
        draft = entry.draft
        if draft is None or (marks.get(connection, _mark(old)) or "") != entry.standing or _has_other_words(old, draft):
            return "updated"
        was_followed = (old.kind, draft.kind) == ("fact", "profile") and self._target.is_project
        if not was_followed and (old.kind, old.importance) != (draft.kind, _strength(entry.note)["importance"]):
            return "updated"
        return "widened" if draft.scope == "global" and old.workspace_key != GLOBAL else "already_there"

    def _fate_of(self, connection: Connection, entry: _Entry) -> Fate:
        old = self._held(connection, entry.note.ref)
        if old is None:
            return "not_kept" if entry.note.ref in self._erased else "added" if entry.draft else "removed"
        if old.state == "erased":
            return "not_kept"
        stood = marks.get(connection, _mark(old)) or ""
        # One that is replaced was corrected here, or merged with its twin.
        if old.state == "replaced" or (old.state == "forgotten" and stood != _REMOVED):
            return "already_there"
        if stood != entry.standing:
            return "updated"
        if entry.draft is None:
            return "removed"
        is_approved = old.state == "pending" and self._state_of(entry.note) == "active"
        is_changed = self._is_reworded(old, entry.draft) or old.importance != _strength(entry.note)["importance"]
        return "updated" if is_approved or is_changed else "already_there"

    def _is_reworded(self, old: Record, draft: Draft) -> bool:
        is_widened = draft.scope == "global" and old.workspace_key != GLOBAL
        is_recast = self._target.asked and (old.kind != draft.kind or is_widened)
        return is_recast or _has_other_words(old, draft)

    def _state_of(self, note: Note) -> str:
        return "pending" if note.waits or (_binds(note) and not self._target.asked) else "active"

    def _row(self, note: Note, draft: Draft) -> dict[str, Any]:
        row = row_of(self._target.view, draft, note.at, "import") | _strength(note) | self._placing(note)
        used_at = note.used_at and min(note.used_at, self._target.now)
        # A rule counts as unseen, and so stays in review, until it has been used here.
        is_used = row["stability"] is not None
        return row | {
            "uses": min(max(note.uses, 0), _MOST_USES) if is_used else 0,
            "used_at": to_microseconds(used_at) if used_at and is_used else None,
        }

    def _placing(self, note: Note) -> dict[str, Any]:
        # Digestion would let it retire a rule of the user's own. `_weigh` settles that instead.
        skips_digestion = {"stage": Stage.DIGESTED} if note.kind in STANDING_KINDS else {}
        return {"session": self._target.session, "ref": note.ref, "state": self._state_of(note)} | skips_digestion

    def _store(self, connection: Connection, batch: Sequence[_Entry], rows: dict[str, dict[str, Any]]) -> None:
        self._catch_up(connection)
        fresh = []
        for entry in batch:
            fate, old = self._fate_of(connection, entry), self._held(connection, entry.note.ref)
            if fate == "added":
                fresh.append(rows[entry.note.ref])
            elif fate == "updated" and old and entry.draft:
                self._update(connection, old, entry.note, entry.draft)
        records.add(connection, self._mind, fresh)

    def _update(self, connection: Connection, old: Record, note: Note, draft: Draft) -> None:
        values = _strength(note) if old.importance != _strength(note)["importance"] else {}
        if old.state != "active":
            values |= {"state": self._state_of(note), "forgotten_with": None}
        if old.state == "forgotten":
            truth.reclaim(connection, [old])
        if self._is_reworded(old, draft):
            scope: Scope = "global" if old.workspace_key == GLOBAL else draft.scope
            details = replace(draft.details, outcome=old.extra.outcome, doubted=old.extra.doubted)
            values |= self._placing(note) | (_strength(note) if old.kind != draft.kind else {})
            old = revising.rewrite(
                connection, old, replace(draft, scope=scope, details=details), "import", self._target.now
            )
        if values:
            records.change(connection, self._mind, [old.key], **values)

    def _relate(self, connection: Connection, entry: _Entry) -> None:
        record = self._held(connection, entry.note.ref)
        if record is None or record.state not in ("active", "pending"):
            return
        if (stood := marks.get(connection, _mark(record)) or "") != entry.standing:
            marks.put(connection, _mark(record), entry.standing or None)
            if entry.note.removed:
                _hide(connection, record)
                return
            self._settle(connection, record, entry.note, was_superseded=stood.startswith(marks.ENDED))
        if said := entry.note.drawn_from:
            coordinates = records.IS_MESSAGE, memories.c.session == said[0], memories.c.ref == said[1]
            records.cite(
                connection, record.key, records.keys_of(connection, *coordinates, memories.c.mind_key + 0 == self._mind)
            )
        for ref, weight in entry.note.links:
            if (other := self._keys.get(ref)) and other != record.key and ref not in self._erased:
                links.add(connection, record.key, other, min(max(weight, 0), 1))
        if record.kind in STANDING_KINDS and record.is_current and not entry.standing:
            _weigh(connection, record)

    def _settle(self, connection: Connection, record: Record, note: Note, *, was_superseded: bool) -> None:
        now = to_microseconds(self._target.now)
        if was_superseded and note.superseded_by is None and record.superseded_by:
            truth.reinstate(connection, record, now)
        successor = self._held(connection, note.superseded_by or "")
        is_followed = successor and successor.state == "active" and truth.supersede(connection, record, successor)
        # What ended without a known successor can only be put out of the way.
        has_lapsed = note.superseded_by is not None and not (is_followed or record.superseded_by)
        details = replace(record.extra, outcome=note.outcome, doubted=note.doubted or has_lapsed)
        sunk_at = retention.LONG_AGO if note.sunk or has_lapsed else None
        records.change(connection, self._mind, [record.key], details=records.pack_details(details), settled_at=sunk_at)


def session_of(source: str) -> str:
    return f"import:{source}"


def stored_ref(ref: str) -> str:
    return ref_of(ref) if len(ref) > MAX_NAME_CHARS or not ref.isprintable() else ref


def _has_other_words(old: Record, draft: Draft) -> bool:
    return (old.text, old.extra.title, old.extra.why) != (draft.text, draft.details.title, draft.details.why)


def _mark(record: Record) -> str:
    return marks.IN_SOURCE + record.id


def _binds(note: Note) -> bool:
    return note.kind in STANDING_KINDS or note.resident


def _draft(note: Note, scope: Scope) -> Draft | None:
    """Secrets are cut before a label is shortened, because half of a key would not be known for one."""

    def cut(text: str, limit: int) -> str:
        return " ".join(clean(text[:MAX_TEXT_CHARS]).split())[:limit].strip() if text else ""

    if not (text := clean(note.text).strip()[:MAX_TEXT_CHARS]):
        return None
    # A promise's triggers would bring it up as due.
    cues = () if note.kind == "promise" else filter(terms_of, (cut(cue, _LABEL_CHARS) for cue in note.cues))
    title = cut(note.title, _LABEL_CHARS)
    details = Details(
        title=title if title and (note.kind == "skill" or not text.startswith(title.rstrip("…"))) else None,
        why=cut(note.why, _WHY_CHARS) or None,
        triggers=tuple(dict.fromkeys(cues))[:_MOST_CUES],
        due=note.due,
        resident=note.resident,
        outcome=note.outcome,
    )
    return Draft(text, note.kind, scope, details=details)


def _strength(note: Note) -> dict[str, Any]:
    columns = strength.at_birth(note.kind, note.importance and min(max(note.importance, 0), 1))
    if columns["stability"] is not None and note.stability is not None:
        columns["stability"] = min(max(note.stability, _LEAST_STABILITY), _MOST_STABILITY)
    return columns | {"stability": None} if note.permanent else columns


def _hide(connection: Connection, record: Record) -> None:
    records.change(connection, record.mind_key, [record.key], state="forgotten", forgotten_with=record.key)
    truth.release(connection, [record])
    digests.unmake(connection, record.mind_key, [record.key])


def _weigh(connection: Connection, record: Record) -> None:
    """It gives way to what the user has said since. Against what they said before, it is the one in dispute."""
    standing = noticing.standing_memories(connection, View(record.mind_key, record.workspace_key))
    own = [item for item in standing if item.author == "human" or item.role == "user"]
    noticing.weigh_against(connection, record, record, [item for item in own if item.at > record.at])
    for item in own:
        if item.at <= record.at and rules.relation(item.text, record.text) in ("replaces", "disputes"):
            truth.dispute(connection, record, item)
