"""lakemind's persona: a seed that a person wrote, and lines that emerged. Its memories are meow-memory's."""

from collections.abc import Iterator
from pathlib import Path

from xinhu.transfer.sources.neutral import Card, Item
from xinhu.transfer.sources.reading import Reading, Row, bullets, paragraphs, text_of

NAME = "lakemind"
_SEED, _EMERGED = "persona.seed.md", "persona.emerged.jsonl"


class _Emerged(Row):
    text: str
    confidence: float = 0


def recognises(path: Path) -> bool:
    return (path / _SEED).is_file() or (path / _EMERGED).is_file()


def read(path: Path, reading: Reading) -> Iterator[Item]:
    emerged = sorted(reading.lines(_Emerged, path / _EMERGED), key=lambda line: -line.confidence)
    seed = text_of(path / _SEED) if (path / _SEED).exists() else ""
    yield Card(NAME, paragraphs(seed, bullets(line.text for line in emerged)))
