"""What sort of utterance a text is, whatever its subject."""

import re
from enum import IntFlag

from xinhu.language.passages import sentences
from xinhu.language.script import fold
from xinhu.language.terms import terms_of
from xinhu.language.wordlists import pattern_of, words_of


class Trait(IntFlag):
    FILLER = 1
    ASKS = 2
    ONLY_ASKS = 4
    FIRST_PERSON = 8


def _compile(key: str) -> re.Pattern[str]:
    return re.compile(pattern_of("words", key), re.IGNORECASE | re.VERBOSE)


_QUESTION = _compile("question")
_FIRST_PERSON = _compile("first_person")
_HEARTBEAT = _compile("heartbeat")
_FILLER_TERMS = frozenset(terms_of(" ".join(words_of("words", "filler"))))
_FILLER_PHRASE = re.compile(
    "|".join(sorted((word for word in words_of("words", "filler") if not word.isascii()), key=len, reverse=True))
)
_CLAUSE_END = re.compile(r"[,，;]")
_LONGEST_FILLER = 120
_LONGEST_BARE_QUESTION = 300


def traits_of(text: str) -> Trait:
    text = fold(text).strip()
    traits = Trait(0)
    if is_filler(text):
        traits |= Trait.FILLER
    if _FIRST_PERSON.search(text):
        traits |= Trait.FIRST_PERSON
    ending = text[-_LONGEST_BARE_QUESTION:]
    parts = [ending[start:end] for start, end in sentences(ending)]
    if parts and is_question(parts[-1]):
        traits |= Trait.ASKS
        if ending == text and not any(map(_tells, parts)):
            traits |= Trait.ONLY_ASKS
    return traits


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
