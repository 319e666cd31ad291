"""Timing rivals in turn on each query, so that the machine's moods fall on all alike."""

import http.client
import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil

from xinhu.hosts import service

Work = Callable[[str], object]
_IN_A_ROW = 10


def take_turns(rivals: dict[str, Work], queries: list[str], prepare: dict[str, Work]) -> dict[str, np.ndarray]:
    """Milliseconds for each rival and query, without what `prepare` does first.

    Each takes a few queries in a row and the order rotates, so that all find the processor's caches equally warm.
    """
    names = list(rivals)
    times: dict[str, list[float]] = {name: [] for name in names}
    for number, first in enumerate(range(0, len(queries), _IN_A_ROW)):
        order = names[number % len(names) :] + names[: number % len(names)]
        for name, query in itertools.product(order, queries[first : first + _IN_A_ROW]):
            if name in prepare:
                prepare[name](query)
            start = time.perf_counter()
            rivals[name](query)
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: np.array(values) for name, values in times.items()}


class Served:
    """A home's service, called over one kept-alive connection as a host calls it."""

    def __init__(self, address: service.Address, workspace: Path) -> None:
        self.process, self.token = psutil.Process(address.pid), address.token
        self.connection = http.client.HTTPConnection("127.0.0.1", address.port)
        self._headers, self._workspace = {"Authorization": f"Bearer {address.token}"}, str(workspace)

    def call(self, name: str, /, **arguments: object) -> dict:
        body = json.dumps(arguments | {"workspace": self._workspace}).encode()
        self.connection.request("POST", f"/api/{name}", body, self._headers)
        reply = json.loads(self.connection.getresponse().read())
        if "error" in reply:
            raise SystemExit(reply["error"])
        return reply

    def await_meaning(self) -> None:
        while self.call("recall", query="ready")["degraded"]:
            time.sleep(0.02)


@contextmanager
def served(home: Path, workspace: Path) -> Iterator[Served]:
    command = [sys.executable, "-m", "xinhu.hosts.launch"]
    subprocess.run(command, env=os.environ | {"XINHU_HOME": str(home)}, check=True, stdout=subprocess.DEVNULL)
    try:
        client = Served(service.find(home), workspace)
        with closing(client.connection):
            yield client
    finally:
        service.stop(home)
