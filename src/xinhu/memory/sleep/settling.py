"""What sleep does to memories in place: saving a salient event's neighbours, merging twins, softening feelings."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from sqlalchemy import Connection, literal_column

from xinhu.memory import retention, strength
from xinhu.store import history, marks, records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, MINUTE, memories, to_microseconds

_NEIGHBOURS = 200


def capture(connection: Connection, view: View, fresh: Sequence[Record]) -> Iterator[Record]:
    """Each memory is saved once, by the nearest salient event of its session, before or after it."""
    reach = retention.CAPTURE_MINUTES * MINUTE
    for session in {item.session for item in fresh if item.kind == "message"}:
        times = [item.at for item in fresh if item.session == session]
        said = records.in_session(view, session or ""), records.IS_ACTIVE, memories.c.role == "user"
        around = *said, memories.c.at.between(min(times) - reach, max(times) + reach)
        if not (salient := records.newest(connection, *around, memories.c.charge >= retention.SALIENT)):
            continue
        for item in records.newest(connection, *around, memories.c.reason != "filler", limit=_NEIGHBOURS):
            minutes, charge = min((abs(event.at - item.at) / MINUTE, event.charge) for event in salient)
            if any(event.action == "captured" for event in history.of(connection, item.id)):
                continue
            if strength.adjust(
                connection, item.key, partial(retention.captured, salience=charge, minutes_apart=minutes)
            ):
                history.note(connection, item.id, "captured", item.at)
                yield item


def merge(connection: Connection, fresh: Sequence[Record], now: int) -> Iterator[Record]:
    """Twins, as an approval or a merge of workspaces leaves them, become sources of the most used."""
    for record in fresh:
        if record.subject is None or record.is_digest or record.kind == "intention":
            continue
        same = records.with_subject(
            connection, View(record.mind_key, record.workspace_key), memories.c.subject == record.subject
        )
        twins = [
            item for item in same if item.is_current and (item.kind, item.details) == (record.kind, record.details)
        ]
        if len(twins) > 1:
            kept, *others = sorted(twins, key=lambda item: (item.author != "human", -item.uses, item.key))
            keys = [item.key for item in others]
            records.change(connection, kept.mind_key, keys, state="replaced")
            records.cite(connection, kept.key, keys)
            records.retouch(connection, {kept.key: {"uses": sum(item.uses for item in twins)}})
            for item in others:
                history.note(connection, kept.id, "merged", now, item.id)
                yield item


def soften(connection: Connection, view: View, now: datetime) -> list[Record]:
    """Once a day, for what is more than a day old."""
    mark = f"softened {view.mind}"
    if marks.get(connection, mark) == str(now.date()):
        return []
    marks.put(connection, mark, str(now.date()))
    # Spelt out, because a partial index is not used for a bound parameter.
    charged = memories.c.mind_key == view.mind, memories.c.charge > literal_column("0")
    found = [
        item
        for item in records.by_keys(connection, records.keys_of(connection, *charged)).values()
        if item.at <= to_microseconds(now) - DAY
    ]
    records.retouch(connection, {item.key: {"charge": retention.softened(item.charge)} for item in found})
    return found
