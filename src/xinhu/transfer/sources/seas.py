"""A sea of 识海 (dsh-consciousness), or a file for its bulk import."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from xinhu.transfer.sources.neutral import Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import Label, Moment, Reading, Row, Words, json_of, opening_keys
from xinhu.values import Kind

NAME = "识海"
_FILE, _SEAS, _MAIN = "data.json", "consciousness-seas", "main"
_KINDS: dict[str, Kind] = {
    "feeling": "feeling",
    "taboo": "taboo",
    "promise": "promise",
    "profile": "profile",
    "event": "event",
    "setting": "trait",
}
_DOUBTED_BELOW = 0.5


class _Point(Row):
    id: int | None = None
    text: str
    title: str = ""
    whole_title: str = Field("", alias="titleFull")
    kind: Label = "fact"
    imp: float | None = None
    confidence: float = 1
    born: Moment = None
    seen: Moment = Field(None, alias="lastSeen")
    until: Moment = Field(None, alias="validUntil")
    strength: float | None = None
    recalls: int = Field(0, alias="recallCount")
    layer: Label = ""
    entities: Words = Field([])
    alias: str = ""
    said: str = ""
    replied: str = ""
    after: str = ""
    fact_key: str = Field("", alias="factKey")
    dead: bool = False
    gold: bool = False
    rule: bool = False

    @property
    def ref(self) -> str:
        # Every sea numbers its points from 1.
        return f"{self.id}@{self.born.timestamp():.3f}" if self.id is not None and self.born else ref_of(self.text)


class _Edge(Row):
    a: int
    b: int
    w: float = 0.2
    type: str = ""


class _Sea(Row):
    points: list[Any]
    edges: list[Any] = Field([])


def recognises(path: Path) -> bool:
    keys = opening_keys(_file_in(path))
    is_bulk = path.is_file() and "item.text" in keys and not keys.isdisjoint({"item.title", "item.kind", "item.imp"})
    return "points.item.text" in keys or {"points", "edges", "stats"} <= keys or (is_bulk and "item.role" not in keys)


def read(path: Path, reading: Reading) -> Iterator[Item]:
    file = _file_in(path)
    data = json_of(file)
    if not (sea := reading.row(_Sea, {"points": data} if isinstance(data, list) else data, file)):
        return
    placed = [reading.row(_Point, point, f"{file}, point {number}") for number, point in enumerate(sea.points, 1)]
    points, saved_at = [point for point in placed if point], reading.saved_at(file)
    notes = {point.ref: _note(point, saved_at) for point in points}
    _supersede(points, notes)
    by_position, by_id = dict(enumerate(placed)), {point.id: point for point in points}
    for edge in reading.rows(_Edge, sea.edges, f"{file}, edges"):
        # Its Python writer gives an edge a type, and names its ends by id. Any other has their positions.
        first, second = (by_id.get(end) if edge.type else by_position.get(end) for end in (edge.a, edge.b))
        if first and second:
            notes[first.ref].links.append((second.ref, edge.w))
    is_apart = file.parent.parent.name == _SEAS and file.parent.name != _MAIN
    yield Notes(list(notes.values()), everywhere=isinstance(data, dict), mind=file.parent.name if is_apart else None)


def _file_in(path: Path) -> Path:
    return path / _FILE if path.is_dir() else path


def _note(point: _Point, saved_at: datetime) -> Note:
    kind = _KINDS.get(point.kind, "insight" if point.layer == "sediment" else "fact")
    if kind not in ("taboo", "promise", "profile") and (point.rule or point.gold):
        kind = "rule" if point.rule else "milestone"
    return Note(
        ref=point.ref,
        text=point.text,
        at=point.born or saved_at,
        kind=kind,
        title=point.whole_title or point.title,
        why=" → ".join(filter(None, (point.said, point.replied, point.after))),
        cues=[point.alias, *point.entities],
        importance=point.imp,
        stability=point.strength,
        permanent=point.layer == "core" or point.kind == "setting",
        uses=point.recalls,
        used_at=point.seen,
        doubted=point.confidence < _DOUBTED_BELOW,
        removed=point.dead,
    )


def _supersede(points: list[_Point], notes: dict[str, Note]) -> None:
    """A point says only when it ended. Its successor is the next with the same key."""
    following: dict[str, str] = {}
    for point in sorted(points, key=lambda point: (notes[point.ref].at, point.id or 0), reverse=True):
        if point.until:
            notes[point.ref].superseded_by = following.get(point.fact_key, "")
        if point.fact_key and not point.dead:
            following[point.fact_key] = point.ref
