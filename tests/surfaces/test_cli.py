import json

import pytest

from tests.support import launch
from xinhu.hosts import service


@pytest.mark.parametrize("through_service", [False, True])
def test_case_12_a_gbk_console_and_a_chinese_home_change_nothing(words_only, tmp_path, xinhu, through_service):
    home = tmp_path / "林 小满" / "心湖"
    environment = {"PYTHONIOENCODING": "gbk", "XINHU_HOME": str(home)}
    if through_service:
        launch(home)
    try:
        xinhu("remember", "明天出发🚄", **environment)
        assert json.loads(xinhu("recall", "出发", "--json", **environment).stdout)["hits"][0]["text"] == "明天出发🚄"
    finally:
        service.stop(home)


def test_a_memory_goes_through_its_whole_life(words_only, xinhu):
    memory_id = json.loads(xinhu("remember", "The [bold]oven[/] is \x1b[2Jbroken", "--json").stdout)["id"]
    shown = xinhu("recall", "oven").stdout
    assert "The [bold]oven[/] is [2Jbroken" in shown
    assert "words only" in shown
    assert "oven" in xinhu("context", "Is the oven broken?", "--session", "s").stdout
    assert memory_id in xinhu("injected").stdout
    xinhu("forget", memory_id)
    assert memory_id in xinhu("list", "--state", "forgotten").stdout
    xinhu("unforget", memory_id)
    assert "Out of Xinhu's reach" in xinhu("forget", memory_id, "--erase").stdout
    gone = xinhu("show", memory_id, "--json", check=False)
    assert gone.returncode == 1
    assert "No memory" in json.loads(gone.stdout)["error"]


def test_settings_are_changed_in_place_and_a_bad_one_is_named(home, words_only, xinhu):
    home.mkdir()
    (home / "config.toml").write_bytes("\ufeff# 我的设置\r\npersona = true\r\n".encode())
    xinhu("config", "persona", "false")
    assert "`presence`" in xinhu("config", "presence", "sometimes", check=False).stderr
    assert (home / "config.toml").read_text(encoding="utf-8") == "# 我的设置\npersona = false\n"
    (home / "config.toml").write_text("presense = 'claimed'", encoding="utf-8")
    diagnosis = xinhu("doctor", check=False)
    assert (diagnosis.returncode, "presense" in diagnosis.stdout) == (1, True)


def test_the_demo_shows_notes_and_silence_and_leaves_the_home_alone(home, model, xinhu):
    demo = json.loads(xinhu("demo", "--json").stdout)
    expected = ["5544", "NTP", "NTP", "OUTDATED", "certificate", None, None]
    assert all(words in demo["stable"] for words in ("花生", "never deploy on a Friday"))
    for words, turn in zip(expected, demo["turns"], strict=True):
        assert words in turn["note"] if words else turn["note"] == ""
    assert not home.exists()
    assert "Tr0ub4dor" not in xinhu("demo").stdout


def test_a_memory_is_revised_reviewed_and_slept_on_from_the_terminal(words_only, xinhu):
    def stored(*arguments):
        return json.loads(xinhu(*arguments, "--json").stdout)["id"]

    old = stored("remember", "The weekly sync is on Tuesday at 10", "--title", "sync", "--why", "Ana chairs it")
    new = stored("remember", "The weekly sync is on Thursday at 3")
    assert f"may be outdated: see {new}" in xinhu("review").stdout
    xinhu("supersede", old, "--by", new)
    assert f"[outdated: see {new}] sync: The weekly" in xinhu("recall", "Ana").stdout
    xinhu("correct", new, "The weekly sync is on Thursday at 4")
    assert all(words in xinhu("trace", new).stdout for words in ("Ring: recent", "corrected", "Thursday at 3"))
    xinhu("intend", "Book a room", "--trigger", "sync", "--trigger", "例会")
    assert "on: sync, 例会" in xinhu("intentions").stdout
    xinhu("sink", new)
    assert new in xinhu("list", "--state", "sunk").stdout
    assert "Receipt" in xinhu("sleep").stdout
    assert "whole" in xinhu("continuity").stdout
    assert "recent" in xinhu("lake").stdout


def test_case_23_clearing_one_workspace_leaves_the_other_and_a_cue_must_match(words_only, xinhu, tmp_path):
    other = "--workspace", tmp_path / "other"
    assert "is not a folder" in xinhu("remember", "Ship plan-a", *other, check=False).stderr
    other[1].mkdir()
    for scope in ((), other):
        xinhu("remember", "Ship plan-a", *scope), xinhu("remember", "Ship plan-b", *scope)
    assert "Nothing was changed" in xinhu("forget-about", "plan-c", check=False).stderr
    assert len(json.loads(xinhu("forget-about", "plan-a", "--json").stdout)["memories"]) == 1
    assert "--yes" in xinhu("workspace", "clear", "--erase", check=False).stderr
    xinhu("workspace", "clear", "--erase", "--yes")
    assert [json.loads(xinhu("count", "--json", *scope).stdout)["total"] for scope in ((), other)] == [0, 2]
