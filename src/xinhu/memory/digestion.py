"""Working newly stored memories into the rest: what they lay down, repeat, replace and take up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched

from sqlalchemy import ColumnElement, Connection

from xinhu.index.index import Index
from xinhu.language.natures import Nature, nature_of
from xinhu.language.sentiment import Sentiment
from xinhu.memory import colouring, noticing, retention, strength, truth
from xinhu.memory.bench import Bench
from xinhu.memory.colouring import Felt
from xinhu.memory.rivals import Rival, find_rivals
from xinhu.memory.uptake import taken_up
from xinhu.store import records, sessions
from xinhu.store.database import Database
from xinhu.store.feed import View, in_chunks
from xinhu.store.records import Record, Stage
from xinhu.store.tables import MINUTE, memories
from xinhu.values import STANDING_KINDS

_PER_WRITE, _PER_LOOK = 200, 10
# How long a recalled memory stays open to correction, and can be taken up.
_LABILE = 30 * MINUTE
_COMPARED_KINDS = ("message", "fact", "preference", "plan", "expectation", "profile", "rule")


@dataclass(slots=True)
class _Finding:
    record: Record
    nature: Nature | None = None
    rivals: list[Rival] = field(default_factory=list)
    used: list[int] = field(default_factory=list)

    @property
    def is_a_repeat(self) -> bool:
        """The user is having to say it again."""
        return any(rival.relation == "repeats" and rival.old.session == self.record.session for rival in self.rivals)


def notice_at_once(database: Database, view: View, ids: Sequence[str]) -> None:
    """The part that needs no vectors, so that a rule is in force however far behind the encoder is."""
    for chunk in in_chunks(ids):
        with database.read() as connection:
            said = records.newest(connection, memories.c.id.in_(chunk), memories.c.role == "user", ~memories.c.noticed)
        if found := noticing.read(said[::-1]):
            with database.write() as connection:
                for noticed in found:
                    noticing.take_in(connection, view, noticed)


def up_to(key: int) -> ColumnElement[bool]:
    """With what is drawn from messages. Work that took in all that others write meanwhile might never end."""
    return (memories.c.key <= key) | ((memories.c.kind != "message") & memories.c.ref.is_not(None))


def so_far(database: Database) -> ColumnElement[bool]:
    with database.read() as connection:
        return up_to(records.last_key(connection))


def digest_some(bench: Bench, *conditions: ColumnElement[bool]) -> int:
    """Digest the next few memories in one transaction, and say how many."""
    with bench.database.read() as connection:
        keys = records.keys_at(connection, bench.view, Stage.STORED, _PER_WRITE, *conditions)
        batch = sorted(records.by_keys(connection, keys).values(), key=lambda record: (record.at, record.key))
        if not batch:
            return 0
        shown = sessions.noted(connection, bench.view, {record.session for record in batch if record.session})
    noticed = {item.message.key: item for item in noticing.read([record for record in batch if not record.noticed])}
    findings: list[_Finding] = []
    felt: dict[int, Sentiment | None] = {}
    for few in batched(batch, _PER_LOOK, strict=False):
        with bench.look() as (connection, index):
            findings += [_examine(connection, index, record, shown.get(record.session or "", [])) for record in few]
            felt |= {record.key: colouring.read(index, record) for record in few if bench.heart}
    with bench.database.write() as connection:
        # Another process may have got there first.
        waiting = {key for key, item in records.by_keys(connection, keys).items() if item.stage == Stage.STORED}
        findings = [finding for finding in findings if finding.record.key in waiting]
        _place_in_rings(connection, findings)
        for finding in findings:
            if finding.record.key in noticed:
                noticing.take_in(connection, bench.view, noticed[finding.record.key])
            _apply(connection, bench.view, finding)
        if bench.heart:
            colouring.take_in(
                connection,
                bench.heart,
                [Felt(each.record, felt[each.record.key], each.is_a_repeat) for each in findings],
            )
        records.set_stage(connection, waiting, Stage.DIGESTED)
    return len(batch)


def _examine(connection: Connection, index: Index, record: Record, shown: Sequence[tuple[int, int]]) -> _Finding:
    finding = _Finding(record)
    if record.kind == "message":
        finding.nature = nature_of(record.text, record.role, record.traits)
    if not record.is_current:
        return finding
    labile = [key for key, at in shown if -MINUTE <= record.at - at <= _LABILE]
    if record.role == "assistant" and labile:
        finding.used = taken_up(connection, index, record, labile)
    elif _states_something(finding):
        finding.rivals = find_rivals(connection, index, record, labile)
    return finding


def _states_something(finding: _Finding) -> bool:
    record = finding.record
    if finding.nature:
        return record.role == "user" and finding.nature.name != "filler"
    # What was drawn from a message is compared as that message.
    return record.kind in _COMPARED_KINDS and record.role != "user"


def _place_in_rings(connection: Connection, findings: Sequence[_Finding]) -> None:
    placed = {
        finding.record.key: strength.at_birth("message", nature.importance, nature.name) | {"charge": nature.charge}
        for finding in findings
        if (nature := finding.nature) and not finding.record.uses
    }
    records.retouch(connection, placed)


def _apply(connection: Connection, view: View, finding: _Finding) -> None:
    for key in finding.used:
        strength.use(connection, key, "taken up", finding.record.at)
    lays_down = finding.record.kind in STANDING_KINDS and finding.record.reason != "noticed"
    if not (finding.rivals or lays_down):
        return
    new = records.by_keys(connection, [finding.record.key])[finding.record.key]
    if new.state != "active":
        return
    if lays_down and new.is_current:
        noticing.weigh_against(connection, new, new, noticing.standing_memories(connection, view))
    for rival in finding.rivals:
        if rival.relation == "replaces":
            truth.supersede(connection, rival.old, new, rival.outdated)
        elif rival.relation == "disputes":
            truth.dispute(connection, rival.old, new, rival.outdated)
        elif rival.relation == "repeats" and new.author == "human" and rival.old.session != new.session:
            strength.use(connection, rival.old.key, "restated", new.at)
    nearest = max(finding.rivals, key=lambda rival: rival.likeness, default=None)
    if nearest and nearest.relation == "resembles":
        strength.adjust(connection, nearest.old.key, lambda old: retention.interfered_with(old, nearest.likeness))
