"""The one state of feeling. It follows from its events and the time, and from nothing else."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from xinhu.affect import scenes
from xinhu.affect.appraisal import Bearing, arousal_of, emotion_of
from xinhu.affect.scenes import Stage
from xinhu.values import Emotion
from xinhu.values.temper import Scene, Stance

_HOUR = 3600
_AFFECT_SECONDS, _MOOD_SECONDS, _BODY_SECONDS = 6 * 60, 40 * 60, 12 * _HOUR
_LONG_GAP = 6 * _HOUR
# Messages of two sessions may arrive a little out of order.
PRESENT_SECONDS = 600
# Each one's baseline, and its half-life in seconds.
_MODULATORS = {"DA": (0.5, 8 * 60), "5-HT": (0.55, 45 * 60), "NE": (0.35, 12 * 60), "ACh": (0.4, 20 * 60)}
REST_ENERGY, REST_FOCUS = 0.65, 0.5
_NEGLECT, _NEGLECT_PEAK = 0.1, 72 * _HOUR
_AFFINITY_LEVELS = 5, 20, 50, 120, 300
MOST_DRIFT = 0.08
_DRIFT_RATE = 0.004


@dataclass(frozen=True, slots=True)
class Pad:
    valence: float = 0
    arousal: float = 0.35
    dominance: float = 0

    def toward(self, other: Pad, share: float) -> Pad:
        return Pad(
            self.valence + share * (other.valence - self.valence),
            self.arousal + share * (other.arousal - self.arousal),
            self.dominance + share * (other.dominance - self.dominance),
        )


@dataclass(frozen=True, slots=True)
class Event:
    """`at` is in Unix seconds. `rest` is where the personality of the time lets mood settle."""

    at: float
    source: Literal["human", "tool", "other"]
    bearing: Bearing
    rest: Pad
    reflexes: bool = False
    stance: Stance = "plain"
    asks: bool = False
    repeated: bool = False
    length: int = 0
    hour: int = 12
    scenes: dict[Scene, float] | None = None


@dataclass(frozen=True, slots=True)
class State:
    at: float = 0
    heard_at: float | None = None
    rest: Pad = Pad()
    affect: Pad = Pad()
    mood: Pad = Pad()
    emotion: Emotion = "calm"
    intensity: float = 0
    modulators: dict[str, float] = field(
        default_factory=lambda: {name: base for name, (base, _) in _MODULATORS.items()}
    )
    energy: float = REST_ENERGY
    focus: float = REST_FOCUS
    intimacy: float = 0.1
    affinity: float = 0
    stage: Stage = field(default_factory=Stage)
    failures: int = 0
    drift: dict[str, float] = field(default_factory=dict)

    @property
    def affinity_level(self) -> int:
        return sum(self.affinity >= least for least in _AFFINITY_LEVELS)

    @property
    def spirits(self) -> float:
        """How far the mood is above its rest, or below."""
        return self.mood.valence - self.rest.valence


def at_rest(rest: Pad, now: float) -> State:
    return State(at=now, rest=rest, affect=rest, mood=rest)


def relaxed(state: State, now: float) -> State:
    """Feeling settles to mood, and mood to its rest. Days of silence lower that a little, and then that passes too."""
    gap = max(now - state.at, 0)
    away = 0 if state.heard_at is None else max(now - state.heard_at - 24 * _HOUR, 0) / _NEGLECT_PEAK
    rest = replace(state.rest, valence=state.rest.valence - _NEGLECT * away * math.exp(1 - away))
    mood, lingering = state.mood.toward(rest, _gone(gap, _MOOD_SECONDS)), 1 - _gone(gap, _AFFECT_SECONDS)
    return replace(
        state,
        at=max(now, state.at),
        mood=mood,
        affect=mood.toward(state.affect, lingering),
        emotion=state.emotion if state.intensity * lingering > 0.05 else "calm",
        intensity=state.intensity * lingering,
        modulators={
            name: base + (state.modulators[name] - base) * 0.5 ** (gap / half)
            for name, (base, half) in _MODULATORS.items()
        },
        energy=state.energy + (REST_ENERGY - state.energy) * _gone(gap, _BODY_SECONDS),
        focus=state.focus + (REST_FOCUS - state.focus) * _gone(gap, _BODY_SECONDS),
        stage=Stage() if gap >= _LONG_GAP else state.stage,
        failures=0 if gap >= _HOUR else state.failures,
    )


def is_past(event: Event, state: State) -> bool:
    return event.at < state.at - PRESENT_SECONDS


def step(before: State, event: Event) -> State:
    if is_past(event, before):
        # The clock has been put back. Waiting for it to catch up would hold the feeling still.
        before = replace(before, at=event.at, heard_at=before.heard_at and min(before.heard_at, event.at))
    state = _moved(relaxed(replace(before, rest=event.rest), event.at), event.bearing)
    if event.source == "tool":
        return replace(state, failures=state.failures + 1 if event.bearing.congruence < 0 else 0)
    state = replace(state, affinity=max(state.affinity + _shared_feeling(event), 0))
    if event.source == "other":
        return state
    is_back = before.heard_at is not None and event.at - before.heard_at >= _LONG_GAP
    state = _reflexes(state, event, is_back) if event.reflexes else state
    stage = scenes.advance(state.stage, event.scenes) if event.scenes else state.stage
    return replace(state, heard_at=state.at, stage=stage, drift=_drifted(state.drift, event, stage.scene))


def _moved(state: State, bearing: Bearing) -> State:
    force = bearing.magnitude * (0.5 + 0.5 * bearing.relevance)
    felt = Pad(bearing.congruence, arousal_of(bearing), 2 * bearing.control - 1)
    affect = state.affect.toward(felt, min(force, 0.8))
    pushes = {
        "DA": 0.35 * bearing.congruence,
        "5-HT": 0.2 * max(-bearing.congruence, 0),
        "NE": 0.4 * max(bearing.novelty - 0.2, bearing.urgency - 0.1, 0),
        "ACh": 0.3 * max(0.7 - bearing.certainty, 0),
    }
    takes_over = bearing.magnitude >= state.intensity / 2
    return replace(
        state,
        affect=affect,
        mood=state.mood.toward(affect, 0.5 * force),
        emotion=emotion_of(bearing) if takes_over else state.emotion,
        intensity=bearing.magnitude if takes_over else 0.7 * state.intensity,
        modulators={name: _held(level + pushes[name] * (0.3 + force)) for name, level in state.modulators.items()},
    )


def _reflexes(state: State, event: Event, is_back: bool) -> State:
    """Each moves its value by a share of the room that is left, so that none sticks at a bound."""
    is_long, is_late = event.length > 300, event.hour >= 23 or event.hour < 6
    focus = 0.08 * (event.stance == "blame") + 0.02 * event.asks + 0.06 * is_long - 0.04 * event.repeated
    energy = 0.01 * (9 <= event.hour < 12) - 0.04 * is_late
    intimacy = 0.02 * (event.stance in ("praise", "sad", "glad")) + 0.005 * is_back
    return replace(
        state,
        focus=_nudged(state.focus, focus),
        energy=_nudged(state.energy, energy),
        intimacy=_nudged(state.intimacy, intimacy),
    )


def _shared_feeling(event: Event) -> float:
    """A sorrow confided draws closer too. Only a quarrel does not."""
    size = abs(event.bearing.congruence) * (event.bearing.magnitude if event.source == "other" else 1)
    return -0.3 * size if event.stance == "blame" else size if event.stance in ("praise", "sad", "glad") else 0.02


def _drifted(drift: dict[str, float], event: Event, scene: Scene) -> dict[str, float]:
    pulls = {
        "openness": 1 if event.asks else -0.2,
        "conscientiousness": 1 if event.stance == "blame" or scene == "work" else -0.5,
        "extraversion": 1 if scene == "chat" else -0.2,
        "agreeableness": 1 if event.stance in ("praise", "sad") else -0.05,
        "neuroticism": -event.bearing.congruence,
    }
    return {
        name: (1 - _DRIFT_RATE) * drift.get(name, 0) + _DRIFT_RATE * MOST_DRIFT * pull for name, pull in pulls.items()
    }


def _gone(seconds: float, constant: float) -> float:
    return 1 - math.exp(-seconds / constant)


def _held(value: float) -> float:
    return min(max(value, 0), 1)


def _nudged(value: float, change: float) -> float:
    return value + change * (1 - value if change > 0 else value)


def packed(value: State | Event) -> dict[str, Any]:
    """`asdict`, without its deep copies."""
    parts = ((name, getattr(value, name)) for name in value.__slots__)
    return {
        name: {key: getattr(part, key) for key in part.__slots__} if hasattr(part, "__slots__") else part
        for name, part in parts
    }


def unpack_state(saved: dict[str, Any]) -> State:
    parts: dict[str, Any] = {name: Pad(**saved[name]) for name in ("rest", "affect", "mood")}
    parts["stage"] = Stage(**saved["stage"])
    return State(**saved | parts)


def unpack_event(saved: dict[str, Any]) -> Event:
    parts: dict[str, Any] = {"bearing": Bearing(**saved["bearing"]), "rest": Pad(**saved["rest"])}
    return Event(**saved | parts)
