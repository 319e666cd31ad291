"""What every reader yields, whatever it reads."""

import hashlib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from xinhu.language.script import storable
from xinhu.values import Kind, Message, Outcome


@dataclass(slots=True, kw_only=True)
class Note:
    """One memory. `ref` is the same each time that it is read, and is how other notes name it."""

    ref: str
    text: str
    at: datetime
    kind: Kind = "fact"
    title: str = ""
    why: str = ""
    cues: Sequence[str] = ()
    due: datetime | None = None
    resident: bool = False
    importance: float | None = None
    stability: float | None = None
    """In days. Without one, the importance chooses a ring."""
    permanent: bool = False
    uses: int = 0
    used_at: datetime | None = None
    links: list[tuple[str, float]] = field(default_factory=list)
    drawn_from: tuple[str, str] | None = None
    """The session and ref of the message that it was made of, which is forgotten and erased with it."""
    waits: bool = False
    """It was an instruction to another assistant, so it holds here only once it is approved."""
    superseded_by: str | None = None
    outcome: Outcome | None = None
    doubted: bool = False
    sunk: bool = False
    removed: bool = False


@dataclass(frozen=True, slots=True)
class Hashed:
    """A project of which the source kept only a hash. Its memories are in the folder `store`."""

    store: Path
    matches: Callable[[str], bool]


@dataclass(frozen=True, slots=True)
class Notes:
    """With no `project`, they are for the present workspace, unless the source showed them `everywhere`."""

    notes: list[Note]
    project: str | Hashed | None = None
    everywhere: bool = False
    mind: str | None = None
    """Set where the source kept them apart, as a self of their own."""


@dataclass(frozen=True, slots=True)
class Conversation:
    messages: list[Message]


@dataclass(frozen=True, slots=True)
class Card:
    name: str
    text: str
    earlier: Sequence[str] = ()
    """Its versions, the oldest first."""


@dataclass(frozen=True, slots=True)
class Advice:
    text: str


Item = Notes | Conversation | Card | Advice


def ref_of(*words: str) -> str:
    """For a memory that has no id but its words."""
    text = unicodedata.normalize("NFC", storable(" ".join(words)))
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]
