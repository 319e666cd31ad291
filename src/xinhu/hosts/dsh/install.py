"""Registering the bundle with DeepSeek Harness through its home patch, which reaches every profile."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xinhu.errors import InputError
from xinhu.hosts.dsh.patch import BUNDLE_FOLDER, Row, read_row, with_row, without_row
from xinhu.hosts.dsh.traces import FAILURE_FILE, backlogs, last_failure
from xinhu.paths import write_private
from xinhu.values import Check

_BUNDLE = Path(__file__).with_name("bundle")
_PATCH_FILE = "cordis.patch.yml"
_REINSTALL = "Run `xinhu install dsh`, then restart DSH."
_THROW_AWAY_FOLDER = re.compile(
    r"""/( (archive|builds|environments)-v\d+/        # uvx, uv run --with
         | (pipx|pipx/Cache|\.cache)/[0-9a-f]{15}/    # pipx run
         | (pip-)?build-env-\w+/                      # build isolation
    )""",
    re.VERBOSE,
)


def install(home: Path, dsh_home: Path | None = None) -> Path:
    """Copy the bundle into DSH's home and add its row to the patch there. Returns the patch file."""
    _require_lasting_interpreter()
    patch = _find_patch(dsh_home)
    with _explaining(patch):
        edited = with_row(_read(patch), Row(python=sys.executable, home=str(home.absolute())))
        _copy_bundle(patch.with_name(BUNDLE_FOLDER))
        _write(patch, edited)
        (home / FAILURE_FILE).unlink(missing_ok=True)
    return patch


def uninstall(dsh_home: Path | None = None) -> bool:
    """Remove the row and the copy. Returns whether either was there."""
    patch = _find_patch(dsh_home)
    copy = patch.with_name(BUNDLE_FOLDER)
    with _explaining(patch):
        before = _read(patch)
        after = without_row(before)
        was_installed = after != before or copy.is_dir()
        _write(patch, after)
        if copy.is_dir():
            shutil.rmtree(copy)
    return was_installed


def check(home: Path, dsh_home: Path | None = None) -> list[Check]:
    patch = _find_patch(dsh_home)
    try:
        with _explaining(patch):
            row = read_row(_read(patch))
            is_current = _files(patch.with_name(BUNDLE_FOLDER)) == _files(_BUNDLE)
    except InputError as error:
        return [Check("dsh", False, str(error), f"Mend the file. {_REINSTALL}")]
    if row is None:
        # Without a DSH on this machine there is nothing to mend.
        return [Check("dsh", not patch.parent.is_dir(), f"not installed in {patch.parent}", _REINSTALL)]
    problems = _installation_problems(home, row, is_current=is_current)
    installation = [Check("dsh", False, problem, _REINSTALL) for problem in problems]
    return [*(installation or [Check("dsh", True, f"installed in {patch.parent}")]), *_runtime_checks(home)]


def _installation_problems(home: Path, row: Row, *, is_current: bool) -> Iterator[str]:
    if not Path(row.python).is_file():
        yield f"the Python that DSH starts is gone: {row.python}"
    if Path(row.home).resolve() != home.resolve():
        yield f"DSH uses another Xinhu home: {row.home}"
    if not is_current:
        yield "DSH's copy of the bundle is missing or from another version"


def _runtime_checks(home: Path) -> Iterator[Check]:
    if failure := last_failure(home):
        detail = f"{failure.at:%Y-%m-%d %H:%M}: {failure.problem}"
        if failure.recovered:
            yield Check("dsh connection", True, f"recovered from a failure of {detail}")
        else:
            advice = "Start a DSH session to try again. If it fails again, `xinhu serve` shows why."
            yield Check("dsh connection", False, f"failed on {detail}", advice)
    if logs := sorted({backlog.log for backlog in backlogs(home)}):
        detail = f"turns of {len(logs)} session(s) are not stored yet, such as those in {logs[0]}"
        advice = (
            "Start a DSH session: they are then read from DSH's logs. If they still wait, `xinhu import` of that log "
            f"says why, and deleting {home / 'pending'} gives them up."
        )
        yield Check("dsh backlog", False, detail, advice)


def _require_lasting_interpreter() -> None:
    if any(_THROW_AWAY_FOLDER.search(Path(path).as_posix()) for path in (sys.executable, __file__)):
        raise InputError(
            f"Xinhu is running from a temporary environment ({sys.executable}), which DSH could not start later. "
            "Install it with `uv tool install` or `pipx install`, or into a venv, and run `xinhu install dsh` from that"
        )


def _find_patch(dsh_home: Path | None) -> Path:
    folder = dsh_home or Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh")
    return folder.expanduser().absolute() / _PATCH_FILE


@contextmanager
def _explaining(patch: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Xinhu cannot edit {patch}: {error}") from error
    except UnicodeError as error:
        raise InputError(f"Xinhu cannot edit {patch}: it must be UTF-8. Save it as that and try again") from error
    except OSError as error:
        raise InputError(
            f"{error.filename or patch}: {error.strerror}. Check DSH_HOME and the folder's permissions"
        ) from error


def _read(patch: Path) -> str:
    return patch.read_bytes().decode("utf-8") if patch.exists() else ""


def _write(patch: Path, text: str) -> None:
    if text == _read(patch):
        return
    # The patch may be a link into a repository of dotfiles.
    target = patch.resolve()
    mode = target.stat().st_mode if target.exists() else 0o600
    write_private(target, text)
    target.chmod(mode)


def _files(bundle: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in bundle.glob("*") if file.suffix in (".js", ".json")}


def _copy_bundle(copy: Path) -> None:
    wanted, present = _files(_BUNDLE), _files(copy)
    for name, content in wanted.items():
        if present.get(name) != content:
            write_private(copy / name, content.decode("utf-8"))
    for name in present.keys() - wanted.keys():
        (copy / name).unlink()
