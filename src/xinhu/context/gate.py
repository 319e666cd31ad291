"""Which memories may be brought up unasked."""

import numpy as np

from xinhu.index.columns import Bools, Ints
from xinhu.index.index import NO_SLOT, Index
from xinhu.index.speakers import TOOL
from xinhu.language.wordlists import regex_of
from xinhu.recall.candidates import Eligible
from xinhu.recall.confidence import SURE
from xinhu.recall.search import Found, Search, says_something

_MOST_HITS, _MOST_HITS_FAR = 3, 7
_SPARE = 2


def may_volunteer(index: Index, session: int | None, view_from: int, seen: Ints) -> Eligible:
    """`session`'s own messages past the key `view_from` are in the model's view, as are the slots in `seen`."""

    def eligible(slots: Ints) -> Bools:
        # Tool output is anyone's text, so a model gets it only by asking.
        allowed: Bools = says_something(index, slots) & (index.role.values[slots] != TOOL)
        if session is not None:
            allowed &= (index.session.values[slots] != session) | (index.key.values[slots] <= view_from)
        return allowed & ~np.isin(slots, seen, kind="sort") if len(seen) else allowed

    return eligible


def worth_saying(search: Search, session: int | None, view_from: int, shown: set[int]) -> tuple[Found, str | None]:
    """The hits to bring up; or, if there are none and the user is appealing to memory, a probe for a near miss."""
    form = search.cues.form
    # "Do it today" names a period, but asks nothing about it.
    if search.cues.only_period and not (form["question"] or form["overview"]):
        return [], None
    seen = search.index.slots_of(list(shown))
    seen = seen[seen != NO_SLOT]
    most = _MOST_HITS_FAR if search.far else _MOST_HITS
    found = search.best(most + _SPARE, may_volunteer(search.index, session, view_from, seen))
    chosen: Found = []
    said = search.index.first_passage.values[seen].tolist()
    for item, hit in found:
        if (
            hit.confidence >= SURE
            and not search.repeats(item, said)
            and all(hit.text != other.text for _, other in chosen)
        ):
            chosen.append((item, hit))
            said.append(search.passage_of(item))
    appeals = not chosen and regex_of("queries", "about_memory").search(search.cues.text)
    return chosen[:most], search.probe([hit for _, hit in found]) if appeals else None
