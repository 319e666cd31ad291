"""A session's stable text and a turn's note, from all that goes into them."""

from dataclasses import dataclass

from sqlalchemy import Connection

from xinhu.context import character
from xinhu.context import turn as turns
from xinhu.context.note import Note
from xinhu.context.opening import Opening, Turn, open_turn
from xinhu.index.index import Index
from xinhu.persona.selection import Persona
from xinhu.recall.search import Search


@dataclass(frozen=True, slots=True)
class Assembly:
    connection: Connection
    index: Index
    turn: Turn
    persona: Persona
    paused: bool

    def opening(self) -> Opening:
        settings, turn = self.persona.settings, self.turn
        with_summary = settings.last_session and settings.quality != "low" and not self.paused
        opening = open_turn(self.connection, self.index, turn, self.persona, with_summary=with_summary)
        opening.problems += filter(None, [self.persona.problem])
        return opening

    def note(self, opening: Opening, message: str, search: Search | None) -> turns.Said:
        """Revocations and new rules, due intentions, memories, skills, lore and tone, while there is room."""
        note = Note(message, self.turn.now.tzinfo)
        said = turns.changes_of_rule(
            self.connection, self.index, self.turn, opening, note, self.persona.settings.persona
        )
        if not self.paused:
            turns.add_what_bears(self.index, self.turn, opening, search, note, said)
            said.lore = character.add_lore(self.persona, opening.session, note)
            said.tone = self._new_tone(opening, note, search)
        said.note = note.text
        return said

    def _new_tone(self, opening: Opening, note: Note, search: Search | None) -> str | None:
        if (heart := self.persona.heart(self.turn.view)) is None:
            return None
        told = (opening.session and opening.session.tone) or ""
        vector = search.cues.vector if search and not search.cues.is_borrowed else None
        tone = character.tone_now(
            self.connection, heart, told, note, vector, self.index.vectors.identity, self.turn.now
        )
        return tone if tone != told and note.set_tone(tone) else None
