"""Files that are no longer as Xinhu wrote them."""

import re
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support import run_sql, tell, texts
from tests.transfer.lives import live
from xinhu import Mind, XinhuError
from xinhu.engine import Engine
from xinhu.language.encoding.cache import CachedModel
from xinhu.language.encoding.files import pinned_files
from xinhu.operations import Call, doctor, finding, keeping
from xinhu.operations.importing import import_
from xinhu.settings import EncoderSettings

pytestmark = pytest.mark.database("sqlite")
OVEN = "The oven is broken"


@pytest.fixture
def run(home, workspace):
    """An operation, with an engine of its own as on the command line."""

    def run(operation, *arguments):
        with ExitStack() as stack:
            call = Call(lambda: stack.enter_context(closing(Engine(home))), workspace=str(workspace))
            return operation(call, *arguments)

    return run


def recall(call):
    return call.mind.recall("oven")


def failed(call):
    return [check for check in doctor.doctor(call).checks if not check.ok]


@pytest.fixture
def backup(words_only, run):
    run(lambda call: tell(call.mind, OVEN))
    return Path(run(keeping.backup).path)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda whole: whole[: len(whole) // 2], id="cut short"),
        pytest.param(lambda whole: whole.replace(b"oven is", b"oven\xffis"), id="a byte of a text"),
        pytest.param(lambda whole: whole.replace(b'"mood":', b'"mood";'), id="a byte of a value"),
        pytest.param(lambda whole: whole.replace(b'"mood":', b'"moot":'), id="a key of a value"),
        pytest.param(lambda whole: whole.replace(b"utc_offset", b"utc_offsex"), id="a column's name"),
        pytest.param(lambda whole: whole.replace(b"CREATE INDEX", b"CREATE \xffNDEX"), id="a byte of the schema"),
    ],
)
def test_a_damaged_database_is_named_without_quoting_it_and_a_restore_mends_it(backup, home, run, spoil):
    (home / "xinhu.db").write_bytes(spoilt := spoil((home / "xinhu.db").read_bytes()))
    with pytest.raises(XinhuError, match=r"damaged\. `xinhu restore`") as refusal:
        run(recall)
    assert "broken" not in str(refusal.value)
    assert "`xinhu restore`" in run(failed)[0].advice
    assert Path(run(keeping.restore, backup).kept).stat().st_size == len(spoilt)
    assert (texts(run(recall)), run(failed)) == ([OVEN], [])


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ("""details = '{"tilte": "Oven"}'""", "details"),
        ("at = 'noon'", "at"),
        ("utc_offset = 999999", "utc_offset"),
    ],
)
def test_a_value_that_xinhu_does_not_write_is_named_and_a_restore_mends_it(backup, home, run, change, column):
    run_sql(home, f"UPDATE memories SET {change}")
    with pytest.raises(XinhuError, match=rf"memories\.{column} holds .* `xinhu restore` .* `xinhu doctor`"):
        run(recall)
    assert "`xinhu restore`" in run(failed)[0].advice
    run(keeping.restore, backup)
    assert (texts(run(recall)), run(failed)) == ([OVEN], [])


def test_a_damaged_note_of_progress_only_has_its_work_done_again(backup, home, run):
    run_sql(home, "INSERT INTO marks SELECT 'sedimented ' || key, 'garbage' FROM minds")
    assert run(lambda call: call.mind.sleep()).degraded == []


def test_doctor_finds_a_row_that_was_deleted_by_hand(backup, home, run):
    run_sql(home, "DELETE FROM memories")
    assert "feelings.memory_key names a row that is not there" in run(failed)[0].detail


def test_a_fault_in_the_code_is_not_blamed_on_a_sound_database(words_only, home, workspace, clock, tmp_path):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        live(mind, clock, tmp_path, seed=1)
        with pytest.raises(KeyError), mind.engine.database.read():
            raise KeyError


@pytest.mark.parametrize(
    "change", ["terms = x''", "spans = x'01'", "dates = x'01'", "spans = x'0000000012000000ffff0000'"]
)
def test_a_damaged_reading_is_made_again_from_its_text(backup, home, run, change):
    run_sql(home, f"UPDATE memories SET {change}")
    assert texts(run(recall)) == [OVEN]


def test_garbage_in_every_other_file_of_the_home_costs_no_memory(backup, home, run):
    run(lambda call: call.mind.sleep())
    for path in home.rglob("*"):
        if path.is_file() and path.name != "xinhu.db":
            path.write_bytes(b"\xff\x00garbage")
    assert OVEN in texts(run(recall))
    assert [check for check in run(failed) if not check.advice and "Save it as" not in check.detail] == []


def test_damaged_settings_stop_a_start_with_advice_and_leave_an_open_mind_working(backup, home, workspace, run):
    with Mind(home, workspace=workspace) as mind:
        (home / "config.toml").write_bytes(b"mirror = fa\x00\x00\x00")
        assert texts(found := mind.recall("oven")) == [OVEN]
        assert "config.toml" in found.degraded[0]
    with pytest.raises(XinhuError, match=r"config\.toml .* Correct it, or move it away"):
        run(recall)
    (home / "config.toml").rename(home / "config.old")
    assert texts(run(recall)) == [OVEN]


def test_a_damaged_model_leaves_recall_by_words_and_says_how_to_get_another(home, run, tmp_path, monkeypatch):
    monkeypatch.setenv("XINHU_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XINHU_ENCODER__DOWNLOAD", "false")
    cached = CachedModel(EncoderSettings().model)
    for name in ("manifest.json", "encoder.onnx", *(f"source/{name}" for name in pinned_files(cached.model))):
        (cached.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (cached.folder / name).write_bytes(b"\xff\x00garbage")
    run(lambda call: call.mind.remember(OVEN))
    found = run(recall)
    assert texts(found) == [OVEN]
    for sentence in (found.degraded[0], run(failed)[0].advice):
        assert "is damaged or incomplete: run `xinhu model fetch`" in sentence


def current(call, name=None, workspace=None):
    there = Call(lambda: call.engine, name, str(workspace or call.workspace))
    return sorted(item.text for item in finding.list_(there).memories)


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_bytes(b"")], ids=["missing", "emptied"])
def test_a_lost_database_is_refused_with_the_mirror_kept_and_a_restore_mends_it(backup, home, run, lose):
    run(lambda call: call.mind.remember("Never push to main", "rule"))
    lose(home / "xinhu.db")
    assert re.search("`xinhu restore`.* start afresh", run(failed)[0].advice)
    assert list(home.glob("mirror/*/*/rules/Never-push*"))
    assert "xinhu import" in run(keeping.restore, backup).text
    assert (texts(run(recall)), run(failed)) == ([OVEN], [])


def test_a_backup_is_a_sign_of_loss_only_in_the_home_that_made_it(backup, home, run, tmp_path):
    (home / "xinhu.db").unlink()
    with pytest.raises(XinhuError, match="is missing"):
        run(recall)
    shutil.move(home / "backups", tmp_path / "new" / "backups")
    Engine(tmp_path / "new").close()
    assert texts(run(recall)) == []


def test_what_is_newer_than_the_backup_comes_back_from_the_mirror_that_a_restore_set_aside(backup, home, run, tmp_path):
    def before(call):
        call.mind.forget(call.mind.remember("The till is blue").id)
        Mind(call.engine, workspace=tmp_path / "farm").remember("Hens lay at dawn")
        return call.mind.remember("Old fact").id, call.mind.remember("We open at nine").id

    def after(call):
        call.mind.remember("Never push to main", "rule")
        call.mind.revise(hours, "correct", "We open at ten")
        Mind(call.engine, workspace=tmp_path / "farm").remember("Goats eat at noon")
        Mind(call.engine, "muse", call.workspace).remember("Rhyme less")
        call.mind.sleep()

    old, hours = run(before)
    backup = Path(run(keeping.backup).path)
    run(after)
    (home / "xinhu.db").write_bytes((home / "xinhu.db").read_bytes()[:20000])
    said = run(keeping.restore, backup).text
    (aside,) = home.glob("backups/mirror-*")
    assert str(aside) in said
    assert str(aside) in " ".join(run(lambda call: call.mind.forget(old, erase=True)).unreached)
    first, second = run(import_, aside), run(import_, aside)
    assert (first.added, first.updated, first.skipped, second.added, second.updated) == (3, 1, [], 0, 0)
    assert run(current) == ["Never push to main", OVEN, "We open at nine", "We open at ten"]
    assert run(current, None, tmp_path / "farm") == ["Goats eat at noon", "Hens lay at dawn"]
    assert run(current, "muse") == ["Rhyme less"]


def test_the_mirror_of_another_database_is_set_aside_and_not_emptied(words_only, home, run, tmp_path):
    run(lambda call: call.mind.remember(OVEN))
    Engine(tmp_path / "new").close()
    (tmp_path / "new" / "xinhu.db").replace(home / "xinhu.db")
    assert texts(run(recall)) == []
    run(import_, *home.glob("backups/mirror-*"))
    assert texts(run(recall)) == [OVEN]
