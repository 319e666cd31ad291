"""recall@10 of `Mind.recall`, beside BM25, vectors alone and their rank fusion."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.stores import Store, add_homes_option, homes_folder, stores_in
from xinhu import Mind
from xinhu.language.terms import terms_of
from xinhu.store import records

K = 10


class Baselines:
    """The usual recipes, given Xinhu's own terms and passage vectors so that only the ranking differs."""

    def __init__(self, mind: Mind) -> None:
        self._encoder = mind.engine.encoder()
        with mind.engine.index(mind.place(), self._encoder) as index, mind.engine.database.read() as connection:
            stored = list(records.by_keys(connection, index.key.values.tolist()).values())
            self._vectors = index.vectors.rows(np.arange(len(index.owner.values))).astype(np.float32)
            self._starts = index.first_passage.values.copy()
        self._refs = np.array([record.ref for record in sorted(stored, key=lambda record: record.key)])
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        self._lengths = np.zeros(len(stored))
        for row, record in enumerate(sorted(stored, key=lambda record: record.key)):
            for term, count in Counter(terms_of(record.text)).items():
                self._postings[term][row] = count
                self._lengths[row] += count

    def rankings(self, query: str) -> dict[str, list[str]]:
        by_words = self._bm25(query)
        by_meaning = np.maximum.reduceat(self._vectors @ self._encoder.encode([query])[0], self._starts)
        fused = sum(1 / (60 + (-scores).argsort().argsort()) for scores in (by_words, by_meaning))
        named = {"BM25": by_words, "vectors": by_meaning, "fusion": fused}
        return {name: self._refs[(-scores).argsort()[:K]].tolist() for name, scores in named.items()}

    def _bm25(self, query: str) -> np.ndarray:
        scores, damping = np.zeros(len(self._refs)), 1.2 * (0.25 + 0.75 * self._lengths / self._lengths.mean())
        for term in self._postings.keys() & terms_of(query):
            rows, counts = map(np.array, zip(*self._postings[term].items(), strict=True))
            idf = np.log1p((len(scores) - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += idf * counts * 2.2 / (counts + damping[rows])
        return scores


def score(stores: list[Store], homes: Path) -> dict[str, list[float]]:
    shares: dict[str, list[float]] = defaultdict(list)
    for store in stores:
        with store.open(homes) as mind:
            baselines = Baselines(mind)
            for question in store.questions:
                store.now = question.at
                found = mind.recall(question.text, k=K)
                if found.degraded:
                    raise SystemExit(" ".join(found.degraded))
                rankings = baselines.rankings(question.text) | {"Xinhu": [hit.ref for hit in found.hits]}
                for name, refs in rankings.items():
                    shares[name].append(question.found_share(refs))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", nargs="+", type=Path, help="folders such as DATA/recall/locomo/test")
    add_homes_option(parser)
    options = parser.parse_args()
    print("| Split | Questions | BM25 | Vectors | Fusion | Xinhu |\n|---|---|---|---|---|---|")
    with homes_folder(options.homes) as homes:
        for split in options.splits:
            if not (shares := score(stores_in(split), homes)):
                raise SystemExit(f"{split} holds no NAME.messages.jsonl with questions.")
            cells = " | ".join(f"{mean(values):.3f}" for values in shares.values())
            print(f"| {split.parent.name}/{split.name} | {len(shares['Xinhu'])} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
