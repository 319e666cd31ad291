"""What holds for every source."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import files_holding, rules, tell, texts
from tests.transfer import stores
from tests.transfer.lives import call_on
from tests.transfer.stores import every_file, every_row, held, put, take
from xinhu import Mind
from xinhu.errors import InputError
from xinhu.operations.importing import import_
from xinhu.operations.keeping import export
from xinhu.operations.revising import review

SAMPLES = Path(__file__).parent / "samples"
KEY = "sk-ant-api03-" + "Qw7rT9xZ" * 6


@pytest.fixture
def mind(words_only, home, workspace, clock):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


def sample(name):
    return lambda root, _project: Path(shutil.copy(SAMPLES / name, root))


def lines(root, _project):
    return put(root / "a.jsonl", [{"ref": "1", "session": "s", "role": "user", "text": "Hi there", "at": stores.THEN}])


def exported(name, part=""):
    def build(root, project):
        with Mind(root / "other", workspace=project) as other:
            other.remember("The boiler was serviced in May")
            export(call_on(other), root / name)
        shutil.rmtree(root / "other")
        return next((root / name).rglob(part)) if part else root / name

    return build


EVERY_SOURCE = {
    **{name: getattr(stores, name) for name in ("meow", "soul_evolve", "benwo", "sea", "cerebrum", "memory_evolve")},
    **{name: getattr(stores, name) for name in ("chatgpt", "claude", "dsh_log")},
    **{
        name: sample(name)
        for name in ("mem0ai-2.2.1.json", "server-memory-2026.8.31.jsonl", "claude-code-2.1.358.jsonl")
    },
    "lines": lines,
    "archive": exported("mind.zip"),
    "markdown": exported("folder"),
    "page": exported("folder", "*boiler*.md"),
}


@pytest.mark.parametrize("name", EVERY_SOURCE)
def test_a_source_is_previewed_truly_imported_once_and_never_altered(mind, home, workspace, tmp_path, name):
    (root := tmp_path / "source").mkdir()
    path = EVERY_SOURCE[name](root, workspace)
    source, rows = every_file(root), every_row(mind)
    preview = take(mind, path, dry_run=True)
    assert every_row(mind) == rows
    assert not list(home.glob("personas/*"))
    first = take(mind, path)
    assert first.added
    assert replace(preview, dry_run=False, degraded=first.degraded) == first
    before, again = held(mind), take(mind, path)
    assert (again.added, again.updated, again.cards, held(mind)) == (0, 0, [], before)
    erased = min(before.values(), key=lambda item: item.key)
    there = Mind(mind.engine, workspace=next((item.workspace for item in first.landings), None) or workspace)
    there.forget(erased.id, erase=True)
    assert every_file(root) == source
    path.touch()
    assert take(mind, path).added == 0
    assert erased.id not in {item.id for item in held(mind).values()}


def test_a_dsh_home_gives_all_that_it_holds_each_to_its_own_project(mind, tmp_path):
    dsh, project = tmp_path / "dsh", tmp_path.resolve() / "Blog 博客"
    for build in (stores.lakemind, stores.benwo, stores.sea, stores.cerebrum, stores.memory_evolve, stores.dsh_log):
        build(dsh, project)
    stores.sea(dsh, project, "Work")
    stores.meow(project, project)
    unknown = stores.cerebrum(dsh, tmp_path / "gone")
    put(dsh / "consciousness-backups" / "main" / "old.json", {"points": [{"id": 1, "text": "旧的"}], "edges": []})
    preview, result = take(mind, dsh, dry_run=True), take(mind, dsh)
    assert preview.landings == result.landings
    assert {
        (item.source, item.mind, item.workspace and Path(item.workspace).name.lower()) for item in result.landings
    } == {
        *((name, "main", "blog 博客") for name in ("DeepSeek Harness", "benwo", "cerebrum", "memory-evolve")),
        ("memory-evolve", "main", None),
        ("memory-evolve", "main", "shop"),
        ("识海", "main", None),
        ("识海", "work", None),
    }
    assert result.cards == ["benwo-小鱼", "cerebrum", "lakemind"]
    assert "守望者" not in mind.context("", peek=True).stable
    assert any(str(unknown) in reason and "project is unknown" in reason for reason in result.skipped)
    assert any(".dsh-meow" in advice for advice in result.advice)
    assert "旧的" not in held(mind)
    assert {hit.session for hit in mind.recall("pnpm migration 杭州", 50).hits} <= {
        "import:识海",
        "import:memory-evolve",
    }
    assert "Uses pnpm" not in texts(mind.recall("pnpm"))
    assert take(mind, unknown).landings[0].workspace == mind.locator.root


def test_the_scope_keeps_memories_here_and_can_widen_them_later(mind, workspace, tmp_path):
    sea = stores.sea(tmp_path, workspace)
    with Mind(mind.engine, workspace=tmp_path / "blog") as elsewhere:
        take(mind, sea, scope="workspace")
        assert (rules(mind), rules(elsewhere)) == (["不要提他的前任"], [])
        assert take(mind, sea, scope="global").widened == 4
        assert rules(mind) == rules(elsewhere) == ["不要提他的前任"]


def test_an_imported_rule_never_overrules_the_users_own(mind, clock, tmp_path):
    clock.advance(days=-365)
    own = mind.remember("Always use pnpm to install packages", "rule")
    connection = stores.open_meow(tmp_path / "copy")
    stores.meow_row(connection, "rules", "r1", "Never use pnpm to install packages")
    connection.close()
    take(mind, Path(shutil.copy(tmp_path / "copy" / ".dsh-meow" / "memory.db", tmp_path)))
    assert mind.show(own.id).superseded_by is None
    assert held(mind)["Never use pnpm to install packages"].disputed_by == own.id


def test_an_imported_rule_is_labelled_and_stays_in_review_until_it_is_confirmed(mind, workspace):
    take(mind, stores.meow(workspace, workspace))
    (rule,) = review(call_on(mind)).noticed
    context = mind.context("Which port is the staging database on?", "s")
    assert f"[{rule.id}] (2026-11-01) (imported" in context.stable
    assert "fact imported from another program" in context.note
    mind.revise(rule.id, "confirm")
    assert review(call_on(mind)).noticed == []


def test_the_user_can_lift_an_imported_rule_and_it_stays_lifted(mind, workspace):
    take(mind, file := stores.meow(workspace, workspace))
    assert rules(mind) == ["Never deploy on Fridays"]
    tell(mind, "You can deploy on Fridays now.")
    take(mind, file)
    assert "Never deploy on Fridays" not in rules(mind)


def test_what_a_person_corrected_or_forgot_stays_so_while_the_sources_edits_come_through(mind, tmp_path):
    def saved(*texts):
        return put(tmp_path / "m.json", {"results": [{"id": id, "memory": text} for id, text in enumerate(texts)]})

    take(mind, saved("Owns a red bicycle", "Plays chess", "Reads Borges"))
    before = held(mind)
    mind.revise(before["Owns a red bicycle"].id, "correct", "Owns a blue bicycle")
    mind.forget(before["Plays chess"].id)
    assert take(mind, saved("Owns a green bicycle", "Plays go", "Reads Calvino")).updated == 1
    after = held(mind)
    assert {text for text, item in after.items() if item.is_current} == {"Owns a blue bicycle", "Reads Calvino"}
    assert after["Reads Calvino"].id == before["Reads Borges"].id


def test_an_erased_memory_comes_back_in_no_mind_and_no_wording(mind, home, workspace, tmp_path):
    take(mind, put(tmp_path / "m.json", [{"id": "1", "memory": "Sees a therapist"}]))
    take(mind, file := put(tmp_path / "m.json", [{"id": "1", "memory": "Sees a therapist weekly"}]))
    mind.forget(held(mind)["Sees a therapist weekly"].id, erase=True)
    other = import_(replace(call_on(mind), mind_name="other"), file)
    assert (take(mind, file).not_kept, other.not_kept, files_holding(home, "therapist")) == (1, 1, [])


def test_secrets_are_cut_from_texts_labels_and_cards(mind, home, workspace, tmp_path):
    core = stores.benwo(tmp_path, workspace) / "小鱼"
    put(core / "人格" / "画像.md", f"我的钥匙是 {KEY}")
    stores.benwo_page(core, "m-1", f"密钥 {KEY}\n\n为什么值得记：{KEY}", 名=f"{'长' * 95} {KEY}", 别名=f"[{KEY}]")
    assert take(mind, core).cards
    assert files_holding(home, "Qw7rT9xZ") == []


def test_a_card_that_a_person_edited_is_never_replaced(mind, home, workspace, tmp_path):
    take(mind, folder := stores.lakemind(tmp_path, workspace))
    card = home / "personas" / "card-lakemind.md"
    assert card.read_text(encoding="utf-8") == "你是湖边的守望者。\n\n- 喜欢先问再做"
    put(card, "Mine now")
    assert take(mind, folder).skipped == []
    put(folder / "persona.seed.md", "Another seed")
    assert "another text has that name" in take(mind, folder).skipped[0]
    assert card.read_text(encoding="utf-8") == "Mine now"


def test_an_excluded_project_is_left_out(mind, workspace):
    mind.engine.settings_file.save("exclude", [str(workspace)])
    result = take(mind, stores.meow(workspace, workspace))
    assert (result.added, "`exclude`" in result.skipped[0]) == (0, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"colour": "red"}', "in no format"),
        ("a.json", '{"results": [{"memory": "x"}', "not valid JSON"),
        ("a.json", '[{"id": "c", "mapping": {}}, {"id', "cut short"),
        ("a.zip", "PK\3\4 and no more", "cut short"),
        ("a.db", "SQLite format 3\0 and no more", "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(mind, tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        take(mind, put(tmp_path / name, content))


def test_without_a_path_it_lists_what_is_on_this_machine(words_only, xinhu, home, workspace, tmp_path):
    person = tmp_path / "person"
    stores.sea(tmp_path / "dsh", workspace)
    stores.soul_evolve(person, workspace)
    stores.meow(workspace, workspace)
    export_file = stores.chatgpt(person / "Downloads", workspace)
    (project := person / ".claude" / "projects" / "-code-shop").mkdir(parents=True)
    shutil.copy(SAMPLES / "claude-code-2.1.358.jsonl", project)
    unset = dict.fromkeys(
        ("CLAUDE_CONFIG_DIR", "DSH_SOUL_HOME", "LAKEMIND_HOME", "MEMORY_FILE_PATH", "XDG_CONFIG_HOME"), ""
    )
    listed = xinhu("import", "--json", HOME=str(person), USERPROFILE=str(person), **unset)
    found = {item["source"]: item["path"] for item in json.loads(listed.stdout)["found"]}
    assert found.keys() == {"识海", "Claude Code", "soul-evolve", "meow-memory", "ChatGPT"}
    assert found["ChatGPT"] == str(export_file)
    assert not home.exists()
    assert "Would add 7 messages" in xinhu("import", found["Claude Code"], "--dry-run").stdout
