"""The text that stays the same for a whole session, so that the provider's prompt cache holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from xinhu.context.wording import frame, marks, one_line, phrases, quoted
from xinhu.memory.journal import LastSession
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL
from xinhu.values import Language

STABLE_CHARS = 4000
RULE_CHARS = 600
# Rules come first, but never squeeze out all of the persona.
_PERSONA_RESERVE = 400
_SUMMARY_CHARS, _SUMMARY_LINE_CHARS = 900, 500


@dataclass(frozen=True, slots=True)
class Stable:
    text: str
    rule_keys: list[int]
    summary_keys: list[int]
    left_out: list[str]


def rule_line(record: Record, limit: int = RULE_CHARS) -> str:
    title = f"{record.extra.title}: " if record.extra.title else ""
    return f"{one_line(title + record.text, limit)} [{record.id}]"


def compose_stable(
    standing: Sequence[Record], later_words: dict[str, str], persona: str, last: LastSession | None, language: Language
) -> Stable:
    """`later_words` are, by id, what the user said that disputes a rule."""
    words = phrases(language)
    heading = f"\n\n{words['persona']}\n" if persona else ""
    fixed = f"{words['guide']}\n\n{words['rules']}\n{words['more_rules']}{heading}"
    lines = _fitting(standing, later_words, STABLE_CHARS - len(fixed) - min(len(persona), _PERSONA_RESERVE), language)
    text, left_out = words["guide"], []
    if standing:
        in_order = sorted(
            (item for item in standing if item.key in lines),
            key=lambda item: (item.workspace_key != GLOBAL, item.at, item.key),
        )
        text += f"\n\n{words['rules']}" + "".join(lines[item.key] for item in in_order)
    if missing := len(standing) - len(lines):
        text += f"\n{words['more_rules'].format(count=missing)}"
        left_out.append(f"{missing} standing rules do not fit the stable text, and are only recalled when relevant.")
    text += heading + persona
    if len(text) > STABLE_CHARS:
        left_out.append(
            f"The last {len(text) - STABLE_CHARS} characters of the persona card do not fit the stable text."
        )
    summary = _summary(last, min(STABLE_CHARS - len(text), _SUMMARY_CHARS), language) if last else ""
    return Stable(text[:STABLE_CHARS] + summary, list(lines), last.quoted if last and summary else [], left_out)


def _fitting(standing: Sequence[Record], later_words: dict[str, str], room: int, language: Language) -> dict[int, str]:
    """What holds everywhere first, such as an allergy; then rules before the rest, the most lately said first."""
    lines: dict[int, str] = {}

    def priority(item: Record) -> tuple[bool, bool, int, int]:
        return (
            item.workspace_key != GLOBAL,
            item.kind in ("profile", "skill"),
            -max(item.at, item.used_at or 0),
            -item.key,
        )

    for record in sorted(standing, key=priority):
        remarks = marks(record.memory(), language)
        line = f"\n- {rule_line(record)}" + (f" ({record.moment:%Y-%m-%d}){remarks}" if remarks else "")
        if words := later_words.get(record.disputed_by or ""):
            line += f" {quoted(words, _SUMMARY_LINE_CHARS)}"
        if len(line) <= room:
            lines[record.key] = line
            room -= len(line)
    return lines


def _summary(last: LastSession, room: int, language: Language) -> str:
    lines = [f"- {one_line(line, _SUMMARY_LINE_CHARS)}" for line in last.lines]
    heading = phrases(language)["last_session"].format(at=last.at)
    versions = (f"\n\n{heading}\n{frame(lines[first:])}" for first in range(len(lines)))
    return next((version for version in versions if len(version) <= room), "")
