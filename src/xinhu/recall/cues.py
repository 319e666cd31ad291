"""What a query gives to search with."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xinhu.language.encoding.encoder import Encoder, Vectors
from xinhu.language.script import fold, storable
from xinhu.language.terms import hash_terms, terms_of
from xinhu.language.traits import Trait, traits_of

# Of a longer query, only this much of each end is read.
_END_CHARS = 1500


@dataclass(frozen=True, slots=True)
class Cues:
    terms: NDArray[np.uint32]
    vector: Vectors | None
    speakers: list[int]
    about_self: bool


def read_cues(query: str, speakers: dict[str | None, int], encoder: Encoder | None) -> Cues:
    if len(query) > 2 * _END_CHARS:
        query = f"{query[:_END_CHARS]}\n{query[-_END_CHARS:]}"
    text = fold(storable(query))
    named = _named(text, filter(None, speakers))
    unnamed = text
    for name in named:
        unnamed = _name_pattern(name).sub("", unnamed)
    # A speaker's name is in what others say to them, not in what they say, so it is a cue of its own.
    if not (terms := terms_of(unnamed)):
        unnamed, terms = text, terms_of(text)
    return Cues(
        terms=np.unique(np.array(hash_terms(terms), dtype=np.uint32)),
        vector=encoder.encode([unnamed])[0] if encoder else None,
        speakers=[speakers[name] for name in named],
        about_self=Trait.FIRST_PERSON in traits_of(text),
    )


def _named(text: str, names: Iterable[str]) -> list[str]:
    lowered = text.lower()
    return [name for name in names if name.lower() in lowered and _name_pattern(name).search(text)]


def _name_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z]){re.escape(name)}(?:'s)?(?![a-z])", re.IGNORECASE)
