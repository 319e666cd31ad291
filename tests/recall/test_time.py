from datetime import UTC, datetime, timedelta

import pytest

from tests.support import START, said, texts
from xinhu import Mind
from xinhu.operations import Call, finding, verdicts

# START is Wednesday 6 January 2027.


def days_ago(days, text, role="user"):
    return said(text, role, session=f"day {days}", at=START - timedelta(days=days))


def test_case_17_a_query_that_is_only_a_period_gets_that_period(mind):
    mind.observe([days_ago(0, "Last week of March is tax time")])
    assert mind.recall("what did we do last week").hits == []
    week = [days_ago(7, "I moved the blog to the new host"), days_ago(5, "We fixed the CSV export")]
    mind.observe([*week, days_ago(5, "ok"), days_ago(15, "We painted the shed")])
    for query in ("what did we do last week", "上周我们都做了些什么？"):
        found = mind.recall(query)
        assert (sorted(texts(found)), found.unsure) == (sorted(message.text for message in week), False)


@pytest.mark.parametrize(
    ("query", "days"), [("上上周五的部署", 12), ("三天前的部署", 3), ("the deploy last Friday", 5)]
)
def test_a_date_in_the_query_picks_among_like_memories(mind, query, days):
    mind.observe([days_ago(ago, f"部署出了问题 the deploy failed, 编号 {ago}00") for ago in (1, 3, 5, 12, 30, 60)])
    assert mind.recall(query).hits[0].at == START - timedelta(days=days)


def test_a_messages_relative_date_is_read_against_its_own_day(mind):
    # Both are said on 28 December 2026, so only their own words tell the dinners apart.
    mind.observe([days_ago(9, "Three weeks ago I had dinner with Ana"), days_ago(9, "Yesterday I had dinner with Bo")])
    assert "Ana" in texts(mind.recall("Who did I have dinner with on 7 December 2026?"))[0]
    assert "Bo" in texts(mind.recall("Who did I have dinner with on 27 December 2026?"))[0]


def test_yesterday_is_read_in_the_clocks_zone(mind, home, workspace):
    mind.observe([said("We fixed the export", at=datetime(2027, 1, 4, 20, tzinfo=UTC))])
    assert mind.recall("what happened yesterday").hits
    with Mind(home, workspace=workspace, clock=lambda: START.astimezone(UTC)) as in_london:
        assert in_london.recall("what happened yesterday").hits == []


def test_a_period_is_brought_up_unasked_only_when_it_is_asked_about(mind):
    mind.observe([days_ago(1, "We fixed the CSV export")])
    assert mind.context("What did we work on yesterday?").note
    assert mind.context("I did the work yesterday.").note == ""


def test_a_coming_date_is_found_but_the_clock_is_not_asked_of_memory(mind):
    mind.observe([days_ago(0, "Last week of March is tax time"), days_ago(2, "My flight to Tokyo is on January 15")])
    for question in ("what is planned for January 15?", "1月15日有什么安排"):
        assert texts(mind.context(question)) == ["My flight to Tokyo is on January 15"]
    assert [mind.context(question).note for question in ("今天几号", "what day is it today")] == ["", ""]


def test_verdicts_hold_for_a_period_too(mind):
    first, second = mind.observe([days_ago(1, "We fixed the CSV export and its tests"), days_ago(1, "Lunch")])
    call = Call(lambda: mind.engine)
    call.mind = mind
    verdicts.feedback(call, "yesterday", "miss", second)
    assert [hit.id for hit in mind.recall("yesterday").hits] == [second, first]
    verdicts.feedback(call, "yesterday", "wrong", second)
    assert [hit.id for hit in mind.recall("yesterday").hits] == [first]
    assert finding.count(call, period="2027").total == 2
    with pytest.raises(ValueError, match="two ends"):
        finding.count(call, period="before December")
