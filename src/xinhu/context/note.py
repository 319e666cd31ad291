"""One turn's note, filled in order of importance until its budget is spent."""

from datetime import tzinfo

from xinhu.context.stable import rule_line
from xinhu.context.wording import frame, phrases, quotation
from xinhu.store.records import Record
from xinhu.values import Hit, Language

NOTE_CHARS = 900
_QUOTATION_CHARS = 320
_REVOKED_CHARS = 120


class Note:
    """Each method says whether its item fitted. What does not fit is not marked as seen, so it can come later."""

    def __init__(self, language: Language, zone: tzinfo | None) -> None:
        self._language, self._zone = language, zone
        self._words = phrases(language)
        self._lines: list[str] = []

    @property
    def text(self) -> str:
        return frame(self._lines)

    def revoke(self, rule: Record) -> bool:
        return self._add(self._words["revoked"].format(rule=rule_line(rule, _REVOKED_CHARS)))

    def grant(self, rule: Record) -> bool:
        return self._add(self._words["granted"].format(rule=rule_line(rule)))

    def quote(self, hit: Hit) -> bool:
        first = self._words["recalled"] not in self._lines
        heading = [self._words["recalled"]] if first else []
        # The best hit may take most of the budget rather than lose its end.
        limits = (len(hit.text), _QUOTATION_CHARS) if first else (_QUOTATION_CHARS,)
        return any(self._add(*heading, quotation(hit, self._language, self._zone, limit)) for limit in limits)

    def _add(self, *lines: str) -> bool:
        fits = len(frame([*self._lines, *lines])) <= NOTE_CHARS
        if fits:
            self._lines += lines
        return fits
