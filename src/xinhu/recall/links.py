"""What a hit points to: the rare words in it, and the other memories that hold them."""

import re

import numpy as np
from sqlalchemy import Connection

from xinhu.index.index import NO_SLOT, Index
from xinhu.index.vectors import cosines
from xinhu.language.script import CJK, fold
from xinhu.language.terms import hash_terms, is_stop_word, terms_of
from xinhu.recall.candidates import Eligible
from xinhu.recall.cues import Cues
from xinhu.recall.hits import Entry
from xinhu.recall.ranking import Ranked
from xinhu.store import links

_WORD = re.compile(rf"[{CJK}]+|[^\W{CJK}][^\s{CJK},;:!?\"()]*[^\W{CJK}]")
_PROBE_WORDS = 4
_LONGEST_WORD = 24
# A term in more memories than this joins too many things to be a link.
_RARE = 12
_LEAST_COSINE = 0.1
_HOP_LOSS = 0.75


def probe(text: str, index: Index, cues: Cues) -> str:
    """The most distinctive words of a near miss that the query lacks: something to ask again with."""
    spaced = "".join(" " if not letter.isascii() and is_stop_word(letter) else letter for letter in fold(text))
    unasked = {word: _unasked(word, cues) for word in dict.fromkeys(_WORD.findall(spaced))}
    hashes = list(set().union(*unasked.values()))
    frequency = dict(zip(hashes, index.postings.frequency(np.array(hashes, np.uint32)).tolist(), strict=True))
    rarity = {
        word[:_LONGEST_WORD]: min(frequency[term] for term in terms) + 1 / len(word)
        for word, terms in unasked.items()
        if terms
    }
    best = sorted(rarity, key=rarity.__getitem__)[:_PROBE_WORDS]
    return " ".join(word for word in rarity if word in best)


def hop(connection: Connection, origin: Entry, index: Index, cues: Cues, eligible: Eligible) -> Ranked | None:
    return _by_rare_words(origin.ranked, origin.hit.text, index, cues, eligible) or _by_dream(
        connection, origin.ranked, index, eligible
    )


def _by_dream(connection: Connection, origin: Ranked, index: Index, eligible: Eligible) -> Ranked | None:
    linked = links.of(connection, origin.key)
    for key in sorted(linked, key=lambda key: -linked[key]):
        slots = index.slots_of([key])
        if slots[0] != NO_SLOT and eligible(slots)[0]:
            why = {"linked in sleep": linked[key]}
            return Ranked(key, int(slots[0]), 0, linked[key], origin.confidence * linked[key], why)
    return None


def _by_rare_words(origin: Ranked, text: str, index: Index, cues: Cues, eligible: Eligible) -> Ranked | None:
    """The memory, from another session, that shares rare words with a hit and is nearest to the query."""
    hashes = np.array(sorted(_unasked(text, cues)), np.uint32)
    hashes = hashes[index.postings.frequency(hashes) <= _RARE]
    matches = index.postings.match(hashes, _RARE * len(hashes))
    owners = index.owner.values[matches.passage]
    usable = eligible(owners) & (index.session.values[owners] != index.session.values[origin.slot])
    if cues.vector is None or not usable.any():
        return None
    passages, place = np.unique(matches.passage[usable], return_inverse=True)
    link = np.minimum(np.bincount(place, 2 / matches.frequency[matches.term[usable]]), 1) / 2
    meaning = cosines(index.vectors.rows(passages), cues.vector)
    best = int((link + meaning - 10 * (meaning < _LEAST_COSINE)).argmax())
    if meaning[best] < _LEAST_COSINE:
        return None
    slot = int(index.owner.values[passages[best]])
    why = {"linked": round(float(link[best]), 3), "meaning": round(float(meaning[best]), 3)}
    passage = int(passages[best] - index.first_passage.values[slot])
    return Ranked(int(index.key.values[slot]), slot, passage, sum(why.values()), origin.confidence * _HOP_LOSS, why)


def _unasked(text: str, cues: Cues) -> set[int]:
    return set(hash_terms(term for term in terms_of(text) if len(term) > 1)).difference(cues.terms.hashes.tolist())
