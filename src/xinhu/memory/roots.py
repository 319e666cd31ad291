"""Which project a folder belongs to."""

import hashlib
import os
import subprocess
import sys
import unicodedata
from functools import lru_cache
from pathlib import Path

_GIT_SECONDS = 2


def canonical(folder: str | os.PathLike[str]) -> str:
    return os.path.normcase(os.path.realpath(Path(folder).expanduser()))


def root_of(folder: str) -> str:
    """The main checkout of the repository around a canonical `folder`, else the folder itself."""
    start = Path(folder)
    for parent in (start, *start.parents):
        marker = os.path.join(parent, ".git")  # noqa: PTH118  (this runs before every request, and pathlib is slow)
        if os.path.exists(marker):  # noqa: PTH110
            # A repository of dotfiles would otherwise make one workspace of everything.
            return folder if str(parent) == canonical(Path.home()) else _main_checkout(Path(marker))
    return folder


def _main_checkout(marker: Path) -> str:
    try:
        git_folder = marker.parent / marker.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        common = Path(canonical(git_folder / (git_folder / "commondir").read_text(encoding="utf-8").strip()))
    except OSError, ValueError:
        # A plain checkout or a submodule: only a linked worktree has both files.
        return str(marker.parent)
    return str(common.parent if common.name == ".git" else common)


def is_within(folder: str, parents: list[str]) -> bool:
    return any(_comparable(folder).is_relative_to(_comparable(canonical(parent))) for parent in parents)


def _comparable(folder: str) -> Path:
    """macOS finds a folder in any case and Unicode form, and its `realpath` keeps the spelling that it was given."""
    return Path(unicodedata.normalize("NFC", folder).casefold() if sys.platform == "darwin" else folder)


def fingerprint_of(root: str) -> str | None:
    """What a repository keeps when it is moved: its first commit and its origin. Templates share only the first."""
    git = Path(root) / ".git"
    try:
        # The first commit makes the log, and a new origin rewrites the config. Nothing else is worth asking git again.
        return _fingerprint(root, ((git / "config").stat().st_mtime_ns, (git / "logs").exists()))
    except OSError:
        return None


@lru_cache(maxsize=256)
def _fingerprint(root: str, _state: tuple[int, bool]) -> str | None:
    first_commit = _git(root, "rev-list", "--first-parent", "--max-parents=0", "HEAD")
    origin = _git(root, "config", "--local", "--get", "remote.origin.url")
    return hashlib.sha256(first_commit + origin).hexdigest() if first_commit else None


def _git(root: str, *arguments: str) -> bytes:
    try:
        return subprocess.run(
            ["git", f"--git-dir={Path(root) / '.git'}", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
            check=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout
    except OSError, subprocess.SubprocessError:
        return b""
