"""Evaluation stores: NAME.messages.jsonl beside NAME.questions.jsonl, each loaded into a home of its own."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from xinhu import Message, Mind
from xinhu.transfer.message_lines import read_messages


@dataclass(frozen=True)
class Question:
    text: str
    at: datetime
    kind: str
    evidence: frozenset[str]

    def found_share(self, refs: list[str | None]) -> float:
        return len(self.evidence.intersection(refs)) / len(self.evidence)


class Store:
    def __init__(self, path: Path) -> None:
        self.name = "-".join([*path.parts[-3:-1], path.name.removesuffix(".messages.jsonl")])
        self.messages: list[Message] = list(read_messages(path))
        lines = path.with_name(path.name.replace("messages", "questions")).read_text(encoding="utf-8").splitlines()
        self.questions = [
            Question(item["text"], datetime.fromisoformat(item["at"]), item["kind"], frozenset(item["evidence"]))
            for item in map(json.loads, lines)
        ]
        self.now = datetime.now(UTC)

    @contextmanager
    def open(self, homes: Path) -> Iterator[Mind]:
        """A mind that has observed the messages. Its clock reads `self.now`."""
        with Mind(homes / self.name, workspace=homes, clock=lambda: self.now) as mind:
            mind.observe(self.messages)
            yield mind


def stores_in(split: Path) -> list[Store]:
    return [Store(path) for path in sorted(split.resolve().glob("*.messages.jsonl"))]


def add_homes_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--homes", type=Path, help="keep the homes in this folder, so that a rerun encodes nothing")


@contextmanager
def homes_folder(kept: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield (kept or Path(scratch)).resolve()
