import pytest

from xinhu.language.sentiment import sentiment_of

NOT_AIMED = """今天天气不错 | 这家店真不错 | 这部电影太棒了 | 火锅真好吃 | 我妈真厉害 | 这首歌绝了 | 风景真漂亮
这外卖什么垃圾
房东又骗我 | 他是不是傻 | 这破天气烦死了 | nice weather today | what a lovely day | that movie was brilliant
this coffee is perfect | she did a great job | this hotel is garbage | my landlord is useless
the traffic is ridiculous
我之前说过想退学吗 | 我跟你提过我妹妹吗？ | 我上次说的是哪家公司 来着 | 你还记得我的生日吗 | 我有没有说过我讨厌香菜？
我们聊过这个没有
Did I ever say I wanted to quit? | What did I tell you about my boss? | Do you remember my name?
have we discussed this?"""
AIMED = {
    "praise": "干得好 | 你推荐的电影真不错，多谢 | brilliant | nice work on the weather widget | 这波改得漂亮",
    "blame": "我不是说过别动配置吗 | 你到底记不记得我说过什么 | 你又改坏了"
    " | you ruined my weekend | did I ask you to delete it??",
}


@pytest.mark.parametrize("text", NOT_AIMED.replace("\n", " | ").split(" | "))
def test_a_judgment_of_something_else_or_a_question_of_memory_is_neither_praise_nor_blame(text):
    assert sentiment_of(text, None, None).stance not in ("praise", "blame")


@pytest.mark.parametrize(("stance", "text"), [(key, text) for key in AIMED for text in AIMED[key].split(" | ")])
def test_one_of_the_assistant_still_is(stance, text):
    assert sentiment_of(text, None, None).stance == stance
