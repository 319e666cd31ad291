"""What the coarse first pass loses against an exact scan, in the large homes of `benchmarks.corpus`."""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks import corpus
from benchmarks.stores import add_homes_option, homes_folder
from xinhu import Mind
from xinhu.index import vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/ and affect/")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    add_homes_option(parser)
    options = parser.parse_args()
    questions, usual = corpus.answerable(options.data), vectors.EXACT_UP_TO
    print(f"| Memories, {len(questions)} questions | recall@10, exact | coarse | Same top ten |\n|---|---|---|---|")
    with homes_folder(options.homes) as homes:
        for size in options.sizes:
            with Mind(corpus.filled_home(options.data, homes, size), workspace=homes, clock=lambda: corpus.NOW) as mind:
                runs = []
                for vectors.EXACT_UP_TO in (10 * size, usual):
                    runs.append([mind.recall(question).hits for question, _ in questions])
            pairs = [list(zip(run, questions, strict=True)) for run in runs]
            exact, coarse = (
                mean(len(right & {hit.text for hit in hits}) / len(right) for hits, (_, right) in run) for run in pairs
            )
            same = mean(
                len({hit.id for hit in one} & {hit.id for hit in other}) / 10 for one, other in zip(*runs, strict=True)
            )
            print(f"| {size:,} | {exact:.3f} | {coarse:.3f} | {same:.1%} |", flush=True)


if __name__ == "__main__":
    main()
