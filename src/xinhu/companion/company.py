"""What the companion keeps in one process. Each part is loaded, and its thread started, when it is first needed."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from xinhu.store.database import Database
from xinhu.worker import Worker

if TYPE_CHECKING:
    from xinhu.companion.bridge import Bridge
    from xinhu.companion.stage import Stage
    from xinhu.companion.visuals.studio import Studio


class Company:
    def __init__(self, home: Path, database: Database, closing: threading.Event, *, background: bool) -> None:
        self._home, self._database, self._closing, self._background = home, database, closing, background
        self._lock = threading.Lock()
        self._workers: dict[str, Worker] = {}
        self._bridge: Bridge | None = None
        self._studio: Studio | None = None
        self.stages: dict[str, Stage] = {}

    @property
    def pet_status(self) -> str:
        return self._bridge.status if self._bridge else "absent"

    @property
    def is_busy(self) -> bool:
        return bool(self._studio and self._studio.is_busy)

    @property
    def studio(self) -> Studio:
        from xinhu.companion.visuals.studio import Studio

        with self._lock:
            self._studio = self._studio or Studio(self._home, self._database)
            return self._studio

    def paint(self) -> None:
        """Work off the studio's orders: in the service on a thread, elsewhere before returning."""
        if self._background:
            self._wake("studio", self.studio.step)
        else:
            self.studio.step()

    def drive(self, make_bridge: Callable[[], Bridge], host_url: str) -> None:
        """Have a thread look for a pet at `host_url`, and drive it."""
        with self._lock:
            self._bridge = self._bridge or make_bridge()
        self._bridge.look_at(host_url)
        self._wake("bridge", self._bridge.step)

    def close(self) -> None:
        for worker in self._workers.values():
            worker.wake()
        if self._bridge:
            self._bridge.withdraw()

    def _wake(self, name: str, step: Callable[[], float | None]) -> None:
        with self._lock:
            if name not in self._workers:
                self._workers[name] = Worker(step, self._closing)
                self._workers[name].start()
            self._workers[name].wake()
