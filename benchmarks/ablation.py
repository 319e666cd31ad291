"""What recall@10 on `test` loses without a cue, or when the ranker is refitted without a group of features."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.fit import RANKER, ranker_samples
from benchmarks.learning import fit, listwise
from benchmarks.samples import Sample, collect, examples_of
from benchmarks.stores import add_homes_option, homes_folder
from benchmarks.trials import stores_for
from xinhu.recall.network import Network, fitted


def by_set(samples: list[Sample], network: Network) -> dict[str, float]:
    shares = defaultdict(list)
    for sample in samples:
        shares[sample.group].append(sample.recall(network))
    return {name: mean(values) for name, values in shares.items()}


def refitted(fitting: list[Sample], testing: list[Sample], dropped: tuple[str, ...]) -> dict[str, float]:
    kept = np.array([not name.startswith(dropped) for name in fitting[0].names])
    fitting, testing = ([replace(item, inputs=item.inputs[kept]) for item in part] for part in (fitting, testing))
    return by_set(testing, fit([], examples_of(fitting), listwise, replace(RANKER, members=4)))


def print_loss(name: str, without: dict[str, float], whole: dict[str, float]) -> None:
    print(f"| {name} | {' | '.join(f'{without[group] - value:+.3f}' for group, value in whole.items())} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recall/")
    add_homes_option(parser)
    options = parser.parse_args()
    stores = [store for store in stores_for(options.data, "test") if store.group != "needs"]
    with homes_folder(options.homes) as homes:
        fitting, testing = ranker_samples(stores_for(options.data, "fit"), homes)[True], collect(stores, homes)
        whole = by_set(testing, fitted("ranker"))
        print(f"| Without | {' | '.join(whole)} |\n|{'---|' * (len(whole) + 1)}")
        print_loss("the encoder", by_set(collect(stores, homes, by_meaning=False), fitted("ranker-words")), whole)
        for cue in ("periods", "speakers"):
            print_loss(f"the query's {cue}", by_set(collect(stores, homes, **{cue: []}), fitted("ranker")), whole)
    whole = refitted(fitting, testing, ())
    groups = [(f"{group}:",) for group in dict.fromkeys(name.partition(":")[0] for name in fitting[0].names)]
    # These stand in for one another, so each alone seems to add little.
    for dropped in [*groups, ("neighbours:", "session:", "first hits:")]:
        print_loss(", ".join(f"`{name[:-1]}`" for name in dropped), refitted(fitting, testing, dropped), whole)


if __name__ == "__main__":
    main()
