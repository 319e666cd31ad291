"""Each question's candidates and their features, as the engine itself computes them."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.learning import Example
from benchmarks.stores import Question, Store
from xinhu import Mind
from xinhu.language.terms import terms_of
from xinhu.recall.cues import read_cues
from xinhu.recall.features import Features
from xinhu.recall.network import Network
from xinhu.recall.ranking import describe
from xinhu.store import records

K = 10
# Easy sets, there to keep the plain cases right.
_SAFEGUARDS, _SAFEGUARD_WEIGHT = ("keywords", "tiny", "attributes", "across", "needs"), 0.4
_KEYWORD = re.compile(r"[A-Za-z][\w-]{2,}|[\u4e00-\u9fff]{2,3}", re.ASCII)


@dataclass(frozen=True)
class Sample:
    group: str
    question: Question
    names: list[str]
    inputs: np.ndarray
    refs: np.ndarray

    def recall(self, network: Network) -> float:
        return self.question.found_share(self.refs[np.argsort(-network.score(self.inputs))[:K]].tolist())


def sample_of(
    mind: Mind, group: str, question: Question, by_meaning: bool, **cue_changes: object
) -> tuple[Sample, Features] | None:
    encoder = mind.engine.encoder()
    with mind.engine.index(mind.place(), encoder) as index:
        cues = replace(read_cues(question.text, question.at, index, encoder if by_meaning else None), **cue_changes)
        if (features := describe(index, cues, K, index.active.values.__getitem__)) is None:
            return None
        keys = index.key.values[features.evidence.slots].tolist()
    with mind.engine.database.read() as connection:
        found = records.by_keys(connection, keys)
    names = [f"{title}: {name}" for title, part in features.groups.items() for name in part]
    return Sample(group, question, names, features.matrix, np.array([found[key].ref for key in keys])), features


def collect(stores: list[Store], homes: Path, *, by_meaning: bool = True, **cue_changes: object) -> list[Sample]:
    samples = []
    for store in stores:
        with store.open(homes) as mind:
            found = (sample_of(mind, store.group, question, by_meaning, **cue_changes) for question in store.questions)
            samples += [sample for sample, _ in filter(None, found)]
    return samples


def keyword_questions(store: Store, count: int) -> Store:
    """People also search by a word or two. The evidence is then whatever holds them."""
    chance, questions = random.Random(store.name), []
    held = {message.ref: set(terms_of(message.text)) for message in store.messages}
    for message in chance.sample(store.messages, min(4 * count, len(store.messages))):
        if words := _KEYWORD.findall(message.text):
            start = chance.randrange(len(words))
            text = " ".join(words[start : start + chance.choice((1, 1, 2))])
            terms = set(terms_of(text))
            evidence = frozenset(ref for ref, others in held.items() if terms <= others)
            if terms and 0 < len(evidence) <= 5:
                questions.append(Question(text, store.questions[0].at, "keywords", evidence))
    return replace(store, group="keywords", questions=questions[:count])


def examples_of(samples: list[Sample]) -> list[Example]:
    """A set weighs by the square root of its size, so that the largest does not set all the weights."""
    sizes = Counter(sample.group for sample in samples)
    examples = []
    for sample in samples:
        evidence, related = (
            np.isin(sample.refs, list(refs)) for refs in (sample.question.evidence, sample.question.related)
        )
        targets = (evidence + related / 2) / (len(sample.question.evidence) + len(sample.question.related) / 2)
        if evidence.any() and not targets.all():
            examples.append(
                Example(
                    sample.inputs,
                    targets,
                    np.full(
                        len(targets),
                        sizes[sample.group] ** -0.5 * (_SAFEGUARD_WEIGHT if sample.group in _SAFEGUARDS else 1),
                    ),
                )
            )
    return examples
