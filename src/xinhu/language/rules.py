"""How a standing rule or profile fact stands to later words: repeated, contradicted or taken back."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from xinhu.language.claims import Claim, claim_of, shared_weight
from xinhu.language.frames import changed_key
from xinhu.language.own_words import clauses
from xinhu.language.script import fold
from xinhu.language.wordlists import regex_of

_READ_CHARS = 1200
_NAMED = 0.6
# It would join its neighbours into terms of their own.
_NEGATION = re.compile("不(?![许准要用再必])")
_SAME_SUBJECT, _LIKE_SUBJECT = 0.85, 0.6


def _shows(name: str, folded: str) -> bool:
    return regex_of("changes", name).search(folded) is not None


@lru_cache(maxsize=2048)
def _subject(text: str) -> Claim:
    """What a rule is about, without the words that make it one."""
    return claim_of(regex_of("changes", "rule_words").sub(" ", _NEGATION.sub("", fold(text[:_READ_CHARS]))))


def _shares(first: Claim, second: Claim) -> list[float]:
    """Ascending."""
    return sorted(shared_weight(first, second) / (sum(each.terms.values()) + 0.01) for each in (first, second))


def _negates(text: str) -> bool:
    return regex_of("concepts", "negation").search(fold(text)) is not None or _shows("bans", fold(text))


def stays_here(text: str) -> bool:
    return regex_of("quotes", "stays_here").search(fold(text)) is not None


def relation(old: str, new: str) -> Literal["repeats", "replaces", "disputes"] | None:
    old, new = old[:_READ_CHARS], new[:_READ_CHARS]
    first, second = claim_of(fold(old)), claim_of(fold(new))
    if changed_key(first, second):
        return None if second.is_qualified or second.others != first.others else "replaces"
    before, after = _subject(old), _subject(new)
    opposed, share = _negates(old) != _negates(new), _shares(before, after)[0]
    if list(before.terms) == list(after.terms) and not opposed:
        hinges = regex_of("changes", "hinges").findall
        return "repeats" if hinges(first.text.lower()) == hinges(second.text.lower()) else "disputes"
    # "Tabs, not spaces" and "spaces, not tabs" have the same words.
    reversed_choice = before.terms.keys() == after.terms.keys() and _shows("chooses", second.text)
    if (opposed and share >= _SAME_SUBJECT) or reversed_choice:
        return "replaces"
    return "disputes" if opposed and share >= _LIKE_SUBJECT else None


def may_lift(message: str) -> bool:
    folded = fold(message[:_READ_CHARS])
    return any(_shows(name, folded) for name in ("lifts", "lifts_the_last", "overturns", "cancels_a_reminder"))


def is_passing(message: str) -> bool:
    """True for an exception or a stopgap, which a later session must not take for an order."""
    folded = fold(message[:_READ_CHARS])
    for_now = regex_of("statements", "cues.for_now").search(folded) and _shows("bans", folded)
    return bool(for_now) or (_shows("this_once", folded) and _shows("permits", folded)) or lifts_the_last(message)


def cancelled(message: str, reminders: Sequence[str]) -> int | None:
    """The place of the reminder that the message calls off: the one that it names, or else the first."""
    folded = fold(message[:_READ_CHARS])
    if not reminders or not _shows("cancels_a_reminder", folded):
        return None
    named = _subject(regex_of("changes", "reminder_words").sub(" ", folded))
    shared = [shared_weight(named, _subject(text)) for text in reminders]
    return shared.index(max(shared)) if max(shared) >= min(sum(named.terms.values()) - 0.3, 0.4) else None


def lifts_only_part(rule: str, message: str) -> bool:
    """True for "you can push to main now" after "don't commit secrets or push to main"."""
    held = _subject(rule)
    return _shows("compound", fold(rule)) and shared_weight(held, _subject(message)) < 0.8 * sum(held.terms.values())


def lifts_the_last(message: str) -> bool:
    return _shows("lifts_the_last", fold(message[:_READ_CHARS]))


def lifted_by(claims: Sequence[Claim], rules: Sequence[str]) -> list[int]:
    """The places of the rules that the claims take back: the one named best, and any named as well."""
    named = [max((_naming(rule, claim) for claim in claims), default=0) for rule in rules]
    return [place for place, share in enumerate(named) if share >= max(_NAMED, max(named) - 0.05)]


def only_lifts(statement: str, rule: str) -> bool:
    """True for "you can push to main from now on", which is no new rule."""
    said = _subject(statement)
    return may_lift(statement) and sum(said.terms.values()) - shared_weight(said, _subject(rule)) < 0.9


def _naming(rule: str, claim: Claim) -> float:
    if regex_of("statements", "supposes").search(claim.text) or claim.others - _subject(rule).others:
        return 0
    parts = [claim.text[start:end] for start, end in clauses(claim.text)]
    if _shows("names_a_rule", claim.text) and _shows("lifts", claim.text) and not _shows("this_once", claim.text):
        lifting = [*parts, claim.text]
    elif regex_of("statements", "cues.for_now").search(claim.text) or _shows("this_once", claim.text):
        return 0
    else:
        lifting = [part for part in parts if _shows("lifts", part) and not _renews(rule, part)]
    return max((_weighed(_shares(_subject(rule), _subject(part))) for part in lifting), default=0)


def _weighed(shares: list[float]) -> float:
    return (shares[0] + 2 * shares[1]) / 3


def _renews(rule: str, part: str) -> bool:
    """True for "don't use emoji anymore" after "no emoji", and for a permission after a rule that forbids nothing."""
    if _shows("bans", part):
        halves = (rule[start:end] for start, end in clauses(rule))
        return _negates(max(halves, key=lambda half: shared_weight(_subject(half), _subject(part))))
    return not _negates(part) and not _negates(rule) and not _shows("names_a_rule", part) and "stop" not in part.lower()
