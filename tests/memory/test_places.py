import pytest

from tests.support import git, repository, said, texts
from xinhu import Mind
from xinhu.memory import places

FACT = "The api listens on port 8123"


@pytest.fixture
def at(mind):
    return lambda folder, name=None: Mind(mind.engine, name, folder)


def test_case_11_folders_of_one_name_share_nothing(at, tmp_path):
    work, hobby = at(tmp_path / "work/api"), at(tmp_path / "hobby/api")
    (memory_id,) = work.observe([said(FACT, ref="1")])
    assert hobby.recall("api port").hits == hobby.context("Which port does the api use?", "s").hits == []
    assert texts(hobby.recall("api port", all_workspaces=True)) == [FACT]
    assert hobby.observe([said("Another text at the same coordinates", ref="1")]) != [memory_id]
    with pytest.raises(KeyError):
        hobby.forget(memory_id)


def test_only_a_global_memory_crosses_workspaces_and_nothing_crosses_minds(at, tmp_path):
    at(tmp_path / "a").remember("I am allergic to shrimp", scope="global")
    at(tmp_path / "a").remember("Use tabs", kind="rule")
    assert texts(at(tmp_path / "b").recall("allergic")) == ["I am allergic to shrimp"]
    assert "Use tabs" not in at(tmp_path / "b").context("hello", "s").stable
    assert at(tmp_path / "a", "other").recall("allergic", all_workspaces=True).hits == []


def test_subfolders_links_and_worktrees_share_their_repositorys_workspace(at, tmp_path):
    repo = repository(tmp_path / "repo")
    git(repo, "worktree", "add", tmp_path / "tree")
    (tmp_path / "link").symlink_to(repo)
    at(repo / "src").remember(FACT)
    assert [texts(at(tmp_path / name).recall("port")) for name in ("repo", "tree", "link")] == [[FACT]] * 3


def test_a_repository_of_dotfiles_does_not_join_all_folders(at, tmp_path, monkeypatch):
    user = repository(tmp_path / "user")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(user))
    assert at(user / "a").locator.root != at(user / "b").locator.root


def test_a_moved_repository_keeps_its_memories_but_a_second_clone_and_its_old_place_do_not(at, tmp_path):
    repo = repository(tmp_path / "repo")
    at(repo).remember(FACT)
    git(tmp_path, "clone", repo, "clone")
    assert at(tmp_path / "clone").recall("port").hits == []
    repo.rename(tmp_path / "moved")
    assert at(repository(tmp_path / "unrelated")).recall("port").hits == []
    assert texts(at(tmp_path / "moved").recall("port")) == [FACT]
    assert at(repo).recall("port").hits == []


def test_merging_keeps_every_message_of_both_and_drops_only_copies(at, mind, tmp_path):
    laptop, desktop = at(tmp_path / "laptop"), at(tmp_path / "desktop")
    laptop.observe([said(FACT, ref="1"), said("The port is closed on Sundays", ref="2")])
    desktop.observe([said(FACT, ref="1"), said("The port was once 8000", ref="2")])
    assert len(desktop.recall("port").hits) == 2
    places.merge(mind.engine.database, str(tmp_path / "laptop"), str(tmp_path / "desktop"))
    assert len(desktop.recall("port").hits) == 3
    assert laptop.recall("port").hits == desktop.recall("port").hits


def test_a_session_binding_beats_the_workspaces_and_a_name_beats_both(at, mind, workspace):
    mind.locator.choose_for_workspace(mind.place(create=True).view, mind="work")
    mind.locator.choose_for_session("s", mind="play")
    mind.observe([said(FACT, session="s")])
    assert [mind.place().mind, mind.place("s").mind, at(workspace, "Main").place("s").mind] == ["work", "play", "main"]
    assert [len(at(workspace, name).recall("port").hits) for name in ("work", "play")] == [0, 1]


def test_an_excluded_folder_gets_no_capture_and_no_text(at, mind, tmp_path):
    mind.engine.settings_file.save("exclude", [str(tmp_path / "private")])
    inside = at(tmp_path / "private/diary")
    assert inside.observe([said(FACT)]) == []
    assert inside.context("hello", "s").stable == ""
    assert at(tmp_path / "private-not").observe([said(FACT)])
