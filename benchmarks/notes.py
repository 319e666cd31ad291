"""When the note speaks, and when it is silent."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks import corpus
from benchmarks.stores import Store, add_homes_option, homes_folder, standing_in
from benchmarks.trials import stores_for, trials
from benchmarks.written import prompts
from xinhu import Context, Hit, Memory, Mind

SMALL_SIZES = (5, 30)
COLUMNS = (
    "evidence kept",
    "other sets' questions",
    "everyday requests",
    "long pasted text",
    "acknowledgements",
    "never stored",
)


def gate_table(stores: list[Store], homes: Path, split: str) -> None:
    outcomes: dict[tuple[str, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials(stores, homes, split, small_stores=dict.fromkeys(SMALL_SIZES, 30)):
        question, told = trial.question, trial.mind.context(trial.question.text)
        if not question.evidence:
            column, outcome = question.kind, not told.note
        elif question.found_share([hit.ref for hit in trial.mind.recall(question.text, k=3).hits]):
            column, outcome = COLUMNS[0], question.found_share([item.ref for item in _given(trial.mind, told)]) > 0
        else:
            continue
        size = str(trial.size) if not trial.whole else "thousands" if trial.size >= 1000 else "hundreds"
        # The written set has a row of its own only, so that the languages' rows are of public data.
        for row in [(trial.group, "all sizes"), *([(trial.language, size)] if trial.group != "needs" else [])]:
            outcomes[row][column].append(outcome)
    print(
        f"| | Store | {COLUMNS[0].capitalize()} | Silent on {' | '.join(COLUMNS[1:])} |\n|{'---|' * (len(COLUMNS) + 2)}"
    )
    sizes = [*map(str, SMALL_SIZES), "hundreds", "thousands", "all sizes"]
    for row in sorted(outcomes, key=lambda row: (row[1] == "all sizes", row[0], sizes.index(row[1]))):
        cells = (f"{mean(values):.0%} of {len(values)}" if (values := outcomes[row][name]) else "" for name in COLUMNS)
        print(f"| {' | '.join([*row, *cells])} |")


def _given(mind: Mind, told: Context) -> list[Hit | Memory]:
    """What the stable text holds is rightly left out of the note."""
    return [*told.hits, *standing_in(mind, told.stable)]


def ordinary_turns(store: Store, homes: Path, half: int) -> str:
    """Each is put as if in a new session, so nothing is spared for being in view already."""
    languages = [prompts(language) for language in ("en", "zh")]
    requests = [
        text for pair in zip(*(lines["requests"][half::2] for lines in languages), strict=False) for text in pair
    ][:200]
    acks = [text for lines in languages for text in lines["acks"][half::2]]
    with store.open(homes) as mind:
        lengths = [len(mind.context(text).note) for text in requests]
        spoken = [text for text in acks if mind.context(text).note]
    return f"| {store.name} | {len(store.messages):,} | {mean(lengths):.0f} | {len(spoken)} of {len(acks)} |"


def large_store(data: Path, homes: Path, size: int) -> str:
    """The large homes hold the `fit` sets' messages, without their speakers or dates, among many other texts."""
    requests = [text for language in ("en", "zh") for text in prompts(language)["requests"][1::2]]
    with Mind(corpus.filled_home(data, homes, size), workspace=homes, clock=lambda: corpus.NOW) as mind:
        kept = [
            any(hit.text in evidence for hit in mind.context(question).hits)
            for question, evidence in corpus.answerable(data)[::2]
            if any(hit.text in evidence for hit in mind.recall(question, k=3).hits)
        ]
        silent = [not mind.context(text).hits for text in requests]
    speaks, quiet = (f"{mean(outcomes):.0%} of {len(outcomes)}" for outcomes in (kept, silent))
    return f"{size:,} memories: evidence kept {speaks}; silent on everyday requests {quiet}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/")
    parser.add_argument("--split", choices=["fit", "test"], default="test")
    parser.add_argument("--sizes", type=int, nargs="*", default=[100_000, 1_000_000], help="of the large homes")
    add_homes_option(parser)
    options = parser.parse_args()
    stores = stores_for(options.data, options.split)
    with homes_folder(options.homes) as homes:
        gate_table(stores, homes, options.split)
        print("\n| Store | Messages | Mean note, 200 coding requests | Notes on acknowledgements |\n|---|---|---|---|")
        for store in {store.group: store for store in stores}.values():
            print(ordinary_turns(store, homes, half=int(options.split == "test")))
        for size in options.sizes:
            print(f"\n{large_store(options.data, homes, size)}")


if __name__ == "__main__":
    main()
