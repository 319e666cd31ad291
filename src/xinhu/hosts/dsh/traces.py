"""What the bundle leaves in Xinhu's home when it cannot reach the service. Its traces.js writes these files."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Backlog:
    """Events `first` to `last` of a session are not stored yet, and wait in DSH's own `log`."""

    marker: Path
    log: Path
    first: int
    last: int
    at: datetime


def backlogs(home: Path) -> list[Backlog]:
    found = []
    for marker in (home / "pending").glob("dsh-*.json"):
        try:
            fields = json.loads(marker.read_bytes())
            span = int(fields["first"]), int(fields["last"])
            found.append(Backlog(marker, Path(fields["log"]), *span, datetime.fromisoformat(fields["at"]).astimezone()))
        except OSError, KeyError, TypeError, ValueError:
            # A running bundle withdraws its marker at any moment, and a damaged one points to nothing.
            continue
    return sorted(found, key=lambda backlog: (backlog.at, backlog.first))
