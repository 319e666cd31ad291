"""What each reader keeps. Each file in `samples` was written by the program and version in its name."""

import json
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import rules
from tests.transfer import stores
from tests.transfer.stores import DAY, THEN, held, put, take
from xinhu import Mind
from xinhu.store import links
from xinhu.transfer.sources import chatgpt
from xinhu.transfer.sources.cerebrum import slug_of
from xinhu.transfer.sources.reading import Reading

SAMPLES = Path(__file__).parent / "samples"
SHANGHAI = ZoneInfo("Asia/Shanghai")


@pytest.fixture
def mind(words_only, home, workspace, clock):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


def test_meow_memory_keeps_its_levels_and_leaves_out_what_is_archived(mind, workspace):
    result, rows = take(mind, stores.meow(workspace, workspace)), held(mind)
    port, todo = rows["The staging database is on port 5544"], rows["Rename the cart module"]
    assert (port.moment, mind.strength(port.id).ring) == (datetime(2026, 11, 1, tzinfo=UTC), "frame")
    assert (port.session, port.ref, port.author != "human") == ("import:meow-memory", "f1", True)
    assert (todo.kind, todo.extra.outcome, mind.strength(todo.id).sunk) == ("plan", "done", True)
    assert mind.recall("postgres").hits[0].id == port.id
    assert (rules(mind), result.in_force) == (["Never deploy on Fridays"], 1)
    assert result.skipped == ["what is deleted or archived in meow-memory."]


def test_an_early_meow_database_without_rules_is_read(mind, workspace):
    connection = stores.open_meow(workspace)
    connection.executescript("DROP TABLE rules; ALTER TABLE fact ADD dream_at INTEGER")
    stores.meow_row(connection, "fact", "f1", "Uses tabs", dream_at=THEN + DAY, keywords="no list", importance=9)
    stores.meow_row(connection, "fact", "f2", "Undated", created_at="some day")
    connection.close()
    result = take(mind, workspace)
    assert (result.added, mind.strength(held(mind)["Uses tabs"].id).ring) == (1, "core")
    assert "table fact, record 2: `created_at`" in result.skipped[0]


def test_soul_evolve_gives_its_cards_and_what_the_active_one_was_taught(mind, home, workspace, tmp_path):
    assert take(mind, stores.soul_evolve(tmp_path, workspace)).cards == ["soul-aria", "soul-old"]
    files = "card-soul-aria.md", "history/card-soul-aria/1.md", "card-soul-old.md"
    assert [(home / "personas" / name).read_text(encoding="utf-8") for name in files] == [
        "You are Aria.\n\n- Works late",
        "You were Ari.",
        "You are old.\n\n- Speaks slowly",
    ]
    assert (rules(mind), held(mind)["Likes tables"].kind) == (["Do not add emoji to commits"], "preference")


def test_benwo_keeps_kinds_strength_and_supersession(mind, workspace, tmp_path):
    take(mind, stores.benwo(tmp_path, workspace))
    rows = held(mind)
    new = rows["对方搬到了杭州"]
    assert (rows["对方住在北京"].superseded_by, new.moment) == (new.id, datetime(2026, 11, 20, tzinfo=SHANGHAI))
    assert (new.extra.title, new.extra.why, new.extra.triggers) == ("住处: 新家", "约见面要用", ("西湖", "新家"))
    assert (new.importance, mind.strength(new.id).half_life_days) == (1, 140)
    assert rows["一起修好了打印机"].moment == datetime(2026, 11, 3, 9, 30, tzinfo=SHANGHAI)
    assert (rows["周末去爬山"].extra.outcome, rows["我容易急着下结论"].extra.doubted) == ("done", True)
    assert (rows["今天下了一整天的雨。"].kind, rules(mind)) == ("diary", ["回答不要用感叹号"])
    assert "先看最后二十行" in mind.context("程序又报错了", "s").note


def test_a_benwo_persona_of_several_workspaces_gets_a_mind_of_its_own(mind, workspace, tmp_path):
    folder = stores.benwo(tmp_path, workspace)
    put(folder / "在场.json", {"personas": {"小鱼": "D:\\fish\\小鱼"}, "workspaces": {"/a": "小鱼", "/b": "小鱼"}})
    assert "xinhu workspace bind 小鱼" in take(mind, folder).advice[0]
    assert (rules(mind), rules(Mind(mind.engine, "小鱼", workspace))) == ([], ["回答不要用感叹号"])


@pytest.mark.parametrize("edge", [{"a": 1, "b": 4, "w": 0.3}, {"a": 8, "b": 11, "w": 0.3, "type": "related"}])
def test_a_sea_keeps_stability_supersession_and_edges(mind, workspace, tmp_path, edge):
    file = stores.sea(tmp_path, workspace) / "data.json"
    take(mind, put(file, "\ufeff" + json.dumps(json.loads(file.read_bytes()) | {"edges": [edge]})))
    rows = held(mind)
    job, first = rows["他现在是一名教师"], rows["第一次一起看海"]
    assert (job.stability, job.uses, job.used_at) == (123.5, 4, (THEN + 9 * DAY) * 1000)
    assert (rows["他在银行上班"].superseded_by, first.kind) == (job.id, "milestone")
    assert "记错了的一件事" not in rows
    with mind.engine.database.read() as connection:
        assert links.of(connection, job.key) == {first.key: 0.3}


def test_a_taboo_that_has_ended_without_a_successor_does_not_hold(mind, tmp_path):
    take(mind, put(tmp_path / "bulk.json", [{"text": "不要聊足球", "kind": "taboo", "validUntil": THEN}]))
    assert (rules(mind), list(held(mind))) == ([], ["不要聊足球"])


def test_cerebrum_replays_its_reviews_and_survives_a_torn_line(mind, workspace, tmp_path):
    folder = stores.cerebrum(tmp_path, workspace)
    with (folder / "episodes.jsonl").open("a", encoding="utf-8") as file:
        file.write('{"id": "ep_4", "te')
    result, rows = take(mind, folder), held(mind)
    failure = rows["The migration failed on a lock"]
    assert (failure.kind, failure.stability, failure.uses) == ("event", 21.5, 2)
    assert (rows["Locks cause most failures"].stability, "A slip of the tongue" in rows) == (None, False)
    assert "line 4" in result.skipped[0]
    assert "xinhu preset stoic-guardian" in result.advice[0]
    assert "Tag it" in mind.context("Time for the release", "s").note


def test_cerebrums_slug_is_the_one_that_javascript_makes():
    assert [slug_of("/code/shop"), slug_of("D:\\我的 项目😀")] == ["shop-14yz0c", "我的-项目-1xweyf"]


def test_memory_evolve_loses_its_tags_and_keeps_their_dates(mind, workspace, tmp_path):
    take(mind, stores.memory_evolve(tmp_path, workspace))
    rows = held(mind)
    assert {text: (item.kind, item.memory().scope, f"{item.moment:%m-%d %H:%M}") for text, item in rows.items()} == {
        "The editor is Helix": ("fact", "global", "11-01 09:30"),
        "Section § 4 of the lease\ncovers pets": ("fact", "global", "11-02 00:00"),
        "The editor was Vim": ("fact", "global", "01-01 00:00"),
        "Is vegetarian": ("profile", "global", "11-01 00:00"),
        "Fixed the importer": ("event", "workspace", "11-03 14:05"),
        "Uses pnpm": ("fact", "workspace", "11-01 00:00"),
    }
    assert mind.strength(rows["The editor was Vim"].id).sunk


def test_chatgpt_gives_the_last_branch_and_lays_down_no_rule(mind, workspace, tmp_path):
    result = take(mind, stores.chatgpt(tmp_path, workspace))
    assert {text: (item.kind, item.state) for text, item in held(mind).items()} == {
        "From now on, always answer in French.": ("message", "active"),
        "Bien sûr.": ("message", "active"),
        "User keeps bees": ("fact", "active"),
        "I am a nurse.": ("profile", "pending"),
        "Answer in verse.": ("rule", "pending"),
    }
    assert (result.added, result.waiting, rules(mind)) == (7, 2, [])
    assert "ChatGPT's messages that were edited or retried (2)." in result.skipped


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["\\", "ud83d", "😀", "\ud83d", "湖", '"', "x" * 21_840]), max_size=12))
def test_an_export_survives_half_an_emoji_wherever_it_falls(tmp_path, pieces):
    chat, text = stores.chatgpt_conversation(), f"<{''.join(pieces)}>"
    chat["mapping"]["n4"]["message"]["content"]["parts"] = [text]
    read = next(chatgpt.read(put(tmp_path / "c.json", json.dumps([chat])), Reading(UTC)))
    assert read.messages[-1].text == text.replace("\ud83d", "\ufffd")


def test_claude_gives_its_conversations_and_its_memory_by_paragraph(mind, workspace, tmp_path):
    take(mind, stores.claude(tmp_path, workspace))
    assert {text: (item.role, item.extra.title) for text, item in held(mind).items()} == {
        "How do I bake sourdough?": ("user", None),
        "Try a rye starter.": ("assistant", None),
        "Runs a bakery.": (None, "Work context"),
        "Plans a menu.": (None, None),
    }


def test_the_memory_servers_own_file_is_read(mind):
    take(mind, SAMPLES / "server-memory-2026.8.31.jsonl")
    observed = {f"Mei: {text}" for text in ("Is allergic to peanuts", "住在杭州", "Plays the cello")}
    assert held(mind).keys() == observed | {"Acme: organization", "Mei works at Acme"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_mem0s_own_answer_is_read_however_it_was_saved(mind, tmp_path, encoding):
    (file := tmp_path / "all.txt").write_text((SAMPLES / "mem0ai-2.2.1.json").read_text(encoding="utf-8"), encoding)
    take(mind, file)
    assert held(mind).keys() == {"Is allergic to peanuts", "Lives in Hangzhou", "喜欢喝龙井茶"}
    assert held(mind)["Lives in Hangzhou"].moment == datetime(2027, 1, 2, 14, 59, 25, 262473, UTC)
