"""From what happened to how it bears on the mind, and from that to one of fifteen emotions."""

import math
from dataclasses import astuple, dataclass, replace

from xinhu.language.sentiment import Sentiment
from xinhu.values import Emotion


@dataclass(frozen=True, slots=True)
class Bearing:
    """`congruence`, `norm` and `agency` run from -1 to 1, the last from another's doing to one's own."""

    relevance: float = 0.3
    congruence: float = 0
    novelty: float = 0.2
    certainty: float = 0.7
    agency: float = 0
    control: float = 0.6
    norm: float = 0
    urgency: float = 0.1
    magnitude: float = 0.1


_WEIGHTS = astuple(Bearing(1.0, 1.1, 0.5, 0.3, 0.3, 0.6, 0.55, 0.6, 0.45))
# Each emotion's valence and arousal, and the bearing that is most typical of it.
_PROTOTYPES: dict[Emotion, tuple[float, float, Bearing]] = {
    "joy": (0.8, 0.55, Bearing(0.8, 0.8, 0.5, 0.8, 0, 0.6, 0, 0.1, 0.8)),
    "gratitude": (0.75, 0.4, Bearing(0.8, 0.7, 0.2, 0.8, -0.8, 0.6, 0.6, 0.1, 0.6)),
    "pride": (0.72, 0.55, Bearing(0.8, 0.7, 0.2, 0.8, 0.9, 0.8, 0.6, 0.1, 0.6)),
    "contentment": (0.6, 0.15, Bearing(0.5, 0.45, 0.2, 0.8, 0, 0.6, 0, 0.1, 0.35)),
    "hope": (0.5, 0.55, Bearing(0.6, 0.45, 0.4, 0.2, 0, 0.4, 0, 0.2, 0.4)),
    "relief": (0.45, 0.22, Bearing(0.7, 0.45, 0.3, 0.9, 0.4, 0.9, 0, 0, 0.4)),
    "curiosity": (0.3, 0.6, Bearing(0.4, 0.05, 0.7, 0.3, 0, 0.6, 0, 0.1, 0.2)),
    "calm": (0.2, 0.12, Bearing()),
    "frustration": (-0.5, 0.65, Bearing(0.6, -0.45, 0.2, 0.7, 0.2, 0.5, 0, 0.5, 0.45)),
    "anxiety": (-0.55, 0.72, Bearing(0.7, -0.5, 0.4, 0.2, 0, 0.25, 0, 0.5, 0.5)),
    "anger": (-0.6, 0.8, Bearing(0.8, -0.7, 0.3, 0.8, -0.8, 0.6, -0.7, 0.6, 0.7)),
    "guilt": (-0.6, 0.5, Bearing(0.8, -0.55, 0.2, 0.8, 0.9, 0.7, -0.6, 0.4, 0.55)),
    "shame": (-0.65, 0.45, Bearing(0.9, -0.8, 0.1, 0.8, 0.9, 0.2, -0.8, 0.4, 0.8)),
    "sadness": (-0.7, 0.25, Bearing(0.7, -0.65, 0.2, 0.8, 0, 0.15, 0, 0.1, 0.6)),
    "fear": (-0.8, 0.85, Bearing(0.9, -0.8, 0.6, 0.2, 0, 0.15, 0, 0.9, 0.85)),
}
_FAINT = 0.2


def _point_of(bearing: Bearing) -> list[float]:
    return [
        math.sqrt(weight) * getattr(bearing, name) for weight, name in zip(_WEIGHTS, Bearing.__slots__, strict=True)
    ]


_POINTS = {name: _point_of(prototype) for name, (_, _, prototype) in _PROTOTYPES.items()}


def emotion_of(bearing: Bearing) -> Emotion:
    point = _point_of(bearing)
    return min(_POINTS, key=lambda name: math.dist(point, _POINTS[name]))


def arousal_of(bearing: Bearing) -> float:
    calm, typical = _PROTOTYPES["calm"][1], _PROTOTYPES[emotion_of(bearing)][1]
    return min(calm + (typical - calm) * min(0.4 + bearing.magnitude, 1.15), 1)


def of_message(read: Sentiment, *, repeated: bool = False) -> Bearing:
    """A sad user saddens, a cross one is the mind's own doing, and a calm report of a crash is neither."""
    size = abs(read.valence)
    base = Bearing(relevance=0.3 + 0.7 * size, congruence=read.valence, certainty=0.8, magnitude=size)
    if read.stance == "praise":
        return replace(base, agency=-0.8 if read.thanks else 0.9, norm=0.6, control=0.7)
    if read.stance == "blame":
        return replace(base, agency=0.9, norm=-0.6, urgency=0.4, control=0.2 if repeated else 0.7)
    if size < _FAINT:
        asked = replace(base, novelty=0.7, certainty=0.3) if read.asks and not repeated else base
        return replace(asked, urgency=0.3) if repeated else asked
    if read.valence > 0:
        return (
            replace(base, certainty=0.2, control=0.4, novelty=0.4)
            if read.hopes
            else replace(base, novelty=0.2 + 0.3 * size)
        )
    match max(("anger", "fear", "sadness"), key=read.emotions.__getitem__):
        case "anger":
            return replace(base, agency=-0.8 * size, norm=-0.8 * size * (size > 0.5), urgency=0.55, control=0.55)
        case "fear":
            return replace(base, certainty=0.2, control=0.2, urgency=size, novelty=0.5)
    return replace(base, control=0.15)


def of_tool(failed: bool, failures_before: int) -> Bearing:
    """Failures in a row weigh more and more, and the success that ends them is a relief."""
    run = min(failures_before, 5) / 5
    if not failed:
        return (
            replace(_PROTOTYPES["relief"][2], magnitude=0.2 + 0.4 * run)
            if failures_before
            else Bearing(congruence=0.15)
        )
    return replace(_PROTOTYPES["frustration"][2], congruence=-0.35 - 0.3 * run, magnitude=0.25 + 0.4 * run)
