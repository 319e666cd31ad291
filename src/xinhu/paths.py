"""Where things live on disk. Standard library only, so that thin clients can use it."""

import os
from pathlib import Path

StrPath = str | os.PathLike[str]
ADDRESS_FILE = "service.json"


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
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
