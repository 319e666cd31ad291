"""Precision and recall of noticing standing rules and profile facts, and how often ordinary talk passes for one."""

import argparse
import csv
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.learning import fit_softmax, write_fitted
from benchmarks.stores import homes_folder, standing_in, stores_in
from benchmarks.written import labelled_cases, labelled_lines, prompts, written_stores
from xinhu import Message, Mind
from xinhu.language import statements, weights
from xinhu.language.terms import is_whole_word, terms_of
from xinhu.memory.quotes import squeeze
from xinhu.values import STANDING_KINDS

_DECAY = 0.3
_PER_SET = 2500
_MARK = re.compile(r"\[\[(\w+)\|(.*?)\]\]", re.DOTALL)


def ordinary_talk(data: Path, split: str) -> dict[str, list[str]]:
    """Unlabelled messages, of which few lay down anything."""
    sets = {
        path.parent.name: [item.text for store in stores_in(path) for item in store.messages if item.role == "user"]
        for path in sorted(data.glob(f"recall/*/{split}"))
    }
    reddit = data / "affect/goemotions" / {"fit": "train.tsv", "test": "test.tsv"}[split]
    sets["goemotions"] = [line.split("\t")[0] for line in reddit.read_text(encoding="utf-8").splitlines()]
    with (data / "affect/cped/valid_split.csv").open(encoding="utf-8-sig", newline="") as file:
        sets["cped"] = [row["Utterance"] for row in csv.DictReader(file)][split == "test" :: 2]
    sets["requests"] = [
        line for language in ("en", "zh") for line in prompts(language)["requests"][split == "test" :: 2]
    ]
    return {name: random.Random(0).sample(texts, min(len(texts), _PER_SET)) for name, texts in sets.items()}


def fit(data: Path) -> dict[str, dict[str, float]]:
    """On the labelled sentences, and then also on the ordinary talk that those weights mistake.

    Only words of the labelled sentences get a weight, so that none of the other text is carried along.
    """
    labelled = [
        (statements.features_of(text), None if label == "none" else label)
        for label, text in labelled_lines("sentences")
    ]
    for (line,) in labelled_lines("messages"):
        labelled += _rows_of_marked(line)
    known = {name for row, _ in labelled for name in row}
    first = fit_softmax(*zip(*labelled, strict=True), _DECAY)
    for case in (*labelled_cases("noticing.tune"), *labelled_cases("noticing.second")):
        labelled += _rows_of_case(case, first)
    talk = [text for texts in ordinary_talk(data, "fit").values() for text in texts]
    talk += [item.text for store in written_stores() if store.group == "friends" for item in store.messages]
    rows = (row for text in talk for sentence in statements.stated(text) for row in sentence.features())
    mistaken = [row for row in rows if not _may_be_true(row) and sum(statements.chances(row, first).values()) > 0.15]
    labelled += [
        ({name: value for name, value in row.items() if name[0] != "'" or name in known}, None) for row in mistaken
    ]
    return fit_softmax(*zip(*labelled, strict=True), _DECAY)


def work_words() -> dict[str, int]:
    """The terms that the labelled rules of work have, and rules of manner hardly ever, with their counts."""
    marked = (mark for (line,) in labelled_lines("messages") for mark in _MARK.findall(line))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for label, text in (*labelled_lines("sentences"), *marked):
        counts[label].update(set(filter(is_whole_word, terms_of(text))))
    return {
        term: count
        for term, count in sorted(counts["rule"].items())
        if count >= 3 + (not term.isascii()) + 6 * counts["manner"][term]
    }


def _rows_of_marked(line: str) -> Iterator[tuple[dict[str, float], str | None]]:
    """A message has its rules and facts marked as `[[label|words]]`. A small part of a mark is left out."""
    marks = [(label, squeeze(words)) for label, words in _MARK.findall(line)]
    for sentence in statements.stated(_MARK.sub(r"\2", line)):
        rows, texts = sentence.features(), list(map(squeeze, [*sentence.clauses, "".join(sentence.clauses)]))
        label, words = next(
            ((label, words) for label, words in marks if words in texts[-1] or texts[-1] in words), (None, "")
        )
        for row, text in zip(rows, texts, strict=False):
            if label is None or not (words in text or text in words):
                yield row, None
            elif 2 * len(text) > len(words):
                yield row, label


def _rows_of_case(case: dict, so_far: dict[str, dict[str, float]]) -> list[tuple[dict[str, float], str | None]]:
    """A case does not say which clause it means, so that is the likeliest."""
    rows = [row for sentence in statements.stated(case["text"]) for row in sentence.features()]
    if case["label"] == "none" or not rows:
        return [(row, None) for row in rows]
    sorts = ("profile",) if case["label"] == "profile" else ("rule", "manner")
    return [max(product(rows, sorts), key=lambda pair: statements.chances(pair[0], so_far)[pair[1]])]


def _may_be_true(row: dict[str, float]) -> bool:
    return (
        bool("first_person" in row and row["any topic"]) or "i_am" in row or ("always_first" in row and "every" in row)
    )


def noticed_kinds(mind: Mind, number: int, text: str) -> set[str]:
    """Through the public API, in a mind of its own: what a later session's stable text holds."""
    own = Mind(mind.engine, f"case-{number}")
    own.observe([Message(ref="1", session="first", role="user", text=text, at=own.now())])
    return {item.kind for item in standing_in(own, own.context("", "later", peek=True).stable)}.intersection(
        STANDING_KINDS
    )


def score(cases: list[dict], homes: Path, name: str) -> None:
    with Mind(homes / name) as mind:
        found = [(case, noticed_kinds(mind, number, case["text"])) for number, case in enumerate(cases)]
    for language in ("en", "zh", "both"):
        rows = [(case["label"], kinds) for case, kinds in found if language in (case["language"], "both")]
        right = sum(label != "none" and bool(kinds) for label, kinds in rows)
        precision, recall = (
            right / sum(bool(kinds) for _, kinds in rows),
            right / sum(label != "none" for label, _ in rows),
        )
        print(f"| {name} | {language} | {len(rows)} | {precision:.3f} | {recall:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/ and affect/")
    parser.add_argument("--fit", action="store_true", help="refit and save the weights, and score the tuning half only")
    options = parser.parse_args()
    if options.fit:
        write_fitted(weights, "statements", fit(options.data))
        write_fitted(weights, "work-words", work_words())
    print("| Cases | Language | Count | Precision | Recall |\n|---|---|---|---|---|")
    with homes_folder(None) as homes:
        for name in ["noticing.tune", "noticing.second"] + ["noticing.held"] * (not options.fit):
            score(labelled_cases(name), homes, name)
    print("\n| Ordinary talk | Messages | With a rule | With a profile fact |\n|---|---|---|---|")
    for name, texts in ordinary_talk(options.data, "fit" if options.fit else "test").items():
        kinds = [{item.kind for item in statements.notice(text)} for text in texts]
        rules, facts = (
            sum(not each.isdisjoint(wanted) for each in kinds) for wanted in ({"rule", "taboo"}, {"profile"})
        )
        print(f"| {name} | {len(texts)} | {rules / len(texts):.1%} | {facts / len(texts):.1%} |")


if __name__ == "__main__":
    main()
