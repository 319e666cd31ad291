"""Evaluation stores: NAME.messages.jsonl beside NAME.questions.jsonl, each loaded into a home of its own."""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from xinhu import Memory, Message, Mind
from xinhu.transfer.message_lines import read_messages


@dataclass(frozen=True)
class Question:
    text: str
    at: datetime
    kind: str
    evidence: frozenset[str]
    related: frozenset[str] = frozenset()
    """Not evidence, but no mistake either. Only fitting uses these."""

    def found_share(self, refs: list[str | None]) -> float:
        return len(self.evidence.intersection(refs)) / len(self.evidence)


@dataclass
class Store:
    group: str
    name: str
    messages: list[Message]
    questions: list[Question]
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    @contextmanager
    def open(self, homes: Path) -> Iterator[Mind]:
        """A mind that has observed the messages. Its clock reads `self.now`."""
        with Mind(homes / self.name, workspace=homes, clock=lambda: self.now) as mind:
            mind.observe(self.messages)
            yield mind


def stores_in(split: Path) -> list[Store]:
    return [_read_store(path) for path in sorted(split.resolve().glob("*.messages.jsonl"))]


def _read_store(path: Path) -> Store:
    lines = path.with_name(path.name.replace("messages", "questions")).read_text(encoding="utf-8").splitlines()
    questions = [
        Question(item["text"], datetime.fromisoformat(item["at"]), item["kind"], frozenset(item["evidence"]))
        for item in map(json.loads, lines)
    ]
    name = "-".join([*path.parts[-3:-1], path.name.removesuffix(".messages.jsonl")])
    return Store(path.parts[-3], name, list(read_messages(path)), questions)


def standing_in(mind: Mind, stable: str) -> list[Memory]:
    return [mind.show(id) for id in re.findall(r"^- .*? \[(\w{12})\]", stable, re.MULTILINE)]


def add_homes_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--homes", type=Path, help="keep the homes in this folder, so that a rerun encodes nothing")


@contextmanager
def homes_folder(kept: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield (kept or Path(scratch)).resolve()
