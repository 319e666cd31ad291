"""Keeping the ranker's small matrix products on one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy  # noqa: F401  (its BLAS must be loaded before the controller looks for one)
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas")
# The limit is the whole process's, so two callers must not restore each other's.
_LOCK = threading.RLock()


@contextmanager
def on_one_thread() -> Iterator[None]:
    """BLAS would wake more threads, which then spin on the cores that encoding and the host need."""
    with _LOCK, _BLAS.limit(limits=1):
        yield
