"""Whom a query asks about."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np

from xinhu.index.index import Index
from xinhu.language.names import GREETED, INTRODUCED
from xinhu.language.script import CJK
from xinhu.language.terms import hash_terms, is_stop_word, terms_of
from xinhu.language.traits import is_filler

_WORD = re.compile(rf"([^\W\d_{CJK}]{{2,}})(?:'s)?|([{CJK}]{{2,}})")
_CJK_NAME_LENGTHS = (4, 3, 2)
_SHORTEST_STEM = 4
_MOST_GUESSES = 6
_FEWEST_GREETINGS = 2
_USES_READ = 2000


@dataclass(frozen=True, slots=True)
class Mention:
    span: tuple[int, int]
    speakers: set[int]


def find_mentions(text: str, index: Index) -> list[Mention]:
    """The speakers named in a folded text, in order: whole, in part, shortened, or as the chat calls them."""
    mentions: list[Mention] = []
    guesses: dict[str, tuple[int, int]] = {}
    for found in _WORD.finditer(text):
        if found[2]:
            mentions += _in_run(found, index)
            if found.start() == 0:
                guesses |= {found[2][:length]: (0, length) for length in (3, 2) if length <= len(found[2])}
            continue
        word, capital = found[1].lower(), found[1][0].isupper()
        if is_stop_word(word) and not (capital and found.start()):
            continue
        if speakers := index.speakers.by_form.get(word) or (capital and _shortened(word, index)):
            mentions.append(Mention(found.span(), speakers))
        elif capital and len(guesses) < _MOST_GUESSES:
            guesses.setdefault(word, found.span())
    return mentions or (_as_used(guesses, index) if guesses else [])


def _in_run(run: re.Match[str], index: Index) -> list[Mention]:
    forms, mentions, start = index.speakers.by_form, [], run.start()
    while forms and start < run.end():
        ends = (start + length for length in _CJK_NAME_LENGTHS if start + length <= run.end())
        end = next((end for end in ends if run.string[start:end] in forms), None)
        if end:
            mentions.append(Mention((start, end), forms[run.string[start:end]]))
        start = end or start + 1
    return mentions


def _shortened(word: str, index: Index) -> set[int] | None:
    """Mel for Melanie, Benny for Benjamin, or Melanie for one who is labelled Mel."""
    speakers = index.speakers
    stem = re.sub(r"(.)\1?(?:y|ie|s)$", r"\1", word)
    longer = (speakers.by_form.get(word[:length]) for length in range(_SHORTEST_STEM, len(word)))
    shorter = (speakers.by_prefix.get(start) for start in (word, stem) if start == word or len(start) > 2)
    return next(filter(None, chain(shorter, longer)), None)


def _as_used(guesses: dict[str, tuple[int, int]], index: Index) -> list[Mention]:
    """A name is the speaker's who introduced themselves by it, or who keeps being addressed by it."""
    uses = [(INTRODUCED + name, GREETED + name, *[*terms_of(name), name][:1]) for name in guesses]
    terms = np.array(hash_terms(term for kinds in uses for term in kinds), np.uint32).reshape(-1, 3)
    frequency = index.postings.frequency(terms.ravel()).reshape(-1, 3)
    for (name, span), kinds, counts in zip(guesses.items(), terms, frequency.tolist(), strict=True):
        # A nickname nearly always keeps the first letter. Without that, only a greeting shows that a word is one.
        alike = index.speakers.by_prefix.get(name[0], set()) if name.isascii() else set()
        if not (counts[0] or counts[1] or (alike and counts[2])) or is_filler(name):
            continue
        matches = index.postings.match(kinds, _USES_READ)
        slots = index.owner.values[matches.passage]
        introduced, greeted, used = (slots[(matches.term == kind) & index.active.values[slots]] for kind in range(3))
        votes = Counter(index.speaker.values[introduced].tolist() * _FEWEST_GREETINGS + _addressees(greeted, index))
        if not votes:
            votes.update(_addressees(used[-_USES_READ:], index))
            votes = votes if votes.keys() <= alike and votes.total() > _FEWEST_GREETINGS else Counter()
        for speaker, count in votes.most_common(1):
            if count >= max(_FEWEST_GREETINGS - (speaker in alike), 0.75 * votes.total()):
                return [Mention(span, {speaker})]
    return []


def _addressees(slots: np.ndarray, index: Index) -> list[int]:
    """For each message, the next other speaker, if one speaks soon."""
    own, found = index.speaker.values[slots], []
    for _ in range(4):
        slots = index.after.values[slots]
        other = index.speaker.values[slots] != own
        found += index.speaker.values[slots[other]].tolist()
        slots, own = slots[~other], own[~other]
    return found
