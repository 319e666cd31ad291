"""How often `find_periods` gets the start right on the DateTimeModel specs of Microsoft's Recognizers-Text."""

import argparse
import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from xinhu.language.dates import find_periods
from xinhu.language.script import fold

TYPES = ("datetimeV2.date", "datetimeV2.daterange")


@dataclass(frozen=True)
class Case:
    text: str
    today: date
    starts: list[str]

    def passes(self) -> bool:
        periods = find_periods(fold(self.text), self.today)
        return bool(periods) and periods[0].start.isoformat() in self.starts


def cases_in(path: Path) -> list[Case]:
    """The specs with a reference day and one result, which is a date or a range that has a start."""
    cases = []
    for spec in json.loads(path.read_text(encoding="utf-8-sig")):
        if "Context" not in spec or len(spec["Results"]) != 1 or spec["Results"][0]["TypeName"] not in TYPES:
            continue
        readings = (spec["Results"][0].get("Resolution") or {}).get("values", [])
        starts = [reading.get("start") or reading.get("value") or "" for reading in readings]
        if starts := [start for start in starts if start[:1].isdigit()]:
            cases.append(Case(spec["Input"], date.fromisoformat(spec["Context"]["ReferenceDateTime"][:10]), starts))
    return cases


def share(passed: list[bool]) -> str:
    return f"{sum(passed)} of {len(passed)} ({sum(passed) / len(passed):.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds zh.json and en.json")
    folder = parser.parse_args().folder
    print("| Language | Even cases (studied) | Odd cases (held out) | All |\n|---|---|---|---|")
    for language in ("zh", "en"):
        passed = [case.passes() for case in cases_in(folder / f"{language}.json")]
        print(f"| {language} | {share(passed[::2])} | {share(passed[1::2])} | {share(passed)} |")


if __name__ == "__main__":
    main()
