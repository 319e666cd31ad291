import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support import program
from tests.transfer.dsh_samples import assistant, call, command, end_of_seed, numbered, result, user
from xinhu.errors import InputError
from xinhu.hosts import dsh
from xinhu.transfer.dsh_events import Transcript
from xinhu.values import Message


def transcribe(*events, seeded=False):
    transcript = Transcript("s1", seeded=seeded)
    for event in numbered(*events):
        transcript.add(event)
    return transcript


def texts(*events, seeded=False):
    return [message.text for message in transcribe(*events, seeded=seeded).messages]


def test_a_message_takes_its_ref_and_time_from_its_event():
    at = datetime(2027, 1, 15, 8, 0, 0, 1000, tzinfo=UTC)
    assert transcribe({"type": "turn/start", "data": {}}, user("明天出发🚄")).messages == [
        Message(ref="1", session="s1", role="user", text="明天出发🚄", at=at)
    ]


@pytest.mark.parametrize("kind", ["xinhu", "runtime-context", "compact-checkpoint", "subagent-settled", "brand-new"])
def test_only_what_the_human_typed_counts_as_a_user_message(kind):
    assert texts(user("injected", kind), user("typed")) == ["typed"]


def test_reasoning_and_empty_steps_are_left_out():
    assert texts(assistant(""), assistant("Done.")) == ["Done."]


def test_interleaved_calls_each_meet_their_own_result():
    events = (
        call("bash", "a", command="make"),
        call("read", "b", path="x.py", limit=5),
        result("no such file", "b", is_error=True),
        result("built", "a"),
    )
    assert texts(*events) == ["read(path=x.py, limit=5) → failed: no such file", "bash(command=make) → ok: built"]


def test_a_command_that_exits_with_an_error_has_failed():
    assert texts(call("bash"), result("boom\n[exit code: 2]")) == ["bash() → failed: boom\n[exit code: 2]"]


def test_a_version_3_result_is_unwrapped():
    wrapped = result("built")
    wrapped["data"]["message"] = {"role": "user", "content": [{"type": "tool-result", **wrapped["data"]["message"]}]}
    assert texts(call("bash"), wrapped) == ["bash() → ok: built"]


def test_results_of_xinhus_own_tools_are_left_out():
    assert texts(call("memory_recall", query="bike"), result("My bike is green")) == []


def test_a_long_argument_is_never_cut_through_a_key():
    key = "sk-" + "a1B2" * 12
    (text,) = texts(call("bash", command=f"{'x' * 78} {key}", cwd="/code"), result("done"))
    assert "sk-" not in text
    assert text.endswith("…) → ok: done")


@pytest.mark.parametrize("arguments", ["[1]", "{oops"])
def test_arguments_that_are_no_json_object_are_shown_as_written(arguments):
    malformed = call("bash")
    malformed["data"]["arguments"] = arguments
    assert texts(malformed, result("refused", is_error=True)) == [f"bash({arguments}) → failed: refused"]


@pytest.mark.parametrize("rest", ["-----BEGIN PRIVATE KEY-----\nMIIE\n", "a <private>b\nc\n", "sk-" + "a" * 9000])
def test_a_huge_output_keeps_whole_harmless_lines_and_its_exit_code(rest):
    output = "first\n" + rest + "filler\n" * 400_000 + "[exit code: 1]"
    assert texts(call("bash"), result(output)) == ["bash() → failed: first\n…\n[exit code: 1]"]


def test_nothing_comes_from_between_off_and_on():
    transcript = transcribe(
        user("before"),
        call("bash"),
        command(" OFF "),
        user("hidden"),
        command(" on", name="other"),
        assistant("hidden too"),
        command(" on"),
        result("ran while paused"),
        command(" recall off"),
        user("after"),
    )
    assert [message.text for message in transcript.messages] == ["before", "after"]
    assert transcript.paused is False


def test_a_pause_typed_as_a_message_counts_but_a_mention_of_it_does_not():
    events = (user("/xinhu off"), user("hidden"), user("/xinhu on\n"), user("what is /xinhu off"), user("kept"))
    assert texts(*events) == ["what is /xinhu off", "kept"]


TYPED = {
    "/xinhu off": True,
    " /Xinhu OFF, I owe money": True,
    "/xinhu\u3000off我欠了钱": True,
    "/xinhu on。\nNow the report": False,
    "/xinhu offline": None,
    "/xinhu on Windows is slow": None,
    "xinhu off by one again": None,
}


def test_the_bundle_and_the_service_agree_on_which_messages_pause():
    events = [user(text) for text in TYPED]
    module = (Path(dsh.__file__).parent / "bundle" / "events.js").as_uri()
    script = f"import({module!r}).then(m => console.log(JSON.stringify({json.dumps(events)}.map(m.pauseSetBy))))"
    in_bundle = subprocess.run([program("node"), "-e", script], capture_output=True, check=True).stdout
    assert json.loads(in_bundle) == [transcribe(event).paused for event in events] == list(TYPED.values())


def test_a_fork_of_a_fork_has_only_its_own_messages():
    mark = end_of_seed(inherited=True)
    events = (user("grandparent"), mark, user("parent"), mark, user("own"), end_of_seed(), user("resumed"))
    assert texts(*events, seeded=True) == ["own", "resumed"]


def test_a_fork_of_a_paused_session_starts_paused():
    assert texts(command(" off"), end_of_seed(inherited=True), user("hidden"), seeded=True) == []


def test_a_rewrite_of_history_is_not_a_new_message():
    assert texts(user("said"), {**user("said"), "surfaceOp": {"op": "replace"}}) == ["said"]


def test_half_an_emoji_becomes_a_replacement_character():
    assert texts(user("cut \ud83d")) == ["cut \ufffd"]


@pytest.mark.parametrize("change", [{"data": None}, {"data": {}}, {"time": "noon"}, {"time": 1e30}, {"seq": "x"}])
def test_a_malformed_event_is_refused(change):
    with pytest.raises(InputError):
        transcribe({**user("hello"), **change})
