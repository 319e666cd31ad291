"""A clock that jumps ahead and is put back."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import START, rules, tell
from xinhu import Mind
from xinhu.transfer.backups import listed


@pytest.fixture
def mind(home, words_only, workspace, clock):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


def test_a_jump_ahead_takes_no_more_daily_backups_than_a_day_does(mind, home):
    mind.remember("My bike is green")
    for day in (0, 1, 2, 3650, 3):
        mind.engine.keeper.backups.keep_daily(START + timedelta(day), 3)
    assert [(backup.at - START).days for backup in listed(home)] == [3650, 3, 2, 1]


def test_feeling_goes_on_once_the_clock_is_put_back(mind, clock):
    clock.now = datetime.now(UTC) + timedelta(3650)
    tell(mind, "Add a test")
    before = mind.feeling()
    clock.now = datetime.now(UTC)
    tell(mind, "太棒了,谢谢你")
    assert mind.feeling().emotion != before.emotion
    clock.advance(days=1)
    assert mind.feeling().emotion == "calm"


def test_a_rule_that_was_sunk_stays_so_when_the_clock_is_put_back(mind, clock):
    rule = mind.remember("Never push to main", "rule")
    clock.advance(days=400)
    mind.revise(rule.id, "sink")
    clock.advance(days=-399)
    assert rules(mind) == []
