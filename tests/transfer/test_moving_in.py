"""What a newcomer meets who brings memories along, moves them, and brings them again."""

from dataclasses import asdict

import pytest

from tests.support import rules, texts
from tests.transfer import stores
from tests.transfer.lives import call_on, holding
from tests.transfer.stores import DAY, THEN, held, put, take
from xinhu import Mind
from xinhu.operations.doctor import doctor
from xinhu.operations.keeping import backup, export, mirror, restore
from xinhu.operations.revising import review
from xinhu.persona import selection
from xinhu.surfaces.cli.rendering import _imported
from xinhu.transfer.sources.cerebrum import slug_of


@pytest.fixture
def mind(words_only, home, workspace, clock):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


@pytest.fixture
def other(words_only, tmp_path, workspace, clock):
    with Mind(tmp_path / "other", workspace=workspace, clock=clock) as mind:
        yield mind


def move(source, target, path):
    export(call_on(source), path)
    return take(target, path)


def cities(root):
    def point(id, text, **more):
        return {"id": id, "text": text, "kind": "profile", "factKey": "he.city", "born": THEN + id * DAY} | more

    points = [point(1, "他住在北京", validUntil=THEN + 2 * DAY), point(2, "他住在成都")]
    return put(root / "data.json", {"points": points})


def test_an_export_brings_its_erasures_and_names_its_other_changes(mind, other, home, tmp_path):
    back = tmp_path / "back.zip"
    facts = (
        "Locker code is plum-7731q",
        "The oven is broken",
        "The port is 8000",
        "My bike is green",
        "Lunch is at noon",
    )
    secret, hidden, corrected, ended, own = (mind.remember(text).id for text in facts)
    move(mind, other, tmp_path / "there.zip")
    mind.revise(secret, "correct", "The locker opens with plum-7731q")
    mind.revise(own, "correct", "Lunch is at one")
    backup(call_on(mind))
    other.forget(secret, erase=True)
    other.forget(hidden)
    other.revise(corrected, "correct", "The port is 9000")
    other.revise(ended, "supersede", "My bike is red")
    export(call_on(other), back)
    assert take(mind, back, dry_run=True).erased == 2
    assert "7731q" in mind.show(secret).text
    result = take(mind, back)
    assert (result.erased, result.not_kept, holding(home, "7731q")) == (2, 0, [])
    assert [id in result.advice[0] for id in (hidden, corrected, ended, own)] == [True, True, True, False]


def test_a_restore_is_the_way_back_to_an_old_database(mind, other, home, tmp_path):
    secret, port = (mind.remember(text).id for text in ("Locker code is plum-7731q", "The port is 8000"))
    move(mind, other, tmp_path / "there.zip")
    other.forget(secret, erase=True)
    other.revise(port, "correct", "The port is 9000")
    backup(call_on(other), tmp_path / "back.zip")
    restore(call_on(mind), tmp_path / "back.zip")
    assert (mind.show(port).text, holding(home, "7731q")) == ("The port is 9000", [])


def test_after_a_move_an_erase_still_names_earlier_copies(mind, other, tmp_path):
    secret = mind.remember("Locker code is plum-7731q").id
    backup(call_on(mind), tmp_path / "early.zip")
    move(mind, other, tmp_path / "move.zip")
    unreached = " ".join(other.forget(secret, erase=True, preview=True).unreached)
    assert "early.zip" in unreached
    assert "move.zip" in unreached


def test_what_its_source_has_ended_stays_ended_without_its_successor(mind, other, tmp_path):
    take(mind, file := cities(tmp_path))
    move(mind, other, tmp_path / "move.zip")
    assert take(other, file).updated == 0
    newer = held(mind)["他住在成都"].id
    mind.forget(newer)
    assert rules(mind) == []
    mind.restore(newer)
    older = held(mind)["他住在北京"]
    assert (older.superseded_by, older.settled_at, older.extra.doubted) == (newer, None, False)
    unreached = other.forget(newer, erase=True).unreached
    assert (rules(other), review(call_on(other)).noticed) == ([], [])
    assert unreached[0] == "what this was imported from, which still holds the text: 识海"


def test_the_records_of_one_source_do_not_dispute_each_other(mind, tmp_path):
    person = {"type": "entity", "name": "John_Smith", "entityType": "person"}
    job = {"type": "relation", "from": "John_Smith", "to": "Acme", "relationType": "works_at"}
    take(mind, put(tmp_path / "memory.jsonl", [person | {"observations": ["Speaks Spanish", "Owns a kayak"]}, job]))
    mind.sleep()
    assert {(item.disputed_by, item.superseded_by) for item in held(mind).values()} == {(None, None)}


def test_erasing_a_saved_memory_of_chatgpt_takes_the_words_that_it_came_from(mind, home, tmp_path):
    chat = stores.chatgpt_conversation()
    said = {"n1": "My daughter Priyanka has asthma.", "n2": "User's daughter Priyanka has asthma."}
    for node, text in (said | {"n4": "Noted, Priyanka has asthma; keep the inhaler near."}).items():
        chat["mapping"][node]["message"]["content"]["parts"] = [text]
    take(mind, put(tmp_path / "conversations.json", [chat]))
    mind.forget(held(mind)[said["n2"]].id, erase=True)
    assert holding(home, "Priyanka") == []


def test_the_first_turn_in_a_folder_has_meow_memory_and_an_import_then_changes_nothing(mind, workspace):
    file = stores.meow(workspace, None)
    connection = stores.open_meow(workspace)
    stores.meow_row(connection, "user", "u1", "Is called Lin")
    connection.close()
    assert "5544" in mind.context("Which port is the staging database on?", "first").note
    result = take(mind, file)
    assert (result.added, result.updated, result.in_force) == (0, 0, 2)


@pytest.mark.parametrize("source", [stores.claude, stores.memory_evolve])
def test_an_import_into_a_second_folder_says_where_the_first_went(mind, workspace, tmp_path, source):
    path = source(tmp_path, workspace)
    take(mind, path)
    assert take(mind, path).advice == []
    (right := tmp_path / "right").mkdir()
    (advice,) = take(Mind(mind.engine, workspace=right), path).advice
    assert f"xinhu workspace merge {workspace} {right.resolve()}" in advice


def test_a_profile_fact_that_has_left_its_source_is_named(mind, workspace, tmp_path):
    folder = stores.memory_evolve(tmp_path, workspace)
    take(mind, folder)
    old = held(mind)["Is vegetarian"].id
    put(folder / "USER.md", "[2026-11-01] Eats fish\n")
    assert f"1 ({old})" in take(mind, folder).advice[0]
    mind.forget(old)
    assert take(mind, folder).advice == []


def test_review_lists_as_in_force_only_what_sessions_are_told(mind, tmp_path):
    take(mind, cities(tmp_path))
    (listed,) = review(call_on(mind)).noticed
    call_on(mind).mind.revise(listed.id, "sink")
    assert (review(call_on(mind)).noticed, rules(mind)) == ([], [])


def test_doctor_says_where_a_missing_card_is(words_only, home, workspace, cluster, monkeypatch):
    with cluster.serving(home, monkeypatch), Mind(home, workspace=workspace) as mind:
        view = mind.place(create=True).view
        with mind.engine.database.write() as connection:
            selection.choose(connection, "card", "aria", view, "global", None)
        (failed,) = (check for check in doctor(call_on(mind)).checks if check.name in ("persona", "stable text"))
    assert ("Copy `personas/`" in failed.advice, "Shorten" in failed.advice) == (True, False)


def test_cerebrum_is_found_without_its_optional_fields(mind, workspace, tmp_path):
    put(
        tmp_path / "dsh" / "cerebrum" / slug_of(str(workspace)) / "episodes.jsonl",
        [{"id": "e", "text": "Kafka lagged"}],
    )
    take(mind, tmp_path / "dsh")
    assert texts(mind.recall("Kafka")) == ["Kafka lagged"]


def test_one_memory_is_counted_in_the_singular(mind, tmp_path):
    file = put(tmp_path / "memory.jsonl", [{"type": "entity", "name": "Acme", "entityType": "firm"}])
    first, again = (next(_imported(asdict(take(mind, file)))).plain for _ in range(2))
    assert (first, again) == ("Added 1 memory.", "Added 0 memories; 1 was already there.")


def test_a_page_that_notepad_named_txt_is_reported(mind, home):
    mind.remember("Deploy only on Mondays", "rule")
    mirror(call_on(mind))
    put(next(home.glob("mirror/*/*/rules")) / "my rule.md.txt", "Never push to main")
    (problem,) = mirror(call_on(mind)).degraded
    assert "my rule.md.txt was not taken back: its name must end in .md" in problem
