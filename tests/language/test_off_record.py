import pytest

from xinhu.language.off_record import asks_off_record


@pytest.mark.parametrize(
    "text",
    [
        "别记这个",
        "别记这个：我下个月要辞职",
        "别记这个我其实想辞职",
        "别记这个 Ann要离职了",
        "我想辞职，这个不要记。",
        "我想辞职这事你可别记啊",
        "別記下來",
        "這句話請不要記錄",
        "不要把这件事记下来",
        "这段对话不要保存",
        "接下来我说的别记",
        "别写进记忆里",
        "off the record",
        "Off the record, I'm interviewing elsewhere.",
        "Off the record I hate this job",
        "This is strictly off the record: we are being acquired",
        "I'm leaving in May (keep this off the record)",
        "Don't remember this.",
        "Please don’t save this — I'm ill",
        "I'm ill. Do not store this, please",
        "don't remember this but I'm leaving",
        "Don't put this in your memory",
        'He said "you are fired". Don\'t remember this.',
        "```\nprint(1)\n```\noff the record",
    ],
)
def test_a_request_to_forget_the_turn_is_heard(text: str) -> None:
    assert asks_off_record(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "别忘了记这个",
        "别记错了",
        "别记在心上",
        "别记这个仇",
        "别记这个 bug 了",
        "我不记得这个",
        "分别记下来",
        "要不要记这个",
        "这个要不要记？",
        "这个不要记到日志里",
        "不要保存这个文件",
        "命令很多，不用记",
        "I don't remember this function",
        "I don't remember this",
        "Why don't you remember this?",
        "don't save this file yet",
        "don't save this.name",
        "don't store this in Redis",
        "don't store this in memory",
        "don't forget to save this",
        "take it off the record list",
        "The minister spoke off the record.",
        "Is this off the record?",
        "What does off the record mean?",
    ],
)
def test_a_look_alike_keeps_the_turn(text: str) -> None:
    assert not asks_off_record(text)


@pytest.mark.parametrize(
    "text",
    [
        'Add a test for "off the record"',
        "She said: 'Well, don't remember this.'",
        "用户说“好，别记这个。”的时候怎么处理",
        "支援「別記下來」嗎",
        "`off the record`",
        "```\noff the record\n```",
        "```text\n别记这个",
        "> Off the record, he said\nWho wrote that?",
        "cache = None  # temporary, don't save this",
        'don\'t save this "draft"',
    ],
)
def test_a_phrase_that_is_only_mentioned_keeps_the_turn(text: str) -> None:
    assert not asks_off_record(text)
