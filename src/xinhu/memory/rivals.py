"""Finding the earlier memories that a person's new statement repeats, replaces or may replace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from sqlalchemy import Connection

from xinhu.index.columns import Ints
from xinhu.index.index import Index
from xinhu.index.speakers import WRITTEN
from xinhu.language import changes, rules
from xinhu.language.claims import Claim, claim_of, claims_in
from xinhu.language.concepts import restates
from xinhu.language.script import fold
from xinhu.language.statements import notice
from xinhu.language.terms import hash_terms
from xinhu.memory.bench import is_human_statement, likeness, sharing_terms, slot_of, vector_of
from xinhu.store import records
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL
from xinhu.values import STANDING_KINDS

_BY_WORDS, _BY_MEANING = 6, 3
# How alike two statements must be to be read closely, when the later has words of change, and when only a value.
_NEAR, _VERY_NEAR = 0.25, 0.55
_REPEATS_FROM = 0.7


@dataclass(frozen=True, slots=True)
class Rival:
    old: Record
    relation: Literal["repeats", "replaces", "disputes", "resembles"]
    likeness: float
    outdated: str | None = None


@dataclass(frozen=True, slots=True)
class Pairing:
    """An earlier memory, and the two claims that have most in common."""

    record: Record
    old: Claim
    new: Claim
    cosine: float | None


def find_rivals(connection: Connection, index: Index, new: Record, labile: Sequence[int]) -> list[Rival]:
    """`labile` are the keys of what was just recalled in its session, which a correction need not spell out."""
    found = []
    for pair in pairings(connection, index, new, labile):
        cosine = pair.cosine or 0
        is_alike = (pair.cosine is None or cosine >= _REPEATS_FROM) and restates(pair.record.text, new.text)
        if is_alike and (pair.old.tells_of_change or not pair.new.tells_of_change):
            found.append(Rival(pair.record, "repeats", cosine))
            continue
        relation = changes.relation(pair.old, pair.new, pair.cosine, just_recalled=pair.record.key in labile)
        if _is_for_noticing(index, pair.record, new) or (relation == "disputes" and _is_of_the_moment(pair.record)):
            relation = None
        elif relation == "replaces" and not _may_replace(pair.record, new):
            relation = "disputes"
        if relation and _stand_side_by_side(pair.record, new, relation):
            relation = None
        outdated = changes.outdated_part(pair.old, pair.new) if relation else None
        found.append(Rival(pair.record, relation or "resembles", cosine, outdated))
    return found


def _stand_side_by_side(old: Record, new: Record, relation: str) -> bool:
    """Their source holds both as true. Only a later record that plainly replaces the other says more than that."""
    is_one_source = old.author == new.author == "import" and old.session == new.session
    return is_one_source and (relation == "disputes" or old.at == new.at)


def _is_of_the_moment(old: Record) -> bool:
    """A request, thanks or a reproach is not held to be true for long, so nobody need be asked whether it still is."""
    return old.kind == "message" and (
        old.reason == "request" or old.emotion in ("gratitude", "pride", "guilt", "shame")
    )


def _is_for_noticing(index: Index, old: Record, new: Record) -> bool:
    """One workspace's way leaves a global rule alone, and a rule of several parts is lifted only by name."""
    drawn = [item for item in index.drawn_from(old) if item.kind in STANDING_KINDS]
    is_local = any(item.workspace_key == GLOBAL for item in drawn) and rules.stays_here(new.text)
    return is_local or any(item.kind != "profile" and rules.lifts_only_part(item.text, new.text) for item in drawn)


def _claims_of(record: Record) -> list[Claim]:
    """A message gives a value for a single-valued fact only where a profile fact or rule is noticed in it."""
    claims = claims_in(record.text)
    if record.kind != "message" or not any(claim.keys for claim in claims):
        return claims
    meant = {name for item in notice(record.text) for name in claim_of(fold(item.text)).keys}
    return [replace(claim, keys={name: claim.keys[name] for name in meant & claim.keys.keys()}) for claim in claims]


def _may_replace(old: Record, new: Record) -> bool:
    """A model's note does not overrule a person."""
    return new.author == "human" or new.role == "user" or (old.author != "human" and old.role != "user")


def pairings(connection: Connection, index: Index, new: Record, labile: Sequence[int] = ()) -> Iterator[Pairing]:
    slot, claims = slot_of(index, new.key), _claims_of(new)
    if slot is None or not claims:
        return
    plain = [claim for claim in claims if not claim.is_qualified]
    telling = any(claim.tells_of_change or claim.keys for claim in plain)
    slots = _candidates(index, slot, claims, labile, telling)
    cosines = likeness(index, slot, slots)
    alike = dict(
        zip(index.key.values[slots].tolist(), [None] * len(slots) if cosines is None else cosines.tolist(), strict=True)
    )
    gives_a_value = any("equates" in claim.cues or any(claim.values.values()) for claim in plain)
    least = _NEAR if telling else _VERY_NEAR if gives_a_value else _REPEATS_FROM
    near = [key for key, cosine in alike.items() if cosine is None or cosine >= least or key in labile]
    keyed = [key for key, item in index.special.items() if item.kind == "profile" and item.at <= new.at]
    near += keyed if any(claim.keys for claim in claims) else []
    for key, record in records.by_keys(connection, near).items():
        is_own = new.ref and (record.session, record.ref) == (new.session, new.ref)
        if record.is_current and key != new.key and not is_own and (pair := changes.closest(record.text, claims)):
            yield Pairing(record, *pair, alike.get(key))


def _candidates(index: Index, slot: int, claims: list[Claim], labile: Sequence[int], by_meaning: bool) -> Ints:
    def earlier(slots: Ints) -> Ints:
        at, speaker = index.at.values, index.speaker.values
        before = (at[slots] < at[slot]) | ((at[slots] == at[slot]) & (slots < slot))
        same_voice = (speaker[slots] == speaker[slot]) | (speaker[slots] == WRITTEN) | (speaker[slot] == WRITTEN)
        return slots[before & same_voice & is_human_statement(index, slots)]

    terms = np.array(hash_terms({term for claim in claims for term in claim.terms}), np.uint32)
    slots, shared = sharing_terms(index, terms)
    shown = index.slots_of(labile)
    found = [earlier(slots[np.argsort(-shared, kind="stable")])[:_BY_WORDS], earlier(shown[shown >= 0])]
    if by_meaning and (vector := vector_of(index, slot)) is not None:
        passages, cosines = index.vectors.near(vector, _BY_MEANING)
        close = np.flatnonzero(cosines >= _NEAR)
        found.append(earlier(index.owner.values[passages[close[np.argsort(-cosines[close])]]])[:_BY_MEANING])
    return np.unique(np.concatenate(found))
