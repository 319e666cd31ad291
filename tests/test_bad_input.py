"""A quick part of `benchmarks.bad_input`, and a case of each kind of fault that it looks for."""

import json
from compression import zstd
from zipfile import ZIP_BZIP2, ZipFile

import pytest

from benchmarks import bad_input_fuzz as fuzz
from benchmarks.bad_input_limits import CASES, zipped
from benchmarks.bad_input_readers import FILE_READERS, TEXT_READERS, read_card
from tests.transfer import stores
from xinhu import Mind
from xinhu.errors import InputError
from xinhu.hosts.agents import entries
from xinhu.persona import lore, macros
from xinhu.transfer import markdown


@pytest.fixture
def mind(words_only, home, workspace, clock, monkeypatch):
    monkeypatch.chdir(workspace.parent)
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


def test_mutated_text_crashes_no_reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [crash for name in TEXT_READERS for crash in fuzz.text_crashes(name, seed=1, rounds=25)] == []


def test_mutated_files_crash_no_reader_and_no_later_turn(mind):
    names = [name for name in FILE_READERS if not name.startswith(("archive", "Markdown"))]
    assert [crash for name in names for crash in fuzz.file_crashes(name, mind, seed=1, rounds=2)] == []
    assert list(fuzz.turn_crashes(mind, seed=1, rounds=3)) == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("deep-lists.json", "too deep"),
        ("deep-front-matter.md", "nested more than 20 deep"),
        ("deep-conversation.json", "more than 200 levels"),
        ("export-in-bzip2.zip", "another method than Deflate"),
        ("log-bomb.jsonl.zstd", "longer than 100 MB"),
    ],
)
def test_a_file_past_a_limit_is_refused_with_the_limit(mind, tmp_path, name, cause):
    CASES[name](tmp_path / name)
    with pytest.raises(InputError, match=cause):
        stores.take(mind, tmp_path / name)


def test_a_zip_is_not_unpacked_past_its_limit(mind, tmp_path):
    zipped("xinhu.json", b"", b" ", 17)(tmp_path / "mind.zip")
    with pytest.raises(InputError, match="more than 16 MB"):
        stores.take(mind, tmp_path / "mind.zip")
    zipped("card.json", b"{}", b" ", 0, ZIP_BZIP2)(tmp_path / "a.charx")
    with pytest.raises(InputError, match="not a character card in JSON"):
        read_card(mind, tmp_path / "a.charx")


def with_column(source, target, table, column, value):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        place = json.loads(old.read("xinhu.json"))["tables"][table]["columns"].index(column)
        for name in old.namelist():
            content = old.read(name)
            if name.startswith(f"tables/{table}/"):
                lines = zstd.decompress(content).split(b"\n")
                lines[place] = json.dumps([value] * len(json.loads(lines[place]))).encode()
                content = zstd.compress(b"\n".join(lines))
            new.writestr(name, content)
    return target


def test_an_archive_with_a_value_that_would_spoil_the_home_changes_nothing(mind, tmp_path, workspace):
    source, before = FILE_READERS["archive"][1](tmp_path, workspace), stores.every_row(mind)
    spoilt = [("workspaces", "mind", "a b"), ("memories", "at", 2**62), ("memories", "uses", 2**63)]
    for change in [*spoilt, ("memories", "traits", "many"), ("memories", "details", {"due": "soon"})]:
        with pytest.raises(InputError, match="is damaged"):
            stores.take(mind, with_column(source, tmp_path / "spoilt.zip", *change))
    assert stores.every_row(mind) == before


@pytest.mark.parametrize("value", ["[" * 2000, "9" * 5000], ids=["deep", "long"])
def test_settings_that_exhaust_the_toml_parser_are_refused(value):
    with pytest.raises(InputError, match="not valid TOML"):
        entries.toml_server(f"a = {value}")


def test_a_name_does_not_multiply_a_card():
    assert macros.resolve("{{char}}", "{{char}}" * 3, "you") == "charcharchar"
    assert macros.resolve("{{char}}", "a" * 9000, "you") == "a" * 100


def test_a_lore_pattern_that_is_huge_when_written_out_is_passed_over():
    keys = ["/(((a{99}b){99}c){99}d)/", f"/{'(' * 30}a{')+' * 30}/", f"/{'a|' * 600}/", r"/\d{4}-\d{2}(ab)+/"]
    [entry] = lore.entries_of({"character_book": {"entries": [{"keys": keys, "content": "A", "enabled": True}]}})
    assert entry.keys == keys[-1:]


def test_a_page_of_blank_lines_is_read(tmp_path):
    assert markdown.read(stores.put(tmp_path / "a.md", "\n" * 60_000 + "Text")).text == "Text"
