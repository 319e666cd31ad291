"""Whether later words choose another way on a rule's subject, without saying that the rule is lifted."""

import re
from itertools import groupby

from xinhu.language.claims import Claim, claim_of
from xinhu.language.frames import gives_up
from xinhu.language.script import CJK, fold, weight
from xinhu.language.terms import terms_of
from xinhu.language.wordlists import regex_of

_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}][^\s{CJK},;:!?]*")
_LONGEST_CHINESE_VALUE = 4
_LONGEST = 200


def _shows(name: str, folded: str) -> bool:
    return regex_of("changes", name).search(folded) is not None


def overturns(claim: Claim, rule: str) -> bool:
    """It names the rule's value as given up, or says the rule again with another value in its place."""
    held = fold(rule)
    if max(weight(held), weight(claim.text)) > _LONGEST or not _shows("overturns", claim.text) or _shows("bans", held):
        return False
    if claim.others or claim.cues & {"unreal", "for_a_while", "long_ago"} or _shows("of_one_case", claim.text):
        return False
    if gives_up(claim_of(held), claim):
        return True
    old, new = _words(held), _words(claim.text)
    dropped, added = _runs(old, new), _runs(new, old)
    is_replaced = len(dropped) == 1 or (not dropped and _shows("regrets", claim.text))
    if not is_replaced or len(added) != 1 or not all(map(_is_a_value, [*dropped, *added])):
        return False
    shares_a_subject = weight("".join({term for term, _ in old} & {term for term, _ in new})) > 3
    return shares_a_subject and _shows("before_a_value", claim.text[: added[0][0][1]])


def _words(text: str) -> list[tuple[str, int]]:
    """Each word of substance or Chinese character, with where it starts. An empty one stands for words of choosing."""
    for name in ("choice_words", "rule_words"):
        text = regex_of("changes", name).sub(lambda found: "\0" * len(found[0]), text)
    words = [
        (terms[0], found.start()) for found in _TOKEN.finditer(text.replace("\0", " ")) if (terms := terms_of(found[0]))
    ]
    return sorted([*words, *(("", found.start()) for found in re.finditer("\0+", text))], key=lambda word: word[1])


def _runs(words: list[tuple[str, int]], others: list[tuple[str, int]]) -> list[list[tuple[str, int]]]:
    """The stretches of `words` that the others lack."""
    known = {"", *(term for term, _ in others)}
    return [list(run) for is_known, run in groupby(words, key=lambda word: word[0] in known) if not is_known]


def _is_a_value(run: list[tuple[str, int]]) -> bool:
    return len(run) == 1 or (len(run) <= _LONGEST_CHINESE_VALUE and not any(term.isascii() for term, _ in run))
