import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.persona.cards import write_all
from xinhu import Mind
from xinhu.operations import persona
from xinhu.operations.registry import Call
from xinhu.persona import containers, macros
from xinhu.persona.library import card_path


@pytest.fixture
def mind(home, workspace, clock, words_only):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


@pytest.fixture
def call(mind, workspace):
    return Call(lambda: mind.engine, None, str(workspace), "s")


@pytest.fixture
def cards(tmp_path):
    return write_all(tmp_path)


def stable(mind, session="s"):
    return mind.context("hello", session).stable


@pytest.mark.parametrize("name", ["wren", "林小灯", "zed", "x"])
@pytest.mark.parametrize("ending", [".json", ".png", ".charx"])
def test_a_card_imports_without_activating_and_survives_export_and_import(
    mind, call, cards, tmp_path, home, name, ending
):
    file, words = cards[name]
    before = stable(mind)
    persona.card_import(call, file)
    assert stable(mind) == before
    persona.card_activate(call, name)
    active, traits = stable(mind), mind.feeling().traits
    assert words in active
    assert not any(part in active for part in ("{{", "}}", "<BOT>", "<START>", "作者的话", "a note"))
    persona.card_export(call, name, out := tmp_path / f"out{ending}")
    persona.card_import(call, out, "again")
    persona.card_activate(call, "again")
    assert (stable(mind), mind.feeling().traits) == (active, traits)
    first, second = (
        json.loads(card_path(home, "", each).with_suffix(".json").read_bytes()) for each in (name, "again")
    )
    assert first.items() <= second.items()


def test_an_export_of_the_same_type_keeps_the_pictures(call, cards, tmp_path):
    for name, ending in (("zed", ".png"), ("x", ".charx")):
        persona.card_import(call, cards[name][0])
        persona.card_export(call, name, tmp_path / f"out{ending}")
    with Image.open(tmp_path / "out.png") as picture, zipfile.ZipFile(tmp_path / "out.charx") as archive:
        assert (picture.getpixel((0, 0)), archive.read("assets/icon/images/main.png")) == ((255, 0, 0), b"picture")


def test_traits_are_read_in_either_language_and_a_preset_outranks_them(mind, call, cards):
    found = {}
    for name in ("wren", "林小灯"):
        persona.card_import(call, cards[name][0]), persona.card_activate(call, name)
        found[name] = mind.feeling().traits
    assert found["wren"].extraversion < 0.5 < 0.7 < found["林小灯"].extraversion
    assert found["林小灯"].conscientiousness < 0.5 < min(found["wren"].conscientiousness, found["wren"].agreeableness)
    persona.preset(call, "stoic-guardian")
    assert (mind.feeling().traits.conscientiousness, "safety and reliability" in stable(mind)) == (0.88, True)


def test_lore_arrives_by_its_keys_once_and_the_users_name_is_from_the_settings(mind, call, cards):
    persona.card_import(call, cards["林小灯"][0]), persona.card_activate(call, "林小灯")
    mind.engine.settings_file.save("user_name", "阿哲")
    assert all(words in stable(mind) for words in ("把阿哲当朋友", "海上永远有雾"))
    notes = [
        mind.context(text, "s").note
        for text in ("说说那座燈塔", "灯塔呢", "The gulls!", "Gulls on the roof", "a" * 60 + "!")
    ]
    assert notes[0].splitlines()[2:-1] == ["- 小灯的灯塔建于一九〇二年。"]
    assert [bool(note) for note in notes[1:]] == [False, False, True, False]
    mind.compacted("s")
    assert mind.context("灯塔呢", "s").note


def test_the_narrowest_choice_counts(mind, call, cards, tmp_path):
    for name, scope in (("wren", "global"), ("zed", "workspace"), ("x", "session")):
        persona.card_import(call, cards[name][0]), persona.card_activate(call, name, scope)
    other = Mind(mind.engine, workspace=tmp_path / "other")
    assert [
        stable(mind).count("x keeps"),
        stable(mind, "t").count("Zed keeps"),
        stable(other, "u").count("Wren keeps"),
    ] == [1, 1, 1]


def test_an_edit_is_a_version_that_can_be_rolled_back_and_is_what_an_export_holds(mind, call, home, tmp_path):
    first = stable(mind)
    card_path(home, "main").write_text("You are terse.", encoding="utf-8")
    assert stable(mind).endswith("You are terse.")
    persona.card_export(call, "own", tmp_path / "own.json")
    assert containers.read(tmp_path / "own.json").card["data"]["description"] == "You are terse."
    persona.card_rollback(call)
    assert stable(mind) == first
    assert "You are terse." in persona.card_history(call).text


def test_what_is_no_card_or_too_large_is_refused_with_the_cause(call, tmp_path, home):
    Image.new("RGB", (8, 8)).save(tmp_path / "photo.png")
    (tmp_path / "package.json").write_text(
        '{"name": "shop", "description": "A shop", "version": "1"}', encoding="utf-8"
    )
    (tmp_path / "list.json").write_text("[1]", encoding="utf-8")
    (tmp_path / "deep.json").write_text("[" * 100_000, encoding="utf-8")
    (tmp_path / "cut.png").write_bytes((tmp_path / "photo.png").read_bytes()[:40])
    for name, member, size in (("bomb.charx", "card.json", 9 * 2**20), ("other.zip", "a.txt", 1)):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, b" " * size)
    causes = {
        "photo.png": "no character card",
        "bomb.charx": "8 MB",
        "other.zip": "no card.json",
        "missing": "not a file",
    }
    for name, cause in (
        dict.fromkeys(("package.json", "list.json", "deep.json", "cut.png"), "not a character card") | causes
    ).items():
        with pytest.raises(ValueError, match=cause):
            persona.card_import(call, tmp_path / name)
    assert [row.name for row in persona.card_list(call).cards] == ["own"]


@given(
    st.lists(
        st.sampled_from(["{{", "}}", "{", "}", "char", "user", "roll:", "random:", "reverse:", "d6", ",", "x"])
    ).map("".join)
)
def test_no_macro_is_ever_left(text):
    resolved = macros.resolve(text, "{{char}}", "Lin")
    assert "{{" not in resolved
    assert resolved == macros.resolve(text, "{{char}}", "Lin")


def test_a_lorebook_by_itself_adds_to_the_minds_own_card(mind, call, tmp_path):
    before = stable(mind)
    book = {"entries": {"0": {"key": ["gull"], "content": "{{char}} feed the gulls.", "disable": False}}}
    (tmp_path / "coast.json").write_text(json.dumps(book), encoding="utf-8")
    persona.card_import(call, tmp_path / "coast.json"), persona.card_activate(call, "coast")
    assert stable(mind) == before
    assert "- you feed the gulls." in mind.context("Look, a gull", "s").note


def test_a_card_that_cannot_be_read_can_be_rolled_back(mind, call, home):
    before = stable(mind)
    card_path(home, "main").write_bytes("你是一只猫".encode("gbk"))
    assert persona.card_rollback(call).text == "Version 1 is back in use."
    assert stable(mind, "new") == before


def test_a_card_is_started_used_in_one_workspace_and_given_up_there(mind, call):
    persona.card_add(call, "Night Owl", "You are an owl.")
    persona.card_activate(call, "night-owl", "workspace")
    assert "You are an owl." in mind.context("").stable
    persona.card_deactivate(call, "workspace")
    assert "steady companion" in mind.context("").stable
    with pytest.raises(ValueError, match="already"):
        persona.card_add(call, "night owl")


def test_a_trait_is_set_for_one_session_and_a_preset_undoes_that(mind, call):
    persona.preset(call, "stoic-guardian")
    usual = mind.feeling().traits
    persona.traits(call, openness=1, scope="session")
    own = persona.persona(call)
    assert (own.preset, own.traits.openness, own.traits.neuroticism) == ("stoic-guardian", 1, usual.neuroticism)
    assert mind.feeling().traits == usual
    persona.preset(call, "none", "session")
    assert mind.feeling(session="s").traits == usual
    with pytest.raises(ValueError, match="0 to 1"):
        persona.traits(call, openness=float("nan"))
