"""The terms that a text is found by: word stems, identifiers whole and split, CJK unigrams and bigrams."""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

import Stemmer

from xinhu.language.script import CJK, fold
from xinhu.language.wordlists import load, words_of

_LETTER = rf"[^\W_{CJK}]"
_TOKEN = re.compile(rf"([{CJK}]+)|({_LETTER}+(?:(?:[-./']|_+){_LETTER}+)*(?:\+\+|#)?)")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_CLITIC = re.compile(r"(?:n't|'(?:s|m|d|re|ve|ll))$", re.IGNORECASE)
_COMBINING = re.compile("[\u0300-\u036f]")
_STOP_WORDS = frozenset(words_of("words", "stop"))
_BASE_FORMS = {
    form: entry.split(":")[0] for entry in load("words")["irregular"]["en"].split() for form in entry.split(":")[1:]
}
_LONGEST_WORD = 200
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()


def terms_of(text: str) -> list[str]:
    """Every term of `text`, in order and with repeats."""
    terms: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        terms += _run_terms(run) if run else _word_terms(word[:_LONGEST_WORD])
    return terms


def hash_terms(terms: Iterable[str]) -> list[int]:
    """Terms are stored as hashes, so that no vocabulary keeps a word after its memory is erased."""
    return [crc32(term.encode()) for term in terms]


def _run_terms(run: str) -> list[str]:
    bigrams = map(str.__add__, run, run[1:], strict=False)
    return [
        *(character for character in run if character not in _STOP_WORDS),
        *(pair for pair in bigrams if pair not in _STOP_WORDS and not _STOP_WORDS.issuperset(pair)),
    ]


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if word.lower() in _STOP_WORDS:
        return ()
    word = _CLITIC.sub("", _COMBINING.sub("", unicodedata.normalize("NFD", word)))
    whole = word.casefold()
    parts = [part.casefold() for part in _PART.findall(word)]
    if parts == [whole]:
        return () if whole in _STOP_WORDS else (_stem(whole),)
    return (_stem(whole), *(_stem(part) for part in parts if part not in _STOP_WORDS and len(part) > 1))


def stems_of(words: list[str]) -> list[str]:
    with _STEMMER_LOCK:
        return list(_STEMMER.stemWords(words))


def _stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(_BASE_FORMS.get(word, word)))


def is_stop_word(word: str) -> bool:
    return word in _STOP_WORDS


def is_whole_word(term: str) -> bool:
    """False for a lone character, and for a CJK pair with a particle in it, which likely straddles two words."""
    return len(term) > 1 and (term.isascii() or len(term) > 2 or _STOP_WORDS.isdisjoint(term))
