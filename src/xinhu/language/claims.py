"""What a message states, with the cues, keys and values by which it can be set beside another."""

import re
from dataclasses import dataclass
from functools import lru_cache

from xinhu.language.homes import moves_no_home
from xinhu.language.own_words import GAP, clauses, own_sentences
from xinhu.language.rarity import rarities
from xinhu.language.script import fold, weight
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.traits import is_filler, is_question
from xinhu.language.wordlists import regex_of, regexes_of

_CUES, _KEYS, _VALUES = (regexes_of("changes", name) for name in ("cues", "keys", "values"))
_TELLS_OF_CHANGE = frozenset({"now", "changed", "to_new", "ended", "corrects", "new"})
_RULES_OUT_CHANGE = frozenset({"adds", "stays", "for_a_while", "unreal", "long_ago"})
_TITLE = re.compile("《[^《》]*》")
_SHORT = 220
_MOST_CLAIMS = 12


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
    sentence = _TITLE.sub(" ", sentence)
    if is_question(sentence):
        sentence = sentence[: clauses(sentence)[-1][0]]
    return "" if is_filler(sentence) else sentence.strip()


@lru_cache(maxsize=512)
def claim_of(folded: str) -> Claim:
    rarity = rarities(list(dict.fromkeys(terms_of(folded))))
    keys = {name: found for name, pattern in _KEYS.items() if (found := pattern.search(folded))}
    if "home" in keys and moves_no_home(folded):
        del keys["home"]
    if not keys.keys().isdisjoint(("name", "nickname")) and regex_of("statements", "summons").search(folded):
        keys = {name: found for name, found in keys.items() if name not in ("name", "nickname")}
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
