"""Whether a later statement replaces an earlier one."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise, product
from typing import Literal, NamedTuple

from xinhu.language.claims import Claim, claim_of, claims_in, shared_weight
from xinhu.language.concepts import restates
from xinhu.language.frames import LEAST_SHARED, changed_key, gives_up, other_subject, other_value, qualifies, refills
from xinhu.language.own_words import clauses
from xinhu.language.script import CJK, weight
from xinhu.language.weights import Features, saved, weigh
from xinhu.language.wordlists import regex_of

_TOKEN = re.compile(rf"[{CJK}]|[^\W\d_{CJK}]+")
_ONE_FACT = 130
_RELATED = 0.35
# The fitted log odds that it takes, by itself and where the form of the two already says so.
_REPLACES, _DISPUTES, _IN_FORM, _DISPUTES_IN_FORM = 3.5, 1, -1, -3
# Reconsolidation: what was just recalled gives way to less.
_LABILITY = 1.5


class Cosines(NamedTuple):
    """Between two claims, and of a question to each."""

    between: float
    to_old: float
    to_new: float


def features_of(old: Claim, new: Claim, cosine: float | None) -> Features:
    shared, old_terms = shared_weight(old, new), list(old.terms)
    halves = old_terms[: len(old_terms) // 2 + 1], old_terms[len(old_terms) // 2 :]
    relation = {
        "shares": math.log1p(shared),
        "share of old": shared / (sum(old.terms.values()) + 0.1),
        "share of new": shared / (sum(new.terms.values()) + 0.1),
        "same subject": _share(old, halves[0], new),
        "same value": _share(old, halves[1], new),
        "same opening": float(_opening(old) == _opening(new)),
        "other key value": float(changed_key(old, new)),
        "gives it up": float(gives_up(old, new)),
        "refills": float(refills(old, new)),
        "other value": float(other_value(old, new)),
        **({} if cosine is None else {"cosine": cosine, "far": max(0.3 - cosine, 0) * 4}),
    }
    return {
        "bias": 1,
        "strangers": float(shared < 0.3),
        "restates": float(restates(old.text, new.text)),
        "someone else": float(bool(new.others - old.others)),
        "no longer about them": float(bool(old.others - new.others)),
        "qualified": float(qualifies(old, new)),
        "old is long": float(weight(old.text) > _ONE_FACT),
        "new is long": float(weight(new.text) > _ONE_FACT),
        **relation,
        **{f"other {name}": 1.0 for name in old.values if old.values[name] and new.values[name] - old.values[name]},
        **{f"same {name}": 1.0 for name in old.values if old.values[name] and old.values[name] <= new.values[name]},
        **{f"lost {name}": 1.0 for name in old.values if old.values[name] and not new.values[name]},
        **dict.fromkeys(new.cues, 1.0),
        **{f"old {cue}": 0.7 for cue in old.cues},
        **{f"{cue} & {name}": 0.6 * relation[name] for cue, name in product(new.cues, relation)},
        **_wording(new, leaving_out=set(_TOKEN.findall(old.text.lower()))),
    }


def manner_of(claim: Claim) -> Features:
    """That a claim announces a change, of whatever."""
    return {"bias": 1.0, **dict.fromkeys(claim.cues, 1.0), **_wording(claim, set())}


def _wording(claim: Claim, leaving_out: set[str]) -> Features:
    tokens = _TOKEN.findall(claim.text.lower().replace("'", ""))
    grams = {*tokens, *map(" ".join, pairwise(tokens))} - leaving_out
    return {f"'{gram}": 2 / math.sqrt(len(grams) + 8) for gram in grams}


def _share(old: Claim, terms: list[str], new: Claim) -> float:
    return sum(old.terms[term] for term in terms if term in new.terms) / (sum(map(old.terms.__getitem__, terms)) + 0.1)


def _opening(claim: Claim) -> str | None:
    return next(iter(claim.terms), None)


def log_odds(old: Claim, new: Claim, cosine: float | None) -> float:
    """That the old claim is no longer true."""
    return weigh(saved("changes")["by words" if cosine is None else "by meaning"], features_of(old, new, cosine))


def features_given(question: Claim, old: Claim, new: Claim, alike: Cosines | None) -> Features:
    """That the new claim, and no longer the old, answers the question."""
    asked = sum(question.terms.values()) + 0.1
    only_old = sum(value for term, value in question.terms.items() if term in old.terms and term not in new.terms)
    features = {
        "bias": 1,
        "odds": max(log_odds(old, new, alike.between if alike else None), -8) / 2,
        "announces": weigh(saved("changes")["manner"], manner_of(new)) / 3,
        "shares": math.log1p(shared_weight(old, new)),
        "in form": float(refills(old, new) or gives_up(old, new)),
        "other qualifier": float(other_subject(old, new)),
        "other matter": sum(value for term, value in new.terms.items() if term not in old.terms | question.terms) / 4,
        "new has its words": shared_weight(question, new) / asked,
        "only old has its words": only_old / asked,
        "tells of change": float(new.tells_of_change),
        "qualified": float(new.is_qualified),
        "someone else": float(bool(new.others - old.others - question.others)),
        "strangers": float(shared_weight(old, new) + shared_weight(question, new) < 0.3),
    }
    if alike is None:
        return features
    return features | {"between": 2 * alike.between, "to old": 2 * alike.to_old, "to new": 2 * alike.to_new}


def relation(
    old: Claim, new: Claim, cosine: float | None, *, just_recalled: bool = False
) -> Literal["replaces", "disputes"] | None:
    """Only plain words of change, or a new value of a single-valued fact, can retire anything."""
    if new.is_qualified or not new.others <= old.others:
        return None
    if changed_key(old, new) and new.others == old.others:
        return "replaces"
    if not (new.tells_of_change or other_value(old, new) or refills(old, new)) or other_subject(old, new):
        return None
    if "ended" in new.cues and regex_of("changes", "bans").search(old.text):
        return None
    if shared_weight(old, new) < _RELATED and (cosine or 0) < _RELATED:
        return None
    odds = log_odds(old, new, cosine) + _LABILITY * bool(just_recalled and new.cues & {"corrects", "to_new"})
    has_form = (refills(old, new) or gives_up(old, new)) and "request" not in old.cues | new.cues
    in_form = has_form and odds >= _IN_FORM
    if new.tells_of_change and (in_form or (odds >= _REPLACES and shared_weight(old, new) >= LEAST_SHARED)):
        return "replaces"
    return (
        "disputes"
        if odds >= _DISPUTES or (in_form or (has_form and new.tells_of_change and odds >= _DISPUTES_IN_FORM))
        else None
    )


def outdated_part(old: Claim, new: Claim) -> str:
    """Of "I work at Larkspur and I'm allergic to nuts", the clause that the new claim bears on."""
    parts = [claim_of(old.text[start:end]) for start, end in clauses(old.text, across_sentences=True)]
    return max(parts, key=lambda part: _in_common((part, new))).text


def closest(message: str, claims: Sequence[Claim]) -> tuple[Claim, Claim] | None:
    """The message's claim and the one of `claims` that have most in common."""
    return max(product(claims_in(message), claims), key=_in_common, default=None)


def _in_common(pair: tuple[Claim, Claim]) -> tuple[bool, float]:
    return bool(pair[0].keys.keys() & pair[1].keys.keys()), shared_weight(*pair)
