"""A large home of real, distinct texts in both languages, for timing."""

import csv
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from benchmarks.stores import stores_in
from xinhu import Message, Mind
from xinhu.language.passages import sentences

NOW = datetime(2026, 1, 1, tzinfo=UTC)
_MESSAGES_PER_SESSION = 25


def texts(data: Path) -> list[str]:
    """Each source's texts stay in their order, in sessions that are then shuffled."""
    distinct = list(dict.fromkeys(filter(None, map(str.strip, _all_texts(data)))))
    sessions = [
        distinct[start : start + _MESSAGES_PER_SESSION] for start in range(0, len(distinct), _MESSAGES_PER_SESSION)
    ]
    random.Random(0).shuffle(sessions)
    return [text for session in sessions for text in session]


def _all_texts(data: Path) -> Iterator[str]:
    for split in sorted(data.glob("recall/*/fit")):
        for message in (message for store in stores_in(split) for message in store.messages):
            text = message.text
            yield from [text] if len(text) <= 600 else (text[start:end] for start, end in sentences(text))
    for path in sorted(data.glob("affect/goemotions/*.tsv")):
        yield from (line.split("\t")[0] for line in path.read_text(encoding="utf-8").splitlines())
    for path in sorted(data.glob("affect/*/*.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from (row.get("text") or row["Utterance"] for row in csv.DictReader(file))


def messages(data: Path, count: int) -> list[Message]:
    chosen = texts(data)[:count]
    if len(chosen) < count:
        raise SystemExit(f"{data} has only {len(chosen):,} distinct texts.")
    step = timedelta(days=1000) / count
    return [
        Message(
            ref=str(n),
            session=f"s{n // _MESSAGES_PER_SESSION}",
            role=("user", "assistant")[n % 2],
            text=text,
            at=NOW - (count - n) * step,
        )
        for n, text in enumerate(chosen)
    ]


def queries(data: Path) -> list[str]:
    """Questions of ordinary length, in both languages, that are in no store."""
    asked = {q.text for split in data.glob("recall/*/test") for store in stores_in(split) for q in store.questions}
    chosen = sorted(text for text in asked if len(text) <= 200)
    random.Random(0).shuffle(chosen)
    return chosen


def filled_home(data: Path, homes: Path, count: int) -> Path:
    home = homes / f"corpus-{count}"
    with Mind(home, workspace=homes) as mind:
        remaining = iter(messages(data, count))
        while batch := list(islice(remaining, 5000)):
            mind.observe(batch)
    return home
