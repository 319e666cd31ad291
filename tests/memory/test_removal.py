import sqlite3
from contextlib import closing

import pytest

from tests.support import files_holding, said, tell, texts
from xinhu import Mind
from xinhu.memory.removal import finish_erasing, forget_all
from xinhu.memory.writing import Draft, write_for_model
from xinhu.store import records

LOCKER = "Locker code is plum-7731"


def drawn_from_a_message(mind):
    log = [
        said("Please remember that my locker's code is plum-7731", session="s"),
        said("Saved: plum-7731.", "assistant", "s"),
    ]
    mind.observe(log[:1])
    memory = write_for_model(
        mind.engine.database, mind.place(), "s", Draft(LOCKER, "fact", "workspace"), "", mind.now()
    )
    mind.observe(log[1:])
    return memory, log


def test_a_forgotten_memory_and_its_message_are_gone_until_restored(mind):
    memory, _ = drawn_from_a_message(mind)
    assert len(mind.forget(memory.id).memories) == 3
    assert mind.recall("locker code").hits == mind.context("What is my locker code?", "later").hits == []
    assert len(mind.restore(memory.id)) == 3
    assert mind.recall("locker code").hits[0].id == memory.id


def test_a_memory_and_the_message_it_came_from_are_one_hit(mind):
    memory, log = drawn_from_a_message(mind)
    assert [hit.id for hit in mind.recall("locker code").hits if hit.ref == log[0].ref] == [memory.id]


def test_case_15_an_erased_string_is_in_no_file_nor_its_source_nor_its_echoes(mind, home):
    mind.observe([said(f"Padding message number {number} about the weekly report") for number in range(40)])
    memory, _ = drawn_from_a_message(mind)
    assert mind.context("What is my locker code?", "later").note
    mind.observe([said("It's plum-7731, as you told me last week, by the way.", "assistant", "later")])
    kept = mind.observe([said("The locker room is on the second floor", session="later")])

    mind.sleep()

    plan = mind.forget(memory.id, erase=True, preview=True)
    assert (sum(item.author != "sleep" for item in plan.memories), plan.done) == (4, False)
    assert files_holding(home, "plum-7731")
    erased = mind.forget(memory.id, erase=True)

    assert (erased.memories, erased.pending) == (plan.memories, False)
    assert files_holding(home, "plum-7731") == []
    assert "later, s" in erased.unreached[0]
    assert mind.recall("locker").hits[0].id == kept[0]
    with pytest.raises(KeyError):
        mind.restore(memory.id)


def test_the_same_log_does_not_bring_erased_text_back_but_saying_it_anew_does(mind, home, tmp_path):
    memory, log = drawn_from_a_message(mind)
    mind.forget(memory.id, erase=True)
    assert mind.observe(log) == Mind(mind.engine, "other", tmp_path / "elsewhere").observe(log) == []
    assert files_holding(home, "plum-7731") == []
    mind.observe([said(LOCKER, session="new")])
    assert texts(mind.recall("locker")) == [LOCKER]


def test_erasing_a_rule_rebuilds_the_stable_text_that_held_it(mind, home):
    rule = mind.remember("Never mention Aunt Zelda", kind="rule")
    assert "Zelda" in mind.context("hello", "s").stable
    mind.forget(rule.id)
    mind.forget(rule.id, erase=True)
    assert files_holding(home, "Zelda") == []
    told = mind.context("hello", "s")
    assert "Zelda" not in told.stable + told.note


def test_erase_spares_look_alikes_and_names_copies_in_other_workspaces(mind, tmp_path):
    doomed = mind.remember("Shelf note 1")
    others = [mind.remember("Shelf note 10").id, *mind.observe([said("ok"), said("ok")])]
    elsewhere = Mind(mind.engine, workspace=tmp_path / "elsewhere").remember("Shelf note 1")
    erased = mind.forget(doomed.id, erase=True)
    assert [memory.id for memory in erased.memories] == [doomed.id]
    assert elsewhere.id in erased.unreached[0]
    assert len(mind.forget(others[1], erase=True).memories) == 1


@pytest.mark.database("sqlite")
def test_an_erase_behind_an_open_read_says_pending_and_is_finished_later(mind, home):
    memory = mind.remember(LOCKER)
    with closing(sqlite3.connect(home / "xinhu.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM memories").fetchall()
        assert mind.forget(memory.id, erase=True).pending
    assert finish_erasing(mind.engine.database)
    assert files_holding(home, "plum-7731") == []


def test_a_short_echo_of_a_code_goes_wherever_it_was_said(mind, home):
    (memory_id,) = mind.observe([said("我的储物柜号码是 plum-7731，帮我记住")])
    mind.observe([said("号码多少来着", session="later"), said("是 plum-7731。", "assistant", "later")])
    mind.forget(memory_id, erase=True)
    assert files_holding(home, "plum-7731") == []


def test_an_older_message_with_the_same_few_words_in_passing_is_named_and_kept(mind):
    (older,) = mind.observe([said("We use Redis for the cart. The billing cutover is in March, after the audit.")])
    erased = mind.forget(mind.remember("use Redis").id, erase=True)
    assert len(erased.memories) == 1
    assert older in erased.unreached[0]


def test_erasing_by_subject_names_a_global_memory_only_if_one_was_drawn_from_it(words_only, mind):
    for text, spared in (("The oven is broken", 0), ("I live in Lisbon now.", 1)):
        tell(mind, text)
        with mind.engine.database.read() as connection:
            keys = records.keys_of(connection, records.IS_MESSAGE, records.IS_ACTIVE)
        gone = forget_all(mind.engine.database, mind.place().view, keys, erase=True, preview=False)
        assert sum("global" in line for line in gone.unreached) == spared
