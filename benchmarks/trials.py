"""Trials of the gate: stores of several sizes, each with prompts that need it and prompts that do not."""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.stores import Question, Store, stores_in
from benchmarks.written import attribute_stores, needs_store, prompts, written_stores
from xinhu import Mind
from xinhu.language.encoding.encoder import Encoder
from xinhu.language.script import language_of
from xinhu.language.traits import is_filler

_QUESTIONS_OF_WHOLE = 150
_LONG_TEXT = 700
# Sets on the same subjects, whose questions are therefore not unrelated to each other's stores.
_KIN = {"locomo": "friends", "sde": "coding", "attributes": "needs", "across": "needs"}
ONE_SUBJECT_EACH = ("needs", "attributes", "across")


@dataclass(frozen=True)
class Trial:
    """A prompt for `mind`. One with no evidence is unrelated to the store, and `question.kind` says of what sort."""

    mind: Mind
    group: str
    language: str
    size: int
    whole: bool
    question: Question


def stores_for(data: Path, split: str) -> list[Store]:
    """The written prompts have no split of their own: even lines go with `fit`, odd ones with `test`."""
    stores = [store for folder in sorted(data.glob(f"recall/*/{split}")) for store in stores_in(folder)]
    stores += [needs_store(language, half=int(split == "test")) for language in ("en", "zh")]
    return stores + (written_stores() + attribute_stores() if split == "fit" else [])


def trials(stores: list[Store], homes: Path, split: str, small_stores: dict[int, int]) -> Iterator[Trial]:
    """`small_stores` says how many stores of each size are cut from each set and language."""
    chance = random.Random(0)
    _remember_vectors()
    with tempfile.TemporaryDirectory() as scratch, Mind(Path(scratch, "home")) as small_home:
        for store in stores:
            language = _language(store)
            unrelated = _unrelated(store, stores, split)
            siblings = sum(other.group == store.group and _language(other) == language for other in stores)
            with store.open(homes) as mind:
                asked = _some(chance, store.questions, _QUESTIONS_OF_WHOLE // siblings)
                for question in asked + _some_of_each(chance, unrelated, 60 // siblings):
                    store.now = question.at
                    yield Trial(mind, store.group, language, len(store.messages), True, question)
            for size, count in small_stores.items():
                for number in range(max(count // siblings, 1)):
                    part = _part(store, size, chance)
                    mind = Mind(small_home.engine, f"{store.name}-{size}-{number}", scratch, lambda part=part: part.now)
                    mind.observe(part.messages)
                    for question in (
                        part.questions + _some_of_each(chance, unrelated, 2) + _never_stored(store, part, chance)
                    ):
                        yield Trial(mind, store.group, language, size, False, question)


@cache
def _remember_vectors() -> None:
    """The same texts are put to many stores, and encoding them would be nearly all of the run."""
    encode, known = Encoder.encode, {}

    def remembering(self: Encoder, texts: list[str], threads: int = 1):
        if missing := [text for text in texts if text not in known]:
            known.update(zip(missing, encode(self, missing, threads), strict=True))
        return np.stack([known[text] for text in texts])

    Encoder.encode = remembering


def _language(store: Store) -> str:
    return language_of(" ".join(question.text for question in store.questions[:30]))


def _unrelated(store: Store, stores: list[Store], split: str) -> dict[str, list[Question]]:
    language, now = _language(store), store.questions[0].at
    family = _KIN.get(store.group, store.group)
    others = [
        other for other in stores if _KIN.get(other.group, other.group) != family and _language(other) == language
    ]
    written = {name: lines[int(split == "test") :: 2] for name, lines in prompts(language).items()}
    long_texts = [
        message.text for other in others for message in other.messages if len(message.text.encode()) > _LONG_TEXT
    ]
    pasted = "\n".join(written["requests"] + written["chat"])
    texts = {
        "other sets' questions": [
            question.text for other in others for question in other.questions if question.kind != "keywords"
        ],
        "everyday requests": written["requests"] + written["chat"],
        # The note never answers those that the word lists know.
        "acknowledgements": [text for text in written["acks"] if split == "test" or not is_filler(text)],
        "long pasted text": long_texts[::7][:60]
        or [pasted[start : start + _LONG_TEXT] for start in range(0, len(pasted), _LONG_TEXT)],
    }
    return {kind: [Question(text, now, kind, frozenset()) for text in group] for kind, group in texts.items()}


def _part(store: Store, size: int, chance: random.Random) -> Store:
    """Evidence for a few questions, with the message before each piece where there is room, and others at random."""
    places = {message.ref: place for place, message in enumerate(store.messages)}
    questions = _some(chance, store.questions, min(5, max(1, size // 2)))
    evidence = [
        places[chance.choice(sorted(question.evidence & places.keys()))]
        for question in questions
        if question.evidence & places.keys()
    ]
    wanted = [*evidence, *(max(place - 1, 0) for place in evidence), *_some(chance, range(len(places)), size)]
    messages = [store.messages[place] for place in sorted(list(dict.fromkeys(wanted))[:size])]
    return replace(store, messages=messages, questions=questions, now=questions[0].at)


def _never_stored(store: Store, part: Store, chance: random.Random) -> list[Question]:
    """Questions of the same sort about what the part lacks. Only where each memory has a subject of its own."""
    held = {message.ref for message in part.messages}
    lacking = [
        question for question in store.questions if store.group in ONE_SUBJECT_EACH and not question.evidence & held
    ]
    return [replace(question, kind="never stored", evidence=frozenset()) for question in _some(chance, lacking, 8)]


def _some(chance: random.Random, items, count: int) -> list:
    return chance.sample(items, min(count, len(items)))


def _some_of_each(chance: random.Random, kinds: dict[str, list[Question]], count: int) -> list[Question]:
    return [question for questions in kinds.values() for question in _some(chance, questions, count)]
