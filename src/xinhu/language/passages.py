"""Cutting long text into pieces that the encoder reads whole."""

import math
import re
from collections.abc import Iterator

from xinhu.language.script import weight

Span = tuple[int, int]

# About 128 tokens, in either language.
PASSAGE_WEIGHT = 540
_SENTENCE_END = re.compile(r"""[。！？；][”’」』）]*|[.!?]["')]?(?=\s)|\n""")
_PAUSE = re.compile(r".*[\s，、,;]", re.DOTALL)


def sentences(text: str) -> Iterator[Span]:
    """Spans that cover `text` without gaps."""
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield start, end.end()
        start = end.end()
    if start < len(text):
        yield start, len(text)


def passages(text: str) -> list[Span]:
    """Spans of about equal size that cover `text` and end at sentences where they can."""
    total = weight(text)
    if total <= PASSAGE_WEIGHT:
        return [(0, len(text))]
    target = total / math.ceil(total / PASSAGE_WEIGHT)
    spans: list[Span] = []
    start = size = 0
    for piece_start, piece_end in _pieces(text):
        piece = weight(text[piece_start:piece_end])
        if size and (size >= target or size + piece > PASSAGE_WEIGHT):
            spans.append((start, piece_start))
            start, size = piece_start, 0
        size += piece
    return [*spans, (start, len(text))]


def _pieces(text: str) -> Iterator[Span]:
    for start, end in sentences(text):
        while start < end:
            window = text[start : min(end, start + PASSAGE_WEIGHT)]
            while (size := weight(window)) > PASSAGE_WEIGHT:
                window = window[: len(window) * PASSAGE_WEIGHT // size]
            pause = _PAUSE.match(window, len(window) // 2) if start + len(window) < end else None
            stop = start + (pause.end() if pause else len(window))
            yield start, stop
            start = stop
