"""A large home of real, distinct texts in both languages, for timing."""

import csv
import random
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import batched
from pathlib import Path

import numpy as np
from sqlalchemy import select

from benchmarks.stores import stores_in
from xinhu import Message, Mind
from xinhu.language.encoding.encoder import quantise
from xinhu.language.passages import sentences
from xinhu.store import records
from xinhu.store.feed import in_chunks
from xinhu.store.tables import DAY, memories

NOW = datetime(2026, 1, 1, tzinfo=UTC)
REAL = 100_000
# A copy is at a cosine of about 0.86 to its original.
_NOISE = 0.6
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
    chosen = sorted(text for text in asked if len(text) <= 200 and "\n" not in text)
    random.Random(0).shuffle(chosen)
    return chosen


def answerable(data: Path) -> list[tuple[str, set[str]]]:
    """The `fit` questions with evidence among the corpus's texts, each with those texts."""
    held, found = set(texts(data)[:REAL]), []
    for store in (store for split in sorted(data.glob("recall/*/fit")) for store in stores_in(split)):
        by_ref = {message.ref: message.text.strip() for message in store.messages}
        found += [
            (question.text, held.intersection(map(by_ref.get, question.evidence))) for question in store.questions
        ]
    return [(question, evidence) for question, evidence in found if evidence]


def filled_home(data: Path, homes: Path, count: int) -> Path:
    """Past `REAL` memories, the rest are copies of those, earlier in time and with their vectors perturbed."""
    home = homes / f"corpus-{count}"
    if count > REAL and not home.exists():
        shutil.copytree(filled_home(data, homes, REAL), home)
    with Mind(home, workspace=homes) as mind:
        with mind.engine.database.read() as connection:
            stored = records.count(connection, records.IS_MESSAGE)
        remaining = messages(data, min(count, REAL)) if stored < min(count, REAL) else []
        for batch in batched(remaining, 5000, strict=False):
            mind.observe(batch)
        mind.sleep()
        for copy in range(max(stored // REAL, 1), count // REAL):
            _add_copy(mind, copy)
    return home


def _add_copy(mind: Mind, copy: int) -> None:
    chance, dimensions, view = np.random.default_rng(copy), mind.engine.encoder().dimensions, mind.place().view
    with mind.engine.database.write() as connection:
        keys = sorted(records.keys_of(connection, records.IS_MESSAGE))[:REAL]
        for chunk in in_chunks(keys):
            rows = [row._asdict() for row in connection.execute(select(memories).where(memories.c.key.in_(chunk)))]
            for row in rows:
                vectors = np.frombuffer(row["vectors"], np.int8).reshape(-1, dimensions).astype(np.float32)
                noise = chance.standard_normal(vectors.shape, np.float32) * vectors.std() * _NOISE
                row |= {
                    "id": records.new_id(),
                    "session": f"{copy}{row['session']}",
                    "vectors": quantise(vectors + noise).tobytes(),
                }
                row["at"] -= copy * 300 * DAY
                del row["key"], row["revision"]
            records.add(connection, view.mind, rows)
