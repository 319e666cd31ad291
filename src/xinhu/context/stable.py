"""The text that stays the same for a whole session, so that the provider's prompt cache holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from xinhu.context.wording import one_line, phrases
from xinhu.store.records import Record
from xinhu.values import Language

STABLE_CHARS = 4000
RULE_CHARS = 600
# Rules come first, but never squeeze out all of the persona.
_PERSONA_RESERVE = 400


@dataclass(frozen=True, slots=True)
class Stable:
    text: str
    rule_keys: list[int]
    left_out: list[str]


def rule_line(record: Record, limit: int = RULE_CHARS) -> str:
    return f"{one_line(record.text, limit)} [{record.id}]"


def compose_stable(standing: Sequence[Record], persona: str, language: Language) -> Stable:
    words = phrases(language)
    heading = f"\n\n{words['persona']}\n" if persona else ""
    fixed = f"{words['guide']}\n\n{words['rules']}\n{words['more_rules']}{heading}"
    room = STABLE_CHARS - len(fixed) - min(len(persona), _PERSONA_RESERVE)
    lines: dict[int, str] = {}
    for record in sorted(standing, key=lambda record: (record.kind != "rule", -record.at, -record.key)):
        line = f"\n- {rule_line(record)}"
        if len(line) <= room:
            lines[record.key] = line
            room -= len(line)
    text, left_out = words["guide"], []
    if standing:
        text += f"\n\n{words['rules']}" + "".join(line for _, line in sorted(lines.items()))
    if missing := len(standing) - len(lines):
        text += f"\n{words['more_rules'].format(count=missing)}"
        left_out.append(f"{missing} standing rules do not fit the stable text, and are only recalled when relevant.")
    text += heading + persona
    if len(text) > STABLE_CHARS:
        left_out.append(
            f"The last {len(text) - STABLE_CHARS} characters of the persona card do not fit the stable text."
        )
    return Stable(text[:STABLE_CHARS], list(lines), left_out)
