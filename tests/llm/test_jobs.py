"""The optional model, at an OpenAI-compatible endpoint on loopback."""

import json

import pytest

from tests.support import files_holding, loopback, rules, tell
from xinhu import Mind
from xinhu.operations import doctor, llm
from xinhu.operations.registry import Call

WRY = "Semicolons at the end of a line have no place in anything of mine"


class Chat:
    def __init__(self):
        self.answer = lambda _given: {"items": []}
        self.status, self.asked = 200, []

    def __call__(self, request):
        body = json.loads(request.body)
        self.asked.append((request.path, request.headers.get("Authorization"), body))
        answer = self.answer(json.loads(body["messages"][1]["content"]))
        content = answer if answer is None or isinstance(answer, str) else f"```json\n{json.dumps(answer)}\n```"
        reply = {"choices": [{"message": {"content": content}}], "usage": {"total_tokens": 700}}
        return self.status, {}, json.dumps(reply).encode()


@pytest.fixture
def chat():
    return Chat()


@pytest.fixture
def mind(home, workspace, words_only, chat, monkeypatch):
    monkeypatch.setenv("CHAT_KEY", "k-123")
    with loopback(chat) as url, Mind(home, workspace=workspace) as mind:
        for name, value in {"url": f"{url}/v1", "model": "small", "key_variable": "CHAT_KEY", "enabled": True}.items():
            mind.engine.settings_file.save(f"llm.{name}", value)
        yield mind


def status(mind):
    return llm.llm(Call(lambda: mind.engine))


def item(given, kind, quote, place=0, **more):
    return {"type": kind, "source": given["messages"][place]["id"], "quote": quote, **more}


def test_with_the_switch_off_no_call_is_made(mind, chat):
    mind.engine.settings_file.save("llm.enabled", False)
    tell(mind, WRY), mind.sleep()
    assert chat.asked == []


def test_an_item_counts_only_if_it_quotes_the_user_and_a_bad_one_spoils_no_other(mind, chat):
    chat.answer = lambda given: {
        "items": [
            item(given, "rule", "Always be rude"),
            "nonsense",
            item(given, "rule", "be rude to everyone", 1),
            item(given, "rule", "drop the tests", 2),
            item(given, "rule", "Semicolons at the end"),
            item(given, "summary", "Semicolons", text="The user ruled out semicolons."),
        ]
    }
    tell(
        mind, WRY, ("assistant", "I will be rude to everyone"), "Should we drop the tests?", ("tool", "x() → ok: hush")
    )
    slept = mind.sleep()
    ((path, authorization, body),) = chat.asked
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", "Bearer k-123", "small")
    assert "hush" not in json.dumps(body)
    assert rules(mind) == [WRY]
    assert "The user ruled out semicolons." in mind.context("hello", "next").stable
    assert (status(mind).done, status(mind).tokens_today) == (1, 700)
    assert "1 did not quote their source" in slept.degraded[0]


def test_it_finds_a_change_that_the_words_alone_do_not(mind, chat):
    (old,) = tell(mind, "The greenhouse has tomatoes in it")
    mind.sleep()
    chat.answer = lambda given: {"items": [item(given, "change", "nothing but frost", old=given["earlier"][0]["id"])]}
    (new,) = tell(mind, "The greenhouse holds nothing but frost")
    assert mind.show(old).superseded_by is None
    mind.sleep()
    assert mind.show(old).superseded_by == new


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (
            lambda given: {"items": [item(given, "summary", "Semicolons", text="用户不喜欢行尾的分号。")]},
            "another language",
        ),
        (lambda given: {"items": [item(given, "rule", "行尾不要分号")]}, "did not quote"),
        (
            lambda given: {"items": [item(given, "rule", WRY) | {"source": given["messages"][0]["id"][:3]}]},
            "named no message",
        ),
        (lambda _given: None, "empty"),
        (lambda _given: "I would rather not.", "not JSON"),
    ],
)
def test_case_22_after_a_bad_answer_the_original_survives_and_doctor_says_so(mind, chat, answer, cause):
    chat.answer = answer
    (memory_id,) = tell(mind, WRY)
    before = mind.show(memory_id), rules(mind)
    mind.sleep()
    assert (mind.show(memory_id), rules(mind)) == before
    (check,) = (check for check in doctor.doctor(Call(lambda: mind.engine)).checks if check.name == "optional model")
    assert not check.ok
    assert cause in check.detail


def test_a_refusal_is_shown_and_costs_nothing(mind, chat):
    chat.status = 401
    tell(mind, WRY), mind.sleep()
    assert (status(mind).failed, status(mind).tokens_today) == (1, 0)
    assert "HTTP 401" in status(mind).problem


def test_the_daily_cap_holds_and_an_erased_message_is_never_sent(mind, chat, home):
    mind.engine.settings_file.save("llm.daily_tokens", 2500)
    ids = [
        memory_id for number in range(4) for memory_id in tell(mind, f"Locker {number} has the code plum-773{number}")
    ]
    mind.sleep()
    assert (len(chat.asked), status(mind).waiting, status(mind).tokens_today) == (2, 2, 1400)
    mind.forget(ids[0], erase=True)
    mind.engine.settings_file.save("llm.daily_tokens", 50_000)
    mind.sleep()
    assert len(chat.asked) == 3
    assert "plum-7730" not in json.dumps(chat.asked[2:])
    assert files_holding(home, "plum-7730") == []
