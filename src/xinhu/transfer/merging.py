"""Adding one database's mind to another's. Keys are given anew; what the target already has stays as it is."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, select

from xinhu.errors import InputError
from xinhu.store import directory, feed, marks, records, tables
from xinhu.store.tables import GLOBAL, feelings, memories, receipts, sessions, verdicts, workspace_paths, workspaces
from xinhu.transfer.dump import as_dicts, batches, one_mind

Row = dict[str, Any]
_CHOICE = re.compile(r"(\w+) of mind \d+, (\w+) (.*)", re.DOTALL)


@dataclass(slots=True)
class Counts:
    added: int = 0
    already_there: int = 0
    updated: int = 0
    """Of those already there, the ones that took an edit of their Markdown."""
    erased: int = 0
    """Those that the source holds, and that stay away because the target has erased them."""


@dataclass(slots=True)
class _Keys:
    """Ascending keys of the source, each with its key in the target. Arrays, since there may be millions."""

    old: array[int] = field(default_factory=lambda: array("q"))
    new: array[int] = field(default_factory=lambda: array("q"))

    def get(self, key: int | None) -> int | None:
        position = bisect_right(self.old, key or 0) - 1
        return self.new[position] if position >= 0 and self.old[position] == key else None

    def up_to(self, key: int) -> int:
        position = bisect_right(self.old, key)
        return self.new[position - 1] if position else 0


class Merge:
    def __init__(self, source: Connection, target: Connection, name: str, into: str) -> None:
        self._source, self._target, self._name, self._into = source, target, name, into
        self._queries = one_mind(directory.mind_keys(source)[name], name)
        self.mind = directory.mind_keys(target).get(into) or directory.add_mind(target, into)
        self._last_key = records.last_key(target)
        self._known_workspaces = directory.all_workspaces(source)
        self._workspaces = {GLOBAL: GLOBAL}
        self._keys = _Keys()
        self._in_another_mind = False
        self.counts = Counts()

    def everything(self) -> Counts:
        for row in self._rows(workspaces):
            self._workspace(row["key"])
        # A row without its text is one whose Markdown file is gone.
        self.memories((memories.c.state == "erased") | (memories.c.text != ""))
        if self._in_another_mind:
            raise InputError(
                f"Another mind of this home has these memories already, so they cannot go to {self._into}."
            )
        self._mend_references()
        self._copy(tables.sources, lambda row: self._between(row, "source_key", row["memory_key"]))
        self._copy(tables.links, lambda row: self._between(row, "other_key", row["memory_key"], row["other_key"]))
        self._history()
        self._sessions()
        self._verdicts()
        self._feelings()
        self._choices()
        self._marks()
        self._receipts()
        return self.counts

    def memories(self, condition: ColumnElement[bool]) -> None:
        for batch in batches(self._source, self._queries[memories].where(condition)):
            rows = as_dicts(batch)
            for row in rows:
                row["workspace_key"] = self._workspace(row["workspace_key"])
            known = self._known(rows)
            if new := [row for row in rows if row["id"] not in known]:
                self._add(new)
            added = self._by_id([row["id"] for row in new])
            for row in rows:
                key, state = known.get(row["id"]) or added[row["id"]]
                if "erased" not in (state, row["state"]):
                    self.counts.added += row["id"] in added
                    self.counts.already_there += row["id"] in known
                self._in_another_mind |= key is None and state != "erased"
                if key is not None:
                    self._keys.old.append(row["key"])
                    self._keys.new.append(key)

    def _add(self, rows: Sequence[Row]) -> None:
        shared = {"mind_key": self.mind, "revision": feed.next_revision(self._target, self.mind)}
        self._target.execute(insert(memories), [_without_key(row) | shared for row in rows])

    def _by_id(self, ids: Sequence[str]) -> dict[str, tuple[int | None, str]]:
        """One that another mind has is known, but has no key that this mind may refer to."""
        found = select(*memories.c["id", "key", "state", "mind_key"]).where(memories.c.id.in_(ids))
        return {id: (key if mind == self.mind else None, state) for id, key, state, mind in self._target.execute(found)}

    def _known(self, rows: Sequence[Row]) -> dict[str, tuple[int | None, str]]:
        """By id, or as the same log that was read in both homes: a message's coordinates, a sentence drawn from it."""
        known = self._by_id([row["id"] for row in rows])
        if not self._last_key:
            return known
        unknown = [row for row in rows if row["id"] not in known]
        said = {(row["workspace_key"], row["session"], row["ref"]): row for row in unknown if row["kind"] == "message"}
        drawn = {
            (row["workspace_key"], row["subject"], row["text"], row["at"]): row for row in unknown if row["subject"]
        }
        found = select(*memories.c["key", "state", "mind_key", "workspace_key"])
        at_coordinates = found.add_columns(*memories.c["session", "ref"]).where(
            records.IS_MESSAGE,
            memories.c.session.in_({session for _, session, _ in said}),
            memories.c.ref.in_({ref for *_, ref in said}),
        )
        on_subject = found.add_columns(*memories.c["subject", "text", "at"]).where(
            memories.c.subject.in_({row["subject"] for row in drawn.values()})
        )
        twins: dict[tuple[Any, ...], Row] = {**said, **drawn}
        for query in (at_coordinates, on_subject):
            for key, state, mind, *identity in self._target.execute(query):
                if mind == self.mind and key <= self._last_key and (row := twins.get(tuple(identity))):
                    known[row["id"]] = key, state
        return known

    def _workspace(self, key: int) -> int:
        """The target's workspace with the same id or folder, or a new one."""
        if key not in self._workspaces:
            own = next((item for item in self._known_workspaces if item.key == key), None)
            self._workspaces[key] = self._counterpart(
                own or directory.Workspace(key, f"lost{key}", None, None, None, [])
            )
        return self._workspaces[key]

    def _counterpart(self, own: directory.Workspace) -> int:
        known = sorted(directory.all_workspaces(self._target), key=lambda item: item.id != own.id)
        if same := next((item for item in known if item.id == own.id or set(item.paths) & set(own.paths)), None):
            return same.key
        values = {"id": own.id, "fingerprint": own.fingerprint, "mind": self._bound(own.mind), "claimed": own.claimed}
        key = int(self._target.execute(insert(workspaces).returning(workspaces.c.key), values).scalar_one())
        self._insert(workspace_paths, [{"path": path, "workspace_key": key} for path in own.paths])
        return key

    def _bound(self, mind: str | None) -> str | None:
        return self._into if mind == self._name else mind

    def _is_new(self, source_key: int) -> bool:
        return (self._keys.get(source_key) or 0) > self._last_key

    def _mend_references(self) -> None:
        """These may point ahead, or at a memory that the target has under another id."""
        names = "forgotten_with", "superseded_by", "disputed_by"
        pointing = self._queries[memories].with_only_columns(memories.c.key, *memories.c[names])
        pointing = pointing.where(
            memories.c.forgotten_with.is_not(None) | func.coalesce(*memories.c[names[1:]]).is_not(None)
        )
        for batch in batches(self._source, pointing):
            changes = {}
            for key, first, successor, rival in (row for row in batch if self._is_new(row.key)):
                own = self._keys.get(key) or 0
                together = first and (self._keys.get(first) or own)
                changes[own] = dict(zip(names, (together, self._id(successor), self._id(rival)), strict=True))
            records.retouch(self._target, changes)

    def _id(self, source_id: str | None) -> str | None:
        record = records.find(self._source, source_id)
        key = self._keys.get(record.key) if record else None
        return records.by_keys(self._target, [key])[key].id if key else None

    def _between(self, row: Row, other: str, *must_be_new: int) -> Row | None:
        ends = {name: self._keys.get(row[name]) for name in ("memory_key", other)}
        return row | ends if all(ends.values()) and any(map(self._is_new, must_be_new)) else None

    def _history(self) -> None:
        history = tables.history
        owner = select(memories.c.key).where(memories.c.id == history.c.memory_id).scalar_subquery()
        self._queries[history] = self._queries[history].add_columns(owner.label("owner"))
        self._copy(history, lambda row: _without_key(row) if self._is_new(row.pop("owner")) else None)

    def _sessions(self) -> None:
        own = select(*sessions.c["workspace_key", "name"]).where(sessions.c.mind_key == self.mind)
        known, keys = set(map(tuple, self._target.execute(own))), dict[int, int]()
        for row in self._rows(sessions):
            if ((workspace := self._workspace(row["workspace_key"])), row["name"]) not in known:
                known.add((workspace, row["name"]))
                values = {"mind_key": self.mind, "workspace_key": workspace, "stable": None, "stable_revision": None}
                values = _without_key(row) | values | {"view_from": self._keys.up_to(row["view_from"])}
                keys[row["key"]] = self._target.execute(insert(sessions).returning(sessions.c.key), values).scalar_one()

        def moved(row: Row) -> Row | None:
            ends = {"session_key": keys.get(row["session_key"])}
            ends |= {"memory_key": self._keys.get(row["memory_key"])} if "memory_key" in row else {}
            return _without_key(row) | ends if all(ends.values()) else None

        self._copy(tables.injections, moved)
        self._copy(tables.notes, moved)

    def _placed(self, row: Row) -> Row:
        place = {"mind_key": self.mind, "workspace_key": self._workspace(row["workspace_key"])}
        return _without_key(row) | place | {"memory_key": self._keys.get(row["memory_key"])}

    def _times(self, table: Table) -> set[int]:
        return set(self._target.scalars(select(table.c.at).where(table.c.mind_key == self.mind)))

    def _verdicts(self) -> None:
        known = self._times(verdicts)
        for row in self._rows(verdicts):
            if row["at"] not in known:
                self._insert(verdicts, [self._placed(row) | {"revision": feed.next_revision(self._target, self.mind)}])

    def _feelings(self) -> None:
        """The last row is the present state. A mind that has one keeps it, so its own rows move to the end."""
        known, mine = self._times(feelings), feelings.c.mind_key == self.mind
        last = self._target.scalar(select(func.max(feelings.c.key)).where(mine)) or 0

        def moved(row: Row) -> Row | None:
            return None if row["at"] in known else self._placed(row) | {"heart": self._workspace(row["heart"])}

        if not self._copy(feelings, moved):
            return
        own = mine & (feelings.c.key <= last)
        columns = [column for column in feelings.c if column.name != "key"]
        self._target.execute(
            insert(feelings).from_select(columns, select(*columns).where(own).order_by(feelings.c.key))
        )
        self._target.execute(delete(feelings).where(own))

    def _choices(self) -> None:
        table = tables.session_choices
        known = set(self._target.scalars(select(table.c.name)))
        self._copy(table, lambda row: None if row["name"] in known else row | {"mind": self._bound(row["mind"])})

    def _marks(self) -> None:
        for row in self._rows(tables.marks):
            if row["name"].startswith(marks.COPY):
                name, value = row["name"], row["value"]
            elif row["name"].startswith(marks.IN_SOURCE):
                record = records.find(self._source, row["name"].removeprefix(marks.IN_SOURCE))
                # One that the target had keeps its state there, so its next import must still see the change.
                if not (record and self._is_new(record.key)):
                    continue
                name, value = row["name"], row["value"]
            elif choice := _CHOICE.fullmatch(row["name"]):
                what, reach, where = choice.groups()
                where = self._workspace(int(where)) if reach == "workspace" else where
                name, value = f"{what} of mind {self.mind}, {reach} {where}", row["value"]
            else:
                name, value = f"sedimented {self.mind}", str(self._target.scalar(select(func.max(feelings.c.key))) or 0)
            marks.put(self._target, name, marks.get(self._target, name) or value)

    def _receipts(self) -> None:
        """They are signed over keys, so they hold only where every key has stayed the same."""
        last = self._source.scalar(
            self._queries[receipts].with_only_columns(func.max(receipts.c.last_key)).order_by(None)
        )
        same = not self._last_key and self._keys.old == self._keys.new
        whole = len(self._keys.old) == records.count(self._source) and (last or 0) <= records.last_key(self._target)
        if same and whole and not self._times(receipts):
            self._copy(receipts, lambda row: row | {"mind_key": self.mind})

    def _rows(self, table: Table) -> list[Row]:
        return [row for batch in batches(self._source, self._queries[table]) for row in as_dicts(batch)]

    def _copy(self, table: Table, change: Callable[[Row], Row | None]) -> int:
        found = batches(self._source, self._queries[table])
        return sum(self._insert(table, list(filter(None, map(change, as_dicts(batch))))) for batch in found)

    def _insert(self, table: Table, rows: Sequence[Row]) -> int:
        if rows:
            self._target.execute(insert(table), rows)
        return len(rows)


def _without_key(row: Row) -> Row:
    return {name: value for name, value in row.items() if name != "key"}
