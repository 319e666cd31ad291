from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xinhu.language.dates import asks_when, find_periods, mentions_time

# A Wednesday.
TODAY = date(2026, 6, 17)


def days_of(text, today=TODAY, lean="past"):
    """Each period as its first and last day."""
    return [f"{period.start} {period.end - timedelta(1)}" for period in find_periods(text, today, lean)]


def cases(table):
    """Rows of `text | first day`, with the last day after it where that differs."""
    rows = [line.split(" | ") for line in table.strip().splitlines()]
    return [(text, days if " " in days else f"{days} {days}") for text, days in rows]


CHINESE = """
今天 | 2026-06-17
昨晚睡得不好 | 2026-06-16
前天 | 2026-06-15
大前天 | 2026-06-14
上上周五 | 2026-06-05
上个星期天 | 2026-06-14
周一下午 | 2026-06-15
上周一直在忙 | 2026-06-08 2026-06-14
查一下周五一起吃的饭 | 2026-06-12
上周末 | 2026-06-13 2026-06-14
这个月初 | 2026-06-01 2026-06-10
上个月5号 | 2026-05-05
去年中秋 | 2025-10-06
今年春节期间 | 2026-02-17 2026-02-23
除夕 | 2026-02-16
清明节 | 2026-04-05
腊月二十三 | 2026-02-10
国庆假期 | 2025-10-01 2025-10-07
三天前 | 2026-06-14
两个月前 | 2026-04-17 2026-05-16
半年前 | 2025-12-17 2026-01-16
前几天 | 2026-06-11 2026-06-16
最近一周 | 2026-06-10 2026-06-17
过去三个月 | 2026-03-17 2026-06-17
3月上旬 | 2026-03-01 2026-03-10
2025年12月9日 | 2025-12-09
2025 年 12 月 9 日 | 2025-12-09
二〇二五年 | 2025-01-01 2025-12-31
一九九八年一月 | 1998-01-01 1998-01-31
5号 | 2026-06-05
年底 | 2025-09-01 2025-12-31
2024年初 | 2024-01-01 2024-04-30
上半年 | 2026-01-01 2026-06-30
第三季度 | 2025-07-01 2025-09-30
去年夏天 | 2025-06-01 2025-08-31
去年今天 | 2025-06-17
3月5日到8日 | 2026-03-05 2026-03-08
1月至3月 | 2026-01-01 2026-03-31
去年12月到2月 | 2025-12-01 2026-02-28
五月的第二个周日 | 2026-05-10
3月前完成 | 2026-03-01 2026-03-31
他说明天到 | 2026-06-18
三月以来 | 2026-03-01 2026-06-17
"""
ENGLISH = """
Yesterday | 2026-06-16
last night | 2026-06-16
the day before yesterday | 2026-06-15
last Friday | 2026-06-12
last Wednesday | 2026-06-10
last weekend | 2026-06-13 2026-06-14
Tuesday last week | 2026-06-09
two weeks ago | 2026-06-03 2026-06-09
a few days ago | 2026-06-11 2026-06-16
the past three months | 2026-03-17 2026-06-17
over the past week | 2026-06-10 2026-06-17
in early May | 2026-05-01 2026-05-10
in May I moved | 2026-05-01 2026-05-31
mid-2023 | 2023-05-01 2023-08-31
the first week of March | 2026-03-01 2026-03-07
the last week of March | 2026-03-25 2026-03-31
the week before 9 June 2023 | 2023-06-02 2023-06-08
the Friday before 15 July | 2025-07-11
8 May, 2023 | 2023-05-08
May 8th | 2026-05-08
Friday, Jan. 9 | 2026-01-09
February 29 | 2024-02-29
on the 3rd. | 2026-06-03
2024-03-15T10:00 | 2024-03-15
2024/3/15 | 2024-03-15
in 2020 | 2020-01-01 2020-12-31
summer 2022 | 2022-06-01 2022-08-31
last winter | 2025-12-01 2026-02-28
Q3 | 2025-07-01 2025-09-30
Christmas | 2025-12-25
Thanksgiving | 2025-11-27
Easter | 2026-04-05
Easter 2038 | 2038-04-25
between March and May 2023 | 2023-03-01 2023-05-31
between August 11 and August 15 2023 | 2023-08-11 2023-08-15
from Dec 20 to Jan 5, 2024 | 2023-12-20 2024-01-05
March 5-8, 2023 | 2023-03-05 2023-03-08
Dec-2018 | 2018-12-01 2018-12-31
Friday the 13th | 2026-03-13
last weekend before April 10, 2023 | 2023-04-08 2023-04-09
since March | 2026-03-01 2026-06-17
"""


@pytest.mark.parametrize(("text", "days"), cases(CHINESE) + cases(ENGLISH))
def test_a_query_means_the_latest_days_that_fit(text, days):
    assert days_of(text) == [days]


NOT_DATES = """
有一点|十分|一起|天天|5号线|3号楼|中山路5号|目前天气不错|一周一次|每周五|三年级|一年中最热|这周围|三个月|2月30日
I may go|this may work|step 2 may crash|option 2 may be better|march forward|sat down|the sun
April said so|I met June|a gift for May|in April's car
version 1.2.3|3/4 cup|port 2020|in 2048 bytes|fall back|today()|date.today|days_ago|in Spring Boot|every Monday
on the 3rd floor|I finished it in three days|2023-02-30|31 April 2024|10.0.12.2020
"""


@pytest.mark.parametrize("text", NOT_DATES.strip().replace("\n", "|").split("|"))
def test_lookalikes_and_impossible_dates_are_passed_over(text):
    assert days_of(text) == []


@pytest.mark.parametrize(
    ("text", "days"),
    cases("""
the deadline is July 15 | 2026-07-15
it is on May 15 | 2026-05-15
I will go on March 3 | 2027-03-03
we moved on October 3 | 2025-10-03
周五交 | 2026-06-19
我答应了小王周一给他初稿 | 2026-06-22
我周五答应了 Ana | 2026-06-12
I promised Ana the draft by Monday | 2026-06-22
周五去了医院 | 2026-06-12
年底 | 2026-09-01 2026-12-31
"""),
)
def test_a_message_means_the_nearest_days_that_fit_its_tense(text, days):
    assert days_of(text, lean="nearest") == [days]


def test_periods_say_where_they_stand_and_what_they_rest_on():
    text = "İ: May 8, then 上周, then 2024-03-15"
    assert [(text[slice(*p.span)], p.yearless, p.relative) for p in find_periods(text, TODAY)] == [
        ("May 8", True, False),
        ("上周", False, True),
        ("2024-03-15", False, False),
    ]


def test_a_listed_day_shares_the_month_before_it():
    assert days_of("3月15日和16日") == ["2026-03-15 2026-03-15", "2026-03-16 2026-03-16"]


def test_a_lunar_holiday_beyond_the_tables_is_skipped():
    assert days_of("中秋和清明", date(2500, 1, 1)) == []


@pytest.mark.parametrize("text", ["recently", "the other day", "for three years", "on May 8", "最近", "刚才", "那会儿"])
def test_vague_times_and_durations_are_mentions_of_time(text):
    assert mentions_time(text)


@pytest.mark.parametrize("text", ["I may go", "port 2020", "有一点累", "十分好吃", "5号线"])
def test_lookalikes_are_not_mentions_of_time(text):
    assert not mentions_time(text)


@pytest.mark.parametrize(
    "text", ["When did we meet?", "How long ago was it", "In what year did I move?", "什么时候去的", "哪天", "住了多久"]
)
def test_a_question_can_ask_for_a_time(text):
    assert asks_when(text)


@pytest.mark.parametrize("text", ["What did I eat when I was ill?", "When it fails, what do I do?", "前几天吃了什么"])
def test_speaking_of_a_time_is_not_asking_for_one(text):
    assert not asks_when(text)


pieces = st.sampled_from(
    [
        *(CHINESE + ENGLISH).replace("|", "").split(),
        *["0", "00", "999", "1000", "2999", "decades", "fortnight", "零", "十", "廿", "-", "/", "'s", "İ", "²", "٣"],
    ]
)
texts = st.builds(str.join, st.sampled_from(["", " "]), st.lists(pieces | st.text(max_size=2), max_size=12))


@settings(max_examples=200, deadline=None)
@given(texts, st.dates(date(1900, 1, 1), date(2999, 12, 31)), st.sampled_from(["past", "nearest"]))
def test_any_text_gives_ordered_periods_that_hold_a_day(text, today, lean):
    periods = find_periods(text, today, lean)
    assert all(period.start < period.end and 0 <= period.span[0] < period.span[1] <= len(text) for period in periods)
    assert all(first.span[1] <= second.span[0] for first, second in pairwise(periods))
    assert mentions_time(text) or not periods
