"""Sleep's receipts, each hashed with the one before, so that a break in a mind's continuity shows."""

import hashlib
import json
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, insert, select

from xinhu.paths import CONTINUITY, write_private
from xinhu.store import feed, records
from xinhu.store.database import Database
from xinhu.store.feed import AnyRow
from xinhu.store.records import Record
from xinhu.store.tables import memories, receipts, to_datetime, to_microseconds
from xinhu.values import Receipt

Changes = list[tuple[str, Record]]
_SIGNED = "number", "at", "counts", "changes", "last_key", "memories"


def add(connection: Connection, mind: int, changes: Changes, now: datetime) -> Receipt:
    after = records.by_keys(connection, sorted({record.key for _, record in changes}))
    states = [(action, _state_of(after[record.key])) for action, record in changes]
    previous = _last(connection, mind)
    last_key, first = records.last_key(connection), previous.last_key if previous else 0
    row = {
        "number": previous.number + 1 if previous else 1,
        "at": to_microseconds(now),
        "counts": dict(Counter(action for action, _ in changes)),
        "changes": _sha256(states),
        "last_key": last_key,
        "memories": (previous.memories if previous else 0) + _count(connection, mind, first, last_key),
    }
    row["hash"] = _sha256([previous.hash if previous else "", *map(row.__getitem__, _SIGNED)])
    return _receipt(connection.execute(insert(receipts).returning(receipts), row | {"mind_key": mind}).one())


def latest(connection: Connection, mind: int, limit: int) -> list[Receipt]:
    return list(map(_receipt, connection.execute(_of(mind).order_by(receipts.c.number.desc()).limit(limit))))


def mark_head(database: Database, mind: int) -> None:
    """Outside the database, or putting an older copy of it back would go unnoticed."""
    with database.write() as connection:
        if (last := _last(connection, mind)) and not _was_rolled_back(connection, database, mind):
            write_private(_head_file(database, mind), f"{last.number} {last.hash} {feed.epoch_of(connection)}")


def accept(database: Database, mind: int) -> None:
    """Take the database as it is for the mind's history."""
    _head_file(database, mind).unlink(missing_ok=True)
    mark_head(database, mind)


def find_break(database: Database, mind: int) -> str | None:
    with database.read() as connection:
        previous, number, last = "", 0, None
        for number, last in enumerate(connection.execute(_of(mind).order_by(receipts.c.number)), start=1):
            if last.number != number or last.hash != _sha256([previous, *(getattr(last, name) for name in _SIGNED)]):
                return f"Receipt {number} is missing or was altered."
            previous = last.hash
        if last and (lost := last.memories - _count(connection, mind, 0, last.last_key)):
            return f"{abs(lost):,} memories were {'removed from' if lost > 0 else 'slipped into'} the database by hand."
        if _was_rolled_back(connection, database, mind):
            return f"The database ends at receipt {number}, before its last sleep: an older copy was put back."
    return None


def _was_rolled_back(connection: Connection, database: Database, mind: int) -> bool:
    path = _head_file(database, mind)
    head = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    number, digest, epoch, *_ = *head.split(), "", "", ""
    # A later epoch is a restore that another home made, or a newer database that this one has moved to.
    if not number.isdecimal() or (epoch.isdecimal() and int(epoch) < feed.epoch_of(connection)):
        return False
    same = receipts.c.mind_key == mind, receipts.c.number == int(number), receipts.c.hash == digest
    return connection.scalar(select(receipts.c.number).where(*same)) is None


def _head_file(database: Database, mind: int) -> Path:
    return database.home / CONTINUITY / f"mind-{mind}"


def _of(mind: int) -> Select[*tuple[Any, ...]]:
    return select(receipts).where(receipts.c.mind_key == mind)


def _last(connection: Connection, mind: int) -> AnyRow | None:
    return connection.execute(_of(mind).order_by(receipts.c.number.desc()).limit(1)).first()


def _count(connection: Connection, mind: int, after: int, last: int) -> int:
    # The sum keeps the database on the range of keys, rather than on an index of the whole mind.
    return records.count(connection, memories.c.key.between(after + 1, last), memories.c.mind_key + 0 == mind)


def _state_of(record: Record) -> list[object]:
    return [record.id, record.state, record.stability, record.charge, record.text]


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _receipt(row: AnyRow) -> Receipt:
    return Receipt(row.number, to_datetime(row.at), row.counts, row.changes, row.hash)
