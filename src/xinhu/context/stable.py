"""The text that stays the same for a whole session, so that the provider's prompt cache holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from xinhu.context.character import GROWN_CHARS, Character, grown_lines
from xinhu.context.wording import frame, marks, one_line, phrases, quoted, rule_line
from xinhu.memory.journal import LastSession
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL
from xinhu.values import Language

STABLE_CHARS = 4000
# Rules come first, but never squeeze out all of the persona.
_PERSONA_RESERVE = 400
_SUMMARY_CHARS, _SUMMARY_LINE_CHARS = 900, 500


@dataclass(frozen=True, slots=True)
class Stable:
    text: str
    rule_keys: list[int]
    summary_keys: list[int]
    left_out: list[str]


def compose_stable(
    standing: Sequence[Record],
    later_words: dict[str, str],
    character: Character,
    last: LastSession | None,
    language: Language,
) -> Stable:
    """`later_words` are, by id, what the user said that disputes a rule."""
    words = phrases(language)
    persona = "\n".join(filter(None, [character.card, character.aside]))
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
    # What has grown is short, and a long card must not push it out.
    spare = STABLE_CHARS - len(text) - len(heading) - min(len(persona), _PERSONA_RESERVE) - len(words["grown"]) - 2
    entries = grown_lines(character.entries, min(spare, GROWN_CHARS), language)
    grown = f"\n\n{words['grown']}{''.join(entries.values())}" if entries else ""
    text += heading + persona
    if (cut := len(text) + len(grown) - STABLE_CHARS) > 0:
        left_out.append(f"The last {cut} characters of the persona card do not fit the stable text.")
    text = text[: STABLE_CHARS - len(grown)] + grown
    summary = _summary(last, min(STABLE_CHARS - len(text), _SUMMARY_CHARS), language) if last else ""
    return Stable(text + summary, [*lines, *entries], last.quoted if last and summary else [], left_out)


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
