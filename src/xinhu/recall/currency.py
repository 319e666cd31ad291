"""Putting the newest truth first, unless the query asks how things were."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from xinhu.index.index import NO_SLOT, Index
from xinhu.index.vectors import cosines
from xinhu.language import changes
from xinhu.language.claims import claim_of, claims_in
from xinhu.language.frames import stands_beside
from xinhu.language.terms import terms_of
from xinhu.language.weights import Features, saved, weigh
from xinhu.language.wordlists import regex_of
from xinhu.memory import truth
from xinhu.recall.candidates import Eligible
from xinhu.recall.confidence import CLOSE, SURE
from xinhu.recall.cues import Cues
from xinhu.recall.hits import Entry, entry_of
from xinhu.recall.periods import midnight
from xinhu.recall.ranking import Ranked
from xinhu.store import records
from xinhu.store.records import Record
from xinhu.store.tables import MINUTE, memories

_LEADING = 3
_RIVALS, _LONGEST_COMPARED, _LEAST_APART = 5, 400, 60 * MINUTE
_LEAST_TO_THE_POINT, _FURTHEST_BEHIND = 0.15, 0.35
# A stale first hit does more harm than a related one, so even odds are not needed.
_NEWER_FROM = -0.7
_MARGIN = 0.001
_LONGEST_CHAIN = 50


class Currency:
    def __init__(self, connection: Connection, index: Index, cues: Cues, eligible: Eligible) -> None:
        self._connection, self._index, self._cues, self._eligible = connection, index, cues, eligible

    def order(self, found: list[Entry]) -> list[Entry]:
        if not found:
            return found
        if ends := [period.end for period in self._cues.periods if period.end <= self._cues.now.date()]:
            found = self._as_it_was(found, midnight(max(ends), self._cues.now.tzinfo))
        elif asks_the_past(self._cues):
            found = self._beside_successors(found, first=False)
        else:
            found = self._beside_successors(found, first=True)
            found = found if found[0].hit.superseded_by else self._after_a_rival(found)
        return [self._naming_what_is_shown(entry, found) for entry in found]

    def rivals(self, found: list[Entry]) -> Iterator[tuple[Entry, Features]]:
        """Later statements among the first hits, each with the signs that it has overtaken the very first.

        Many a change shares too little with the old fact to be noticed when it is said. A question ties the two.
        """
        top = found[0]
        if top.hit.confidence < CLOSE or not _is_short_statement(top.record) or self._cues.only_period:
            return
        later = {
            place: self._cosines(top, entry)
            for place, entry in enumerate(found[1 : _RIVALS + 1], start=1)
            if entry.record.at - top.record.at >= _LEAST_APART and entry.record.speaker == top.record.speaker
            if entry.record.is_current and _is_short_statement(entry.record)
        }
        nearness = {place: alike.between + alike.to_new if alike else 0 for place, alike in later.items()}
        nearest = max(nearness.values(), default=0)
        for place, alike in later.items():
            if alike and nearness[place] < max(_LEAST_TO_THE_POINT, nearest - _FURTHEST_BEHIND):
                continue
            entry = found[place]
            pair = changes.closest(top.record.text, claims_in(entry.record.text))
            asked = claim_of(self._cues.text[-_LONGEST_COMPARED:])
            if pair and not stands_beside(*pair, asked):
                behind = min(top.ranked.score - entry.ranked.score, 10) / 4
                standing = {"behind": behind, "place": math.log(place), "less near": 2 * (nearest - nearness[place])}
                yield entry, changes.features_given(asked, *pair, alike) | standing

    def _after_a_rival(self, found: list[Entry]) -> list[Entry]:
        """Nothing is stored: for this query the two are in dispute, and the later goes first."""
        likely = [(odds, entry) for entry, features in self.rivals(found) if (odds := _odds(features)) > _NEWER_FROM]
        if not likely:
            return found
        best = max(odds for odds, _ in likely)
        later = max((entry for odds, entry in likely if odds >= best - 1), key=lambda entry: entry.record.at)
        old = replace(found[0], hit=replace(found[0].hit, disputed_by=later.hit.id))
        return _moved([old, *found[1:]], later, old, "newer")

    def _cosines(self, old: Entry, new: Entry) -> changes.Cosines | None:
        passages = self._index.first_passage.values[[old.ranked.slot, new.ranked.slot]]
        if self._cues.vector is None or not self._index.vectors.has(passages).all():
            return None
        rows = self._index.vectors.rows(passages)
        return changes.Cosines(float(cosines(rows[1:], rows[0])[0]), *cosines(rows, self._cues.vector).tolist())

    def _beside_successors(self, found: list[Entry], *, first: bool) -> list[Entry]:
        for old in list(found):
            if not (later := old.record.superseded_by or old.record.disputed_by):
                continue
            leads = found.index(old) < (_LEADING if old.record.superseded_by else 1) or old.hit.confidence >= SURE
            successor = records.find(self._connection, later)
            new = successor and self._entry(truth.latest(self._connection, successor), old, found, may_add=leads)
            if new and (new not in found or found.index(new) > found.index(old)):
                ahead = first and _is_about_the_change(self._cues, old, new)
                found = _moved(found, new, old, "newer", ahead=ahead)
        return found

    def _as_it_was(self, found: list[Entry], end: int) -> list[Entry]:
        """The version of the first hit that held when the period ended."""
        top, record = found[0], found[0].record
        for _ in range(_LONGEST_CHAIN):
            if record.at >= end:
                other = self._predecessor(record)
            elif record.superseded_at is not None and record.superseded_at < end:
                other = records.find(self._connection, record.superseded_by)
            else:
                break
            if other is None:
                return found
            record = other
        then = self._entry(record, top, found, may_add=True)
        found = _moved(found, then, top, "true then") if then and then is not top else found
        return self._beside_successors(found, first=False)

    def _predecessor(self, record: Record) -> Record | None:
        sources = records.by_keys(self._connection, sorted(records.sources_of(self._connection, [record.key])))
        ids = [record.id, *(item.id for item in sources.values())]
        earlier = records.newest(self._connection, memories.c.superseded_by.in_(ids), records.IS_ACTIVE)
        return next((item for item in earlier if self._index.slots_of([item.key])[0] != NO_SLOT), None)

    def _entry(self, record: Record, beside: Entry, found: list[Entry], *, may_add: bool) -> Entry | None:
        """Of a message in another workspace, only what was drawn from it for all can be shown."""
        if shown := _among(found, record):
            return shown
        keys = [record.key, *sorted(records.derived_from(self._connection, [record.key]))] if may_add else []
        slots = self._index.slots_of(keys)
        for key, slot in zip(keys, slots.tolist(), strict=True):
            if slot != NO_SLOT and self._eligible(np.array([slot]))[0]:
                ranked = Ranked(key, slot, 0, 0, 0, {})
                entry = entry_of(records.by_keys(self._connection, [key])[key], ranked)
                return _with_best_passage(entry, beside)
            if slot != NO_SLOT:
                break
        return None

    def _naming_what_is_shown(self, entry: Entry, found: list[Entry]) -> Entry:
        """A message and what was drawn from it are one hit, which has the id of either."""
        name = "superseded_by" if entry.hit.superseded_by else "disputed_by"
        successor = records.find(self._connection, getattr(entry.hit, name))
        shown = successor and _among(found, successor)
        return replace(entry, hit=replace(entry.hit, **{name: shown.hit.id})) if shown else entry  # type: ignore[arg-type]


def asks_the_past(cues: Cues) -> bool:
    return regex_of("changes", "asks_the_past").search(cues.text) is not None


def _odds(features: Features) -> float:
    return weigh(saved("changes")["at recall" if "to new" in features else "at recall by words"], features)


def _is_short_statement(record: Record) -> bool:
    return record.role in (None, "user") and len(record.text) <= _LONGEST_COMPARED


def _is_about_the_change(cues: Cues, old: Entry, new: Entry) -> bool:
    """False when a message said several things, and the query is about one that the change left alone."""
    pair = changes.closest(old.hit.text, claims_in(new.record.text))
    if pair is None:
        return True
    asked, changed = set(terms_of(cues.text)), set(terms_of(f"{changes.outdated_part(*pair)} {new.record.text}"))
    return len(asked & changed) >= len(asked.intersection(terms_of(old.hit.text)) - changed)


def _with_best_passage(entry: Entry, beside: Entry) -> Entry:
    terms = set(terms_of(beside.hit.text))
    shared = [len(terms.intersection(terms_of(entry.record.text[start:end]))) for start, end in entry.spans]
    return entry_of(entry.record, replace(entry.ranked, passage=shared.index(max(shared))))


def _among(found: list[Entry], record: Record) -> Entry | None:
    same = (entry for entry in found if entry.record.key == record.key)
    twins = (
        entry for entry in found if record.ref and (entry.hit.session, entry.hit.ref) == (record.session, record.ref)
    )
    return next(same, None) or next(twins, None)


def _moved(found: list[Entry], entry: Entry, beside: Entry, reason: str, *, ahead: bool = True) -> list[Entry]:
    """It takes the other's score and confidence, since it is what a caller who is given that one needs."""
    rest = [other for other in found if other != entry]
    lift = round(beside.ranked.score + (_MARGIN if ahead else 0) - entry.ranked.score, 3)
    confidence = max(entry.ranked.confidence, beside.ranked.confidence)
    moved = entry.rescored(reason, lift, confidence)
    place = rest.index(beside) + (not ahead)
    return [*rest[:place], moved, *rest[place:]]
