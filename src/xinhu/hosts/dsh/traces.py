"""What the bundle leaves in Xinhu's home when it cannot reach the service. Its traces.js writes these files."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

FAILURE_FILE = "dsh-failure.json"


@dataclass(frozen=True, slots=True)
class Backlog:
    """Events `first` to `last` of a session are not stored yet, and wait in DSH's own `log`."""

    marker: Path
    log: Path
    first: int
    last: int
    at: datetime


@dataclass(frozen=True, slots=True)
class Failure:
    problem: str
    at: datetime
    recovered: bool


def backlogs(home: Path) -> list[Backlog]:
    found = []
    for marker in (home / "pending").glob("dsh-*.json"):
        try:
            fields = json.loads(marker.read_bytes())
            span = int(fields["first"]), int(fields["last"])
            found.append(Backlog(marker, Path(fields["log"]), *span, _local_time(fields["at"])))
        except (OSError, KeyError, TypeError, ValueError):
            # A running bundle withdraws its marker at any moment, and a damaged one points to nothing.
            continue
    return sorted(found, key=lambda backlog: (backlog.at, backlog.first))


def last_failure(home: Path) -> Failure | None:
    try:
        fields = json.loads((home / FAILURE_FILE).read_bytes())
        return Failure(str(fields["problem"]), _local_time(fields["at"]), bool(fields["recovered"]))
    except (OSError, KeyError, TypeError, ValueError):
        return None


def _local_time(iso: str) -> datetime:
    return datetime.fromisoformat(iso).astimezone()
