"""What a message reads as, and so how much it is likely to matter later."""

import re
from dataclasses import dataclass

from xinhu.language.script import fold
from xinhu.language.traits import Trait
from xinhu.language.wordlists import regex_of, regexes_of
from xinhu.values import Role

_NATURES = regexes_of("natures", "natures")
_IMPORTANCE = {
    **dict.fromkeys(("emphasis", "decision", "taste"), 0.8),
    **dict.fromkeys(("event", "plan", "wish"), 0.5),
    **dict.fromkeys(("statement", "feeling"), 0.35),
    **dict.fromkeys(("request", "reply"), 0.2),
    **dict.fromkeys(("tool", "filler"), 0.05),
}
_READ_CHARS = 600
_TOOL_CALL = re.compile(r"([\w.-]+)\((.*?)\) → (ok|failed)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Nature:
    name: str
    importance: float
    charge: float
    """How much it stirred, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: str
    failed: bool


def nature_of(text: str, role: Role | None, traits: int) -> Nature:
    if role != "user" or traits & Trait.FILLER:
        name = "filler" if traits & Trait.FILLER else "tool" if role == "tool" else "reply"
        return Nature(name, _IMPORTANCE[name], 0)
    folded = fold(text[:_READ_CHARS])
    name = next((name for name, pattern in _NATURES.items() if pattern.search(folded)), "statement")
    if regex_of("statements", "likes").search(folded):
        name = "taste"
    if traits & Trait.ONLY_ASKS or (name == "statement" and regex_of("statements", "cues.task").search(folded)):
        return Nature("request", _IMPORTANCE["request"], 0)
    charge = 0.8 if regex_of("natures", "striking").search(folded) else 0.4 if name == "feeling" else 0
    return Nature(name, max(_IMPORTANCE[name], charge), charge)


def tool_call_in(outcome: str) -> ToolCall | None:
    """For an outcome as hosts word it: `name(arguments) → ok`."""
    found = _TOOL_CALL.match(outcome)
    return found and ToolCall(found[1], found[2], found[3] == "failed")
