"""After a change, is the new fact first? And is a fact that still holds ever retired?"""

import argparse
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.learning import fit_softmax, write_fitted
from benchmarks.stores import Store, add_homes_option, homes_folder
from benchmarks.trials import stores_for
from benchmarks.written import attribute_stores, labelled_cases, labelled_lines, prompts
from xinhu import Message, Mind
from xinhu.language import changes, weights
from xinhu.language.claims import Claim, claims_in
from xinhu.language.encoding.encoder import Encoder, unit_length
from xinhu.memory.rivals import pairings
from xinhu.recall.cues import read_cues
from xinhu.recall.currency import Currency
from xinhu.recall.search import Search
from xinhu.store import records

START, ASKED = datetime(2026, 1, 10, tzinfo=UTC), datetime(2026, 9, 1, tzinfo=UTC)
_BYSTANDERS = 20
_PAIRS_PER_STORE = 120
Row = tuple[dict[str, float], str | None]


def history_of(case: dict, bystanders: int) -> list[Message]:
    """The old and the new, among other things that the user said before, between and after."""
    chance = random.Random(case["old"])
    others = chance.sample([line.split(" => ")[0] for line in prompts(case["language"])["needs"]], bystanders)
    said = [(f"other {number}", text, chance.uniform(-30, 200)) for number, text in enumerate(others)]
    said += [("old", case["old"], 0), ("new", case["new"], 90)]
    return [
        Message(ref=ref, session=ref, role="user", text=text, at=START + timedelta(days=day))
        for ref, text, day in sorted(said, key=lambda item: item[2])
    ]


def minds_of(cases: list[dict], home: Path, bystanders: int = _BYSTANDERS) -> Iterator[tuple[dict, Mind]]:
    with Mind(home) as shared:
        for number, case in enumerate(cases):
            mind = Mind(shared.engine, f"case-{number}", clock=lambda: ASKED)
            mind.observe(history_of(case, bystanders))
            yield case, mind


def outcome(case: dict, mind: Mind) -> dict[str, bool]:
    hits = mind.recall(case["question"], k=50).hits
    old = [hit for hit in hits if hit.ref == "old"]
    return {
        "new first": hits[0].ref == "new",
        "old first": hits[0].ref == "old",
        "retired": any(hit.superseded_by for hit in old),
        "disputed": any(hit.disputed_by for hit in old),
    }


def score(name: str, homes: Path, bystanders: int) -> None:
    results = [(case, outcome(case, mind)) for case, mind in minds_of(labelled_cases(name), homes / name, bystanders)]
    for changed in (True, False):
        for language in ("en", "zh", "both"):
            rows = [
                row for case, row in results if case["changed"] == changed and language in (case["language"], "both")
            ]
            cells = " | ".join(f"{mean(row[column] for row in rows):.1%}" for column in rows[0])
            print(f"| {name} | {'changed' if changed else 'still true'} | {language} | {len(rows)} | {cells} |")


def pair_rows(encoder: Encoder, stores: list[Store], homes: Path) -> dict[bool, list[Row]]:
    """The labelled pairs; each new message beside another pair's old one; and pairs out of ordinary conversations."""
    pairs = [(label == "changed", old, new) for label, old, new in labelled_lines("pairs")]
    olds, news = (encoder.encode([pair[side] for pair in pairs]) / unit_length(encoder.dimensions) for side in (1, 2))
    cosines, chance = news @ olds.T, random.Random(0)
    # The very nearest may be the same case in the other language.
    strangers = [int(np.argsort(-row)[chance.randrange(6, 120)]) for row in cosines]
    found = [
        (claims, float(cosines[new, old]), changed)
        for new, stranger in enumerate(strangers)
        for old, changed in ((new, pairs[new][0]), (stranger, False))
        if (claims := changes.closest(pairs[old][1], claims_in(pairs[new][2])))
    ]
    known = {name for claims, cosine, _ in found for name in changes.features_of(*claims, cosine)}
    found += [(claims, cosine, False) for store in stores for claims, cosine in _ordinary_pairs(store, homes)]
    return {
        by_meaning: [
            (
                {
                    name: value
                    for name, value in changes.features_of(*claims, cosine if by_meaning else None).items()
                    if name in known
                },
                "changed" if changed else None,
            )
            for claims, cosine, changed in found
        ]
        for by_meaning in (True, False)
    }


def _ordinary_pairs(store: Store, homes: Path) -> list[tuple[tuple[Claim, Claim], float]]:
    with store.open(homes) as mind, mind.engine.bench(mind.place().view).look() as (connection, index):
        mind.engine.encoder()
        said = [
            item for item in records.newest(connection, records.IS_MESSAGE, records.IS_ACTIVE) if item.role == "user"
        ]
        sample = random.Random(0).sample(said, min(len(said), _PAIRS_PER_STORE))
        pairs = [pair for item in sample for pair in pairings(connection, index, item) if pair.cosine is not None]
    return [
        ((pair.old, pair.new), pair.cosine)
        for pair in random.Random(0).sample(pairs, min(len(pairs), _PAIRS_PER_STORE))
    ]


def recall_rows(homes: Path) -> dict[bool, list[Row]]:
    """Each later rival of a first hit: right only if it is the new fact of a change, and the first is the old."""
    rows: dict[bool, list[Row]] = {True: [], False: []}

    def gather(mind: Mind, question: str, changed: bool, wanted: str) -> None:
        encoder = mind.engine.encoder()
        with mind.engine.index(mind.place(), encoder) as index, mind.engine.database.read() as connection:
            for by_meaning in rows:
                cues = read_cues(question, ASKED, index, encoder if by_meaning else None)
                found = Search(connection, index, cues, far=False).ranked(10, index.active.values.__getitem__)
                if found and found[0].hit.ref == wanted:
                    rivals = Currency(connection, index, cues, index.active.values.__getitem__).rivals(found)
                    rows[by_meaning] += [
                        (row, "newer" if changed and entry.hit.ref == "new" else None) for entry, row in rivals
                    ]

    for case, mind in minds_of(labelled_cases("changes.tune"), homes / "changes.fit"):
        gather(mind, case["question"], case["changed"], "old")
    for store in attribute_stores()[::3]:
        with store.open(homes) as mind:
            for question in store.questions:
                gather(mind, question.text, False, next(iter(question.evidence)))
    return rows


def fit(data: Path, homes: Path, scratch: Path) -> None:
    def save(found: dict[bool, list[Row]], names: tuple[str, ...], decay: float) -> None:
        for name, rows in zip(names, found.values(), strict=True):
            (fitted[name],) = fit_softmax(*zip(*rows, strict=True), decay).values()
        write_fitted(weights, "changes", fitted)
        weights.saved.cache_clear()

    fitted = dict(weights.saved("changes"))
    # BEAM is made to hold changes, so its pairs cannot pass for examples of none.
    stores = [store for store in stores_for(data, "fit") if store.group in ("locomo", "lifebench", "coding", "friends")]
    said = (
        (label == "changed" and is_new, text)
        for label, *pair in labelled_lines("pairs")
        for is_new, text in enumerate(pair)
    )
    manners = [
        (changes.manner_of(claim), "changed" if changed else None)
        for changed, text in said
        for claim in claims_in(text)
    ]
    save({True: manners}, ("manner",), 0.5)
    with Mind(scratch / "encoder") as mind:
        save(pair_rows(mind.engine.encoder(), stores, homes), ("by meaning", "by words"), 0.5)
    save(recall_rows(homes), ("at recall", "at recall by words"), 0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--fit", type=Path, metavar="DATA", help="refit and save the weights, and score the tuning half only"
    )
    parser.add_argument("--bystanders", type=int, default=_BYSTANDERS, help="how many other statements to store")
    add_homes_option(parser)
    options = parser.parse_args()
    with homes_folder(options.homes) as homes, homes_folder(None) as scratch:
        if options.fit:
            fit(options.fit, homes, scratch)
        print("| Cases | The old fact | Language | Count | New first | Old first | Old retired | Old in dispute |")
        print("|---|---|---|---|---|---|---|---|")
        for name in ["changes.tune"] + ["changes.held"] * (not options.fit):
            score(name, scratch, options.bystanders)


if __name__ == "__main__":
    main()
