"""The last time that a host's client could not reach the service. DSH's traces.js writes the same file."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from xinhu.paths import write_private
from xinhu.values import Check


def record(home: Path, host: str, problem: str, *, recovered: bool) -> None:
    fields = {"problem": problem, "at": datetime.now(UTC).isoformat(), "recovered": recovered}
    write_private(_file(home, host), json.dumps(fields))


def clear(home: Path, host: str) -> None:
    _file(home, host).unlink(missing_ok=True)


def checks(home: Path, host: str, title: str) -> Iterator[Check]:
    try:
        fields = json.loads(_file(home, host).read_bytes())
        detail = f"{datetime.fromisoformat(fields['at']).astimezone():%Y-%m-%d %H:%M}: {fields['problem']}"
        recovered = fields["recovered"]
    except OSError, KeyError, TypeError, ValueError:
        return
    if recovered:
        yield Check(f"{host} connection", True, f"recovered from a failure of {detail}")
    else:
        advice = f"Start a {title} session to try again. If it fails again, `xinhu serve` shows why."
        yield Check(f"{host} connection", False, f"failed on {detail}", advice)


def _file(home: Path, host: str) -> Path:
    return home / f"{host}-failure.json"
