"""How a state bears on length, warmth and patience."""

from dataclasses import dataclass, replace

from xinhu.affect.scenes import Stage
from xinhu.affect.state import REST_ENERGY, REST_FOCUS, State
from xinhu.values.temper import Knobs, Scene

_OFFSETS: dict[Scene, Knobs] = {
    "work": Knobs(length=-0.1, warmth=0, patience=0.15),
    "tech": Knobs(length=0.1, warmth=0, patience=0.1),
    "support": Knobs(length=-0.15, warmth=0.3, patience=0.2),
    "chat": Knobs(length=0.05, warmth=0.25, patience=-0.1),
}


@dataclass(frozen=True, slots=True)
class _Step:
    """A knob has to be this far from its usual place to be worth a word, and stays worth it down to half of that."""

    name: str
    knob: str
    distance: float


_STEPS = (
    _Step("brief", "length", -0.1),
    _Step("full", "length", 0.24),
    _Step("warm", "warmth", 0.27),
    _Step("patient", "patience", 0.1),
)


def knobs_of(state: State) -> Knobs:
    """The scene shifts the knobs, and leaves the state alone."""
    valence, offset = state.affect.valence - state.rest.valence, _OFFSETS[state.stage.scene]
    return Knobs(
        length=0.45 + 0.25 * state.energy + 0.25 * valence + 0.1 * state.focus + offset.length,
        warmth=0.6 * state.intimacy + 0.1 * max(valence, 0) + offset.warmth,
        patience=0.3 * state.energy + 0.3 * state.focus + 0.3 * max(-valence, 0) + offset.patience,
    )


def tone_of(state: State, told: str) -> str:
    """The names of the ways in which the knobs are out of the usual. `told` is the last such answer."""
    usual = knobs_of(replace(state, affect=state.rest, energy=REST_ENERGY, focus=REST_FOCUS, stage=Stage()))
    now, held = knobs_of(state), told.split()
    return " ".join(
        step.name
        for step in _STEPS
        if (getattr(now, step.knob) - getattr(usual, step.knob)) / step.distance >= (0.5 if step.name in held else 1)
    )
