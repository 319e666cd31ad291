import shutil
from pathlib import Path

import pytest

from tests.support import eventually, launch, rules, tell, texts
from tests.transfer.lives import call_on, holding
from xinhu import Mind
from xinhu.hosts import service
from xinhu.operations import Call
from xinhu.operations.doctor import doctor
from xinhu.operations.importing import import_
from xinhu.operations.keeping import backup, restore
from xinhu.operations.mind_tools import mind_persona


@pytest.fixture
def mind(words_only, home, workspace):
    with Mind(home, workspace=workspace) as mind:
        yield mind


def file_of(mind, memory):
    mind.engine.tend_mirror()
    return next((mind.engine.home / "mirror").rglob(f"*{memory.id}.md"), None)


def edit(path, old, new, **saving):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), **{"encoding": "utf-8"} | saving)


def pages(mind):
    mind.engine.tend_mirror()
    found = mind.engine.home.glob("mirror/*/*/*/*.md")
    return sorted(path.read_text(encoding="utf-8").split("---\n")[2].strip() for path in found)


def test_rules_and_the_journal_are_mirrored_and_messages_are_not(mind, home):
    tell(mind, "Never push to main", ("assistant", "I will open a pull request"), "The oven is broken", "It smokes")
    mind.sleep()
    assert {path.parent.name for path in home.glob("mirror/mind-main/shop-*/*/*.md")} == {"rules", "journal"}
    stamps = {path: path.stat().st_mtime_ns for path in home.glob("mirror/**/*.md")}
    mind.remember("My bike is green")
    assert "My bike is green" in pages(mind)
    assert all(path.stat().st_mtime_ns == stamp for path, stamp in stamps.items())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_in_notepad_corrects_the_memory_before_the_next_session(mind, home, encoding):
    rule = mind.remember("Deploy only on Mondays", "rule")
    edit(file_of(mind, rule), "on Mondays", "在周二\nwith <private>hush</private>", encoding=encoding, newline="\r\n")
    assert "在周二" in mind.stable("next")
    assert mind.show(rule.id).text == "Deploy only 在周二\nwith [private]"
    assert holding(home, "hush") == []


def test_saving_twice_from_an_open_editor_is_no_clash(mind):
    memory = mind.remember("My bike is green", title="Bike")
    path = file_of(mind, memory)
    opened = path.read_text(encoding="utf-8")
    for colour in ("red", "yellow", "green"):
        path.write_text(opened.replace("green", colour).replace("title: Bike", "title: Cycle"), encoding="utf-8")
        assert pages(mind) == [f"My bike is {colour}"]
    assert mind.show(memory.id).details.title == "Cycle"


@pytest.mark.parametrize("rewritten_meanwhile", [False, True])
def test_a_clash_keeps_both_versions(mind, rewritten_meanwhile):
    memory = mind.remember("My bike is green")
    path = file_of(mind, memory)
    opened = path.read_text(encoding="utf-8")
    mind.revise(memory.id, "correct", "My bike is blue")
    if rewritten_meanwhile:
        mind.engine.tend_mirror()
    path.write_text(opened.replace("green", "red"), encoding="utf-8")
    assert pages(mind) == ["My bike is blue", "My bike is red"]
    assert mind.show(mind.show(memory.id).disputed_by).text == "My bike is red"


def test_an_edited_diary_stays_a_diary(mind, home):
    tell(mind, "The oven is broken", ("assistant", "I will call the repairer"), "The oven also smokes badly")
    mind.sleep()
    (path,) = home.glob("mirror/**/*-diary-*.md")
    path.write_text(path.read_text(encoding="utf-8") + "A long day.", encoding="utf-8")
    mind.sleep()
    entry = mind.show(path.stem.rpartition("-")[2])
    assert (entry.kind, entry.author) == ("diary", "human") and entry.text.endswith("A long day.")


def test_an_edited_entry_of_the_persona_stays_in_the_persona(mind):
    tell(mind, "Please stop apologising so much in your answers", session="s")
    call = Call(lambda: mind.engine, workspace=mind.locator.folder, session="s")
    mind_persona(call, "correction", "Apologise less", "Please stop apologising so much in your answers")
    mind.engine.tend_mirror()
    (path,) = mind.engine.home.glob("mirror/*/*/persona/*.md")
    front, _, _ = path.read_text(encoding="utf-8").rpartition("---\n")
    path.write_text(f"{front}---\nSay sorry once at most", encoding="utf-8")
    assert "Say sorry once at most" in mind.stable("next")


def test_a_deleted_file_sinks_its_memory_and_putting_it_back_raises_it(mind, tmp_path):
    rule = mind.remember("Deploy only on Mondays", "rule")
    path = file_of(mind, rule)
    path.replace(tmp_path / "trash")
    assert file_of(mind, rule) is None and mind.strength(rule.id).sunk and rules(mind) == []
    (tmp_path / "trash").replace(path)
    assert file_of(mind, rule) and not mind.strength(rule.id).sunk


def test_a_renamed_file_or_a_missing_mirror_sinks_nothing(mind, home):
    memory = mind.remember("My bike is green")
    path = file_of(mind, memory)
    path.rename(path.with_name("bike.md"))
    assert pages(mind) == ["My bike is green"] and not path.exists()
    shutil.rmtree(home / "mirror")
    assert file_of(mind, memory) == path and not mind.strength(memory.id).sunk


def test_a_new_file_or_an_edited_copy_is_a_new_memory(mind):
    path = file_of(mind, mind.remember("Deploy only on Mondays", "rule"))
    path.with_name("mine.md").write_text("Always run the linter", encoding="utf-8")
    edit(Path(shutil.copy(path, path.with_name("copy.md"))), "Deploy", "Merge")
    assert len(pages(mind)) == 3
    assert sorted(rules(mind)) == ["Always run the linter", "Deploy only on Mondays", "Merge only on Mondays"]


def test_a_file_that_cannot_be_read_is_reported_and_left_alone(mind):
    memory = mind.remember("My bike is green")
    path = file_of(mind, memory)
    edit(path, "green", "绿色的", encoding="gbk")
    mind.revise(memory.id, "confirm")
    (check,) = (check for check in doctor(call_on(mind)).checks if check.name == "mirror")
    assert "save it as UTF-8" in check.detail and "绿色的" in path.read_text(encoding="gbk")
    assert mind.show(memory.id).text == "My bike is green"


def test_an_erase_reaches_the_mirror_its_trash_and_an_editor_left_open(mind, home):
    memory = mind.remember("Locker code is plum-7731q")
    path = file_of(mind, memory)
    opened = path.read_text(encoding="utf-8")
    (trash := home / "mirror/mind-main/.trash").mkdir()
    shutil.copy(path, trash)
    edit(path, "kind: fact", "kind: [")
    mind.forget(memory.id, erase=True)
    assert holding(home, "7731q") == []
    path.write_text(opened, encoding="utf-8")
    assert pages(mind) == [] and holding(home, "7731q") == []


def test_the_mirror_follows_a_forget_and_a_restore(mind):
    memory = mind.remember("My bike is green")
    path = Path(backup(call_on(mind)).path)
    mind.forget(memory.id)
    mind.remember("My door is red")
    assert pages(mind) == ["My door is red"]
    restore(call_on(mind), path)
    assert pages(mind) == ["My bike is green"]


def test_switched_off_it_takes_its_files_away_and_sinks_nothing(mind, home):
    memory = mind.remember("My bike is green")
    assert file_of(mind, memory)
    mind.engine.settings_file.save("mirror", False)
    assert pages(mind) == [] and not (home / "mirror").exists()
    mind.engine.settings_file.save("mirror", True)
    assert pages(mind) == ["My bike is green"]


def test_a_copy_of_a_mirror_can_be_imported(mind, home, workspace, tmp_path):
    memory = mind.remember("Deploy only on Mondays", "rule", "global", why="Support is in")
    mind.engine.tend_mirror()
    with Mind(tmp_path / "other", workspace=workspace) as other:
        assert [import_(call_on(other), home / "mirror").added for _ in range(2)] == [1, 0]
        assert other.show(memory.id) == memory


def test_the_service_writes_the_mirror_and_takes_edits_back(words_only, home, workspace):
    address, scope = launch(home), {"workspace": str(workspace)}
    service.call(address, "remember", {"text": "My bike is green"} | scope)
    edit(eventually(lambda: next(home.glob("mirror/**/My-bike*.md"), None)), "green", "red")
    eventually(lambda: service.call(address, "recall", {"query": "red"} | scope)["hits"])
    with Mind(home, workspace=workspace) as mind:
        assert texts(mind.recall("bike")) == ["My bike is red"]
