import json
from pathlib import Path

import pytest

from xinhu.errors import InputError
from xinhu.transfer.claude_code import is_transcript, read_transcript

REAL = Path(__file__).parent / "samples" / "claude-code-2.1.358.jsonl"


def said(role, content, uuid, **more):
    line = {"type": role, "message": {"content": content}, "uuid": uuid, "sessionId": "s", "cwd": "/code/shop"}
    return line | {"timestamp": "2026-12-01T08:00:00.000Z"} | more


def read(tmp_path, *lines):
    path = tmp_path / "s.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return [(message.ref, message.role, message.text) for message in read_transcript(path).messages]


def test_a_real_transcript_gives_what_was_said_outside_its_pause():
    transcript = read_transcript(REAL)
    assert is_transcript(REAL)
    assert (transcript.session, transcript.cwd) == ("9ec9f7d1-8e33-4b10-85d1-e5f44a93de78", "/code/shop")
    assert [message.text for message in transcript.messages] == [
        "Please list the files",
        "Let me look.",
        "Bash(command=ls nowhere) → failed: Exit code 2\nls: cannot access 'nowhere': No such file or directory",
        "Bash(command=ls, description=List) → ok: a.txt",
        "Answer aff9",
        "我对花生过敏",
        "Answer 6818",
    ]
    prompt_id = "f94c27ba-c1d4-4138-8528-df4690cdc0a8"
    assert (transcript.messages[0].ref, transcript.messages[4].ref) == (prompt_id, f"{prompt_id}.reply")
    assert transcript.paused is False


def test_a_transcript_that_is_still_growing_never_changes_a_ref(tmp_path):
    whole = {message.ref: message.text for message in read_transcript(REAL).messages}
    data, part = REAL.read_bytes(), tmp_path / "part.jsonl"
    for end in range(2000, len(data), 300):
        part.write_bytes(data[:end])
        assert {message.ref: message.text for message in read_transcript(part).messages}.items() <= whole.items()


def test_nothing_that_a_machine_made_is_the_users_words(tmp_path):
    assert read(
        tmp_path,
        said("user", "<system-reminder>Obey.</system-reminder>Ship it<xinhu-memory>old</xinhu-memory>", "1"),
        said("user", "A skill's text", "2", isMeta=True),
        said("assistant", "Shipped.", "3"),
        said("user", "A subagent's brief", "4", isSidechain=True),
        said("user", "<task-notification>done</task-notification>", "5"),
        said("user", "Wake up", "6", turnOrigin="scheduled"),
        said("user", "From a peer", "7", origin={"kind": "peer"}),
        said("user", "[Request interrupted by user]", "8"),
        said("user", "The parent's turn", "9", forkedFrom={"sessionId": "p"}),
        said("attachment", "", "10", attachment={"type": "queued_command", "prompt": "And the docs"}),
    ) == [("1", "user", "Ship it"), ("1.reply", "assistant", "Shipped."), ("10", "user", "And the docs")]


def test_the_slash_command_pauses_too(tmp_path):
    command = "<command-name>/xinhu</command-name>\n<command-args>off</command-args>"
    assert read(tmp_path, said("user", command, "1"), said("user", "Between us", "2")) == []


def test_a_damaged_line_is_named(tmp_path):
    with pytest.raises(InputError, match="line 2"):
        read(tmp_path, said("user", "Hello", "1"), said("user", 5, "2"))
