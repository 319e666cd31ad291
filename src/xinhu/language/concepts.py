"""The words that say what a text is about, and sparse codes made of them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

from xinhu.language.rarity import rarities
from xinhu.language.script import CJK, fold
from xinhu.language.terms import is_stop_word, terms_of
from xinhu.language.traits import is_filler
from xinhu.language.wordlists import regex_of, words_of

_PIECE = re.compile(rf"([{CJK}]+)|([^\W{CJK}](?:[^\s{CJK},;:!?\"()\[\]]*[^\W{CJK}])?)")
_TOKEN = re.compile(rf"[{CJK}]|[^\s{CJK}]+")
_TRIMMINGS = frozenset(words_of("concepts", "trimmings"))
_VAGUE = frozenset(terms_of(" ".join(words_of("concepts", "vague"))))
_READ_CHARS = 1000
_LONGEST_WORD = 30
_LEAST_RARITY = 0.62
_WINNERS = 8


def concepts_of(text: str) -> dict[str, float]:
    """Nouns, verbs, names and identifiers as they are spelt, in order, each with its rarity."""
    # Its dictionary takes 30 MB, which a process that only recalls need not pay.
    import rjieba

    words: list[str] = []
    for run, word in _PIECE.findall(fold(text[:_READ_CHARS])):
        words += [part for part, tag in rjieba.tag(run) if tag[0] in "nvjlx"] if run else [word]
    plausible = (word for word in words if 1 < len(word) <= _LONGEST_WORD and not word[0].isdigit())
    heads = {
        word: head for word in plausible if (head := head_term(word)) and head not in _VAGUE and not is_filler(word)
    }
    rarity = rarities(list(heads.values()))
    return {word: rarity[head] for word, head in heads.items() if rarity[head] >= _LEAST_RARITY}


def head_term(word: str) -> str | None:
    """The one term by which an index finds the word."""
    terms = terms_of(word)
    return next((term for term in terms if len(term) > 1 and not is_stop_word(term)), None)


def main_concepts(texts: Iterable[str], most: int, *, in_at_least: int = 1) -> list[str]:
    """Those that most of the texts hold, the rarer first."""
    counts, weights, spelt = Counter[str | None](), Counter[str | None](), dict[str | None, str]()
    for text in texts:
        found = {head_term(word): (word, rarity) for word, rarity in concepts_of(text).items()}
        for head, (word, rarity) in found.items():
            counts[head] += 1
            weights[head] = round(100 * rarity) + min(len(word), 8)
            spelt.setdefault(head, word)
    common = (head for head in spelt if counts[head] >= in_at_least)
    chosen = sorted(common, key=lambda head: (-counts[head], -weights[head]))[:most]
    return [word for head, word in spelt.items() if head in chosen]


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case, spacing, punctuation, script and articles."""
    tokens = (token.strip(".,;:!?。、") for token in _TOKEN.findall(fold(text).casefold()))
    kept = [token for token in tokens if token and token not in _TRIMMINGS]
    return hashlib.sha256(" ".join(kept or [text]).encode()).hexdigest()[:24]


def sparse_code(text: str) -> frozenset[str]:
    """k-winners-take-all: the few rarest terms, with every number and any negation.

    Dense vectors of "port 8080" and "port 8081" are nearly equal. Their codes are not.
    """
    folded = fold(text[:_READ_CHARS])
    terms = list(dict.fromkeys(terms_of(folded)))
    rarity = rarities(terms)
    numbers = (term for term in terms if any(map(str.isdigit, term)))
    negation = ["not"] if regex_of("concepts", "negation").search(folded) else []
    return frozenset([*sorted(terms, key=lambda term: -rarity[term])[:_WINNERS], *numbers, *negation])


def restates(old: str, new: str) -> bool:
    """True when the new text has all of the old one's code, and no other number or negation."""
    code, said = sparse_code(old), sparse_code(new)
    marks = {term for term in said if term == "not" or any(map(str.isdigit, term))}
    return len(code) > 1 and marks <= code <= marks.union(terms_of(new[:_READ_CHARS]))
