"""Claude's export: conversations, and what it remembers of the user and of each project."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from xinhu.errors import InputError
from xinhu.transfer.sources import exports
from xinhu.transfer.sources.neutral import Conversation, Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import Moment, Reading, Row
from xinhu.values import Message, Role

NAME = "Claude"
_MEMORY_KEYS = "conversations_memory", "project_memories"
_HEADING = re.compile(r"\#{1,6}\s+(.+)|(?:\*{1,2}|_{1,2})([^*_]+)(?:\*{1,2}|_{1,2}):?")


class _Block(Row):
    type: str
    text: str = ""


class _Message(Row):
    uuid: str
    sender: Literal["human", "assistant"]
    created_at: Moment = None
    text: str = ""
    content: list[_Block] = Field([])
    attachments: list[Any] = Field([])


class _Conversation(Row):
    uuid: str
    created_at: Moment = None
    chat_messages: list[Any] = Field([])


class _Memories(Row):
    conversations_memory: str = ""
    project_memories: dict[str, str] = Field({})


def recognises(path: Path) -> bool:
    return exports.holds(path, "chat_messages", *_MEMORY_KEYS)


def read(path: Path, reading: Reading) -> Iterator[Item]:
    saved_at = reading.saved_at(path)
    for where, record in exports.records(path, reading, "chat_messages"):
        if chat := reading.row(_Conversation, record, where):
            try:
                yield Conversation(list(_messages(chat, chat.created_at or saved_at, reading, where)))
            except InputError as error:
                reading.skip(f"{where}: {error}")
    for where, record in exports.records(path, reading, *_MEMORY_KEYS):
        if kept := reading.row(_Memories, record, where):
            pages = kept.conversations_memory, *kept.project_memories.values()
            yield Notes([note for page in pages for note in _notes(page, saved_at)])


def _messages(chat: _Conversation, at: datetime, reading: Reading, where: str) -> Iterator[Message]:
    for said in reading.rows(_Message, chat.chat_messages, where):
        at = said.created_at or at
        role: Role = "user" if said.sender == "human" else "assistant"
        reading.skip("files attached to Claude's messages", len(said.attachments))
        blocks = [block.text for block in said.content if block.type == "text"]
        if text := ("\n".join(blocks) if blocks else said.text).strip():
            yield exports.message(f"claude:{chat.uuid}", said.uuid, role, text, at)
        else:
            reading.skip("Claude's messages that have no text")


def _notes(page: str, at: datetime) -> Iterator[Note]:
    """A paragraph is a memory, under the heading before it."""
    title = ""
    for paragraph in re.split(r"\n\s*\n", page.strip()):
        first, _, rest = paragraph.strip().partition("\n")
        if heading := _HEADING.fullmatch(first.strip()):
            title, paragraph = heading[1] or heading[2], rest
        if paragraph.strip("-* \r\n"):
            yield Note(ref=ref_of(paragraph), text=paragraph, at=at, title=title)
