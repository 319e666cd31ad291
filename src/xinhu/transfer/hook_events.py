"""What Claude Code and Codex tell a hook, as messages. Their refs are those that an import of the transcript gives."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from xinhu.errors import InputError
from xinhu.language.script import storable
from xinhu.settings import describe_invalid
from xinhu.transfer import claude_code
from xinhu.transfer.dsh_events import bounded
from xinhu.values import MAX_TEXT_CHARS, Message, Role


class HookEvent(BaseModel):
    session: str
    at: datetime
    name: str = Field(alias="hook_event_name")
    turn: str | None = Field(None, validation_alias=AliasChoices("prompt_id", "turn_id"))
    source: str | None = None
    agent_id: str | None = None
    prompt: str = ""
    last_assistant_message: str | None = None
    transcript_path: Path | None = None
    tool_use_id: str = ""
    seconds_since_last_response: float = 0

    def human_message(self) -> Message | None:
        """The hook also runs for a subagent's prompt, and for turns that a timer or a finished task began."""
        if self.agent_id or self.source not in (None, "user", "sdk"):
            return None
        text = claude_code.own_words(self.prompt)
        return self._message("user", text, self.turn or f"at {self.at.timestamp()}") if text else None

    def reply(self) -> list[Message]:
        text = self.last_assistant_message
        return [self._message("assistant", text, f"{self.turn}.reply")] if text else []

    def steps(self) -> list[Message]:
        """What came between the prompt and the reply, as far as Claude Code has written it down."""
        # Without them the turn is still worth keeping, and `xinhu import` of the file says what is wrong with it.
        with suppress(InputError):
            if self.transcript_path and self.turn:
                since = claude_code.read_turn(self.transcript_path, self.turn)
                return [item for item in since if item.session == self.session]
        return []

    def likely_parent(self) -> str | None:
        """Of a fork or a `/clear`. Claude Code does not name it, so it is the session written to at the last reply."""
        if self.source not in ("fork", "clear") or self.transcript_path is None:
            return None
        replied = self.at.timestamp() - self.seconds_since_last_response
        others = (file for file in self.transcript_path.parent.glob("*.jsonl") if file.stem != self.session)
        nearest = min(others, key=lambda file: abs(file.stat().st_mtime - replied), default=None)
        return nearest.stem if nearest else None

    def _message(self, role: Role, text: str, ref: str) -> Message:
        text = storable(bounded(text.strip(), MAX_TEXT_CHARS))
        return Message(ref=ref, session=self.session, role=role, text=text, at=self.at.astimezone())


def read_event(event: dict[str, Any], session: str, at: float) -> HookEvent:
    fields = {key: storable(value) if isinstance(value, str) else value for key, value in event.items()}
    try:
        return HookEvent.model_validate(fields | {"session": session, "at": at})
    except ValidationError as error:
        raise InputError(f"This is not a hook's event as Xinhu knows them: {describe_invalid(error)}") from error
