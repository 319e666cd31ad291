"""A pause that was typed while the service could not be told. Its marker holds no text."""

import hashlib
from pathlib import Path


def marker_of(home: Path, session: str) -> Path:
    return home / "pending" / f"pause-{hashlib.sha256(session.encode(errors='replace')).hexdigest()[:32]}"
