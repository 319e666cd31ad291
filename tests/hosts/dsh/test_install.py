import json
import os
import sys

import pytest

from xinhu.errors import InputError
from xinhu.hosts.dsh.install import check, install, uninstall

USER_PATCHES = {
    "empty list": b"[]\n",
    "empty list under a comment": b"# mine\n---\n[]\n",
    "js tag": b"# mine\n- id: tool-web\n  disabled: !!js |\n    1 +\n    # not a comment\n    1 === 2\n",
    "bom and crlf": "\ufeff# 我的\r\n- id: tool-web\r\n  disabled: true\r\n".encode(),
    "indented": b"  - id: tool-web\n    disabled: true\n",
    "no final newline": b"- {id: tool-web, disabled: true}",
    "document marks": b"%YAML 1.2\n---\n- id: tool-web\n  disabled: true\n...\n",
}


@pytest.fixture
def xinhu_home(tmp_path):
    return tmp_path / "林 小满's #1"


@pytest.fixture
def patch(tmp_path):
    (tmp_path / "dsh").mkdir()
    return tmp_path / "dsh" / "cordis.patch.yml"


def problems(xinhu_home, patch):
    failed = [finding for finding in check(xinhu_home, patch.parent) if not finding.ok]
    assert all(finding.advice for finding in failed)
    return " | ".join(finding.detail for finding in failed)


@pytest.mark.parametrize("original", USER_PATCHES.values(), ids=USER_PATCHES)
def test_installing_twice_and_uninstalling_gives_the_patch_back_byte_for_byte(xinhu_home, patch, original):
    patch.write_bytes(original)
    once = install(xinhu_home, patch.parent).read_bytes()
    assert install(xinhu_home, patch.parent).read_bytes() == once
    assert problems(xinhu_home, patch) == ""
    assert uninstall(patch.parent)
    assert patch.read_bytes() == original
    assert list(patch.parent.iterdir()) == [patch]
    assert not uninstall(patch.parent)


@pytest.mark.parametrize(
    ("original", "left"), [(b"", b"[]\n"), (b"# mine", b"# mine\n[]\n"), (b"[] # mine\n", b"[]\n# mine\n")]
)
def test_uninstall_leaves_a_list_for_dsh_to_boot_from(xinhu_home, patch, original, left):
    patch.write_bytes(original)
    install(xinhu_home, patch.parent)
    uninstall(patch.parent)
    assert patch.read_bytes() == left


def test_rows_added_after_the_install_survive_a_reinstall_and_an_uninstall(xinhu_home, patch):
    mine = b"\n# mine\n- id: tool-web\n  disabled: true\n"
    patch.write_bytes(install(xinhu_home, patch.parent).read_bytes() + mine)
    install(xinhu_home / "moved", patch.parent)
    assert "another Xinhu home" in problems(xinhu_home, patch)
    uninstall(patch.parent)
    assert patch.read_bytes() == mine


@pytest.mark.parametrize(
    ("original", "advice"),
    [
        (b"[{id: tool-web, disabled: true}]\n", "start with `- `"),
        (b"rows:\n  - id: tool-web\n", "start with `- `"),
        ("- id: tool-web\n".encode("utf-16"), "UTF-8"),
        (b"- insert:\n  - {id: xinhu, name: ./xinhu-bundle/index.js}\n  - {id: pet, name: pet}\n", "row of its own"),
    ],
)
def test_a_patch_that_cannot_be_edited_safely_is_refused_and_left_alone(xinhu_home, patch, original, advice):
    patch.write_bytes(original)
    with pytest.raises(InputError, match=advice):
        install(xinhu_home, patch.parent)
    assert patch.read_bytes() == original
    assert list(patch.parent.iterdir()) == [patch]


@pytest.mark.skipif(os.name == "nt", reason="Links and modes are POSIX matters")
def test_a_linked_patch_stays_a_link_and_keeps_its_mode(xinhu_home, patch, tmp_path):
    dotfile = tmp_path / "dotfile.yml"
    dotfile.write_bytes(b"[]\n")
    dotfile.chmod(0o644)
    patch.symlink_to(dotfile)
    install(xinhu_home, patch.parent)
    assert patch.is_symlink()
    assert b"id: xinhu" in dotfile.read_bytes()
    assert dotfile.stat().st_mode & 0o777 == 0o644


def test_dsh_home_comes_from_the_environment_and_is_created(xinhu_home, tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "new"))
    assert install(xinhu_home) == tmp_path / "new" / "cordis.patch.yml"


@pytest.mark.parametrize(
    "python",
    [
        "/home/a/.cache/uv/archive-v0/Xk3/bin/python",
        "/home/a/.cache/uv/builds-v0/.tmpAb1/bin/python",
        "/home/a/.cache/pipx/0123456789abcde/bin/python",
        "C:/Users/a/AppData/Local/pipx/pipx/Cache/0123456789abcde/Scripts/python.exe",
        "/tmp/pip-build-env-x_1/overlay/bin/python",
    ],
)
def test_a_throw_away_interpreter_is_refused(xinhu_home, patch, monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    with pytest.raises(InputError, match="uv tool install"):
        install(xinhu_home, patch.parent)
    assert not patch.exists()


@pytest.mark.parametrize(
    "python",
    [
        "/tmp/venv/bin/python",
        "/home/a/.local/share/uv/tools/xinhu/bin/python",
        "/home/a/.local/share/pipx/venvs/xinhu/bin/python",
    ],
)
def test_a_lasting_interpreter_is_accepted_and_missed_once_gone(xinhu_home, patch, monkeypatch, tmp_path, python):
    monkeypatch.setattr(sys, "executable", f"{tmp_path}{python}")
    install(xinhu_home, patch.parent)
    assert problems(xinhu_home, patch) == f"the Python that DSH starts is gone: {sys.executable}"


def test_doctor_minds_a_missing_install_only_where_dsh_is_used(xinhu_home, patch, tmp_path):
    assert "not installed" in problems(xinhu_home, patch)
    assert [finding.ok for finding in check(xinhu_home, tmp_path / "no-dsh")] == [True]


def test_a_stale_copy_is_noticed_and_replaced(xinhu_home, patch):
    install(xinhu_home, patch.parent)
    (patch.parent / "xinhu-bundle" / "retired.js").write_bytes(b"")
    assert "another version" in problems(xinhu_home, patch)
    install(xinhu_home, patch.parent)
    assert problems(xinhu_home, patch) == ""


def test_a_failure_counts_until_the_bundle_recovers(xinhu_home, patch):
    install(xinhu_home, patch.parent)
    xinhu_home.mkdir()
    for recovered in (False, True):
        failure = {"at": "2027-01-02T09:30:00.000Z", "problem": "it hung", "recovered": recovered}
        (xinhu_home / "dsh-failure.json").write_text(json.dumps(failure), encoding="utf-8")
        assert ("it hung" in problems(xinhu_home, patch)) is not recovered
