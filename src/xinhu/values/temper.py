"""The public values of feeling, judgment and the companion."""

from dataclasses import dataclass
from typing import Literal, get_args

from xinhu.values import Emotion

Stance = Literal["praise", "blame", "sad", "glad", "shop", "plain"]
Scene = Literal["work", "tech", "support", "chat"]
Preset = Literal["curious-engineer", "stoic-guardian", "warm-companion", "restless-artist"]
Stakes = Literal["low", "medium", "high"]
Interaction = Literal["pet", "feed", "praise", "scold"]
Cause = Literal["promise", "reminder", "contradiction"]
CAUSES: tuple[str, ...] = get_args(Cause)
Reason = Literal["feeling", "urge", "asked", Interaction, Cause]


@dataclass(frozen=True, slots=True)
class Appraisal:
    """`stance` tells praise or blame of the assistant from the user's own sorrow or gladness, and from shop talk."""

    valence: float
    arousal: float
    emotion: Emotion
    stance: Stance


@dataclass(frozen=True, slots=True)
class Knobs:
    length: float
    warmth: float
    patience: float


@dataclass(frozen=True, slots=True)
class Traits:
    openness: float
    conscientiousness: float
    extraversion: float
    agreeableness: float
    neuroticism: float


@dataclass(frozen=True, slots=True)
class Feeling:
    """`mood` is the slow valence beneath the feeling of the moment. `affinity_level` runs from 0 to 5."""

    emotion: Emotion
    intensity: float
    valence: float
    arousal: float
    dominance: float
    mood: float
    modulators: dict[str, float]
    energy: float
    focus: float
    intimacy: float
    affinity: float
    affinity_level: int
    scene: Scene
    knobs: Knobs
    traits: Traits


@dataclass(frozen=True, slots=True)
class Hints:
    """For a pet. While `cue` is set, `line` is to be said once, for `reason`; else it is the `feeling_line`."""

    emotion: Emotion
    intensity: float
    expression: str
    animation: str
    line: str
    feeling_line: str
    pitch: float
    tone: Preset
    affinity: float
    affinity_level: int
    asset: str | None
    cue: float | None
    reason: Reason


@dataclass(frozen=True, slots=True)
class Option:
    """The numbers run from 0 to 1. What is left out is read from the words."""

    text: str
    benefit: float | None = None
    risk: float | None = None
    effort: float | None = None
    reversible: bool | None = None


@dataclass(frozen=True, slots=True)
class Weighed:
    """The `terms` add up to the `score`. `evidence` and `rules` are ids: of outcomes, and of rules that it breaks."""

    text: str
    score: float
    terms: dict[str, float]
    vetoed: bool
    evidence: list[str]
    rules: list[str]


@dataclass(frozen=True, slots=True)
class Judgment:
    """`system` is "vetoed" when the gut answer was overruled. There is no `choice` when every option is vetoed."""

    choice: str | None
    system: Literal["gut", "deliberate", "vetoed"]
    confidence: float
    gut: str | None
    conflict: float
    options: list[Weighed]
    reasons: list[str]
    checklist: list[str]
