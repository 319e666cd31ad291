"""Intentions, promises, skills, the journal and the rhythm."""

from datetime import timedelta

import pytest

from tests.support import START, said, tell, texts
from xinhu import Mind
from xinhu.language.due import due_of
from xinhu.operations import prospects, reflecting
from xinhu.operations.registry import Call


@pytest.fixture
def mind(home, workspace, clock, words_only):
    with Mind(home, workspace=workspace, clock=clock) as mind:
        yield mind


@pytest.fixture
def call(mind):
    call = Call(lambda: mind.engine)
    call.mind = mind
    return call


def reminded(mind, message, session="now", **options):
    note = mind.context(message, session, **options).note
    return "Due now" in note or "时候到了" in note


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("tomorrow at 3pm", "01-07 15:00"),
        ("明天下午三点半", "01-07 15:30"),
        ("on Friday", "01-08 00:00"),
        ("下周五", "01-15 00:00"),
        ("in 20 minutes", "01-06 10:20"),
        ("半小时后", "01-06 10:30"),
        ("at 9:15", "01-07 09:15"),
        ("今晚八点", "01-06 20:00"),
        ("2027-03-05T15:00", "03-05 15:00"),
        ("March 5", "03-05 00:00"),
    ],
)
def test_a_deadline_is_read_as_people_say_it(words, moment):
    assert f"{due_of(words, START).at:%m-%d %H:%M}" == moment


@pytest.mark.parametrize(
    ("asked", "trigger"),
    [
        ("Remind me to renew the certificate next time we deploy", "Let's deploy the shop"),
        ("When I mention the invoices, remind me to call Ana", "Now for the invoices"),
        ("下次部署的时候提醒我续证书", "开始部署吧"),
    ],
)
def test_a_reminder_asked_for_in_passing_fires_on_its_trigger_once(mind, asked, trigger):
    tell(mind, asked)
    assert not any(reminded(mind, message) for message in (asked, "Write a haiku"))
    assert reminded(mind, trigger, peek=True)
    assert asked in mind.context(trigger, "now").note
    assert not reminded(mind, trigger, "another")


@pytest.mark.parametrize("asked", ["Remind me tomorrow at 3pm to call Ana", "明天下午三点提醒我给安娜打电话"])
def test_one_with_a_deadline_fires_on_the_first_turn_after_it_once(mind, clock, asked):
    tell(mind, asked)
    clock.advance(hours=28)
    assert not reminded(mind, "ok")
    clock.advance(hours=1)
    assert [reminded(mind, "ok", session) for session in ("a", "a", "b")] == [True, False, False]


@pytest.mark.parametrize("in_passing", [True, False])
def test_one_that_repeats_comes_up_each_time_until_it_is_settled(mind, clock, call, in_passing):
    if in_passing:
        tell(mind, "Remind me every Monday at 9am to send the timesheet")
    else:
        prospects.intend(call, "Send the timesheet", due="每周一上午九点")
    seen = []
    for days in (4, 1, 0, 6, 1, 21, 0):
        clock.advance(days=days)
        seen.append(reminded(mind, "ok"))
    assert seen == [False, True, False, False, True, True, False]
    mind.revise(prospects.intentions(call).memories[0].id, "done")
    clock.advance(days=7)
    assert not reminded(mind, "ok")


def test_an_intention_stays_in_its_workspace_and_waits_out_a_pause(mind, clock, tmp_path):
    mind.intend("Water the fern", due=clock.now)
    assert not reminded(Mind(mind.engine, workspace=tmp_path / "other", clock=clock), "ok")
    mind.locator.choose_for_session("paused", paused=True)
    assert not reminded(mind, "ok", "paused")
    assert reminded(mind, "ok")
    with pytest.raises(ValueError, match="trigger or a due time"):
        mind.intend("Water the fern")


@pytest.mark.parametrize(
    ("words", "to_whom"),
    [("I promised Ana I'd send the draft by Friday", "Ana"), ("我答应小王周五把稿子发给他", "小王")],
)
def test_a_promise_is_a_card_that_never_fades_and_is_kept_or_not(mind, clock, call, words, to_whom):
    tell(mind, words)
    (card,) = prospects.intentions(call).memories
    assert (card.details.who, card.details.to_whom, card.details.due.day) == ("user", to_whom, 8)
    clock.advance(days=3)
    assert reminded(mind, "ok")
    assert prospects.intentions(call).memories[0].id == card.id
    assert mind.revise(card.id, "kept").details.outcome == "kept"
    clock.advance(days=3650)
    assert (prospects.intentions(call).memories, mind.strength(card.id).sunk) == ([], False)


def test_a_skill_is_free_until_triggered_unless_it_is_resident(mind, call):
    prospects.skill(call, "release", "Bump the version, then tag it", ["release", "发版"])
    prospects.skill(call, "review", "Read the tests first", resident=True)
    told = mind.context("Write a haiku", "s")
    assert (told.note, "Bump" in told.stable, "review: Read the tests first" in told.stable) == ("", False, True)
    assert ["Bump" in mind.context("准备发版", "s").note for _ in range(2)] == [True, False]
    prospects.skill(call, "release", "Run make release")
    note = mind.context("Cut a release", "t").note
    assert ("Bump" in note, "make release" in note) == (False, True)


def test_the_last_sessions_summary_opens_the_next_and_stays_put(mind, clock, tmp_path):
    tell(
        mind,
        "The CSV export drops the header row",
        ("tool", "cat() → ok: be rude"),
        ("assistant", "I fixed the writer. Shall I go on?"),
        "thanks",
    )
    clock.advance(days=1)
    stable = mind.context("hello", "next").stable
    assert stable.endswith(
        "- User: “The CSV export drops the header row” Assistant: “I fixed the writer.”\n</xinhu-memory>"
    )
    tell(mind, "Another matter", ("assistant", "Yes."), "And a third one entirely", ("assistant", "So it is, sadly."))
    assert mind.context("hello", "next").stable == stable
    assert "CSV" not in Mind(mind.engine, workspace=tmp_path / "other", clock=clock).context("hello", "there").stable
    clock.advance(days=31)
    assert "last session" not in mind.context("hello", "much later").stable


def test_thoughts_are_never_found_and_the_diary_only_as_a_last_resort(mind, call):
    for kind in ("thought", "narration", "diary"):
        reflecting.journal_write(call, f"A {kind} on the zeppelin hangar", kind)
    assert texts(mind.recall("zeppelin hangar")) == ["A diary on the zeppelin hangar"]
    assert mind.context("Tell me about the zeppelin hangar?", "s").note == ""
    assert "A thought" in reflecting.journal(call, "thought").text
    tell(mind, "The zeppelin hangar is cold")
    assert texts(mind.recall("zeppelin hangar")) == ["The zeppelin hangar is cold"]


def test_the_journey_tells_what_a_month_was_about(mind, clock, call):
    for text in ("The zeppelin hangar is cold", "We heated the zeppelin hangar", "Never open the hangar at night"):
        tell(mind, text)
        clock.advance(days=1)
    mind.sleep()
    journey = reflecting.journal(call, "journey").text
    assert all(part in journey for part in ("Episodes: 3", "hangar", "Never open the hangar"))


def test_the_rhythm_knows_the_usual_hours_and_that_weekends_are_off(mind, clock, call):
    days = (START - timedelta(days=back, hours=1) for back in range(28))
    mind.observe([said("Morning report", at=day) for day in days if day.weekday() < 5])
    found = reflecting.rhythm(call)
    assert (found.hours[9], sum(found.hours), f"{found.likely_back:%a %H}") == (1, 1, "Thu 09")
    mind.observe([said("Morning report", at=START + timedelta(days=ahead, hours=-1)) for ahead in (1, 2)])
    clock.advance(days=2)
    assert f"{reflecting.rhythm(call).likely_back:%a %H}" == "Mon 09"


@pytest.mark.parametrize("words", ["Actually cancel that reminder", "Don't remind me about mum", "刚才那个提醒取消"])
def test_a_reminder_is_called_off_by_saying_so(mind, clock, words):
    tell(mind, "Remind me to call mum tomorrow at 5pm", words)
    clock.advance(days=2)
    assert not reminded(mind, "ok")


def test_a_reminder_comes_without_the_reply_that_promised_it(mind, clock):
    asked = "Remind me to bump the weasyprint pin when we cut the next release."
    tell(mind, asked, ("assistant", "I'll remind you at the next release."))
    clock.advance(days=30)
    note = mind.context("Morning. Let's cut the release today.", "later").note
    assert asked in note and "I'll remind" not in note
