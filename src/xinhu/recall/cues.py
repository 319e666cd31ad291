"""What a query gives to search with."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from xinhu.index.columns import Bools, Floats
from xinhu.index.index import Index
from xinhu.language.dates import Period, asks_when, find_periods
from xinhu.language.encoding.encoder import Encoder, Vectors, quantise
from xinhu.language.passages import passages
from xinhu.language.rarity import rarity_at_large
from xinhu.language.script import CJK, chinese_share, fold, storable
from xinhu.language.terms import hash_terms, is_whole_word, terms_of
from xinhu.language.traits import Trait, has_marker, is_question
from xinhu.language.wordlists import regex_of, unspaced_of, words_of
from xinhu.recall.speakers import find_mentions
from xinhu.recall.spelling import respellings

# Of a longer query, only this much of each end is read.
_END_CHARS = 1500
_MOST_TERMS = 96
_MOST_PERIODS = 4
_RESPELT_WEIGHT = 0.6
# Capitalised inside a sentence, code, quoted, or the label of a line in a transcript.
_NAME = re.compile(
    rf"""(?<=[a-z,]\ )[A-Z][\w-]+ | \b[A-Za-z]+(?:[_.][A-Za-z]|[a-z][A-Z]|\d)\w*
    | `[^`\n]{{1,40}}` | [《“「][^》”」\n]{{1,20}} | ^\W?[\w{CJK}]{{2,12}}(?=\W?:)""",
    re.VERBOSE | re.MULTILINE,
)
_GENERIC_TERMS = frozenset(terms_of(" ".join(words_of("queries", "generic"))))
_GENERIC_PHRASE = unspaced_of("queries", "generic")


@dataclass(frozen=True, slots=True)
class Terms:
    """A query's distinct hashed terms, and for each: how far it is trusted, how often it occurs, and its sort."""

    hashes: NDArray[np.uint32]
    weight: Floats
    repeats: Floats
    is_name: Bools
    is_word: Bools
    is_owned: Bools
    telling: Floats
    """Near one for a word that is uncommon in text at large, whatever it is in this store."""


@dataclass(frozen=True, slots=True)
class Cues:
    text: str
    now: datetime
    terms: Terms
    vector: Vectors | None
    speakers: list[set[int]]
    """Who is named, in order."""
    periods: list[Period]
    only_period: bool
    form: dict[str, float]
    drift: Vectors | None = None
    """Where the session's last turns point."""
    is_borrowed: bool = False
    """The text has its subject from those turns, and is no longer the message alone."""


def read_cues(query: str, now: datetime, index: Index, encoder: Encoder | None) -> Cues:
    if len(query) > 2 * _END_CHARS:
        query = f"{query[:_END_CHARS]}\n{query[-_END_CHARS:]}"
    text = fold(storable(query)).strip()
    periods = find_periods(text, now.date())
    periods = periods if len(periods) <= _MOST_PERIODS else []
    mentions = find_mentions(text, index)
    # A speaker's name is in what others say to them, and a date is in no words at all, so each is a cue of its own.
    subject = _without(text, [period.span for period in periods] + [mention.span for mention in mentions])
    subject = regex_of("queries", "framing").sub("", subject)
    words = terms_of(subject)
    only_period = bool(periods) and _GENERIC_TERMS.issuperset(terms_of(_GENERIC_PHRASE.sub(" ", subject)))
    only_period &= regex_of("queries", "asks_a_particular").search(text) is None
    if not words:
        subject, words = text, terms_of(text)
    return Cues(
        text=text,
        now=now,
        terms=_weigh(subject, words, index),
        vector=_encode(subject, encoder) if encoder and index.vectors.count else None,
        speakers=[mention.speakers for mention in mentions],
        periods=periods,
        only_period=only_period,
        form=_form(text),
    )


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    kept, start = [], 0
    for begin, end in sorted(spans):
        kept.append(text[start:begin])
        start = max(start, end)
    return "".join([*kept, text[start:]])


def _weigh(subject: str, words: list[str], index: Index) -> Terms:
    counts, names = Counter(words), set(terms_of(" ".join(_NAME.findall(subject))))
    owned = set(terms_of(" ".join(map("".join, regex_of("queries", "owned").findall(subject)))))
    distinct = list(counts)
    hashes = np.array(hash_terms(distinct), np.uint32)
    weight = np.ones(len(distinct), np.float32)
    frequency = index.postings.frequency(hashes)
    unknown = {distinct[place] for place in np.flatnonzero(frequency == 0).tolist()}
    for term, respelt in respellings(subject, unknown, index).items():
        if respelt not in hashes:
            hashes[distinct.index(term)], weight[distinct.index(term)] = respelt, _RESPELT_WEIGHT
    # Of too many, the rarest that the store knows.
    kept = np.argsort(np.where(frequency, frequency, np.inf), kind="stable")[:_MOST_TERMS]
    sorts = np.array(
        [(counts[term], term in names, is_whole_word(term), term in owned) for term in distinct], np.float32
    )
    repeats, is_name, is_word, is_owned = sorts.reshape(-1, 4)[kept].T
    hashes, weight = hashes[kept], weight[kept]
    telling = rarity_at_large(hashes) ** 3 * weight * (0.3 + 0.7 * is_word)
    return Terms(hashes, weight, repeats, is_name > 0, is_word > 0, is_owned > 0, telling)


def _encode(subject: str, encoder: Encoder) -> Vectors:
    """A long message's point is at its start or its end."""
    spans = passages(subject)
    if len(spans) == 1:
        return encoder.encode([subject])[0]
    ends = encoder.encode([subject[start:end] for start, end in (spans[0], spans[-1])])
    return quantise(ends.sum(axis=0, dtype=np.float32))


def _form(text: str) -> dict[str, float]:
    return {
        "question": is_question(text[-300:]),
        "when": asks_when(text),
        "several": regex_of("queries", "several").search(text) is not None,
        "overview": regex_of("queries", "overview").search(text) is not None,
        "advice": regex_of("queries", "advice").search(text) is not None,
        "about me": has_marker(Trait.FIRST_PERSON, text),
        "about you": has_marker(Trait.SECOND_PERSON, text),
        "code": has_marker(Trait.CODE, text),
        "chinese": chinese_share(text),
    }
