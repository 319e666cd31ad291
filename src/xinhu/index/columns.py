"""Arrays that grow in place."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

# Named for the reader. NumPy's stubs lose the element type at most steps, so checking it would only breed casts.
Ints = NDArray[Any]
Floats = NDArray[Any]
Bools = NDArray[Any]


class Column:
    """`values` is the filled start of a larger buffer, whose untouched pages cost no memory."""

    def __init__(self, dtype: DTypeLike, width: int | None = None) -> None:
        self._buffer = np.zeros((0,) if width is None else (0, width), dtype)
        self.values: NDArray[Any] = self._buffer

    def reserve(self, size: int) -> None:
        if size > len(self._buffer):
            buffer = np.zeros((size + size // 2 + 64, *self._buffer.shape[1:]), self._buffer.dtype)
            buffer[: len(self.values)] = self.values
            self._buffer, self.values = buffer, buffer[: len(self.values)]

    def grow_to(self, size: int) -> None:
        """New entries are zero."""
        self.reserve(size)
        self.values = self._buffer[: max(size, len(self.values))]

    def extend(self, values: ArrayLike) -> None:
        added, start = np.asarray(values), len(self.values)
        self.grow_to(start + len(added))
        self.values[start:] = added


def expand(starts: Ints, counts: Ints) -> Ints:
    """The ranges `start .. start + count`, joined."""
    ends = np.cumsum(counts)
    ranges: Ints = np.repeat(starts - ends + counts, counts) + np.arange(ends[-1] if len(ends) else 0)
    return ranges


def distinct(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values, ascending, and where each of `values` is among them. Quicker than `np.unique`."""
    ordered = np.sort(values, axis=None)
    found = ordered[run_starts(ordered)]
    return found, found.searchsorted(values)


def run_starts(ordered: Ints) -> Ints:
    changes = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return changes.nonzero()[0]
