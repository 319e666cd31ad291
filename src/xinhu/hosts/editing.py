"""Editing a host's own settings files."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xinhu.errors import InputError
from xinhu.paths import write_private

_THROW_AWAY_FOLDER = re.compile(
    r"""/( (archive|builds|environments)-v\d+/        # uvx, uv run --with
         | (pipx|pipx/Cache|\.cache)/[0-9a-f]{15}/    # pipx run
         | (pip-)?build-env-\w+/                      # build isolation
    )""",
    re.VERBOSE,
)


def require_lasting_interpreter(host: str) -> None:
    if any(_THROW_AWAY_FOLDER.search(Path(path).as_posix()) for path in (sys.executable, __file__)):
        raise InputError(
            f"Xinhu is running from a temporary environment ({sys.executable}), which a host could not start later. "
            f"Install it with `uv tool install` or `pipx install`, or into a venv, and run `xinhu install {host}` there"
        )


@contextmanager
def explaining(file: Path, variable: str) -> Iterator[None]:
    """`variable` is the one that moves the host's folder."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Xinhu cannot edit {file}: {error}") from error
    except UnicodeError as error:
        raise InputError(f"Xinhu cannot edit {file}: it must be UTF-8. Save it as that and try again") from error
    except OSError as error:
        raise InputError(
            f"{error.filename or file}: {error.strerror}. Check {variable} and the folder's permissions"
        ) from error


def read(file: Path) -> str:
    """With its byte order mark and line endings, so that they are written back."""
    return file.read_bytes().decode("utf-8") if file.exists() else ""


def write(file: Path, text: str) -> None:
    if text == read(file):
        return
    # It may be a link into a repository of dotfiles.
    target = file.resolve()
    mode = target.stat().st_mode if target.exists() else 0o600
    write_private(target, text)
    target.chmod(mode)
