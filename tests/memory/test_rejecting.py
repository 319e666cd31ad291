import pytest

from tests.support import rules, tell, texts
from xinhu import Mind
from xinhu.operations import Call, revising

OLD, NEW = "I live in Leeds.", "I live in Lisbon now."


@pytest.fixture
def mind(words_only, home, workspace, clock):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


@pytest.fixture
def call(mind):
    call = Call(lambda: mind.engine)
    call.mind = mind
    return call


@pytest.mark.parametrize(("old", "new"), [(OLD, NEW), ("Always use npm.", "Always use pnpm instead of npm.")])
def test_a_rejected_entry_ends_and_gives_back_what_it_replaced_while_its_message_stays(mind, call, clock, old, new):
    tell(mind, old)
    clock.advance(days=1)
    tell(mind, new)
    (entry,) = revising.review(call).noticed
    revising.reject(call, entry.id)
    mind.sleep()
    stable = mind.context("hello", "next").stable
    assert (old in stable, new in stable) == (True, False)
    assert new in texts(mind.recall(new))
    revising.reopen(call, entry.id)
    assert [item.text for item in revising.review(call).noticed] == [new]


def test_what_a_person_wrote_or_said_cannot_be_rejected(mind, call):
    for id in (mind.remember("Use tabs", "rule").id, *tell(mind, NEW)):
        with pytest.raises(ValueError, match="neither noticed nor imported"):
            revising.reject(call, id)
    assert "Use tabs" in rules(mind)


def test_a_confined_entry_holds_only_where_it_was_said(mind, call, tmp_path):
    tell(mind, NEW)
    assert revising.confine(call, revising.review(call).noticed[0].id).scope == "workspace"
    assert NEW in mind.context("hello", "here").stable
    assert NEW not in Mind(mind.engine, workspace=tmp_path).context("hello", "there").stable
    assert revising.review(call).noticed == []
