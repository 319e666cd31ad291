"""Verdicts on recalls, and what they teach about a later query."""

from datetime import datetime

from xinhu.index.index import NO_SLOT, Index
from xinhu.language.terms import hash_terms, terms_of
from xinhu.memory.intake import clean
from xinhu.store import records, verdicts
from xinhu.store.database import Database
from xinhu.store.feed import View
from xinhu.store.tables import to_microseconds
from xinhu.values import Author, Verdict

_ALIKE = 0.6
_QUERY_CHARS = 1000


def record_verdict(
    database: Database,
    view: View,
    query: str,
    verdict: Verdict,
    memory_id: str | None,
    rank: int | None,
    author: Author,
    now: datetime,
) -> None:
    terms = sorted(_likeness_terms(clean(query)))
    with database.write() as connection:
        key = records.by_id(connection, view, memory_id).key if memory_id else None
        values = {"memory_key": key, "verdict": verdict, "rank": rank, "author": author, "terms": terms if key else []}
        verdicts.add(connection, view, at=to_microseconds(now), **values)


def _likeness_terms(query: str) -> set[int]:
    return set(hash_terms(terms_of(query[:_QUERY_CHARS])))


def lessons(index: Index, query: str) -> dict[int, bool]:
    """For each slot that was judged on a query like this one, whether it was right. The latest verdict counts."""
    if not index.verdicts:
        return {}
    asked = _likeness_terms(query)
    judged = {
        verdict.memory_key: verdict.right
        for verdict in index.verdicts.values()
        if (shared := len(asked & verdict.terms)) and shared >= _ALIKE * (len(asked) + len(verdict.terms) - shared)
    }
    slots = index.slots_of(list(judged)).tolist()
    return {slot: right for slot, right in zip(slots, judged.values(), strict=True) if slot != NO_SLOT}
