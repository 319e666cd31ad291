"""A drop of the lake with a face, drawn with no model: a short loop for each emotion."""

import math
from dataclasses import dataclass
from io import BytesIO
from typing import Literal

from PIL import Image, ImageDraw

from xinhu.companion.visuals import strokes
from xinhu.companion.visuals.order import Order
from xinhu.companion.visuals.strokes import Eyes, Mouth, Pen, Sign
from xinhu.values import Emotion

Motion = Literal["bounce", "sway", "breathe", "shake", "pace", "sag"]
_SIDE, _OVERSAMPLING, _FRAMES, _FRAME_MS = 240, 3, 16, 80


@dataclass(frozen=True, slots=True)
class _Look:
    """A positive `brows` lifts their inner ends, as worry does. None leaves them out."""

    colour: str
    eyes: Eyes
    mouth: Mouth
    motion: Motion
    brows: float | None = None
    signs: tuple[Sign, ...] = ()


_LOOKS: dict[Emotion, _Look] = {
    "joy": _Look("#ffd75e", "beaming", "laugh", "bounce", signs=("confetti",)),
    "gratitude": _Look("#ffb7c9", "beaming", "smile", "sway", signs=("blush", "hearts")),
    "pride": _Look("#ffb45e", "lidded", "smirk", "breathe", signs=("crown",)),
    "contentment": _Look("#a9e3a0", "closed", "smile", "sway", signs=("blush", "notes")),
    "hope": _Look("#9fe8e0", "starry", "smile", "bounce", 3, ("sparkles",)),
    "relief": _Look("#bfe6c9", "closed", "round", "sag", 5, ("breath",)),
    "curiosity": _Look("#8fd0ff", "uneven", "round", "sway", signs=("question",)),
    "calm": _Look("#a5dcef", "open", "level", "breathe"),
    "frustration": _Look("#f0b08a", "squeezed", "gritted", "shake", signs=("tangle",)),
    "anxiety": _Look("#cfd68f", "sidelong", "wavy", "pace", 7, ("sweat",)),
    "anger": _Look("#ff7f6e", "open", "shout", "bounce", -10, ("vein",)),
    "guilt": _Look("#c3bdd6", "lowered", "frown", "sag", 7, ("cloud",)),
    "shame": _Look("#f7a1a8", "squeezed", "wavy", "sway", 6, ("flush",)),
    "sadness": _Look("#8aa9e6", "closed", "frown", "sag", 8, ("tears",)),
    "fear": _Look("#b9a4ec", "staring", "gasp", "shake", 8, ("shivers",)),
}


def paint(order: Order) -> bytes:
    first, *rest = (_frame(_LOOKS[order.emotion], number / _FRAMES) for number in range(_FRAMES))
    first.save(file := BytesIO(), "WEBP", save_all=True, append_images=rest, duration=_FRAME_MS, loop=0, quality=90)
    return file.getvalue()


def _frame(look: _Look, phase: float) -> Image.Image:
    image = Image.new("RGBA", (_SIDE * _OVERSAMPLING,) * 2)
    x, y, squash, tilt = _pose(look.motion, phase)
    pen = Pen(ImageDraw.Draw(image), _OVERSAMPLING, _SIDE / 2 + x, _SIDE * 0.62 + y, squash, tilt)
    strokes.body(pen, look.colour)
    for side in (-1, 1):
        strokes.eye(pen, look.eyes, side, phase)
        if look.brows is not None:
            pen.line([(side * 14, -26 - look.brows), (side * 39, -26 + look.brows / 2)])
    strokes.mouth(pen, look.mouth)
    for sign in look.signs:
        strokes.SIGNS[sign](pen, phase)
    return image.reduce(_OVERSAMPLING)


def _pose(motion: Motion, phase: float) -> tuple[float, float, float, float]:
    """How far it is to the right and down, how squashed, and how tilted."""
    wave, hop = math.sin(math.tau * phase), abs(math.sin(math.tau * phase))
    return {
        "bounce": (0, -14 * hop, 0.06 - 0.1 * hop, 0),
        "sway": (3 * wave, 0, 0, 0.11 * wave),
        "breathe": (0, 2 * wave, 0.025 * wave, 0),
        "shake": (4 * math.sin(4 * math.tau * phase), 0, 0, 0),
        "pace": (14 * wave, -3 * abs(math.sin(2 * math.tau * phase)), 0, 0.05 * wave),
        "sag": (0, 7 + 3 * wave, 0.08 + 0.04 * wave, 0),
    }[motion]
