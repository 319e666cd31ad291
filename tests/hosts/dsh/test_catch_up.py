"""The service's half of recovery, on constructed logs and markers."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.hosts.dsh.inspection import markers, said
from tests.transfer.dsh_samples import end_of_seed, header, numbered, user
from xinhu import Mind
from xinhu.operations import Call
from xinhu.operations.dsh import dsh_catch_up


@pytest.fixture
def mind(home, workspace, words_only):
    with Mind(home, workspace=workspace) as mind:
        yield mind


@pytest.fixture
def leave(home, workspace, tmp_path):
    """Writes a session's log, and a marker for its events `first` to `last`."""

    def leave(*events, first=0, last=0, hours_ago=0, session="s1", **changes):
        log = tmp_path / session / "session.v4.jsonl"
        records = [header(id=session, cwd=str(workspace), **changes), *numbered(*events)]
        at = datetime.now(UTC) - timedelta(hours=hours_ago)
        marker = {"log": str(log), "first": first, "last": last, "at": at.isoformat()}
        for path, lines in ((log, records), (home / "pending" / f"dsh-{session}.json", [marker])):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        return log

    return leave


def catch_up(mind):
    return dsh_catch_up(Call(lambda: mind.engine))


def test_only_the_marked_span_is_stored(mind, home, leave):
    leave(user("before the install"), user("missed"), user("after a release"), first=1, last=1)
    assert catch_up(mind).stored == 1
    assert said(home) == ["missed"]
    assert markers(home) == []


def test_a_marker_stays_while_dsh_may_still_write_its_log(mind, home, leave):
    leave(user("written"), last=5)
    catch_up(mind)
    assert said(home) == ["written"]
    assert len(markers(home)) == 1


def test_an_old_marker_without_a_log_is_dropped(mind, home, leave):
    log = leave(hours_ago=1)
    log.unlink()
    log.parent.rmdir()
    assert catch_up(mind).problems == []
    assert markers(home) == []


def test_a_damaged_log_keeps_its_marker_and_holds_up_no_other(mind, home, leave):
    leave(session="damaged", hours_ago=1).write_bytes(b"{oops\n")
    leave(user("missed"))
    (problem,) = catch_up(mind).problems
    assert "line 1" in problem
    assert said(home) == ["missed"]
    assert [marker.name for marker in markers(home)] == ["dsh-damaged.json"]


def test_nothing_is_stored_for_an_unclaimed_workspace(mind, home, leave):
    leave(user("not ours"))
    mind.engine.settings_file.save("presence", "claimed")
    catch_up(mind)
    assert said(home) == markers(home) == []


def test_a_branch_made_during_an_outage_goes_to_its_parents_mind(mind, leave):
    mind.locator.choose_for_session("trunk", mind="work")
    leave(end_of_seed(inherited=True), user("My bike is green"), last=1, isSeeded=True, parentSession="trunk")
    catch_up(mind)
    assert mind.recall("bike").hits == []
    assert [hit.text for hit in mind.recall("bike", session="trunk").hits] == ["My bike is green"]
