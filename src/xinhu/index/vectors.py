"""One int8 vector for each passage, all from one encoder."""

import numkong
import numpy as np

from xinhu.index.columns import Bools, Column, Floats, Ints
from xinhu.language.encoding.encoder import Vectors, unit_length

# Up to here one exact scan is as quick as two passes.
EXACT_UP_TO = 30_000
_FEWEST_RESCORED = 4000
_RESCORED_SHARE = 0.01
_SAMPLE_SIZE = 2048
# Small enough for the processor's cache to hold the temporaries.
_BLOCK = 32_768
# The mean of a few vectors is mostly those vectors, so it is shrunk as if this many more were zero.
_MEAN_PRIOR = 30


class VectorTable:
    def __init__(self, identity: str) -> None:
        self.identity = identity
        self.count = 0
        self._present = Column(np.bool_)
        self._rows = Column(np.int8, 0)
        self._signs: list[Column] = []
        self._sum = np.zeros(0, np.int64)
        self._expected = 0

    def expect(self, passages: int) -> None:
        self._expected = passages

    def grow_to(self, passages: int) -> None:
        for column in (self._present, self._rows, *self._signs):
            column.reserve(self._expected)
            column.grow_to(passages)

    def put(self, passages: Ints, packed: bytes) -> None:
        vectors = np.frombuffer(packed, np.int8).reshape(len(passages), -1)
        fresh = ~self._present.values[passages]
        if not fresh.all():
            passages, vectors = passages[fresh], vectors[fresh]
        signs = _sign_words(vectors)
        if not self._signs:
            self._rows, self._sum = Column(np.int8, vectors.shape[1]), np.zeros(vectors.shape[1], np.int64)
            self._signs = [Column(np.uint64) for _ in signs.T]
            self.grow_to(len(self._present.values))
        self._rows.values[passages] = vectors
        for column, words in zip(self._signs, signs.T, strict=True):
            column.values[passages] = words
        self._present.values[passages] = True
        self._sum += vectors.sum(axis=0, dtype=np.int32)
        self.count += len(passages)

    def has(self, passages: Ints) -> Bools:
        return self._present.values[passages]

    def rows(self, passages: Ints) -> Vectors:
        return self._rows.values.take(passages, axis=0)

    def mean(self) -> Floats:
        """In units where each vector has length one."""
        return (self._sum / ((self.count + _MEAN_PRIOR) * unit_length(len(self._sum)))).astype(np.float32)

    def near(self, query: Vectors, at_least: int, among: Ints | None = None) -> tuple[Ints, Floats]:
        """Passages that include the nearest, with their cosines. Of many, the components' signs preselect."""
        total = len(self._rows.values) if among is None else len(among)
        wanted = max(_FEWEST_RESCORED, int(_RESCORED_SHARE * total), 4 * at_least)
        if among is None and total <= max(EXACT_UP_TO, 4 * wanted):
            return np.arange(total), cosines(self._rows.values, query)
        if among is None or total > wanted:
            distances = self._sign_distances(query, among)
            sample = distances[:: max(1, total // _SAMPLE_SIZE) | 1]
            place = len(sample) * wanted // total
            close = np.flatnonzero(distances <= np.partition(sample, place)[place])
            among = close if among is None else among[close]
        return among, cosines(self.rows(among), query)

    def _sign_distances(self, query: Vectors, among: Ints | None) -> Ints:
        # Of 384 signs, more than 255 hardly ever differ, and a count that wraps only costs one needless comparison.
        dtype = np.uint8 if len(query) <= 384 else np.uint16
        distances: Ints = np.zeros(len(self._rows.values) if among is None else len(among), dtype)
        for column, word in zip(self._signs, _sign_words(query[None])[0], strict=True):
            words = column.values if among is None else column.values[among]
            for start in range(0, len(words), _BLOCK):
                distances[start : start + _BLOCK] += np.bitwise_count(words[start : start + _BLOCK] ^ word)
        return distances


def cosines(rows: Vectors, query: Vectors) -> Floats:
    if not len(rows):
        return np.zeros(0, np.float32)
    products = np.asarray(numkong.cdist(query[None], rows, metric="dot", out_dtype="float32")).reshape(-1)
    return products / np.float32(unit_length(len(query)) ** 2)


def _sign_words(vectors: Vectors) -> Ints:
    signs = np.packbits(vectors > 0, axis=1)
    if spare := -signs.shape[1] % 8:
        signs = np.pad(signs, ((0, 0), (0, spare)))
    return signs.view(np.uint64)
