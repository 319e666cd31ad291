"""Which memories may be brought up unasked."""

from xinhu.index.columns import Bools, Ints
from xinhu.index.index import NO_SLOT, Index
from xinhu.index.speakers import TOOL
from xinhu.language.script import fold
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.wordlists import regex_of
from xinhu.recall.candidates import Eligible
from xinhu.recall.confidence import SURE
from xinhu.recall.ranking import Ranked
from xinhu.recall.search import Found, Search, says_something
from xinhu.values import Hit

_MOST_HITS, _MOST_HITS_FAR = 3, 7
_SPARE = 2
_SAME_SUBJECT, _PER_SHARED_WORD, _SAME_MEANING = 0.55, 0.15, 0.8


def may_volunteer(index: Index, session: int | None, view_from: int) -> Eligible:
    """`session`'s own messages past the key `view_from` are in the model's view."""

    def eligible(slots: Ints) -> Bools:
        # Tool output is anyone's text, so a model gets it only by asking.
        allowed: Bools = says_something(index, slots) & (index.role.values[slots] != TOOL)
        if session is not None:
            allowed &= (index.session.values[slots] != session) | (index.key.values[slots] <= view_from)
        return allowed

    return eligible


def worth_saying(search: Search, session: int | None, view_from: int, shown: set[int]) -> tuple[Found, str | None]:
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
    ranked = search.best(most + _SPARE + min(len(seen), most), may_volunteer(search.index, session, view_from))
    found = [(item, hit) for item, hit in ranked if item.key not in shown]
    chosen: Found = []
    said = search.index.first_passage.values[seen].tolist()
    for item, hit in found:
        is_new = all(hit.text != other.text for _, other in chosen) and search.likeness(item, said) < _SAME_MEANING
        if hit.confidence >= SURE and is_new:
            updates = [pair for pair in found if pair not in chosen and _may_overtake(search, pair, (item, hit))]
            chosen += [*updates[:1], (item, hit)]
            said += [search.passage_of(other) for other, _ in chosen[-2:]]
    appeals = not chosen and regex_of("queries", "about_memory").search(search.cues.text)
    return chosen[:most], search.probe([hit for _, hit in found]) if appeals else None


def _may_overtake(search: Search, later: tuple[Ranked, Hit], earlier: tuple[Ranked, Hit]) -> bool:
    """A later word of change on the same subject goes before a hit, which alone would pass for the present state."""
    (item, hit), (old_item, old) = later, earlier
    if hit.at <= old.at or hit.text == old.text or not regex_of("queries", "updates").search(fold(hit.text)):
        return False
    shared = set(filter(is_whole_word, terms_of(hit.text))).intersection(terms_of(old.text))
    alike = search.likeness(item, [search.passage_of(old_item)]) + _PER_SHARED_WORD * min(len(shared), 2)
    return hit.role != "assistant" and alike >= _SAME_SUBJECT
