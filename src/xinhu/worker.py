"""A background thread of the service."""

import logging
import threading
import traceback
from collections.abc import Callable

from xinhu.errors import XinhuError

_log = logging.getLogger(__name__)

RETRY_SECONDS = 15


class Worker:
    """`step` returns the seconds until it has more to do, or None to wait for `wake`."""

    def __init__(self, step: Callable[[], float | None], closing: threading.Event) -> None:
        self._step, self._closing, self._woken = step, closing, threading.Event()
        self.busy = False

    def start(self) -> None:
        threading.Thread(target=self._run, name="upkeep", daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def _run(self) -> None:
        last_failure = ""
        while not self._closing.is_set():
            self._woken.clear()
            self.busy = True
            wait: float | None = RETRY_SECONDS
            try:
                wait = self._step()
            except Exception as error:  # noqa: BLE001  (the thread's edge: without it, nothing would be encoded again)
                # Another error's message may quote a memory, and an erase does not reach the log.
                trace = "".join(traceback.format_tb(error.__traceback__))
                failure = str(error) if isinstance(error, XinhuError) else f"{type(error).__name__}\n{trace}"
                if failure != last_failure and not self._closing.is_set():
                    _log.warning("%s", last_failure := failure)
            self.busy = wait == 0
            self._woken.wait(wait)
