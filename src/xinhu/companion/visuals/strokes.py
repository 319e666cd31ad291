"""The parts of the offline drawing. Lengths are pixels of the finished picture, from the middle of the face."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from PIL.ImageDraw import ImageDraw

Point = tuple[float, float]
Eyes = Literal["open", "beaming", "closed", "lidded", "starry", "uneven", "squeezed", "sidelong", "lowered", "staring"]
Mouth = Literal["laugh", "smile", "smirk", "round", "level", "gritted", "wavy", "shout", "frown", "gasp"]
Sign = Literal[
    "blush", "breath", "cloud", "confetti", "crown", "flush", "hearts", "notes", "question", "shivers", "sparkles",
    "sweat", "tangle", "tears", "vein",
]  # fmt: skip
_INK, _WHITE, _RED, _GOLD, _WATER, _GREY = "#2b3350", "#ffffff", "#f0436a", "#ffc21f", "#4db4ff", "#8892ad"


@dataclass(frozen=True, slots=True)
class Pen:
    draw: ImageDraw
    scale: int
    x: float
    y: float
    squash: float
    tilt: float

    def line(self, points: Iterable[Point], colour: str = _INK, width: float = 4) -> None:
        placed, radius = self._placed(points), width * self.scale / 2
        self.draw.line(placed, colour, round(2 * radius))
        # Round joints, which Pillow's own leave hairline gaps in.
        for point in placed:
            self.draw.circle(point, radius - 0.5, colour)

    def shape(self, points: list[Point], colour: str, outline: float = 0) -> None:
        self.draw.polygon(self._placed(points), colour)
        if outline:
            self.line([*points, points[0]], width=outline)

    def _placed(self, points: Iterable[Point]) -> list[Point]:
        turn = complex(math.cos(self.tilt), math.sin(self.tilt))
        moved = (complex(x * (1 + self.squash), y * (1 - self.squash)) * turn for x, y in points)
        return [((self.x + point.real) * self.scale, (self.y + point.imag) * self.scale) for point in moved]


def _along(curve: Callable[[float], Point], start: float = 0, end: float = math.tau) -> list[Point]:
    return [curve(start + (end - start) * step / 60) for step in range(61)]


def _oval(x: float, y: float, wide: float, high: float, start: float = 0, end: float = 1) -> list[Point]:
    """Clockwise from the right, in turns."""
    return _along(lambda a: (x + wide * math.cos(a), y + high * math.sin(a)), start * math.tau, end * math.tau)


def _drop(x: float, y: float, size: float) -> list[Point]:
    return _along(lambda a: (x + size * math.sin(a) * math.sin(a / 2), y - 1.4 * size * math.cos(a)))


def _star(x: float, y: float, size: float) -> list[Point]:
    return _along(lambda a: (x + size * math.cos(a) ** 3, y + size * math.sin(a) ** 3))


def body(pen: Pen, colour: str) -> None:
    def outline(angle: float) -> Point:
        return 72 * math.sin(angle), -62 * math.cos(angle) - 26 * math.exp(-4.5 * abs(angle))

    pen.shape(_along(outline, -math.pi, math.pi), colour, 4)
    pen.line(_oval(0, 0, 59, 50, 0.62, 0.68), _WHITE, 5)


def eye(pen: Pen, kind: Eyes, side: int, phase: float) -> None:
    x, y = 26 * side, -6
    if kind == "beaming":
        pen.line(_oval(x, y + 4, 11, 11, 0.5, 1))
    elif kind == "closed" or (kind == "open" and 0.8 < phase < 0.85):
        pen.line(_oval(x, y - 2, 11, 7, 0, 0.5))
    elif kind == "squeezed":
        pen.line([(x + 9 * side, y - 9), (x - 8 * side, y), (x + 9 * side, y + 9)])
    elif kind == "lidded":
        pen.shape(_oval(x, y - 2, 9, 9, 0, 0.5), _INK)
        pen.line([(x - 12, y - 2), (x + 12, y - 2)])
    elif kind == "starry":
        pen.shape(_oval(x, y, 13, 14), _INK)
        pen.shape(_star(x, y, 11 + math.sin(math.tau * phase)), "#fff3a8")
    elif kind == "open":
        pen.shape(_oval(x, y, 7, 10), _INK)
        pen.shape(_oval(x - 2, y - 4, 2.5, 2.5), _WHITE)
    else:
        size = {"uneven": 12 + 3.5 * side, "staring": 15}.get(kind, 12)
        gaze = {"uneven": (2, -2), "sidelong": (5 * math.cos(math.tau * phase), 0), "lowered": (-3, 5)}.get(
            kind, (0, 0)
        )
        pupil = 2.5 if kind == "staring" else size / 2
        pen.shape(_oval(x, y, size, size), _WHITE, 2.5)
        pen.shape(_oval(x + gaze[0], y + gaze[1], pupil, pupil), _INK)


def mouth(pen: Pen, kind: Mouth) -> None:
    lines = {
        "smile": _oval(0, 18, 15, 12, 0.05, 0.45),
        "smirk": _along(lambda x: (x, 27 - (x + 6) ** 2 / 60), -10, 20),
        "level": _oval(0, 21, 8, 2, 0, 0.5),
        "wavy": _along(lambda x: (x, 28 + 3 * math.sin(x / 2.2)), -17, 17),
        "frown": _oval(0, 35, 14, 11, 0.55, 0.95),
    }
    openings = {"laugh": _oval(0, 15, 20, 25, 0, 0.5), "round": _oval(0, 27, 6, 7), "gasp": _oval(0, 34, 11, 16)}
    if kind in lines:
        pen.line(lines[kind])
    elif kind == "gritted":
        pen.shape([(-20, 19), (20, 19), (20, 35), (-20, 35)], _WHITE, 3)
        for x in (-10, 0, 10):
            pen.line([(x, 19), (x, 35)], width=2)
    else:
        pen.shape(openings.get(kind) or _oval(0, 40, 20, 23, 0.5, 1), "#8c2f4a", 3.5)


def _blush(pen: Pen, _phase: float) -> None:
    for side in (-1, 1):
        pen.shape(_oval(45 * side, 15, 12, 7), "#ff7d98")


def _flush(pen: Pen, phase: float) -> None:
    for side in (-1, 1):
        pen.shape(_oval(44 * side, 18, 18, 11 + math.sin(math.tau * phase)), _RED)
        for x in (35 * side, 44 * side, 53 * side):
            pen.line([(x + 3, 13), (x - 3, 23)], "#ffd9df", 2)
        rise = -72 - 14 * phase
        pen.line([(58 * side + 4 * math.sin(y / 4), rise - y) for y in range(27)], _RED, 3.5)


def _hearts(pen: Pen, phase: float) -> None:
    def heart(x: float, y: float, size: float) -> list[Point]:
        def outline(a: float) -> Point:
            rise = 13 * math.cos(a) - 5 * math.cos(2 * a) - 2 * math.cos(3 * a) - math.cos(4 * a)
            return x + size * 16 * math.sin(a) ** 3, y - size * rise

        return _along(outline)

    for x, start in ((-66, 0.3), (64, 0.7)):
        age = (phase + start) % 1
        pen.shape(heart(x, -52 - 45 * age, math.sin(math.pi * age)), _RED)


def _confetti(pen: Pen, phase: float) -> None:
    for number, colour in enumerate((_RED, _WATER, "#5fcf6b", "#a879f0") * 2):
        angle, reach = math.pi * (1.1 + 0.115 * number), 90 + 20 * ((phase + 0.37 * number) % 1)
        pen.line([(far * math.cos(angle), far * math.sin(angle) - 8) for far in (reach, reach + 7)], colour, 5)


def _sparkles(pen: Pen, phase: float) -> None:
    for number, (x, y) in enumerate(((-72, -62), (58, -84), (90, -38))):
        pen.shape(_star(x, y, 13 + 6 * math.sin(math.tau * (phase + number / 3))), _GOLD)


def _crown(pen: Pen, phase: float) -> None:
    pen.shape([(-28, -62), (-36, -104), (-16, -86), (0, -112), (16, -86), (36, -104), (28, -62)], _GOLD, 3.5)
    pen.shape(_star(52, -98, 7 + 6 * math.sin(math.tau * phase)), _GOLD)


def _notes(pen: Pen, phase: float) -> None:
    for x, start in ((58, 0), (84, 0.5)):
        y = -100 + 0.5 * x + 5 * math.sin(math.tau * (phase + start))
        pen.shape(_oval(x, y, 7, 5.5), "#3f9d5a")
        pen.line([(x + 5.5, y), (x + 5.5, y - 24), (x + 15, y - 17)], "#3f9d5a", 3)


def _question(pen: Pen, phase: float) -> None:
    y = -92 + 4 * math.sin(math.tau * phase)
    pen.line([*_oval(68, y, 13, 13, 0.5, 1.2), (68, y + 24)], "#2f7fe0", 7)
    pen.shape(_oval(68, y + 37, 4.5, 4.5), "#2f7fe0")


def _cloud(pen: Pen, x: float, y: float, size: float, colour: str) -> None:
    puffs = [
        _oval(x + dx * size, y + dy * size, size, 0.85 * size) for dx, dy in ((-1.2, 0), (0, -0.45), (0, 0.1), (1.2, 0))
    ]
    for puff in puffs:
        pen.shape(puff, colour, 5)
    for puff in puffs:
        pen.shape(puff, colour)


def _tangle(pen: Pen, phase: float) -> None:
    def knot(a: float) -> Point:
        return 64 + 24 * math.sin(3 * a + math.tau * phase), -80 + 17 * math.sin(4 * a) * (0.75 + 0.25 * math.cos(a))

    pen.line(_along(knot), "#9a6b52", 3)


def _tears(pen: Pen, phase: float) -> None:
    for side in (-1, 1):
        for start in (0, 0.5):
            age = (phase + start) % 1
            pen.shape(_drop(side * (33 + 7 * age), 10 + 46 * age, 7), "#e2f5ff", 1.5)


def _vein(pen: Pen, phase: float) -> None:
    size = 12 + 2 * math.sin(2 * math.tau * phase)
    for quarter in range(4):
        angle = math.tau * (quarter + 0.5) / 4
        x, y = 64 + 1.9 * size * math.cos(angle), -72 + 1.9 * size * math.sin(angle)
        pen.line(_oval(x, y, size, size, (quarter + 2) / 4, (quarter + 3) / 4), "#e01f35", 5)


def _shivers(pen: Pen, phase: float) -> None:
    for side in (-1, 1):
        for x in (86, 99):
            jolt = 3 if int(8 * phase) % 2 else -3
            pen.line([(side * x + jolt * (-1) ** step, -30 + 10 * step) for step in range(6)], _GREY, 3)


SIGNS: dict[Sign, Callable[[Pen, float], None]] = {
    "blush": _blush,
    "breath": lambda pen, phase: _cloud(pen, 34 + 44 * phase, 36 + 8 * phase, 7 + 5 * phase, _WHITE),
    "cloud": lambda pen, phase: _cloud(pen, 5 * math.sin(math.tau * phase), -122, 17, _GREY),
    "confetti": _confetti,
    "crown": _crown,
    "flush": _flush,
    "hearts": _hearts,
    "notes": _notes,
    "question": _question,
    "shivers": _shivers,
    "sparkles": _sparkles,
    "sweat": lambda pen, phase: pen.shape(_drop(60, -48 + 22 * phase, 12), _WATER, 2.5),
    "tangle": _tangle,
    "tears": _tears,
    "vein": _vein,
}
