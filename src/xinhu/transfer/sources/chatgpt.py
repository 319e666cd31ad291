"""ChatGPT's export: each conversation is a tree, of which the branch that was last shown is kept."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from xinhu.errors import InputError
from xinhu.transfer.sources import exports
from xinhu.transfer.sources.neutral import Conversation, Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import Label, Moment, Reading, Row
from xinhu.values import Kind, Message, Role

NAME = "ChatGPT"
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")
_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}


class _Author(Row):
    role: Label


class _Content(Row):
    content_type: Label = "text"
    parts: list[Any] = Field([])


class _Instructions(Row):
    about_user_message: str = ""
    about_model_message: str = ""


class _Metadata(Row):
    is_visually_hidden_from_conversation: bool = False
    user_context_message_data: _Instructions = _Instructions()


class _Message(Row):
    author: _Author
    create_time: Moment = None
    content: _Content = _Content()
    recipient: Label = "all"
    metadata: _Metadata = _Metadata()


class _Node(Row):
    parent: str | None = None
    message: Any = None


class _Conversation(Row):
    id: str = ""
    conversation_id: str = ""
    create_time: Moment = None
    current_node: str = ""
    mapping: dict[str, _Node]


def recognises(path: Path) -> bool:
    return exports.holds(path, "mapping")


def read(path: Path, reading: Reading) -> Iterator[Item]:
    saved: list[Note] = []
    instructions: dict[Kind, Note] = {}
    for where, record in exports.records(path, reading, "mapping"):
        if not (chat := reading.row(_Conversation, record, where)):
            continue
        if not (name := chat.conversation_id or chat.id):
            reading.skip(f"{where}: the conversation has no id")
            continue
        messages, at = list[Message](), chat.create_time or reading.saved_at(path)
        try:
            for ref, said in _branch(chat, reading, where):
                at, text = said.create_time or at, _text_of(said)
                _note_instructions(instructions, said.metadata.user_context_message_data, at)
                if text and (said.author.role, said.recipient) == ("assistant", "bio"):
                    asked = ((item.session, item.ref) for item in reversed(messages) if item.role == "user")
                    saved.append(Note(ref=ref, text=text, at=at, drawn_from=next(asked, None)))
                elif text and _is_shown(said):
                    messages.append(exports.message(f"chatgpt:{name}", ref, _ROLES[said.author.role], text, at))
                else:
                    reading.skip("ChatGPT's hidden, tool and picture messages")
        except InputError as error:
            reading.skip(f"{where}: {error}")
        yield Conversation(messages)
    yield Notes([*saved, *instructions.values()])


def _branch(chat: _Conversation, reading: Reading, where: str) -> list[tuple[str, _Message]]:
    nodes = dict(chat.mapping)
    name: str | None = chat.current_node if chat.current_node in nodes else next(reversed(nodes), None)
    branch = []
    while name and (node := nodes.pop(name, None)):
        if node.message and (said := reading.row(_Message, node.message, where)):
            branch.append((name, said))
        name = node.parent
    reading.skip("ChatGPT's messages that were edited or retried", sum(bool(node.message) for node in nodes.values()))
    return branch[::-1]


def _is_shown(said: _Message) -> bool:
    is_hidden = said.metadata.is_visually_hidden_from_conversation
    return said.author.role in _ROLES and said.recipient == "all" and not is_hidden


def _text_of(said: _Message) -> str:
    if said.content.content_type not in ("text", "multimodal_text"):
        return ""
    # What was spoken is an object with its transcription.
    texts = (part.get("text") if isinstance(part, dict) else part for part in said.content.parts)
    return _CITATION.sub("", "\n".join(text for text in texts if isinstance(text, str))).strip()


def _note_instructions(latest: dict[Kind, Note], given: _Instructions, at: datetime) -> None:
    """Every conversation has a copy of the custom instructions of its day."""
    texts: dict[Kind, str] = {"profile": given.about_user_message, "rule": given.about_model_message}
    for kind, text in texts.items():
        if text.strip() and (kind not in latest or latest[kind].at < at):
            latest[kind] = Note(ref=ref_of(text), text=text, at=at, kind=kind, waits=True)
