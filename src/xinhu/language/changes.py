"""Whether a later statement replaces an earlier one."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from typing import Literal

from xinhu.language.concepts import restates
from xinhu.language.own_words import GAP, clauses, own_sentences
from xinhu.language.rarity import rarities
from xinhu.language.script import CJK, fold, weight
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.traits import is_filler, is_question
from xinhu.language.weights import Features, saved, weigh
from xinhu.language.wordlists import regex_of, regexes_of

_CUES, _KEYS, _VALUES = (regexes_of("changes", name) for name in ("cues", "keys", "values"))
_TELLS_OF_CHANGE = frozenset({"now", "changed", "ended", "corrects", "new"})
_RULES_OUT_CHANGE = frozenset({"adds", "stays", "for_a_while", "unreal", "long_ago"})
_TOKEN = re.compile(rf"[{CJK}]|[^\W\d_{CJK}]+")
_SHORT, _ONE_FACT = 220, 130
_MOST_CLAIMS = 12
_REPLACES, _GIVEN_UP, _DISPUTES = 1.5, 0, 0.7
_LEAST_SHARED = 0.5
# Reconsolidation: what was just recalled gives way to less.
_LABILITY = 1.5


@dataclass(frozen=True, slots=True)
class Claim:
    """What a short message says, or one sentence of a long one."""

    text: str
    terms: dict[str, float]
    """In order, each weighed by its rarity."""
    cues: frozenset[str]
    keys: dict[str, str]
    values: dict[str, set[str]]
    others: set[str]
    given_up: set[str]
    """The terms of what it names as left behind."""

    @property
    def tells_of_change(self) -> bool:
        return bool(self.cues & _TELLS_OF_CHANGE)

    @property
    def is_qualified(self) -> bool:
        return bool(self.cues & _RULES_OUT_CHANGE)


def claims_in(message: str) -> list[Claim]:
    told = [part for sentence in own_sentences(message) if GAP not in sentence and (part := _told(fold(sentence)))]
    if regex_of("statements", "jokes").search(" ".join(told)):
        return []
    return list(map(claim_of, [" ".join(told)] if told and weight(" ".join(told)) <= _SHORT else told[:_MOST_CLAIMS]))


def _told(sentence: str) -> str:
    if is_question(sentence):
        sentence = sentence[: clauses(sentence)[-1][0]]
    return "" if is_filler(sentence) else sentence.strip()


@lru_cache(maxsize=512)
def claim_of(folded: str) -> Claim:
    rarity = rarities(list(dict.fromkeys(terms_of(folded))))
    keys = {name: found for name, pattern in _KEYS.items() if (found := pattern.search(folded))}
    return Claim(
        folded,
        {term: value**2 * (1 if is_whole_word(term) else 0.25) for term, value in rarity.items()},
        frozenset(name for name, pattern in _CUES.items() if pattern.search(folded)),
        {name: next(filter(None, found.groups())).casefold().strip() for name, found in keys.items()},
        {name: {value.strip().casefold() for value in pattern.findall(folded)} for name, pattern in _VALUES.items()},
        {word.casefold() for word in regex_of("changes", "others").findall(folded)},
        set(terms_of(" ".join(map(" ".join, regex_of("changes", "gives_up").findall(folded))))),
    )


def shared_weight(old: Claim, new: Claim) -> float:
    return sum(value for term, value in old.terms.items() if term in new.terms)


def changed_key(old: Claim, new: Claim) -> bool:
    """True when both give a fact that has one value at a time, and the values differ."""
    return any(not _alike(value, new.keys[name]) for name, value in old.keys.items() if name in new.keys)


def gives_up(old: Claim, new: Claim) -> bool:
    """True when most of what the new claim leaves behind is in the old one, which has not left it already."""
    named = {term: new.terms.get(term, 0) for term in new.given_up - old.given_up}
    return sum(value for term, value in named.items() if term in old.terms) >= max(_LEAST_SHARED, sum(named.values()) / 2)


def _alike(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)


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
        "other value": float(_other_value(old, new)),
        **({} if cosine is None else {"cosine": cosine, "far": max(0.3 - cosine, 0) * 4}),
    }
    return {
        "bias": 1,
        "strangers": float(shared < 0.3),
        "restates": float(restates(old.text, new.text)),
        "someone else": float(bool(new.others - old.others)),
        "no longer about them": float(bool(old.others - new.others)),
        "qualified": float(_qualifies(old, new)),
        "old is long": float(weight(old.text) > _ONE_FACT),
        "new is long": float(weight(new.text) > _ONE_FACT),
        **relation,
        **{f"other {name}": 1.0 for name in _VALUES if old.values[name] and new.values[name] - old.values[name]},
        **{f"same {name}": 1.0 for name in _VALUES if old.values[name] and old.values[name] <= new.values[name]},
        **{f"lost {name}": 1.0 for name in _VALUES if old.values[name] and not new.values[name]},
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


def _other_value(old: Claim, new: Claim) -> bool:
    return any(old.values[name] and new.values[name] - old.values[name] for name in _VALUES)


def _share(old: Claim, terms: list[str], new: Claim) -> float:
    return sum(old.terms[term] for term in terms if term in new.terms) / (sum(map(old.terms.__getitem__, terms)) + 0.1)


def _opening(claim: Claim) -> str | None:
    return next(iter(claim.terms), None)


def _qualifies(old: Claim, new: Claim) -> bool:
    """True for "the staging port" after "the prod port": the words that they share follow different ones."""
    return all(
        _opening(one) not in other.terms and any(term in other.terms for term in list(one.terms)[1:4])
        for one, other in ((old, new), (new, old))
    )


def log_odds(old: Claim, new: Claim, cosine: float | None) -> float:
    """That the old claim is no longer true."""
    return weigh(saved("changes")["by words" if cosine is None else "by meaning"], features_of(old, new, cosine))


def features_given(
    question: Claim, old: Claim, new: Claim, between: float | None, to_old: float | None, to_new: float | None
) -> Features:
    """That the new claim, and no longer the old, answers the question. The numbers are cosines."""
    asked = sum(question.terms.values()) + 0.1
    only_old = sum(value for term, value in question.terms.items() if term in old.terms and term not in new.terms)
    features = {
        "bias": 1,
        "odds": max(log_odds(old, new, between), -8) / 2,
        "announces": weigh(saved("changes")["manner"], manner_of(new)) / 3,
        "shares": math.log1p(shared_weight(old, new)),
        "other qualifier": float(_qualifies(old, new)),
        "other matter": sum(value for term, value in new.terms.items() if term not in old.terms | question.terms) / 4,
        "new has its words": shared_weight(question, new) / asked,
        "only old has its words": only_old / asked,
        "tells of change": float(new.tells_of_change),
        "qualified": float(new.is_qualified),
        "someone else": float(bool(new.others - old.others - question.others)),
        "strangers": float(shared_weight(old, new) + shared_weight(question, new) < 0.3),
    }
    if between is None or to_old is None or to_new is None:
        return features
    return features | {"between": 2 * between, "to old": 2 * to_old, "to new": 2 * to_new}


def relation(
    old: Claim, new: Claim, cosine: float | None, *, just_recalled: bool = False
) -> Literal["replaces", "disputes"] | None:
    """Only plain words of change, or a new value of a single-valued fact, can retire anything."""
    is_plain = not new.is_qualified and new.others <= old.others
    if changed_key(old, new) and is_plain and new.others == old.others:
        return "replaces"
    odds = log_odds(old, new, cosine) + _LABILITY * (just_recalled and new.tells_of_change)
    needed = _GIVEN_UP if gives_up(old, new) and not _qualifies(old, new) else _REPLACES
    if odds >= needed and is_plain and new.tells_of_change and shared_weight(old, new) >= _LEAST_SHARED:
        return "replaces"
    has_a_sign = new.tells_of_change or _other_value(old, new)
    return "disputes" if odds >= _DISPUTES and has_a_sign and not new.is_qualified else None


def outdated_part(old: Claim, new: Claim) -> str:
    """Of "I work at Larkspur and I'm allergic to nuts", the clause that the new claim bears on."""
    parts = [claim_of(old.text[start:end]) for start, end in clauses(old.text)]
    return max(parts, key=lambda part: _in_common((part, new))).text


def closest(message: str, claims: Sequence[Claim]) -> tuple[Claim, Claim] | None:
    """The message's claim and the one of `claims` that have most in common."""
    return max(product(claims_in(message), claims), key=_in_common, default=None)


def _in_common(pair: tuple[Claim, Claim]) -> tuple[bool, float]:
    return bool(pair[0].keys.keys() & pair[1].keys.keys()), shared_weight(*pair)
