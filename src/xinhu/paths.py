"""Where things live on disk. Standard library only, so that thin clients can use it."""

import os
import time
from contextlib import suppress
from pathlib import Path

StrPath = str | os.PathLike[str]
ADDRESS_FILE = "service.json"
MIRROR, BACKUPS, CONTINUITY = "mirror", "backups", "continuity"
# An empty file that tells the backups that a home has made from those that were brought to a new one.
BACKED_UP_FILE = "backed-up"


def find_home(home: StrPath | None = None) -> Path:
    return Path(home or os.environ.get("XINHU_HOME") or "~/.xinhu").expanduser().resolve()


def make_private_folder(folder: Path) -> Path:
    if not folder.parent.exists():
        make_private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_private(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step with a file that only its owner can read."""
    make_private_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        replace_file(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(draft: Path, path: Path) -> None:
    """Windows refuses while another process reads `path`, or a virus scanner `draft`. Both are soon done."""
    for pause in (0.01, 0.05, 0.2, 0.5) if os.name == "nt" else ():
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
