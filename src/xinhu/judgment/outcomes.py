"""How things like an option have turned out, as far as is remembered."""

from sqlalchemy import Connection

from xinhu.index.index import Index
from xinhu.index.speakers import ASSISTANT
from xinhu.judgment.judge import Outcome
from xinhu.recall.confidence import SURE
from xinhu.recall.search import Search
from xinhu.store import records

_RECALLED = 8
_FELT = 0.15


def outcomes_in(connection: Connection, index: Index, search: Search | None) -> list[Outcome]:
    """A memory with no colour of its own counts by what the user said next."""
    found: dict[str, Outcome] = {}
    for entry in search.best(_RECALLED) if search else []:
        record = entry.record
        if entry.hit.confidence < SURE or record.superseded_by or record.stability is None:
            continue
        if abs(record.valence or 0) < _FELT:
            then = int(index.after.values[entry.ranked.slot])
            then = int(index.after.values[then]) if index.role.values[then] == ASSISTANT else then
            record = records.by_keys(connection, [key := int(index.key.values[then])])[key]
        if record.state == "active" and record.valence and abs(record.valence) >= _FELT:
            found.setdefault(record.id, Outcome(record.id, record.valence, entry.hit.confidence))
    return list(found.values())
