"""Progress on standard error: bars on a terminal, a line for each long task elsewhere."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_QUIET_SECONDS = 0.5


class ProgressBars:
    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._bars: dict[str, TaskID] = {}
        self._started: dict[str, float] = {}
        self._announced: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._progress:
            self._progress.stop()
        self._progress = None
        self._bars.clear()

    def update(self, task: str, done: int, total: int) -> None:
        young = time.monotonic() - self._started.setdefault(task, time.monotonic()) < _QUIET_SECONDS
        # A task of unknown size reports only once, at its start.
        if young and total:
            return
        if sys.stderr.isatty():
            self._draw(task, done, total)
        elif task not in self._announced:
            self._announced.add(task)
            print(f"{task}...", file=sys.stderr, flush=True)

    def _draw(self, task: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if self._progress is None:
            self._progress = Progress(console=Console(stderr=True), transient=True)
            self._progress.start()
        if task not in self._bars:
            for bar in self._bars.values():
                self._progress.update(bar, visible=False)
            self._bars[task] = self._progress.add_task(task)
        self._progress.update(self._bars[task], completed=done, total=total or None, visible=True)
