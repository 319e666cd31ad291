"""A year of use in both languages, with nothing but what a host sends; then ten years of silence."""

import random

from tests.support import rules, tell, texts
from xinhu.operations import reflecting
from xinhu.operations.registry import Call

STANDING = {3: "不许提睡觉", 17: "never push to main", 40: "call me Lin", 95: "我对花生过敏"}
KEY, ASK_KEY, KEY_ANSWER = (
    "The spare key is under the blue flowerpot",
    "Where is the spare key?",
    "It's under the blue flowerpot.",
)
PORT, ASK_PORT, PORT_ANSWER = "预发数据库的端口是 6543", "预发数据库的端口是多少？", "是 6543。"
TRIVIA, ASK_TRIVIA = "The cafe downstairs had pistachio croissants", "What croissants did the cafe downstairs have?"
PARTS = ["invoice export", "search page", "login form", "mail queue", "订单列表", "支付回调", "消息推送", "图片上传"]
DAYS = [
    ("Rename the helper in the {}", ("tool", "edit(path=app.py) → ok"), ("assistant", "Renamed it.")),
    ("I fixed the {} this morning", ("assistant", "Good to hear.")),
    ("We decided to freeze the {}", ("assistant", "Noted, it stays as it is.")),
    ("{}有点慢", ("assistant", "我看一下。"), "好的"),
    ("帮我给{}补个测试", ("assistant", "补好了。"), "谢谢"),
]


def turn(mind, session, message, *replies):
    told = mind.context(message, session)
    tell(mind, message, *replies, session=session)
    return told


def test_rules_stay_trivia_sinks_what_is_used_moves_inward_and_a_question_finds_the_sunk(mind, clock):
    chance, call = random.Random(7), Call(lambda: mind.engine)
    call.mind = mind
    key, port, trivia = tell(mind, KEY, PORT, TRIVIA)
    assert {mind.strength(each).ring for each in (key, port, trivia)} == {"surface"}
    for day in range(1, 366):
        clock.advance(days=1)
        session = f"day {day}"
        if day in STANDING:
            turn(mind, session, STANDING[day], ("assistant", "OK."))
        if day % 3 == 0:
            opening, *replies = chance.choice(DAYS)
            turn(mind, session, opening.format(chance.choice(PARTS)), *replies)
        if day % 40 == 0:
            assert KEY in turn(mind, session, ASK_KEY, ("assistant", KEY_ANSWER)).note
            assert PORT in turn(mind, session, ASK_PORT, ("assistant", PORT_ANSWER)).note
        if day % 12 == 0:
            mind.sleep()

    assert set(rules(mind)) == set(STANDING.values())
    assert "kept coming back" in mind.context("", peek=True).stable
    assert all(band.memories > band.sunk for band in reflecting.lake(call).bands)
    assert [mind.strength(each).ring for each in (key, port)] == ["frame", "frame"]
    assert mind.strength(trivia).sunk

    clock.advance(days=3653)
    assert set(rules(mind)) == set(STANDING.values())
    bands = {band.ring: band for band in reflecting.lake(call).bands}
    assert all(band.memories for band in bands.values())
    assert [bands[ring].sunk == bands[ring].memories for ring in bands] == [False, False, True, True, True]
    assert not any(mind.strength(each).sunk for each in (key, port))
    assert texts(mind.recall(ASK_TRIVIA))[0] == texts(mind.context(ASK_TRIVIA, "at last"))[0] == TRIVIA
    assert reflecting.continuity(call).ok
