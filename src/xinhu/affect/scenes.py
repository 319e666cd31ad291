"""Which scene a conversation is in. It takes more to leave one than to stay."""

from dataclasses import dataclass

from xinhu.language.script import fold, weight
from xinhu.language.sentiment import Sentiment
from xinhu.language.wordlists import regex_of
from xinhu.values.temper import Scene

_ENOUGH, _AT_ONCE = 2, 1.5
_STRONG = 4
_READ_CHARS = 600


@dataclass(frozen=True, slots=True)
class Stage:
    scene: Scene = "work"
    rival: Scene | None = None
    """The scene that led in the last turn, without taking over."""


def scores_of(text: str, read: Sentiment, hour: int) -> dict[Scene, float]:
    folded = fold(text[:_READ_CHARS])

    def shows(name: str) -> bool:
        return regex_of("scenes", name).search(folded) is not None

    code, is_late = shows("code"), hour >= 23 or hour < 6
    tech = 2 * shows("technical") + shows("error") + code + shows("explain")
    work = 2 * shows("task") + 2 * code + (weight(folded) > 120)
    idle = not (tech or work) and read.stance != "sad"
    chat = idle * (1.5 * (shows("chatty") or read.stance == "glad") + (weight(folded) < 60) + 0.5 * is_late)
    return {"work": max(work, 0.8 * tech), "tech": tech, "support": _STRONG * (read.stance == "sad"), "chat": chat}


def advance(stage: Stage, scores: dict[Scene, float]) -> Stage:
    """A scene takes over by leading twice running, or by one strong turn that is well ahead."""
    leader = max(scores, key=lambda scene: (scores[scene], scene == stage.scene))
    if leader == stage.scene or scores[leader] < _ENOUGH:
        return Stage(stage.scene)
    is_strong = scores[leader] >= max(_STRONG, _AT_ONCE * scores[stage.scene]) and stage.scene != "support"
    return Stage(leader) if is_strong or leader == stage.rival else Stage(stage.scene, leader)
