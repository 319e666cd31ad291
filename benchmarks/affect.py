"""How well a message's feeling is read. Needs the `benchmarks` extra."""

import argparse
import csv
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from opencc import OpenCC
from scipy import optimize, sparse
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.written import labelled_lines
from xinhu.language import sentiment
from xinhu.language.encoding.encoder import Encoder, unit_length
from xinhu.language.encoding.loader import load_encoder
from xinhu.language.script import chinese_share, fold, language_of
from xinhu.language.sentiment import EMOTIONS, STANCES, Sentiment
from xinhu.settings import EncoderSettings

_POSITIVE = "admiration amusement excitement gratitude joy love optimism pride relief"
_NEGATIVE = "anger annoyance disappointment disgust embarrassment fear grief nervousness remorse sadness"
_STANCE_VALENCES = {"praise": 0.75, "glad": 0.75, "blame": -0.65, "sad": -0.7, "shop": 0, "plain": 0}
_CENTRES, _REDDIT_ROWS, _REDDIT_WEIGHT = 400, 20_000, 0.15
_PRESENT_FROM = 0.16


@dataclass(frozen=True)
class Case:
    text: str
    valence: float
    source: str
    emotions: dict[str, float] = field(default_factory=dict)
    stance: str | None = None


def brighter(data: Path, split: str, language: str) -> list[Case]:
    """Valence is joy less the strongest negative emotion."""
    with (data / f"brighter/{split}-{language}.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [
            (row["text"].strip(), {name: int(row[name]) / 3 for name in EMOTIONS if row.get(name)})
            for row in csv.DictReader(file)
        ]
    return [
        Case(
            text,
            felt["joy"] - max(felt.get(name, 0) for name in ("anger", "disgust", "fear", "sadness")),
            language,
            felt,
        )
        for text, felt in rows
    ]


def reddit(data: Path, split: str) -> list[Case]:
    names = (data / "goemotions/labels.txt").read_text(encoding="utf-8").split()
    cases = []
    for line in (data / f"goemotions/{split}.tsv").read_text(encoding="utf-8").splitlines():
        text, numbers, _ = line.split("\t")
        felt = {names[int(number)] for number in numbers.split(",")}
        cases.append(
            Case(
                text.strip(),
                0.7 * (bool(felt & set(_POSITIVE.split())) - bool(felt & set(_NEGATIVE.split()))),
                "reddit",
            )
        )
    return cases


def television(data: Path) -> list[Case]:
    with (data / "cped/valid_split.csv").open(encoding="utf-8-sig", newline="") as file:
        signs = {"positive": 1, "neutral": 0, "negative": -1}
        return [Case(row["Utterance"].strip(), signs[row["Sentiment"]], "cped") for row in csv.DictReader(file)]


def stances(name: str) -> list[Case]:
    return [Case(text, _STANCE_VALENCES[label], "stances", stance=label) for label, text in labelled_lines(name)]


def plain_facts() -> list[Case]:
    """Talk of one's own life is often sad in the other sets, so the stances also need it said calmly."""
    said = [text for label, text in labelled_lines("sentences.") if label == "profile"]
    return [Case(text, 0, "facts", stance="plain") for text in said]


def _centres(unit: np.ndarray) -> np.ndarray:
    centres = unit[np.random.default_rng(0).choice(len(unit), _CENTRES, replace=False)]
    for _ in range(10):
        nearest = (unit @ centres.T).argmax(axis=1)
        centres = centres * 0.01
        np.add.at(centres, nearest, unit)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return centres


def _solve(
    inputs: sparse.csr_array,
    dense: np.ndarray,
    weights: np.ndarray,
    targets: np.ndarray,
    decay: float,
    *,
    softmax: bool,
) -> np.ndarray:
    used = weights > 0
    inputs, dense, weights, targets = inputs[used], dense[used], weights[used, None], targets[used]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = flat.reshape(-1, targets.shape[1]).astype(np.float32)
        scores = inputs @ fitted[: inputs.shape[1]] + dense @ fitted[inputs.shape[1] :]
        if softmax:
            scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        errors = ((np.exp(scores) if softmax else scores) - targets) * weights
        cost = -(weights * targets * scores).sum() if softmax else (errors * (scores - targets)).sum() / 2
        errors = errors.astype(np.float32)
        return cost + decay * flat @ flat / 2, np.vstack([inputs.T @ errors, dense.T @ errors]).ravel() + decay * flat

    start = np.zeros((inputs.shape[1] + dense.shape[1]) * targets.shape[1])
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x.reshape(
        -1, targets.shape[1]
    )


def _fit_outputs(cases: list[Case], words: sparse.csr_array, meaning: np.ndarray) -> np.ndarray:
    """Rows: the words, the meaning, then the bias. A corpus's own lean gets a column, which is then left out."""
    sources = np.array([[case.source == name for name in ("eng", "chn", "reddit")] for case in cases], np.float32)
    bias = np.ones((len(cases), 1), np.float32)
    leaning, plain = np.hstack([meaning, 3 * bias, 3 * sources]), np.hstack([meaning, 3 * bias])
    is_reddit, is_rated = sources[:, 2] > 0, np.array([bool(case.emotions) for case in cases])
    is_fact = np.array([case.source == "facts" for case in cases])
    valences = np.array([[case.valence] for case in cases])
    felt = np.array([[case.emotions.get(name, 0) for name in EMOTIONS] for case in cases])
    # Talk of other things is the stance "plain", except where it may well be thanks, blame or sorrow.
    stands = np.array([[name == (case.stance or "plain") for name in STANCES] for case in cases], float)
    may_stand = [
        any(word in case.text.lower() for word in ("you", "thank", "你", "谢")) or abs(case.valence) > 0.5
        for case in cases
    ]
    background = np.where(may_stand, 0.01, np.where(is_reddit, 0.03, 0.12))
    parts = (
        _solve(words, leaning, np.where(is_reddit, _REDDIT_WEIGHT, ~is_fact), valences, 2, softmax=False)[:-3],
        _solve(words, plain, is_rated * 1.0, felt, 2, softmax=False),
        _solve(words, plain, np.where([case.stance for case in cases], 1, background), stands, 0.03, softmax=True),
    )
    fitted = np.hstack(parts)
    fitted[-1] *= 3
    return fitted


def fit(data: Path, encoder: Encoder) -> None:
    cases = [
        case for split in ("train", "dev") for language in ("eng", "chn") for case in brighter(data, split, language)
    ]
    cases += stances("stances.fit")
    facts = plain_facts()
    everything = [*cases, *reddit(data, "train")[:_REDDIT_ROWS], *facts]
    vectors = encoder.encode([case.text for case in everything], 2)
    centres = _centres(vectors[: len(cases)].astype(np.float32) / unit_length(encoder.dimensions))
    hashes = [sentiment.word_features(fold(case.text)) for case in everything]
    counts = Counter(
        value
        for number, row in enumerate(hashes[: -len(facts)])
        for value in row.tolist()
        for _ in range(1 + 2 * (number < len(cases)))
    )
    vocabulary = np.array(sorted(value for value, count in counts.items() if count >= 6), np.uint32)
    columns = [vocabulary.searchsorted(row[np.isin(row, vocabulary)]) for row in hashes]
    values = np.concatenate([np.full(len(row), (len(row) + 5) ** -0.5, np.float32) for row in columns])
    words = sparse.csr_array(
        (values, np.concatenate(columns), np.cumsum([0, *map(len, columns)])), (len(columns), len(vocabulary))
    )
    meaning = sentiment.meaning_features(vectors, np.array([chinese_share(case.text) for case in everything]), centres)
    both, alone = _fit_outputs(everything, words, meaning), _fit_outputs(everything, words, meaning[:, :0])
    parts = {
        "words_with_meaning": both[: len(vocabulary)].round(2),
        "meaning": both[len(vocabulary) : -1],
        "bias_with_meaning": both[-1],
        "words_alone": alone[:-1].round(2),
        "bias_alone": alone[-1],
        "centres": centres.round(3),
    }
    path = Path(sentiment.__file__).with_name("fitted") / "sentiment.npz"
    np.savez_compressed(
        path,
        encoder=encoder.identity,
        words=vocabulary,
        **{name: part.astype(np.float16) for name, part in parts.items()},
    )


def read(cases: list[Case], encoder: Encoder | None) -> list[Sentiment]:
    vectors = encoder.encode([case.text for case in cases], 2) if encoder else [None] * len(cases)
    return [
        sentiment.sentiment_of(case.text, vector, encoder and encoder.identity)
        for case, vector in zip(cases, vectors, strict=True)
    ]


def macro_f1(cases: list[Case], found: list[Sentiment]) -> float:
    scores = []
    for name in cases[0].emotions:
        truth, said = np.array(
            [
                [case.emotions[name] > 0, each.emotions[name] >= _PRESENT_FROM]
                for case, each in zip(cases, found, strict=True)
            ]
        ).T
        scores.append(2 * (truth & said).sum() / (truth.sum() + said.sum()))
    return float(np.mean(scores))


def report(data: Path, encoder: Encoder) -> None:
    chinese, traditional, vader = brighter(data, "test", "chn"), OpenCC("s2t"), SentimentIntensityAnalyzer()
    sets = {
        "BRIGHTER, English": brighter(data, "test", "eng"),
        "BRIGHTER, Chinese": chinese,
        "…600 of those in Traditional script": [
            Case(traditional.convert(case.text), case.valence, "chn") for case in chinese[:600]
        ],
        "GoEmotions": reddit(data, "test"),
        "CPED": television(data),
    }
    print("| Text | r | Without an encoder | VADER | Emotions' macro-F1 |\n|---|---|---|---|---|")
    for name, cases in sets.items():
        found, truth = read(cases, encoder), [case.valence for case in cases]
        rivals = [[each.valence for each in results] for results in (found, read(cases, None))]
        rivals += [[vader.polarity_scores(case.text)["compound"] for case in cases]] * (
            language_of(cases[0].text) == "en"
        )
        cells = [f"{np.corrcoef(values, truth)[0, 1]:.3f}" for values in rivals] + [""] * (3 - len(rivals))
        print(f"| {name} | {' | '.join(cells)} | {f'{macro_f1(cases, found):.3f}' if cases[0].emotions else ''} |")
    held = stances("stances.held")
    print(
        "\n| Read | Coding requests that are neither praise nor blame | Praise | Blame | Sad |\n|---|---|---|---|---|"
    )
    for name, by in (("With the encoder", encoder), ("Without", None)):
        pairs = [(case.stance, each.stance) for case, each in zip(held, read(held, by), strict=True)]
        shares = [np.mean([got not in ("praise", "blame") for want, got in pairs if want == "shop"])]
        shares += [np.mean([got == want for want, got in pairs if want == kind]) for kind in ("praise", "blame", "sad")]
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder DATA/affect")
    parser.add_argument("--fit", action="store_true", help="refit and save the head first")
    options = parser.parse_args()
    encoder = load_encoder(EncoderSettings())
    if options.fit:
        fit(options.data, encoder)
    report(options.data, encoder)


if __name__ == "__main__":
    main()
