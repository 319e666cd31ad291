"""What sort of utterance a text is, whatever its subject."""

import re
from enum import IntFlag

from xinhu.language.dates import mentions_time
from xinhu.language.passages import sentences
from xinhu.language.script import fold, language_of
from xinhu.language.terms import terms_of
from xinhu.language.wordlists import regex_of, unspaced_of, words_of


class Trait(IntFlag):
    FILLER = 1
    ASKS = 2
    ONLY_ASKS = 4
    FIRST_PERSON = 8
    SECOND_PERSON = 16
    SETTLES = 32
    CHANGES = 64
    PAST = 128
    CODE = 256
    TIME = 512
    INSTRUCTS = 1024
    CHINESE = 2048


_QUESTION = regex_of("words", "question")
_MARKERS = {
    trait: regex_of("words", str(trait.name).lower())
    for trait in Trait
    if trait not in Trait.FILLER | Trait.ASKS | Trait.ONLY_ASKS | Trait.TIME | Trait.CHINESE
}
_HEARTBEAT = regex_of("words", "heartbeat")
_FILLER_TERMS = frozenset(terms_of(" ".join(words_of("words", "filler"))))
_FILLER_PHRASE = unspaced_of("words", "filler")
_CLAUSE_END = re.compile(r"[,，;]")
_LONGEST_FILLER = 120
# Further in, a long text has every marker, and they say nothing of it.
_MARKED_CHARS = 600
_LONGEST_BARE_QUESTION = 300


def traits_of(text: str) -> Trait:
    text = fold(text).strip()
    traits = Trait(0)
    if is_filler(text):
        traits |= Trait.FILLER
    if language_of(text[:_MARKED_CHARS]) == "zh":
        traits |= Trait.CHINESE
    if mentions_time(text[:_MARKED_CHARS]):
        traits |= Trait.TIME
    for trait, marker in _MARKERS.items():
        if marker.search(text, 0, _MARKED_CHARS):
            traits |= trait
    ending = text[-_LONGEST_BARE_QUESTION:]
    parts = [ending[start:end] for start, end in sentences(ending)]
    if parts and is_question(parts[-1]):
        traits |= Trait.ASKS
        if ending == text and not any(map(_tells, parts)):
            traits |= Trait.ONLY_ASKS
    return traits


def has_marker(trait: Trait, folded: str) -> bool:
    return _MARKERS[trait].search(folded) is not None


def is_filler(text: str) -> bool:
    """True for acknowledgements, greetings and heartbeats, which carry nothing to remember or to look up."""
    if _HEARTBEAT.search(text[:2000]):
        return True
    if len(text) > _LONGEST_FILLER:
        return False
    terms = terms_of(_FILLER_PHRASE.sub(" ", fold(text)))
    return all(term in _FILLER_TERMS or (term.isdigit() and len(term) < 3) for term in terms)


def is_question(sentence: str) -> bool:
    return _QUESTION.search(fold(sentence).strip()) is not None


def _tells(sentence: str) -> bool:
    """A question can carry a statement before it: "I'm allergic to shrimp, what should I order?"."""
    if not is_question(sentence):
        return not is_filler(sentence)
    *before, _ = _CLAUSE_END.split(sentence)
    return any(len(terms_of(clause)) > 1 and not is_filler(clause) for clause in before)
