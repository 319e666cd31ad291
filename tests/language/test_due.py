from datetime import datetime

import pytest

from xinhu.errors import InputError
from xinhu.language.due import due_of
from xinhu.language.reminders import commitments

SATURDAY = datetime.fromisoformat("2027-01-02T18:13+08:00")


def table(text):
    rows = (line.split(" = ") for line in text.strip().splitlines())
    return [(words, moment) for moment, spellings in rows for words in spellings.split(" | ")]


ONCE = """
01-02 19:43 = in an hour and a half | 一个半小时后 | in 1.5 hours | in 1h30m | in one and a half hours | 90 minutes
01-02 19:43 = 一小时三十分钟后 | in 1 hour and 30 minutes | 再过一个半钟头 | 1.5小时后 | 一個半小時後
01-02 18:28 = in a quarter of an hour | 一刻钟后 | fifteen minutes from now | 15 分钟以后
01-02 18:43 = in half an hour | 半个小时后 | in thirty mins
01-02 18:58 = in forty-five minutes | 四十五分钟后 | in three quarters of an hour
01-02 20:13 = in two hours | 两个小时之后 | 2h | 一百二十分钟后 | in a couple of hours
01-04 06:13 = in a day and a half | 一天半后 | in 36 hours
01-05 15:00 = in 3 days at 3pm | 三天后下午三点 | Tue 3pm | on the 5th at 15:00 | Jan 5, 3:00
01-16 00:00 = in two weeks | 两周后 | in a fortnight
03-02 00:00 = in 2 months | 两个月后
01-31 00:00 = 月底 | end of the month | by the end of this month | 本月底之前 | month end | EOM | 这个月内
01-31 00:00 = end of January
12-31 00:00 = 年底 | end of the year | 今年年底 | year-end | 年末
02-28 00:00 = 下个月底 | end of next month | 二月底
03-31 00:00 = end of the quarter | 季度末 | end of Q1
01-15 00:00 = a week from Friday
01-28 00:00 = 月底前三天 | 3 days before the end of the month
01-10 00:00 = end of next week
01-15 00:00 = 月中 | mid January | the 15th
01-02 20:00 = at 8 | 八点 | tonight at 8 | eight o'clock | 8 in the evening | today at 8
01-02 19:13 = tonight | 今晚
01-02 23:59 = midnight | 今晚十二点
01-03 01:00 = tonight at 1am | 今晚一点 | 凌晨一点 | 01:00
01-03 06:00 = tomorrow morning | 明早
01-03 15:15 = 明天下午三点一刻 | quarter past three tomorrow | 明天三点十五分 | tomorrow 3.15pm
01-03 14:50 = 明天差十分三点 | ten to three tomorrow | 10 minutes before 3pm tomorrow | 明天下午三点提前十分钟
01-03 12:30 = 明天中午十二点半 | half past twelve tomorrow | tomorrow 12:30pm
01-05 10:00 = 周二十点 | Tuesday morning at ten
01-09 09:00 = Saturday 9am | 周六上午九点
"""
REPEATED = """
01-04 09:00 = every Monday 9am | 每周一上午九点 | Mondays at 9 | weekly on Monday at 9am | 每个星期一早上9点
01-04 09:00 = every weekday at 9am | 每个工作日九点 | 每周一到周五九点 | every Mon, Wed and Fri at 9 | 每周一三五九点
01-08 17:00 = every Friday at 5pm | 每周五下午五点 | each Friday 17:00
01-03 08:00 = every day at 8am | 每天早上八点 | daily at 8 | every morning at 8
01-02 22:00 = every night at 10 | 每晚十点 | every Saturday 10pm
01-09 09:00 = every Saturday 9am | 每周六九点
01-15 00:00 = 每月15号 | on the 15th of every month | monthly on the 15th | 每个月十五号
01-31 00:00 = 每月月底 | the last day of every month | at the end of each month
03-05 00:00 = every year on March 5 | 每年3月5日 | every March 5
"""
REFUSED = """
not understood = tomorrow after lunch | 3pm EST | 北京时间明天三点 | Monday or Tuesday | 明天三点和五点 | 下周三下班前
not understood = every 2 hours | every other Monday | 每隔一周的周一 | every Monday until March
not understood = tomorrow at 3pm and 5pm | in 2 hours at 5pm
which day = every week at 9am | 每月 | every year
no time = whenever | 两三个小时后 | in a few minutes | February 30
no time of day = tomorrow 25:00 | 明天13pm | 9:75
has passed = today at 3pm | 今天上午 | yesterday | 2026-03-05
"""


@pytest.mark.parametrize(("words", "moment"), table(ONCE))
def test_a_time_is_read_whole(words, moment):
    due = due_of(words, SATURDAY)
    assert (f"{due.at:%Y-%m-%d %H:%M}", due.schedule) == (f"2027-{moment}", None)


@pytest.mark.parametrize(("words", "moment"), table(REPEATED))
def test_a_schedule_gives_its_first_time_and_then_a_later_one(words, moment):
    due = due_of(words, SATURDAY)
    following = due_of(due.schedule, due.at).at
    assert f"{due.at:%Y-%m-%d %H:%M}" == f"2027-{moment}"
    assert following > due.at and following.time() == due.at.time()


@pytest.mark.parametrize(("words", "cause"), table(REFUSED))
def test_what_cannot_be_read_whole_is_refused_with_the_cause(words, cause):
    with pytest.raises(InputError, match=cause):
        due_of(words, SATURDAY)


@pytest.mark.parametrize("words", ["月底", "end of the month", "end of February", "每月31号"])
def test_the_end_of_a_month_is_its_own_even_in_its_last_days(words):
    assert f"{due_of(words, SATURDAY.replace(month=2, day=25)).at:%F}" == "2027-02-28"


IN_PASSING = """
01-04 09:00 again = Remind me every Monday at 9am to send the timesheet | 每周一上午九点提醒我交周报
01-03 08:00 again = Remind me to take my pills every morning at 8 | 提醒我每天早上八点吃药
01-02 19:43 = Remind me in an hour and a half to check the oven | 一个半小时后提醒我关火
01-31 00:00 = Remind me at the end of the month to pay the rent | 月底提醒我交房租 | 提醒我月底交房租
01-03 00:00 = Remind me tomorrow to make the backup run every day | Remind me tomorrow to check every server
01-03 00:00 = 明天早一点提醒我买票 | 明天提醒我检查每个接口 | Remind me to book the 2 hour slot tomorrow
01-03 15:00 = Remind me tomorrow to call Ana at 3pm | 明天提醒我下午三点开会 | Remind me at 3pm to book Friday's table
01-03 15:00 = I was off today, so remind me tomorrow at 3pm to call Ana | 今天太忙了，明天下午三点提醒我交房租
01-03 14:50 = 明天下午三点开会，提前十分钟提醒我
01-08 17:00 again = Every Friday at 5pm remind me to back up | 请每周五下午五点提醒我备份
01-03 00:00 = Remind me to fix the nightly build tomorrow | Remind me to write the weekly report tomorrow
01-03 00:00 = 提醒我明天写每日总结 | 提醒我明天把超时改成5分钟后重试
none = Remind me to send the daily report | Remind me to look at 3 bugs | 提醒我看一点日志
none = Remind me about the morning standup
01-02 19:13 = Remind me tonight to call mum
none = Remind me every other Monday at 9am to water it | Remind me at 3pm EST to call | 每隔两天早上八点提醒我浇花
none = Always remind me to run the tests | Don't remind me every Monday | 每次提交都提醒我跑测试 | 不用每天提醒我
none = You remind me every day of my sister | 我妈每天提醒我吃药 | Why do you remind me every Monday?
"""


@pytest.mark.parametrize(("words", "expected"), table(IN_PASSING))
def test_a_reminder_in_passing_has_the_right_time_or_none(words, expected):
    found = [item.details for item in commitments(words, SATURDAY)]
    assert (" ".join(f"{item.due:%m-%d %H:%M}{' again' * bool(item.title)}" for item in found) or "none") == expected
