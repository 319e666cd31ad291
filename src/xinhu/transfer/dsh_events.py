"""DeepSeek Harness session events as messages. Live events and logged ones both come through here."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from xinhu.errors import InputError
from xinhu.language.script import storable
from xinhu.language.secrets import redact
from xinhu.language.switch import pause_set_by
from xinhu.values import MAX_TEXT_CHARS, Message, Role

Event = Mapping[str, Any]

# Their results repeat what is already stored.
OWN_TOOLS = frozenset(
    {f"memory_{name}" for name in ("recall", "write", "revise", "intend", "skill", "journal", "sleep")}
    | {"mind_state", "mind_persona", "mind_judge", "mind_manage", "memory_context", "companion"}
)

# The bundle's events.js applies the same limits before it sends anything.
_MAX_OUTPUT_CHARS = 200_000
_OPENING_CHARS = 4_000
_ARGUMENT_CHARS = 100

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXIT_CODE = re.compile(r"\[exit code: (-?\d+)\]\s*\Z")
_SECRET_BLOCK = re.compile(r"PRIVATE KEY|<private>", re.IGNORECASE)


class Transcript:
    """The messages of one session, gathered from its events in order.

    `paused` is None until a `/xinhu off` or `/xinhu on` has been seen. A fork is `seeded`: it starts with a copy of
    its parent's events, which the parent accounts for.
    """

    def __init__(self, session: str, *, seeded: bool = False) -> None:
        self.session = session
        self.messages: list[Message] = []
        self.paused: bool | None = None
        self.last_seq = -1
        self._inherited = seeded
        self._open_calls: dict[str, Event] = {}

    def add(self, event: Event) -> None:
        try:
            self._add(event)
        except (AttributeError, KeyError, OverflowError, TypeError) as error:
            raise InputError(f"this is not a DSH event as Xinhu knows them ({error!r})") from error

    def _add(self, event: Event) -> None:
        kind = event["type"]
        self.last_seq = max(self.last_seq, event.get("seq", -1))
        if kind == "session/end-seed" and event["data"].get("inherited"):
            # A fork of a fork has several of these marks, and only what follows the last is its own.
            self.messages.clear()
            self._open_calls.clear()
            self._inherited = False
        elif (pause := _pause_set_by(event)) is not None:
            self.paused = pause
            self._open_calls.clear()
        elif not (self._inherited or self.paused or _rewrites_history(event)):
            self._follow_turn(kind, event)

    def _follow_turn(self, kind: str, event: Event) -> None:
        if kind == "user/message":
            self._keep(event, "user", _human_text(event["data"]))
        elif kind == "assistant/message":
            self._keep(event, "assistant", _text_of(event["data"]["message"]["content"]))
        elif kind == "tool/call" and event["data"]["name"] not in OWN_TOOLS:
            self._open_calls[event["data"]["callId"]] = event["data"]
        elif kind == "tool/result":
            result = _unwrap_result(event["data"]["message"])
            if call := self._open_calls.pop(result["toolCallId"], None):
                self._keep(event, "tool", describe_outcome(call, result))

    def _keep(self, event: Event, role: Role, text: str) -> None:
        if text.strip():
            text = storable(bounded(text, MAX_TEXT_CHARS))
            at = _EPOCH + timedelta(milliseconds=event["time"])
            self.messages.append(Message(ref=str(event["seq"]), session=self.session, role=role, text=text, at=at))


def _pause_set_by(event: Event) -> bool | None:
    """Without its web UI, DSH passes a command on as an ordinary message. Nothing answers it, so it needs its slash."""
    if event["type"] == "command/run" and event["data"]["name"] == "xinhu":
        word, *_ = event["data"].get("args", "").lower().split() or [""]
        return {"off": True, "on": False}.get(word)
    if event["type"] == "user/message" and (text := _human_text(event["data"])).lstrip().startswith("/"):
        return pause_set_by(text)
    return None


def _human_text(message: Event) -> str:
    return _text_of(message["content"]) if message["source"]["kind"] == "user" else ""


def _rewrites_history(event: Event) -> bool:
    return isinstance(event.get("surfaceOp"), Mapping)


def _text_of(blocks: list[Event]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text")


def _unwrap_result(message: Event) -> Event:
    """Version 3 wraps a result in a block of a user message; version 4 is flat."""
    result: Event = message if "toolCallId" in message else message["content"][0]
    return result


def describe_outcome(call: Event, result: Event) -> str:
    output = bounded(_text_of(result["content"]), _MAX_OUTPUT_CHARS).strip()
    exit_code = _EXIT_CODE.search(output)
    failed = result.get("isError") or (exit_code is not None and exit_code[1] != "0")
    outcome = f"{call['name']}({_short_arguments(call['arguments'])}) → {'failed' if failed else 'ok'}"
    return f"{outcome}: {output}" if output else outcome


def _short_arguments(encoded: str) -> str:
    try:
        pairs = [f"{name}={bounded(str(value), _OPENING_CHARS)}" for name, value in json.loads(encoded).items()]
    except AttributeError, RecursionError, ValueError:
        # A model may write arguments that are not an object, or not JSON.
        pairs = [bounded(encoded, _OPENING_CHARS)]
    # Redaction comes before the cut, because it would not know half of a key.
    shown = ", ".join(" ".join(redact(pair).split()) for pair in pairs)
    return shown if len(shown) <= _ARGUMENT_CHARS else shown[:_ARGUMENT_CHARS] + "…"


def bounded(text: str, limit: int) -> str:
    """Of an oversized text keep whole opening lines, and stop before a secret that spans several."""
    if len(text) <= limit:
        return text
    opening = _SECRET_BLOCK.split(text[:_OPENING_CHARS], maxsplit=1)[0]
    exit_code = _EXIT_CODE.search(text[-40:])
    return opening[: opening.rfind("\n") + 1] + "…" + (f"\n{exit_code[0]}" if exit_code else "")
