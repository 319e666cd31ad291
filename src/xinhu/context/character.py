"""The persona's part: its card and grown layer in the stable text, and lore and tone in the note."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zlib import crc32

from sqlalchemy import Connection

from xinhu.affect import knobs
from xinhu.affect import state as states
from xinhu.context.note import Note
from xinhu.context.wording import one_line, phrases
from xinhu.index.index import Index
from xinhu.language.encoding.encoder import Vectors
from xinhu.language.sentiment import sentiment_of
from xinhu.language.wordlists import load
from xinhu.memory import feelings
from xinhu.memory.feelings import Heart
from xinhu.persona import growth, lore
from xinhu.persona.selection import Persona
from xinhu.store.records import Record
from xinhu.store.sessions import Session
from xinhu.values import Language

GROWN_CHARS, _MOST_ENTRIES = 900, 10
_FAMILIAR = 0.6


@dataclass(frozen=True, slots=True)
class Character:
    """`card` is None when it cannot be read. Only a change of that rebuilds a session's stable text."""

    card: str | None
    entries: list[Record]
    aside: str = ""


def character_of(
    connection: Connection, index: Index, persona: Persona, heart: Heart | None, now: datetime
) -> Character:
    card = persona.foundation
    if card and persona.card:
        card = "\n\n".join([card, *(persona.resolved(item.text) for item in persona.card.lore if item.constant)])
    entries = growth.in_force(index.special.values(), now)[:_MOST_ENTRIES] if persona.settings.persona else []
    is_familiar = heart and persona.settings.persona and feelings.last_state(connection, heart).intimacy >= _FAMILIAR
    return Character(card, entries, load("personas")[persona.settings.language]["familiar"] if is_familiar else "")


def grown_lines(entries: Sequence[Record], room: int, language: Language) -> dict[int, str]:
    """By key, the weightiest that fit."""
    lines: dict[int, str] = {}
    for entry in entries:
        line = f"\n- {phrases(language)['categories'][entry.extra.category]}{one_line(entry.text, 400)} [{entry.id}]"
        if len(line) <= room:
            lines[entry.key], room = line, room - len(line)
    return lines


def add_lore(persona: Persona, session: Session | None, note: Note) -> list[int]:
    """The marks of the entries that were added."""
    told = set(session.lore or ()) if session else set()
    entries = lore.called_up(persona.card.lore, note.message) if persona.card and persona.card.lore else []
    marks = {crc32(entry.text.encode()): entry for entry in entries}
    return [mark for mark, entry in marks.items() if mark not in told and note.add_lore(persona.resolved(entry.text))]


def tone_now(
    connection: Connection, heart: Heart, told: str, note: Note, vector: Vectors | None, encoder: str, now: datetime
) -> str:
    """The message has not been stored yet. If it is sad or cross, it counts already."""
    state = feelings.current(connection, heart, now)
    read = sentiment_of(note.message, vector, encoder)
    if read.stance in ("sad", "blame"):
        state = states.step(state, feelings.message_event(heart, note.message, read, now))
    return knobs.tone_of(state, told)
