"""How a feeling looks and sounds."""

from dataclasses import dataclass
from typing import Any, get_args

from xinhu.affect.appraisal import Bearing
from xinhu.language.wordlists import load
from xinhu.values import Emotion, Language
from xinhu.values.temper import Interaction, Preset, Stance

# Each emotion's expression and animation.
LOOKS: dict[Emotion, tuple[str, str]] = {
    "joy": ("smile", "happy"),
    "gratitude": ("blush", "happy"),
    "pride": ("smug", "happy"),
    "contentment": ("soft", "idle"),
    "hope": ("sparkle", "hopeful"),
    "relief": ("calm", "relax"),
    "curiosity": ("sparkle", "think"),
    "calm": ("neutral", "idle"),
    "frustration": ("annoyed", "sigh"),
    "anxiety": ("worried", "pace"),
    "anger": ("angry", "stomp"),
    "guilt": ("downcast", "droop"),
    "shame": ("shy", "hide"),
    "sadness": ("sad", "droop"),
    "fear": ("scared", "tremble"),
}
INTERACTIONS: dict[Interaction, tuple[Stance, Bearing]] = {
    "pet": ("glad", Bearing(relevance=0.5, congruence=0.5, certainty=0.8, magnitude=0.4)),
    "feed": ("glad", Bearing(relevance=0.8, congruence=0.7, novelty=0.5, certainty=0.8, magnitude=0.6)),
    "praise": ("praise", Bearing(0.8, 0.8, certainty=0.8, agency=0.9, control=0.8, norm=0.6, magnitude=0.7)),
    "scold": ("blame", Bearing(0.8, -0.6, certainty=0.8, agency=0.9, norm=-0.6, urgency=0.4, magnitude=0.6)),
}


@dataclass(frozen=True, slots=True)
class Manner:
    tone: Preset
    language: Language

    @property
    def words(self) -> dict[str, Any]:
        return words_in(self.language)

    def line(self, emotion: Emotion) -> str:
        return str(self.words["lines"][emotion][get_args(Preset).index(self.tone)])

    def answer(self, interaction: Interaction) -> str:
        return str(self.words["interactions"][interaction][get_args(Preset).index(self.tone)])


def words_in(language: Language) -> dict[str, Any]:
    table: dict[str, Any] = load("companion")[language]
    return table


def pitch_of(valence: float, arousal: float) -> float:
    return round(min(max(1 + 0.2 * (valence - arousal / 2), 0.8), 1.25), 3)
