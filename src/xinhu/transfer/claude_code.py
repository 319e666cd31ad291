"""Claude Code's transcripts: one JSON object a line, of which few are anything that was said.

Lines are read in the order written, so a turn that was later rewound is kept, as the hooks keep it.
"""

import json
import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

from xinhu.errors import InputError
from xinhu.language import switch
from xinhu.language.script import storable
from xinhu.transfer.dsh_events import OWN_TOOLS, bounded, describe_outcome
from xinhu.transfer.dsh_log import read_records
from xinhu.values import MAX_TEXT_CHARS, Message, Role

Line = Mapping[str, Any]

_OPENING_LINES = 200
_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>.*?<command-args>([^<]*)</command-args>", re.DOTALL)
_INJECTED = re.compile(
    r"<(system-reminder|xinhu-memory|user-prompt-submit-hook|ide_opened_file|ide_selection)>.*?(?:</\1>|\Z)", re.DOTALL
)
_MACHINE_MADE = re.compile(
    r"""<(?:command-(?:name|message)|local-command-\w+|bash-(?:input|stdout|stderr)|task-notification|tick
        |(?:teammate|agent|cross-session)-message|scheduled-prompt)\b | \[Request\ interrupted\ by\ user""",
    re.VERBOSE,
)


@dataclass(slots=True)
class Transcript:
    """`paused` is how the last `xinhu off` or `xinhu on` left the session, and None if it had neither."""

    session: str
    cwd: str
    messages: list[Message] = field(default_factory=list)
    paused: bool | None = None


def is_transcript(path: Path) -> bool:
    try:
        with closing(read_records(path)) as lines:
            return any(_is_spoken(line) for _, line in islice(lines, _OPENING_LINES))
    except InputError:
        return False


def read_transcript(path: Path) -> Transcript:
    reader = _Reader()
    with closing(read_records(path)) as lines:
        for number, line in lines:
            try:
                reader.add(line)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise InputError(f"{path}, line {number}: this is not a line of Claude Code's ({error!r})") from error
    if not reader.transcript.cwd:
        raise InputError(f"{path} holds no turn of Claude Code's that names its folder")
    reader.end_turn()
    return reader.transcript


def read_turn(path: Path, prompt_id: str) -> list[Message]:
    """From that prompt on, less its reply. The earlier lines of a long session are searched, not parsed."""
    reader, wanted = _Reader(), prompt_id.encode()
    try:
        with path.open("rb") as file:
            for line in dropwhile(lambda line: wanted not in line, file):
                # The last one may be half written.
                if line.endswith(b"\n") and line.strip():
                    reader.add(json.loads(line))
    except (AttributeError, KeyError, OSError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a transcript ({type(error).__name__})") from error
    reader.end_turn()
    return [message for message in reader.transcript.messages if message.ref != f"{prompt_id}.reply"]


def own_words(prompt: str) -> str:
    """What a person typed of a prompt: nothing, if Claude Code made it."""
    text = _INJECTED.sub("", prompt).strip()
    return "" if _MACHINE_MADE.match(text) else text


def pause_set_by(prompt: str) -> bool | None:
    """True for `xinhu off` and False for `xinhu on`, typed plainly or run as a slash command."""
    text = _INJECTED.sub("", prompt).strip()
    if text.startswith("<command-") and (command := _COMMAND.search(text[:2000])):
        text = f"{command[1]} {command[2]}".strip()
    return switch.pause_set_by(text)


class _Reader:
    def __init__(self) -> None:
        self.transcript = Transcript("", "")
        self._turn: str | None = None
        self._reply: int | None = None
        self._answers_switch = self._inherited = False
        self._refs: set[str] = set()
        self._open_calls: dict[str, tuple[str, Line]] = {}

    def add(self, line: Line) -> None:
        if line.get("isSidechain") or not (_is_spoken(line) or _is_queued(line)):
            return
        if line["sessionId"] != self.transcript.session:
            # A continued session may start with a copy of the one before, which has its own file.
            self.end_turn()
            self.transcript = Transcript(line["sessionId"], "", paused=self.transcript.paused)
        self.transcript.cwd = self.transcript.cwd or str(line.get("cwd") or "")
        if line["type"] == "assistant":
            self._follow_assistant(line)
        elif line["type"] == "attachment":
            self._follow_prompt(line, _text_of(line["attachment"]["prompt"]), line["uuid"])
        elif results := [block for block in _blocks(line["message"]["content"]) if block["type"] == "tool_result"]:
            self._follow_results(line, results)
        else:
            self._follow_user(line)

    def end_turn(self) -> None:
        messages = self.transcript.messages
        if self._reply is not None and self._turn is not None:
            messages[self._reply] = replace(messages[self._reply], ref=f"{self._turn}.reply")
        self._turn = self._reply = None

    def _follow_user(self, line: Line) -> None:
        ref = line.get("promptId") or line["uuid"]
        if "turnPromptId" in line:
            # A fork copies its parent's lines under its own ids, and only this one gives them away.
            self._inherited = line["turnPromptId"] != ref
        if ref != self._turn and (line.get("promptId") or not (line.get("isMeta") or line.get("isCompactSummary"))):
            self.end_turn()
            self._turn, self._answers_switch = ref, False
        self._follow_prompt(line, _text_of(line["message"]["content"]), line["uuid"] if ref in self._refs else ref)

    def _follow_prompt(self, line: Line, text: str, ref: str) -> None:
        if not _is_human(line.get("attachment", line)):
            return
        if (pause := pause_set_by(text)) is None:
            self._keep(line, "user", own_words(text), ref)
        else:
            self.transcript.paused, self._answers_switch = pause, True
            self._open_calls.clear()

    def _follow_assistant(self, line: Line) -> None:
        message = line["message"]
        if line.get("isApiErrorMessage") or message.get("model") == "<synthetic>" or self._answers_switch:
            return
        # Words that lead up to a tool call are never the reply, so a turn that is still running keeps its refs.
        if self._keep(line, "assistant", _INJECTED.sub("", _text_of(message["content"])), line["uuid"]):
            self._reply = None if message.get("stop_reason") == "tool_use" else len(self.transcript.messages) - 1
        for position, block in enumerate(_blocks(message["content"])):
            if block["type"] == "tool_use":
                self._reply = None
                if block["name"].rpartition("__")[2] not in OWN_TOOLS and not self.transcript.paused:
                    self._open_calls[block["id"]] = (f"{line['uuid']}.{position}" if position else line["uuid"], block)

    def _follow_results(self, line: Line, results: list[Line]) -> None:
        for result in results:
            if opened := self._open_calls.pop(result["tool_use_id"], None):
                ref, call = opened
                output = _INJECTED.sub("", _text_of(result.get("content") or ""))
                outcome = describe_outcome(
                    {"name": call["name"], "arguments": json.dumps(call["input"])},
                    {"content": _blocks(output), "isError": result.get("is_error")},
                )
                self._keep(line, "tool", outcome, ref)

    def _keep(self, line: Line, role: Role, text: str, ref: str) -> bool:
        if not text.strip() or self.transcript.paused or self._inherited or line.get("forkedFrom") or ref in self._refs:
            return False
        self._refs.add(ref)
        text, at = storable(bounded(text.strip(), MAX_TEXT_CHARS)), datetime.fromisoformat(line["timestamp"])
        self.transcript.messages.append(Message(ref=ref, session=line["sessionId"], role=role, text=text, at=at))
        return True


def _is_spoken(line: Line) -> bool:
    return line.get("type") in ("user", "assistant") and {"sessionId", "uuid", "message"} <= line.keys()


def _is_queued(line: Line) -> bool:
    """A prompt that arrived while the agent worked."""
    return line.get("type") == "attachment" and line["attachment"].get("type") == "queued_command"


def _is_human(prompt: Line) -> bool:
    return (
        not (prompt.get("isMeta") or prompt.get("isCompactSummary") or prompt.get("promptSource") == "system")
        and (prompt.get("origin") or {}).get("kind", "human") == "human"
        and prompt.get("turnOrigin", "human") in ("human", "sdk")
        and prompt.get("commandMode", "prompt") == "prompt"
    )


def _blocks(content: str | list[Line]) -> list[Line]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text_of(content: str | list[Line]) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")
