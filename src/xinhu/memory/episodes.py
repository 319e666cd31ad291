"""Cutting a session into episodes, and summing one up in its own words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from xinhu.index.index import Index
from xinhu.language import rules
from xinhu.language.concepts import main_concepts
from xinhu.language.natures import nature_of, tool_call_in
from xinhu.language.own_words import GAP, own_sentences
from xinhu.language.script import language_of, weight
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.language.traits import Trait, is_filler, is_question
from xinhu.language.wordlists import load, regex_of
from xinhu.memory.bench import likeness, slot_of
from xinhu.store.records import Record
from xinhu.store.tables import MINUTE
from xinhu.values import Language

_GAP = 30 * MINUTE
_SAME_TOPIC = 0.2
_FEWEST_WORDS_OF_A_TOPIC = 3
_COMPARED = 6
_GIST_WEIGHT = 170
_READ_CHARS = 1500


@dataclass(frozen=True, slots=True)
class Account:
    text: str
    quoted: list[Record]
    topics: list[str]


def words_for(text: str) -> dict[str, Any]:
    return wording(language_of(text))


def wording(language: Language) -> dict[str, Any]:
    table: dict[str, Any] = load("journal")[language]
    return table


def split(index: Index, messages: Sequence[Record]) -> Iterator[list[Record]]:
    """Continuous work stays together. A pause, a turn that ends in failure or a new topic starts another."""
    episode: list[Record] = []
    for message in messages:
        if episode and message.role == "user" and _starts_anew(index, episode, message):
            yield episode
            episode = []
        episode.append(message)
    if episode:
        yield episode


def _starts_anew(index: Index, episode: Sequence[Record], message: Record) -> bool:
    return message.at - episode[-1].at > _GAP or _ended_in_failure(episode) or _is_new_topic(index, episode, message)


def _ended_in_failure(episode: Sequence[Record]) -> bool:
    last = next((item for item in reversed(episode) if item.role != "assistant"), None)
    call = tool_call_in(last.text) if last and last.role == "tool" else None
    return bool(call and call.failed)


def _is_new_topic(index: Index, episode: Sequence[Record], message: Record) -> bool:
    recent = [item for item in episode if item.role != "tool" and not item.traits & Trait.FILLER][-_COMPARED:]
    words = set(filter(is_whole_word, terms_of(message.text[:_READ_CHARS])))
    if (
        not recent
        or len(words) < _FEWEST_WORDS_OF_A_TOPIC
        or regex_of("queries", "leans_back").search(message.text[:60])
    ):
        return False
    slot, others = slot_of(index, message.key), index.slots_of([item.key for item in recent])
    cosines = None if slot is None else likeness(index, slot, others[others >= 0])
    if cosines is not None and np.any(cosines >= _SAME_TOPIC):
        return False
    return sum(len(words.intersection(terms_of(item.text[:_READ_CHARS]))) for item in recent) < 2


def account_of(episode: Sequence[Record]) -> Account | None:
    """The first message and the weightiest later one, each with its answer. None if no words of the user's hold."""
    gists = [(item, gist) for item in episode if item.role == "user" and item.is_current and (gist := gist_of(item))]
    gists = [pair for pair in gists if not rules.is_passing(pair[1])]
    if not gists:
        return None
    words = words_for(" ".join(gist for _, gist in gists))
    by_weight = sorted(gists[1:], key=lambda pair: nature_of(pair[0].text, "user", pair[0].traits).importance)
    told = [gists[0], *by_weight[-1:]]
    answers = [_answer_to(item, episode) for item, _ in told]
    room = _GIST_WEIGHT // max(1, sum(map(bool, answers)))
    parts, quoted = list[str](), list[Record]()
    for name, (item, gist), answer in zip(("opened", "later"), told, answers, strict=False):
        parts.append(words[name].format(gist))
        quoted.append(item)
        if answer:
            parts.append(words["answered"].format(gist_of(answer, room)))
            quoted.append(answer)
    if _ended_in_failure(episode):
        parts.append(words["failed"])
    topics = main_concepts((gist for _, gist in gists[:_COMPARED]), 3)
    return Account(" ".join(parts), quoted, topics)


def _answer_to(message: Record, episode: Sequence[Record]) -> Record | None:
    """The assistant's last telling words before the user spoke again."""
    # A reply may repeat what has since been superseded.
    if any(item.superseded_by for item in episode):
        return None
    turn = list(takewhile(lambda item: item.role != "user", episode[episode.index(message) + 1 :]))
    return next((item for item in reversed(turn) if item.role == "assistant" and gist_of(item)), None)


def gist_of(message: Record, room: int = _GIST_WEIGHT) -> str:
    """Its first own sentences, as many as fit. An assistant's closing questions and pleasantries are left out."""
    kept = ""
    for sentence in own_sentences(message.text):
        if GAP in sentence or is_filler(sentence) or (message.role == "assistant" and is_question(sentence)):
            continue
        if kept and weight(kept + sentence) > room:
            break
        kept += sentence
    line = " ".join(kept.split()).replace("“", "‘").replace("”", "’")
    limit = len(line) * room // max(weight(line), 1)
    return line if len(line) <= limit else f"{line[:limit].rstrip()}…"
