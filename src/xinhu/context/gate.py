"""Which memories may be brought up unasked."""

from dataclasses import replace

import numpy as np

from xinhu.index.columns import Bools, Ints
from xinhu.index.index import NO_SLOT, Index
from xinhu.index.speakers import ASSISTANT, TOOL
from xinhu.language import rules
from xinhu.language.concepts import fingerprint
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.traits import Trait
from xinhu.language.wordlists import regex_of
from xinhu.memory import strength
from xinhu.recall.candidates import Eligible
from xinhu.recall.confidence import SURE
from xinhu.recall.currency import asks_the_past
from xinhu.recall.hits import Entry, load_hits
from xinhu.recall.search import Search, says_something
from xinhu.store import records
from xinhu.store.tables import DAY, to_microseconds

_MOST_HITS, _MOST_HITS_FAR = 3, 7
_SPARE = 2
_SAME_MEANING = 0.8
_FADED_BELOW, _SURE_OF_THE_SUNK = 0.4, 0.85


def may_volunteer(index: Index, session: int | None, view_from: int) -> Eligible:
    """`session`'s own messages past the key `view_from` are in the model's view."""

    def eligible(slots: Ints) -> Bools:
        # Tool output is anyone's text, so a model gets it only by asking.
        allowed: Bools = says_something(index, slots) & (index.role.values[slots] != TOOL)
        if session is not None:
            allowed &= (index.session.values[slots] != session) | (index.key.values[slots] <= view_from)
        return allowed

    return eligible


def worth_saying(search: Search, eligible: Eligible, shown: set[int]) -> tuple[list[Entry], str | None]:
    """The hits to bring up; or, if there are none and the user is appealing to memory, a probe for a near miss."""
    form = search.cues.form
    # "Do it today" names a period, but asks nothing about it.
    if search.cues.only_period and not (form["question"] or form["overview"]):
        return [], None
    if regex_of("queries", "asks_the_clock").search(search.cues.text):
        return [], None
    seen = search.index.slots_of(list(shown))
    seen = seen[seen != NO_SLOT]
    most = _MOST_HITS_FAR if search.far else _MOST_HITS
    # What was shown stays in the running, or a poor match would look like the best that there is.
    ranked = search.best(most + _SPARE + min(len(seen), most), eligible)
    found = [entry for entry in ranked if entry.record.key not in shown and not _adds_nothing(search, entry, shown)]
    chosen = _choose(search, found, search.index.first_passage.values[seen].tolist())
    if 0 < len(chosen) < most and (answer := _answer_to(search, chosen[0], eligible)):
        chosen += [answer] * (answer not in chosen and answer.record.key not in shown)
    appeals = not chosen and regex_of("queries", "about_memory").search(search.cues.text)
    return chosen[:most], search.probe([entry.hit for entry in found]) if appeals else None


def _choose(search: Search, found: list[Entry], said: list[int]) -> list[Entry]:
    """What has replaced a hit goes before it, so that a note cut short never gives the old without the new."""
    chosen: list[Entry] = []
    by_id, later_ids = {entry.hit.id: entry for entry in found}, {_later(entry) for entry in found}
    looks_back = bool(search.cues.periods) or asks_the_past(search.cues)
    for entry in found:
        if entry in chosen or entry.hit.confidence < _needed(search, entry) or entry.hit.details.doubted:
            continue
        new = by_id.get(_later(entry) or "")
        if entry.hit.superseded_by and not (new or looks_back):
            continue
        is_pair = new or entry.hit.id in later_ids or "newer" in entry.hit.why
        is_new = is_pair or search.likeness(entry.ranked, said) < _SAME_MEANING
        if is_new and all(entry.hit.text != other.hit.text for other in chosen):
            chosen += [*([new] if new and new not in chosen else []), entry]
            said += [search.passage_of(other.ranked) for other in chosen[-2:]]
    return chosen


def _answer_to(search: Search, asked: Entry, eligible: Eligible) -> Entry | None:
    """A problem that was brought once is little use without what was said to it in the end."""
    index, slot = search.index, asked.ranked.slot
    if asked.record.role != "user" or not asked.record.traits & Trait.ASKS or _later(asked):
        return None
    reply, after = slot, index.after.values
    while after[reply] != reply and index.role.values[after[reply]] == ASSISTANT:
        reply = int(after[reply])
    if reply == slot or not eligible(np.array([reply]))[0]:
        return None
    beside = replace(asked.ranked, key=int(index.key.values[reply]), slot=reply, passage=0)
    found = load_hits(search.connection, [replace(beside, why={"beside a hit": beside.score})])
    return next((entry for entry in found if not _later(entry) and not entry.hit.details.doubted), None)


def _later(entry: Entry) -> str | None:
    return entry.hit.superseded_by or entry.hit.disputed_by


def _needed(search: Search, entry: Entry) -> float:
    """A faded memory comes to mind less readily, unless it is asked for."""
    if search.cues.form["question"]:
        return SURE
    now = to_microseconds(search.cues.now)
    faded = 1 if strength.is_sunk(entry.record, now) else 1 - strength.brightness_of(entry.record, now) / _FADED_BELOW
    return SURE + (_SURE_OF_THE_SUNK - SURE) * max(faded, 0) ** 2


def _is_of_its_moment(search: Search, entry: Entry) -> bool:
    """True for an old stopgap, and for this very request as it was made and answered before."""
    record, index = entry.record, search.index
    if search.cues.form["question"]:
        return False
    if record.role == "assistant":
        asked = int(index.key.values[index.before.values[entry.ranked.slot]])
        record = records.by_keys(search.connection, [asked])[asked]
    elif rules.is_passing(record.text) and to_microseconds(search.cues.now) - record.at > DAY:
        return True
    is_same = len(record.text) < 2 * len(search.cues.text) and fingerprint(record.text) == fingerprint(search.cues.text)
    return is_same and regex_of("queries", "chore").match(search.cues.text) is not None


def _adds_nothing(search: Search, entry: Entry, shown: set[int]) -> bool:
    """True for what comes on its own trigger, and for a message that matches only by a rule that is in view."""
    record, index = entry.record, search.index
    if record.kind in ("intention", "skill") and not search.cues.form["question"]:
        return True
    if record.kind != "message" or entry.hit.confidence < SURE:
        return False
    if _is_of_its_moment(search, entry):
        return True
    drawn = [rule.text for rule in index.drawn_from(record) if rule.key in shown]
    if not drawn:
        return False
    rest = set(filter(is_whole_word, terms_of(entry.hit.text))).difference(terms_of(" ".join(drawn)))
    return rest.isdisjoint(terms_of(search.cues.text)) and not (len(rest) > 1 and search.cues.form["question"])
