import subprocess
import sys
from datetime import datetime

import pytest

from tests.support import START, said, texts
from xinhu import Message, Mind


def test_what_was_observed_is_recalled_by_a_later_mind_with_its_coordinates(home, workspace, model):
    with Mind(home, workspace=workspace) as mind:
        ids = mind.observe([said("The nightly export runs at 03:10", ref="4", session="s1", speaker="Lin")])
    with Mind(str(home), name="main", workspace=str(workspace)) as mind:
        found = mind.recall("when does the export run?")
    (hit,) = found.hits
    assert (hit.id, hit.kind, hit.session, hit.ref, hit.role) == (ids[0], "message", "s1", "4", "user")
    assert (hit.at, hit.at.utcoffset()) == (START, START.utcoffset())
    assert not found.unsure
    assert found.degraded == []
    assert sum(hit.why.values()) == pytest.approx(hit.score, abs=0.02)


def test_observing_again_keeps_the_first_text(mind):
    first = mind.observe([said("the first text", ref="1"), said("a rival in the same call", ref="1")])
    again = mind.observe([said("a later text", ref="1")])
    assert first == again * 2
    assert texts(mind.recall("text")) == ["the first text"]


def test_recall_gives_k_hits_even_when_unsure(mind):
    mind.observe([said(f"Invoice {number} was paid by bank transfer") for number in range(100, 130)])
    found = mind.recall("who painted the ceiling of that chapel?", k=7)
    assert len(found.hits) == 7
    assert found.unsure


def test_an_empty_mind_or_query_finds_nothing(mind):
    assert mind.recall("anything").hits == []
    mind.remember("The cat is called Mochi")
    assert mind.recall("  ").hits == []


def test_remembering_the_same_again_gives_the_same_memory(mind):
    memory = mind.remember("Deploy only from main")
    assert (memory.kind, memory.scope, memory.author) == ("fact", "workspace", "human")
    assert mind.remember("Deploy only from main").id == memory.id


def test_recall_changes_nothing_unless_rehearsed_and_then_once_a_day(mind, clock):
    memory = mind.remember("My bike is green")

    def uses():
        return mind.show(memory.id).uses

    mind.recall("what colour is my bike")
    assert uses() == 0
    for _ in range(3):
        mind.recall("what colour is my bike", rehearse=True)
    assert uses() == 1
    clock.advance(days=1)
    mind.recall("what colour is my bike", rehearse=True)
    assert uses() == 2


def test_naive_times_are_refused(home):
    naive = datetime(2027, 1, 1)  # noqa: DTZ001
    with pytest.raises(ValueError, match="time zone"):
        Message(ref="1", session="s", role="user", text="hello", at=naive)
    with Mind(home, clock=lambda: naive) as mind, pytest.raises(ValueError, match="time zone"):
        mind.remember("hello")


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda mind: mind.remember("  "), "empty"),
        (lambda mind: mind.remember("text", kind="gossip"), "`kind` must be one of"),
        (lambda mind: mind.remember("text", scope="world"), "`scope` must be one of"),
        (lambda mind: mind.recall("text", k=0), "`k`"),
        (lambda mind: mind.recall("x" * 2_000_001), "limit"),
        (lambda mind: said("text", role="system"), "`role`"),
        (lambda mind: Mind(mind.engine, name="../other"), "name"),
    ],
)
def test_bad_arguments_are_named(mind, misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(mind)


def test_an_unknown_id_is_a_key_error(mind):
    with pytest.raises(KeyError):
        mind.forget("nosuchid")


def test_text_that_a_database_refuses_is_still_stored(mind):
    mind.observe([said("half an emoji \ud83d and a \x00 byte")])
    assert texts(mind.recall("emoji \ud83d")) == ["half an emoji \ufffd and a \ufffd byte"]


def test_importing_the_package_loads_no_engine():
    script = "import sys, xinhu; assert not {'numpy', 'sqlalchemy', 'pydantic'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_recall_says_when_there_is_no_such_mind(words_only, mind):
    assert "no mind named mian" in Mind(mind.engine, "mian").recall("port").degraded[-1]
    assert "no mind" not in " ".join(mind.recall("port").degraded)
