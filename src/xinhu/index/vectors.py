"""One int8 vector for each passage, all from one encoder."""

import numkong
import numpy as np

from xinhu.index.columns import Bools, Column, Floats, Ints
from xinhu.language.encoding.encoder import Vectors, unit_length


class VectorTable:
    def __init__(self, identity: str) -> None:
        self.identity = identity
        self.count = 0
        self._present = Column(np.bool_)
        self._rows: Column | None = None
        self._expected = 0

    def expect(self, passages: int) -> None:
        self._expected = passages

    def grow_to(self, passages: int) -> None:
        self._present.grow_to(passages)
        if self._rows:
            self._rows.grow_to(passages)

    def put(self, passages: Ints, packed: bytes) -> None:
        vectors = np.frombuffer(packed, np.int8).reshape(len(passages), -1)
        if self._rows is None:
            self._rows = Column(np.int8, vectors.shape[1])
        self._rows.reserve(self._expected)
        self._rows.grow_to(len(self._present.values))
        self._rows.values[passages] = vectors
        self.count += int(np.count_nonzero(~self._present.values[passages]))
        self._present.values[passages] = True

    def has(self, passages: Ints) -> Bools:
        return self._present.values[passages]

    def rows(self, passages: Ints) -> Vectors:
        assert self._rows is not None
        return self._rows.values.take(passages, axis=0)

    def scan(self, query: Vectors) -> Floats:
        assert self._rows is not None
        return cosines(self._rows.values, query)


def cosines(rows: Vectors, query: Vectors) -> Floats:
    products = np.asarray(numkong.cdist(query[None], rows, metric="dot", out_dtype="float32")).reshape(-1)
    return products / np.float32(unit_length(len(query)) ** 2)
