"""The values of memory that cross Xinhu's public boundary."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from xinhu.errors import InputError

Role = Literal["user", "assistant", "tool"]
Scope = Literal["workspace", "global"]
StandingKind = Literal["rule", "taboo", "profile"]
WrittenKind = Literal[
    "fact",
    "event",
    "feeling",
    "preference",
    "wish",
    "trait",
    "plan",
    "expectation",
    "lesson",
    "insight",
    StandingKind,
    "promise",
    "milestone",
]
JournalKind = Literal["diary", "narration", "thought"]
Kind = Literal["message", WrittenKind, "intention", "skill", "episode", "summary", JournalKind, "growth"]
Author = Literal["human", "model", "sleep", "import"]
State = Literal["active", "pending", "forgotten", "replaced", "erased"]
Ring = Literal["core", "frame", "recent", "surface", "foam"]
Outcome = Literal["done", "kept", "broken", "dropped", "internalised"]
Revision = Literal["correct", "supersede", "replaced_by", "reinstate", "confirm", "doubt", "date", "sink", Outcome]
Emotion = Literal[
    "joy",
    "gratitude",
    "pride",
    "contentment",
    "hope",
    "relief",
    "curiosity",
    "calm",
    "frustration",
    "anxiety",
    "anger",
    "guilt",
    "shame",
    "sadness",
    "fear",
]
Category = Literal["correction", "repeat", "preference", "habit", "character", "belief", "tone", "ring", "portrait"]
Channel = Literal["stable", "summary", "note", "tool", "fork"]
Mode = Literal["search", "story", "ask", "analogy"]
Verdict = Literal["hit", "miss", "wrong"]
Language = Literal["en", "zh"]

STANDING_KINDS: tuple[Kind, ...] = get_args(StandingKind)
MAX_TEXT_CHARS = 2_000_000
MAX_NAME_CHARS = 300
_YEARS = range(1900, 3000)


def require_aware(moment: datetime, name: str) -> datetime:
    if not isinstance(moment, datetime) or moment.utcoffset() is None:
        raise InputError(f"`{name}` must be a datetime with a time zone, such as 2027-01-02T09:30:00+08:00")
    if moment.year not in _YEARS:
        raise InputError(f"`{name}` must lie in the years {_YEARS.start} to {_YEARS.stop - 1}")
    return moment


def require_text(text: str, name: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"`{name}` must be a string")
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"`{name}` has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}")
    return text


def require_name(text: str, name: str) -> str:
    if not isinstance(text, str) or not 0 < len(text) <= MAX_NAME_CHARS or not text.isprintable():
        raise InputError(f"`{name}` must be a string of 1 to {MAX_NAME_CHARS} printable characters")
    return text


def require_choice(value: str, choices: object, name: str) -> None:
    if value not in get_args(choices):
        raise InputError(f"`{name}` must be one of {', '.join(get_args(choices))}, not {value!r}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One thing said in a session. `session` and `ref` identify it within a workspace."""

    ref: str
    session: str
    role: Role
    text: str
    at: datetime
    speaker: str | None = None

    def __post_init__(self) -> None:
        require_name(self.ref, "ref")
        require_name(self.session, "session")
        require_choice(self.role, Role, "role")
        require_text(self.text, "text")
        require_aware(self.at, "at")
        if self.speaker is not None and len(require_text(self.speaker, "speaker")) > MAX_NAME_CHARS:
            raise InputError(f"`speaker` is longer than {MAX_NAME_CHARS} characters")


@dataclass(frozen=True, slots=True)
class Details:
    """What only some memories have."""

    title: str | None = None
    why: str | None = None
    """Why it matters."""
    triggers: tuple[str, ...] = ()
    due: datetime | None = None
    who: str | None = None
    to_whom: str | None = None
    resident: bool = False
    """A skill that is in the stable text, and needs no trigger."""
    outcome: Outcome | Literal["fired"] | None = None
    doubted: bool = False
    category: Category | None = None
    """Of an entry of the persona."""

    @property
    def labels(self) -> str:
        return "\n".join(filter(None, (self.title, self.why, self.to_whom, *self.triggers)))


@dataclass(frozen=True, slots=True)
class Memory:
    """It held from `at` until `superseded_at`. `disputed_by` is a later memory that may have replaced it."""

    id: str
    kind: Kind
    text: str
    at: datetime
    scope: Scope
    state: State
    author: Author
    session: str | None
    ref: str | None
    role: Role | None
    speaker: str | None
    uses: int
    superseded_by: str | None = None
    superseded_at: datetime | None = None
    disputed_by: str | None = None
    details: Details = Details()


@dataclass(frozen=True, slots=True)
class Strength:
    """Where a memory lies in the lake. One that never fades has no half-life."""

    ring: Ring
    brightness: float
    half_life_days: float | None
    sunk: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Band:
    """One ring's memories, with their mean brightness."""

    ring: Ring
    memories: int
    sunk: int
    brightness: float


@dataclass(frozen=True, slots=True)
class Lake:
    bands: list[Band]
    brightest: list[Memory]


@dataclass(frozen=True, slots=True)
class Hit:
    """A recalled memory. `text` is its best passage; the values of `why` add up to `score`."""

    id: str
    kind: Kind
    text: str
    at: datetime
    session: str | None
    ref: str | None
    role: Role | None
    speaker: str | None
    author: Author
    score: float
    confidence: float
    why: dict[str, float]
    emotion: Emotion | None = None
    superseded_by: str | None = None
    disputed_by: str | None = None
    details: Details = Details()


@dataclass(frozen=True, slots=True)
class Recall:
    """`degraded` holds a sentence for each thing that kept recall from its best."""

    hits: list[Hit]
    unsure: bool
    degraded: list[str] = field(default_factory=list)
    probe: str | None = None
    """When nothing is sure but something is close: words to ask again with."""


@dataclass(frozen=True, slots=True)
class Context:
    stable: str
    note: str
    hits: list[Hit] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Removal:
    """What a forget or an erase covers.

    `unreached` names copies that an erase cannot touch. `pending` is true while another program's open read keeps
    erased text in the home's files; the next write or start finishes the job.
    """

    memories: list[Memory]
    done: bool
    pending: bool = False
    unreached: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Backup:
    """An `automatic` one is deleted when it is old. Any other stays until a person deletes it."""

    path: str
    name: str
    at: datetime
    bytes: int
    automatic: bool


@dataclass(frozen=True, slots=True)
class Injection:
    """One memory that a session was shown."""

    at: datetime
    session: str
    channel: Channel
    id: str
    text: str
    confidence: float | None
    why: dict[str, float] | None


@dataclass(frozen=True, slots=True)
class Receipt:
    """One stretch of sleep. `changes` is the SHA-256 of what it changed; `hash` chains it to the one before."""

    number: int
    at: datetime
    counts: dict[str, int]
    changes: str
    hash: str


@dataclass(frozen=True, slots=True)
class Slept:
    """`counts` adds up those of the receipts. With nothing new to sleep on, there are none."""

    counts: dict[str, int]
    insights: list[Memory]
    receipts: list[Receipt]
    degraded: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Association:
    concept: str
    weight: float


@dataclass(frozen=True, slots=True)
class Check:
    """One finding of `xinhu doctor`."""

    name: str
    ok: bool
    detail: str
    advice: str = ""
