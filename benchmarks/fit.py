"""Refit the ranker and the confidence model on the `fit` splits and the written data, and save their weights."""

import argparse
import math
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.learning import Example, Recipe, fit, listwise, logistic, write_fitted
from benchmarks.samples import Sample, collect, examples_of, keyword_questions, sample_of
from benchmarks.stores import Store, add_homes_option, homes_folder
from benchmarks.trials import ONE_SUBJECT_EACH, Trial, stores_for, trials
from benchmarks.written import prompts
from xinhu.language import weights
from xinhu.language.script import language_of
from xinhu.language.terms import hash_terms, terms_of
from xinhu.recall import confidence, network
from xinhu.recall.features import stack
from xinhu.recall.network import Network

RANKER = Recipe(units=24, members=12, steps=450, batch=64)
RANKER_BY_WORDS = Recipe(units=16, members=4)
CONFIDENCE = Recipe(units=24, members=4, steps=700, batch=128, linear_decay=0.0005, hidden_decay=0.0015)
_PASSAGE_CHARS, _FEWEST_TEXTS, _RARE_SHARE = 300, 100, 0.0005
_HITS_JUDGED = 5
# A top hit for a real question that is not its labelled evidence is often to the point all the same.
_NEAR_MISS_WEIGHT = 0.04
_STRAY_WEIGHT = 0.25
# Chinese texts share characters by chance more than English ones share words, and leak more at equal weight.
_UNRELATED_WEIGHT = {"en": 0.24, "zh": 0.42}
_KEYWORD_QUESTIONS = 12


def save(name: str, fitted: Network) -> None:
    def rounded(values: np.ndarray) -> list:
        return np.vectorize(lambda value: float(f"{value:.4g}"), otypes=[float])(values).tolist()

    parts = {part: rounded(getattr(fitted, part)) for part in ("linear", "hidden", "bias", "output", "offset")}
    write_fitted(network, name, {"features": fitted.features, **parts})
    network.fitted.cache_clear()


def fit_common_terms(stores: list[Store]) -> None:
    """A term's commonness is its second highest share of texts in any set, so that no one set's subject counts."""
    sets: dict[tuple[str, str], list[str]] = defaultdict(list)
    for store in stores:
        for text in (item.text[:_PASSAGE_CHARS] for item in (*store.messages, *store.questions)):
            sets[store.group, language_of(text)].append(text)
    sets |= {("requests", language): prompts(language)["requests"][::2] for language in ("en", "zh")}
    shares = defaultdict(list)
    for texts in (texts for texts in sets.values() if len(texts) >= _FEWEST_TEXTS):
        for term, count in Counter(term for text in texts for term in set(hash_terms(terms_of(text)))).items():
            shares[term].append((count - 0.7) / len(texts))
    rarity = {
        term: math.log(sorted(values)[-2]) / math.log(_RARE_SHARE) for term, values in shares.items() if len(values) > 1
    }
    common = sorted(term for term, value in rarity.items() if value < 1)
    write_fitted(weights, "common-terms", {"hashes": common, "rarities": [round(rarity[term], 2) for term in common]})


def ranker_samples(stores: list[Store], homes: Path) -> dict[bool, list[Sample]]:
    """With the encoder and without: the sets' own questions, keyword searches, and questions put to tiny stores."""
    asked = stores + [keyword_questions(store, _KEYWORD_QUESTIONS) for store in stores]
    samples = {by_meaning: collect(asked, homes, by_meaning=by_meaning) for by_meaning in (True, False)}
    for trial in trials(stores, homes, "fit", {4: 8, 15: 5}):
        for by_meaning, found in samples.items() if not trial.whole and trial.question.evidence else ():
            if described := sample_of(trial.mind, "tiny", trial.question, by_meaning):
                found.append(described[0])
    return samples


def fit_rankers(stores: list[Store], homes: Path) -> None:
    for by_meaning, samples in ranker_samples(stores, homes).items():
        recipe = RANKER if by_meaning else RANKER_BY_WORDS
        save("ranker" if by_meaning else "ranker-words", fit(samples[0].names, examples_of(samples), listwise, recipe))


def judged_hits(trial: Trial, by_meaning: bool) -> tuple[list[str], Example] | None:
    if (described := sample_of(trial.mind, trial.group, trial.question, by_meaning)) is None:
        return None
    sample, features = described
    scores = network.fitted("ranker" if by_meaning else "ranker-words").score(sample.inputs)
    rows = np.argsort(-scores)[:_HITS_JUDGED]
    right = np.isin(sample.refs[rows], list(trial.question.evidence))
    if not trial.question.evidence:
        wrong = np.full(len(rows), _UNRELATED_WEIGHT[trial.language])
    else:
        # The rest of a small store was drawn at random, so what is not next to the evidence is surely beside the point.
        sessions = features.evidence.index.session.values[features.evidence.slots]
        beside = np.isin(sessions[rows], sessions[np.isin(sample.refs, list(trial.question.evidence))])
        doubtful = beside | (trial.whole and trial.group not in ONE_SUBJECT_EACH)
        wrong = np.where(doubtful, _NEAR_MISS_WEIGHT, _STRAY_WEIGHT)
    measures = confidence.measures(features, scores, rows)
    weights = np.where(right, 1 / max(right.sum(), 1), wrong)
    return list(measures), Example(stack([measures], len(rows)), right.astype(np.float32), weights)


def _cell(trial: Trial) -> tuple[str, ...]:
    """Each language, size and sort of prompt counts alike. Asking across languages counts as one more language."""
    language = "across" if trial.group == "across" else trial.language
    return (
        language,
        "whole" if trial.whole else str(max(trial.size, 2)),
        "" if trial.question.evidence else trial.question.kind,
    )


def fit_confidence(stores: list[Store], homes: Path) -> None:
    examples: dict[str, list[tuple[tuple, Example]]] = defaultdict(list)
    searched = [
        replace(store, questions=store.questions + keyword_questions(store, len(store.questions) // 12).questions)
        for store in stores
    ]
    for trial in trials(searched, homes, "fit", {1: 14, 2: 8, 5: 22, 30: 16}):
        for name, by_meaning in (("confidence", True), ("confidence-words", False)):
            # Words alone cannot cross languages, and should not learn to guess.
            if (by_meaning or trial.group != "across") and (judged := judged_hits(trial, by_meaning)):
                names, example = judged
                examples[name].append((_cell(trial), example))
    for name, cells in examples.items():
        sizes = Counter(cell for cell, _ in cells)
        balanced = [Example(item.inputs, item.targets, item.weights / sizes[cell]) for cell, item in cells]
        save(name, fit(names, balanced, logistic, CONFIDENCE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/")
    parser.add_argument("--only", choices=["ranker", "confidence"])
    add_homes_option(parser)
    options = parser.parse_args()
    stores = stores_for(options.data, "fit")
    with homes_folder(options.homes) as homes:
        if options.only != "confidence":
            fit_common_terms(stores)
            fit_rankers(stores, homes)
        if options.only != "ranker":
            fit_confidence(stores, homes)


if __name__ == "__main__":
    main()
