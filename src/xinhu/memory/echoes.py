"""Finding the messages that repeat a memory."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from xinhu.language.reading import WORD
from xinhu.language.terms import hash_terms, terms_of
from xinhu.language.traits import is_filler
from xinhu.store import records
from xinhu.store.records import Record
from xinhu.store.tables import memories

# A code, number or address: something that gives a memory away on its own. Years are not.
_LITERAL = re.compile(r"(?!(?:19|20)\d\d$)(?=.*\d).{4,}")
# One that nothing else is likely to have by chance, if it comes from a short statement rather than from code.
_UNIQUE = re.compile(r"(?=.*\d{3}).{6,}")
_MOST_TERMS_OF_A_FACT = 80
_FEWEST_TERMS_OF_A_STATEMENT = 4
# The share of a memory's terms that a reply must hold to be its echo, by how surely the assistant had just seen it.
_SAME_TURN, _SAME_SESSION, _ANYWHERE = 0.25, 0.5, 0.8
_FEWEST_TERMS_ANYWHERE = 3
_PROBE_CHARS = 200


def term_set(packed: bytes) -> set[int]:
    return set(np.frombuffer(packed, WORD).tolist())


def repeats_any(reply: bytes, shown: Iterable[bytes]) -> bool:
    """True for a reply that mostly gives back something it was shown, and adds little."""
    said = term_set(reply)
    return any(
        len(terms & said) >= _SAME_SESSION * len(terms) > 0 and len(said) <= 3 * len(terms) + 8
        for terms in map(term_set, shown)
    )


@dataclass(frozen=True)
class Original:
    """A memory, the messages it came from, and the sessions that have had it in view."""

    record: Record
    origins: Sequence[Record]
    sessions: set[str]


def find_echoes(connection: Connection, original: Original, among: ColumnElement[bool]) -> set[int]:
    """The assistant's and tools' later repetitions, and anyone's restatement of its codes in full."""
    words = set(terms_of(original.record.text))
    if is_filler(original.record.text) or not words:
        return set()
    terms, literals = set(hash_terms(words)), set(hash_terms(filter(_LITERAL.fullmatch, words)))
    unique = set(hash_terms(filter(_UNIQUE.fullmatch, words) if len(words) <= _MOST_TERMS_OF_A_FACT else ()))
    origin_keys = {record.key for record in original.origins}
    first = min(origin_keys | {original.record.key})
    unheard, answering, found = set(literals), set[str | None](), set[int]()
    rows = select(*memories.c["key", "session", "role", "terms"]).where(among, records.IS_MESSAGE)
    for key, session, role, packed in connection.execute(rows.order_by(memories.c.key)):
        shared = terms & term_set(packed)
        if role == "user":
            answering = answering | {session} if key in origin_keys else answering - {session}
        if literals and shared == terms:
            found.add(key)
        elif key < first:
            unheard -= shared
        elif role != "user" and shared:
            exposed = session in original.sessions
            needed = _SAME_TURN if session in answering else _SAME_SESSION if exposed else _ANYWHERE
            if shared & unheard:
                needed = 0 if exposed or shared & unheard & unique else _SAME_SESSION
            if len(shared) >= needed * len(terms) and (exposed or not needed or len(terms) >= _FEWEST_TERMS_ANYWHERE):
                found.add(key)
    return found


def find_copies(connection: Connection, record: Record) -> list[Record]:
    """Memories that hold the record's text word for word, unless it is too slight to be anyone's in particular."""
    text = record.text.strip()
    terms = terms_of(text)
    if is_filler(text) or (len(terms) < 2 and not _LITERAL.fullmatch(text)):
        return []
    whole = re.compile(rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])", re.IGNORECASE)
    likely = records.newest(connection, memories.c.text.icontains(text[:_PROBE_CHARS], autoescape=True))
    return [other for other in likely if whole.search(other.text)]


def is_incidental(record: Record, copy: Record) -> bool:
    """True when a message about other things merely has the record's few plain words in it."""
    terms = terms_of(record.text)
    plain = len(terms) < _FEWEST_TERMS_OF_A_STATEMENT and not any(map(_LITERAL.fullmatch, terms))
    return plain and copy.key < record.key and len(terms_of(copy.text)) > 3 * len(terms)


def overlaps(record: Record, other: Record) -> bool:
    """True when they share a code or number, or half of the shorter one's terms."""
    terms, others = set(terms_of(record.text)), set(terms_of(other.text))
    shared = terms & others
    return any(map(_LITERAL.fullmatch, shared)) or 2 * len(shared) >= min(len(terms), len(others))
