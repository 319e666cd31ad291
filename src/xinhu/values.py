"""The values that cross Xinhu's public boundary."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from xinhu.errors import InputError

Role = Literal["user", "assistant", "tool"]
Scope = Literal["workspace", "global"]
WrittenKind = Literal["fact", "event", "preference", "rule", "profile", "lesson", "plan"]
Kind = Literal["message", WrittenKind]
Author = Literal["human", "model"]
State = Literal["active", "pending", "forgotten", "erased"]
Channel = Literal["stable", "note", "tool", "fork"]
Mode = Literal["search", "story", "ask", "analogy"]
Verdict = Literal["hit", "miss", "wrong"]
Language = Literal["en", "zh"]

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
class Memory:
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
    emotion: str | None = None
    superseded_by: str | None = None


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
    erased text in the database's files; the next write or start finishes the job.
    """

    memories: list[Memory]
    done: bool
    pending: bool = False
    unreached: list[str] = field(default_factory=list)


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
class Check:
    """One finding of `xinhu doctor`."""

    name: str
    ok: bool
    detail: str
    advice: str = ""
