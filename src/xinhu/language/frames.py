"""Whether two claims have one frame and differ only in the value that fills it."""

from functools import lru_cache

from xinhu.language.claims import Claim
from xinhu.language.own_words import clauses
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.wordlists import regex_of

LEAST_SHARED = 0.5
_LONGEST_VALUE = 5
_TYPED_VALUES = "number", "weekday", "month"


def changed_key(old: Claim, new: Claim) -> bool:
    """True when both give a fact that has one value at a time, and the values differ."""
    pairs = ((value, new.keys[name]) for name, value in old.keys.items() if name in new.keys)
    return any(not (first.startswith(second) or second.startswith(first)) for first, second in pairs)


def other_value(old: Claim, new: Claim) -> bool:
    return any(values and new.values[sort] - values for sort, values in old.values.items())


def gives_up(old: Claim, new: Claim) -> bool:
    """True when most of what the new claim leaves behind is in the old one, which has not left it already."""
    named = {term: new.terms.get(term, 0) for term in new.given_up - old.given_up}
    held = sum(value for term, value in named.items() if term in old.terms)
    return held >= max(LEAST_SHARED, sum(named.values()) / 2)


def qualifies(old: Claim, new: Claim) -> bool:
    """True for "the staging port" after "the prod port": the words that they share follow different ones."""
    first, second = _words(old.text), _words(new.text)
    return all(
        one and one[0] not in other and any(word in other for word in one[1:4])
        for one, other in ((first, second), (second, first))
    )


def other_subject(old: Claim, new: Claim) -> bool:
    """True for "the timeout for uploads is 40" and "the timeout for payments is 15"."""
    return _is_a_sibling(old, new) or qualifies(old, new)


def stands_beside(old: Claim, new: Claim, question: Claim) -> bool:
    """True for a sibling subject, unless it tells of a change and the question does not single out the old one."""
    own = set(_words(regex_of("changes", "copula").split(old.text, maxsplit=1)[0])) - new.terms.keys()
    return _is_a_sibling(old, new) and not (new.tells_of_change and own.isdisjoint(question.terms))


def _is_a_sibling(old: Claim, new: Claim) -> bool:
    """Their subjects, as far as the verb, have something in common and each something of its own."""
    splits = [regex_of("changes", "copula").split(claim.text, maxsplit=1) for claim in (old, new)]
    bare = (regex_of("changes", "change_words").sub(" ", parts[0]) if len(parts) > 1 else "" for parts in splits)
    first, second = (set(terms_of(subject)) for subject in bare)
    return bool(first & second and first - second and second - first)


def refills(old: Claim, new: Claim) -> bool:
    """True for "the meeting was moved to Friday" after "the meeting is on Monday", and "the port is now 81" after
    "the port is 80": a clause of each opens with the same words, and only what follows those differs.
    """
    if regex_of("changes", "many_at_once").search(old.text):
        return False
    if any(old.values[sort] and not new.values[sort] - old.values[sort] for sort in _TYPED_VALUES[1:]):
        return False
    if old.values["number"] and not any(new.values[sort] for sort in _TYPED_VALUES):
        return False
    return any(_refills(before, after) for before in _clauses(old) for after in _clauses(new))


def _refills(old: str, new: str) -> bool:
    before, after = _words(old), _words(new)
    frame = next((count for count in range(len(before)) if before[count] not in after), len(before))
    if not 0 < frame < len(before) or len(before) - frame > _LONGEST_VALUE or set(after) <= set(before):
        return False
    if verb := regex_of("changes", "cues.to_new").search(new):
        subject = _words(new[: verb.start()])
        acted_on = _words(regex_of("changes", "gives_up").sub(" ", verb[0]))
        return bool(subject or acted_on) and {*subject, *acted_on} <= set(before)
    if regex_of("changes", "cues.changed").search(new) or regex_of("changes", "value_first").search(old):
        return False
    is_short = 2 * frame >= len(before) and len(after) - frame <= len(before) - frame + 2
    return is_short and set(after[:frame]) == set(before[:frame])


def _clauses(claim: Claim) -> list[str]:
    return [claim.text[start:end] for start, end in clauses(claim.text, across_sentences=True)]


@lru_cache(maxsize=512)
def _words(text: str) -> list[str]:
    """In order, without those that only say that something has changed."""
    bare = regex_of("changes", "change_words").sub(" ", text)
    return list(dict.fromkeys(filter(is_whole_word, terms_of(bare))))
