"""Registering the bundle with DeepSeek Harness through its home patch, which reaches every profile."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from xinhu.errors import InputError
from xinhu.hosts import editing, failures
from xinhu.hosts.dsh.patch import BUNDLE_FOLDER, Row, read_row, with_row, without_row
from xinhu.hosts.dsh.traces import backlogs
from xinhu.paths import write_private
from xinhu.values import Check

_BUNDLE = Path(__file__).with_name("bundle")
_PATCH_FILE = "cordis.patch.yml"
_REINSTALL = "Run `xinhu install dsh`, then restart DSH."


def install(home: Path, dsh_home: Path | None = None) -> Path:
    """Copy the bundle into DSH's home and add its row to the patch there. Returns the patch file."""
    editing.require_lasting_interpreter("dsh")
    patch = _find_patch(dsh_home)
    with editing.explaining(patch, "DSH_HOME"):
        edited = with_row(editing.read(patch), Row(python=sys.executable, home=str(home.absolute())))
        _copy_bundle(patch.with_name(BUNDLE_FOLDER))
        editing.write(patch, edited)
        failures.clear(home, "dsh")
    return patch


def uninstall(dsh_home: Path | None = None) -> bool:
    """Remove the row and the copy. Returns whether either was there."""
    patch = _find_patch(dsh_home)
    copy = patch.with_name(BUNDLE_FOLDER)
    with editing.explaining(patch, "DSH_HOME"):
        before = editing.read(patch)
        after = without_row(before)
        was_installed = after != before or copy.is_dir()
        editing.write(patch, after)
        if copy.is_dir():
            shutil.rmtree(copy)
    return was_installed


def check(home: Path, dsh_home: Path | None = None) -> list[Check]:
    patch = _find_patch(dsh_home)
    try:
        with editing.explaining(patch, "DSH_HOME"):
            row = read_row(editing.read(patch))
            is_current = _files(patch.with_name(BUNDLE_FOLDER)) == _files(_BUNDLE)
    except InputError as error:
        return [Check("dsh", False, str(error), f"Mend the file. {_REINSTALL}")]
    if row is None:
        has_dsh = patch.parent.is_dir()
        return [Check("dsh", not has_dsh, f"not installed in {patch.parent}", _REINSTALL if has_dsh else "")]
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
    yield from failures.checks(home, "dsh", "DSH")
    if logs := sorted({backlog.log for backlog in backlogs(home)}):
        detail = f"turns of {len(logs)} session(s) are not stored yet, such as those in {logs[0]}"
        advice = (
            "Start a DSH session: they are then read from DSH's logs. If they still wait, `xinhu import` of that log "
            f"says why, and deleting {home / 'pending'} gives them up."
        )
        yield Check("dsh backlog", False, detail, advice)


def _find_patch(dsh_home: Path | None) -> Path:
    folder = dsh_home or Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh")
    return folder.expanduser().absolute() / _PATCH_FILE


def _files(bundle: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in bundle.glob("*") if file.suffix in (".js", ".json")}


def _copy_bundle(copy: Path) -> None:
    wanted, present = _files(_BUNDLE), _files(copy)
    for name, content in wanted.items():
        if present.get(name) != content:
            write_private(copy / name, content.decode("utf-8"))
    for name in present.keys() - wanted.keys():
        (copy / name).unlink()
