"""One turn's note, filled in order of importance until its budget is spent."""

from dataclasses import replace
from datetime import tzinfo

from xinhu.context.excerpt import excerpt
from xinhu.context.wording import frame, one_line, phrases, quotation, quoted, rule_line
from xinhu.language.script import language_of
from xinhu.language.terms import terms_of
from xinhu.store.records import Record
from xinhu.values import Hit

NOTE_CHARS = 900
_SHORTEST_EXCERPT = 100
_BRIEF_CHARS, _REMINDER_CHARS = 120, 300
_MESSAGE_CHARS = 2000
_LORE_CHARS, _TONE_CHARS = 600, 170


class Note:
    """Each method says what fitted. What does not fit is not marked as seen, so it can come later."""

    def __init__(self, message: str, zone: tzinfo | None) -> None:
        self.message, self._zone = message[:_MESSAGE_CHARS], zone
        self._language = language_of(self.message)
        self._words = phrases(self._language)
        self._lines: list[str] = []

    @property
    def text(self) -> str:
        return frame(self._lines)

    def revoke(self, rule: Record) -> bool:
        return self._add(self._words["revoked"].format(rule=rule_line(rule, _BRIEF_CHARS)))

    def grant(self, rule: Record) -> bool:
        return self._add(self._words["learnt" if rule.kind == "growth" else "granted"].format(rule=rule_line(rule)))

    def bring_back(self, rule: Record) -> bool:
        return self._add(self._words["standing"].format(rule=rule_line(rule)))

    def remind(self, waiting: Record) -> bool:
        return self._add(self._words["due"], quotation(waiting.memory(), self._language, self._zone, _REMINDER_CHARS))

    def teach(self, skill: Record) -> bool:
        """A long one is cut to the room that is left, and the tool gives the rest."""
        bare = [self._words["skill"], quotation(replace(skill.memory(), text=""), self._language, self._zone, 0)]
        room = (NOTE_CHARS - len(frame([*self._lines, *bare]))) * 9 // 10
        line = quotation(skill.memory(), self._language, self._zone, room)
        return room >= _SHORTEST_EXCERPT and self._add(self._words["skill"], line)

    def add_lore(self, text: str) -> bool:
        """A long entry is cut to the sentences that bear on the message, leaving room for a hint on tone."""
        room = min(NOTE_CHARS - len(frame([*self._lines, self._words["lore"], "- "])) - _TONE_CHARS, _LORE_CHARS)
        if room < _SHORTEST_EXCERPT:
            return False
        return self._add(self._words["lore"], f"- {one_line(excerpt(text, set(terms_of(self.message)), room), room)}")

    def set_tone(self, tone: str) -> bool:
        hints = [self._words["tones"][name] for name in tone.split() or ["usual"]]
        return self._add(self._words["tone"].format(hints=self._words["tones"]["and"].join(hints)))

    def hint(self, probe: str) -> bool:
        return self._add(self._words["close"].format(probe=quoted(probe, _BRIEF_CHARS)))

    def quote(self, hits: list[Hit]) -> int:
        """As many of the first hits as fit, the long ones shortened alike."""
        for count in range(len(hits), 0, -1):
            limit = self._fair_length(hits[:count])
            # Escapes and marks of omission take a little more than the text does.
            for length in (limit, limit * 9 // 10, limit // 2):
                if length >= _SHORTEST_EXCERPT and self._add(
                    self._words["recalled"], *self._quotations(hits[:count], length)
                ):
                    return count
        return 0

    def _fair_length(self, hits: list[Hit]) -> int:
        bare = [quotation(replace(hit, text=""), self._language, self._zone, 0) for hit in hits]
        room = NOTE_CHARS - len(frame([*self._lines, self._words["recalled"], *bare]))
        for done, length in enumerate(sorted(len(hit.text) for hit in hits)):
            if length * (len(hits) - done) > room:
                return room // (len(hits) - done)
            room -= length
        return NOTE_CHARS

    def _quotations(self, hits: list[Hit], limit: int) -> list[str]:
        terms = set(terms_of(self.message)) if any(len(hit.text) > limit for hit in hits) else set()
        return [
            quotation(replace(hit, text=excerpt(hit.text, terms, limit)), self._language, self._zone, limit)
            for hit in hits
        ]

    def _add(self, *lines: str) -> bool:
        """A heading that is there already is not repeated."""
        lines = tuple(line for line in lines if line not in self._lines)
        fits = len(frame([*self._lines, *lines])) <= NOTE_CHARS
        if fits:
            self._lines += lines
        return fits
