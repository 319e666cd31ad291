import re
from pathlib import Path

import pytest
import yaml

from tests.companion.stand_ins import picture
from tests.support import START, said, texts
from tests.transfer.lives import call_on, holding, live, portrait, portrait_at_next_start
from xinhu import Mind
from xinhu.companion import assets
from xinhu.errors import InputError
from xinhu.operations import Call, tools
from xinhu.operations.importing import import_
from xinhu.operations.keeping import backup, export, restore
from xinhu.operations.reflecting import continuity
from xinhu.transfer import archive, backups

FORMS = pytest.mark.parametrize("name", ["mind.zip", "notes"])


@pytest.fixture
def elsewhere(tmp_path, workspace, clock):
    with Mind(tmp_path / "another home", workspace=workspace, clock=clock) as mind:
        yield mind


@pytest.mark.parametrize("seed", [1, 2])
def test_export_then_import_gives_the_same_mind_and_the_same_recall(mind, clock, workspace, tmp_path, seed):
    live(mind, clock, tmp_path / "blog", seed)
    original = portrait_at_next_start(mind)
    for name in ("mind.zip", "notes"):
        exported = export(call_on(mind), tmp_path / name)
        with Mind(tmp_path / f"home of {name}", workspace=workspace, clock=clock) as copy:
            first, again = (import_(call_on(copy), tmp_path / name) for _ in range(2))
            assert (first.added, first.skipped) == (exported.memories, [])
            assert (again.added, again.already_there) == (0, exported.memories)
            theirs = portrait(copy)
            for part, ours in original.items():
                assert theirs[part] == ours, part
            assert continuity(call_on(copy)).ok


@FORMS
def test_an_import_joins_what_a_home_already_has(words_only, mind, elsewhere, clock, tmp_path, name):
    shared = said("Never push to main", ref="1")
    elsewhere.remember("My bike is green")
    for each in (elsewhere, mind):
        each.observe([shared])
    old = mind.remember("The port is 8000")
    new = mind.revise(old.id, "supersede", "The port is 9000")
    hidden = mind.remember("The oven is broken")
    mind.forget(hidden.id)
    export(call_on(mind), tmp_path / name)
    result = import_(call_on(elsewhere), tmp_path / name)
    assert (result.added, result.already_there) == (3, 2)
    assert elsewhere.show(old.id).superseded_by == new.id
    assert [memory.id for memory in elsewhere.restore(hidden.id)] == [hidden.id]
    assert texts(elsewhere.recall("bike")) == ["My bike is green"]
    assert elsewhere.context("").stable.count("Never push to main") == 1


@FORMS
def test_an_export_holds_one_mind_and_can_be_imported_as_another(
    words_only, mind, elsewhere, workspace, tmp_path, name
):
    mind.remember("My bike is green")
    Mind(mind.engine, "work", workspace).remember("The office bike is red")
    export(Call(lambda: mind.engine, "work", workspace), tmp_path / name)
    import_(Call(lambda: elsewhere.engine, "job", workspace), tmp_path / name)
    assert texts(Mind(elsewhere.engine, "job", workspace).recall("bike")) == ["The office bike is red"]
    assert elsewhere.recall("bike").hits == []
    with pytest.raises(InputError, match="Another mind"):
        import_(call_on(elsewhere), tmp_path / name)


@FORMS
def test_importing_an_old_export_does_not_bring_back_what_was_erased(words_only, mind, home, tmp_path, name):
    (first, *_) = mind.observe(
        [said(text) for text in ("Locker code is plum-7731q", "The gym opens at six", "Bye now")]
    )
    mind.sleep()
    export(call_on(mind), tmp_path / name)
    assert str(tmp_path / name) in " ".join(mind.forget(first, erase=True).unreached)
    assert import_(call_on(mind), tmp_path / name).added == 0
    assert holding(home, "7731q") == []


@FORMS
def test_an_export_overwrites_nothing(words_only, mind, tmp_path, name):
    mind.remember("My bike is green")
    theirs = tmp_path / name if name.endswith(".zip") else tmp_path / name / "essay.md"
    theirs.parent.mkdir(exist_ok=True)
    theirs.write_bytes(b"mine")
    with pytest.raises(InputError, match="overwrites nothing"):
        export(call_on(mind), tmp_path / name)
    assert theirs.read_bytes() == b"mine"


def test_markdown_has_plain_front_matter_a_file_a_day_and_names_that_windows_takes(words_only, mind, clock, tmp_path):
    memory = mind.remember('con: a/b\\c <d> "e"?', title="NUL")
    mind.observe([said("one"), said("two"), said("three", at=clock().replace(day=7))])
    export(call_on(mind), folder := tmp_path / "notes")
    assert sorted(path.name for path in folder.glob("*/messages/*")) == ["2027-01-06.md", "2027-01-07.md"]
    assert all(re.fullmatch(r"[\w-]+(\.md|\.zip)?", path.name) for path in folder.rglob("*"))
    _, front, body = next(folder.rglob(f"NUL-{memory.id}.md")).read_text(encoding="utf-8").split("---\n")
    assert yaml.safe_load(front).items() >= {"id": memory.id, "kind": "fact", "title": "NUL"}.items()
    assert body == f"{memory.text}\n"


def test_a_markdown_export_is_imported_as_it_was_edited(words_only, mind, elsewhere, tmp_path):
    edited, deleted, broken = (mind.remember(f"The {thing} is green") for thing in ("bike", "door", "kettle"))
    export(call_on(mind), folder := tmp_path / "notes")
    edited_file, deleted_file, broken_file = (next(folder.rglob(f"*{m.id}.md")) for m in (edited, deleted, broken))
    text = edited_file.read_text(encoding="utf-8").replace("is green", "is red <private>hush</private>")
    edited_file.write_text(text, encoding="utf-16", newline="\r\n")
    deleted_file.unlink()
    broken_file.write_text("---\ntitle: a: b\n---\nThe kettle", encoding="utf-8")
    edited_file.with_name("new.md").write_text("The fence is blue", encoding="utf-8")
    assert holding(folder, "door") == []
    result = import_(call_on(elsewhere), folder)
    assert elsewhere.show(edited.id).text == "The bike is red [private]"
    assert texts(elsewhere.recall("door kettle fence")) == ["The fence is blue"]
    assert "not valid YAML at line 2" in result.skipped[0] and result.skipped[1].startswith("2 memories")


def reword(folder, old, new):
    (page,) = (path for path in folder.rglob("*.md") if old in path.read_text(encoding="utf-8"))
    page.write_text(page.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    return page


def test_edits_of_an_export_correct_the_home_that_it_came_from_once(words_only, mind, tmp_path):
    bike = mind.remember("The bike is green")
    mind.observe([said("The kettle is on")])
    export(call_on(mind), folder := tmp_path / "notes")
    reword(folder, "is green", "is red")
    reword(folder, "kettle is on", "kettle is off")
    assert import_(call_on(mind), folder, dry_run=True).updated == 1
    assert mind.show(bike.id).text == bike.text
    first, again = (import_(call_on(mind), folder) for _ in range(2))
    assert (first.updated, first.already_there, again.updated) == (1, 1, 0)
    assert mind.show(bike.id).text == "The bike is red"
    assert "edits of 1 messages" in first.skipped[0]
    assert import_(call_on(mind), reword(folder, "is red", "is blue")).updated == 1
    assert texts(mind.recall("bike")) == ["The bike is blue"]
    mind.revise(bike.id, "correct", "The bike is black")
    assert import_(call_on(mind), folder).updated == 0
    assert texts(mind.recall("bike")) == ["The bike is black"]


def test_an_edit_of_an_export_overrides_no_later_change_in_the_home(words_only, mind, home, tmp_path):
    changed, forgotten, erased = (mind.remember(f"The {thing} is green") for thing in ("bike", "door", "kettle"))
    export(call_on(mind), folder := tmp_path / "notes")
    for thing in ("bike", "door", "kettle"):
        reword(folder, f"{thing} is green", f"{thing} is red")
    mind.revise(changed.id, "correct", "The bike is black")
    mind.forget(forgotten.id)
    mind.forget(erased.id, erase=True)
    assert [import_(call_on(mind), folder).updated for _ in range(2)] == [1, 0]
    assert mind.show(changed.id).text == "The bike is black"
    assert mind.show(mind.show(changed.id).disputed_by).text == "The bike is red"
    assert (mind.recall("door").hits, holding(home, "kettle")) == ([], [])


@pytest.mark.parametrize("name", ["mind.zip", "notes", "backup"])
def test_a_pets_pictures_move_too_and_join_those_that_are_there(words_only, mind, elsewhere, home, tmp_path, name):
    mind.remember("My bike is green")
    there, (write, read) = elsewhere.engine.home, (backup, restore) if name == "backup" else (export, import_)
    moved, own = assets.add(home, picture(), "joy", "openai"), assets.add(there, picture("gif"), "sadness", "added")
    write(call_on(mind), tmp_path / name)
    read(call_on(elsewhere), tmp_path / name)
    assert assets.kept(there) == [moved, own]
    assert assets.path_of(there, moved.file).read_bytes() == picture()


def test_a_daily_backup_holds_the_pictures_until_they_are_too_large(words_only, mind, home, monkeypatch):
    mind.remember("My bike is green")
    name = f"assets/{assets.add(home, picture(), 'joy', 'added').file}"
    for day, room in ((7, len(picture())), (8, len(picture()) - 1)):
        monkeypatch.setattr(backups, "DAILY_ASSET_BYTES", room)
        mind.engine.keeper.backups.keep_daily(START.replace(day=day), 14)
        with archive.reading(Path(backups.listed(home)[0].path)) as reader:
            assert (name in reader.manifest.files) == (day == 7)


def test_a_card_of_the_same_name_is_kept_beside_the_homes_own(words_only, mind, elsewhere, tmp_path):
    for each, text in ((mind, "I am terse."), (elsewhere, "I am chatty.")):
        each.stable("s")
        (each.engine.home / "personas" / "mind-main.md").write_text(text, encoding="utf-8")
    export(call_on(mind), tmp_path / "mind.zip")
    import_(call_on(elsewhere), tmp_path / "mind.zip")
    cards = {path.name: path.read_text(encoding="utf-8") for path in elsewhere.engine.home.glob("personas/*.md")}
    assert cards == {"mind-main.md": "I am chatty.", "card-main-imported.md": "I am terse."}


def test_an_export_is_not_restored_over_a_home(words_only, mind, tmp_path):
    mind.remember("My bike is green")
    export(call_on(mind), tmp_path / "mind.zip")
    with pytest.raises(InputError, match="xinhu import"):
        restore(call_on(mind), tmp_path / "mind.zip")


def test_a_model_exports_into_the_home_where_an_erase_reaches(words_only, mind, home):
    memory = mind.remember("Locker code is plum-7731q")
    assert str(home / "exports") in tools.mind_manage(call_on(mind), "export").text
    assert any(name.endswith("-main.zip") for name in holding(home, "7731q"))
    mind.forget(memory.id, erase=True)
    assert holding(home, "7731q") == []
