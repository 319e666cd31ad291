import json
import sqlite3
import threading
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support import START, eventually, launch, said, tell, texts
from tests.transfer.lives import call_on, holding, live, portrait, portrait_at_next_start
from xinhu import Mind
from xinhu.errors import InputError, StoreError
from xinhu.hosts import service
from xinhu.operations.keeping import backup, backups, restore
from xinhu.operations.reflecting import continuity
from xinhu.transfer import archive

SECRET = "Locker code is plum-7731q"


def daily(mind, day=0):
    mind.engine.keeper.backups.keep_daily(START + timedelta(day), 14)
    return Path(backups(call_on(mind)).backups[0].path)


@pytest.mark.parametrize("seed", range(3, 5))
def test_backup_then_restore_gives_the_same_mind_here_and_on_a_new_machine(mind, clock, workspace, tmp_path, seed):
    live(mind, clock, tmp_path / "blog", seed)
    before, path = portrait_at_next_start(mind), Path(backup(call_on(mind), name="Good: state").path)
    tell(mind, "The port is 1234 now", "I work at a bakery", "Always deploy on Fridays")
    mind.sleep()
    later = portrait_at_next_start(mind)
    with Mind(tmp_path / "new machine", workspace=workspace, clock=clock) as moved:
        for each in (moved, mind):
            kept = restore(call_on(each), path).kept
            assert portrait(each) == before
            assert continuity(call_on(each)).ok
    restore(call_on(mind), Path(kept))
    assert portrait(mind) == later


def test_after_an_erase_no_backup_in_the_home_holds_the_text_or_brings_it_back(words_only, mind, home, tmp_path):
    first, *_ = tell(mind, SECRET, ("assistant", "Noted, plum-7731q"), "The gym opens at six", "And closes at ten")
    mind.remember("My locker code is plum-7731q", "profile")
    mind.sleep()
    mind.stable("today")
    paths = [daily(mind, 400), Path(backup(call_on(mind)).path), Path(backup(call_on(mind), tmp_path / "usb.zip").path)]
    assert {path.name for path in paths[:2]} <= set(holding(home, "7731q"))
    removals = [mind.forget(first, erase=True)]
    removals += [mind.forget(hit.id, erase=True) for hit in mind.recall("7731q").hits]
    assert not removals[-1].pending and str(paths[2]) in " ".join(removals[-1].unreached)
    assert holding(home, "7731q") == []
    for path in paths:
        restore(call_on(mind), path)
        mind.sleep()
        assert holding(home, "7731q") == []
        assert "The gym opens at six" in texts(mind.recall("gym"))


def test_an_erasure_outlasts_going_back_to_before_the_memory(words_only, mind, home, tmp_path):
    mind.remember("My bike is green")
    early, message = Path(backup(call_on(mind)).path), said(SECRET)
    (memory_id,) = mind.observe([message])
    late = Path(backup(call_on(mind), tmp_path / "late.zip").path)
    mind.forget(memory_id, erase=True)
    restore(call_on(mind), early)
    assert mind.observe([message]) == []
    restore(call_on(mind), late)
    assert holding(home, "7731q") == []


def test_an_erase_reaches_the_same_words_in_what_a_restore_replaced(words_only, mind, home):
    mind.remember("My bike is green")
    early = Path(backup(call_on(mind)).path)
    mind.remember(SECRET)
    restore(call_on(mind), early)
    mind.forget(mind.remember(SECRET).id, erase=True)
    assert holding(home, "7731q") == []


def test_one_backup_is_made_a_day_and_kept_for_fourteen(words_only, mind):
    mind.remember("My bike is green")
    snapshot = backup(call_on(mind), name="mine").path
    for day in (*range(17), 16):
        daily(mind, day)
    found = backups(call_on(mind)).backups
    assert [item.at for item in found if item.automatic] == [START + timedelta(day) for day in range(16, 2, -1)]
    assert [(item.path, item.name) for item in found if not item.automatic] == [(snapshot, "mine")]


@pytest.mark.parametrize(("days", "expected"), [("14", [True]), ("0", [])])
def test_sleep_makes_the_daily_backup_unless_switched_off(words_only, home, workspace, monkeypatch, days, expected):
    monkeypatch.setenv("XINHU_BACKUP_DAYS", days)
    with Mind(home, workspace=workspace) as mind:
        mind.remember("My bike is green")
        mind.sleep()
        assert [item.automatic for item in backups(call_on(mind)).backups] == expected


def rewritten(path, target, **changes):
    with ZipFile(path) as source, ZipFile(target, "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(name, json.dumps(json.loads(content) | changes) if name == "xinhu.json" else content)
    return target.read_bytes()


def test_a_damaged_or_newer_file_is_refused_before_anything_changes(words_only, mind, tmp_path):
    mind.remember("My bike is green")
    path, bad = Path(backup(call_on(mind)).path), tmp_path / "bad.zip"
    good = path.read_bytes()
    mind.remember("My door is red")
    before, middle = portrait(mind), good.index(b"tables/memories/") + 60
    for content, complaint in (
        (good[: len(good) // 2], "is damaged"),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "is damaged"),
        (b"", "no archive"),
        (rewritten(path, bad, migration="9999"), "newer Xinhu"),
        (rewritten(path, bad, format=2), "newer Xinhu"),
        (rewritten(path, bad, files=["../notes.md"]), "no file of a home"),
        (rewritten(path, bad, tables={"memories": {"columns": ["key"], "chunks": 1}}), "is damaged"),
    ):
        bad.write_bytes(content)
        with pytest.raises(InputError, match=complaint):
            restore(call_on(mind), bad)
    assert portrait(mind) == before
    assert list(path.parent.iterdir()) == [path]


def test_a_backup_of_an_older_schema_is_migrated(words_only, mind, tmp_path):
    manifest = archive.Manifest(purpose="backup", migration="0001", at=START)
    with closing(sqlite3.connect(":memory:")) as old, archive.writing(tmp_path / "old.zip", manifest) as writer:
        old.executescript((Path(__file__).parents[1] / "store/released/0001.sql").read_text(encoding="utf-8"))
        for table in ("minds", "workspaces", "workspace_paths", "sessions", "memories"):
            cursor = old.execute(f"SELECT * FROM {table}")
            names = [column[0] for column in cursor.description]
            writer.add_rows(table, dict(zip(names, zip(*cursor, strict=True), strict=True)))
    restore(call_on(mind), tmp_path / "old.zip")
    assert texts(mind.recall("bike", all_workspaces=True)) == ["My bike is green"]


def test_a_backup_is_whole_while_another_thread_writes(words_only, mind, workspace, tmp_path):
    mind.remember("My bike is green")
    done = threading.Event()

    def write():
        while not done.is_set():
            mind.revise(
                mind.remember(f"Never use port {len(tell(mind, 'hello there'))}", "rule").id, "correct", "No ports"
            )

    writer = threading.Thread(target=write)
    writer.start()
    try:
        paths = [Path(backup(call_on(mind)).path) for _ in range(2)]
    finally:
        done.set()
        writer.join()
    with Mind(tmp_path / "other", workspace=workspace) as other:
        assert all(restore(call_on(other), path).memories for path in paths)


def test_a_write_that_began_before_a_restore_is_refused(words_only, mind, home):
    mind.remember("My bike is green")
    path = Path(backup(call_on(mind)).path)
    with mind.engine.database.unreplaced(), Mind(home) as other:
        restore(call_on(other), path)
        with pytest.raises(StoreError, match="restored just now"):
            mind.remember("My door is red")


def test_the_service_backs_up_unasked_and_it_and_others_follow_a_restore(words_only, mind, home, workspace, xinhu):
    mind.remember("My bike is green")
    address = launch(home)

    def found():
        hits = service.call(address, "recall", {"query": "bike", "workspace": str(workspace)})["hits"]
        return sorted(hit["text"] for hit in hits), sorted(texts(mind.recall("bike")))

    (made,) = eventually(lambda: service.call(address, "backups", {})["backups"])
    mind.remember("My other bike is red")
    assert found() == (["My bike is green", "My other bike is red"],) * 2
    assert "Restored 1 memories" in xinhu("restore", made["path"]).stdout
    mind.remember("A third bike is blue")
    assert found() == (["A third bike is blue", "My bike is green"],) * 2


@pytest.mark.database("sqlite")
def test_a_ruined_database_is_set_aside_and_restored_with_its_settings(words_only, home, xinhu):
    xinhu("remember", "My bike is green")
    (home / "config.toml").write_text('user_name = "Ann"', encoding="utf-8")
    path = json.loads(xinhu("backup", "--json").stdout)["path"]
    (home / "xinhu.db").write_bytes(b"ruined" * 1000)
    (home / "config.toml").unlink()
    assert path in xinhu("backups").stdout
    assert Path(json.loads(xinhu("restore", path, "--json").stdout)["kept"]).read_bytes().startswith(b"ruined")
    assert "My bike is green" in xinhu("recall", "bike").stdout
    assert "Ann" in (home / "config.toml").read_text(encoding="utf-8")
