"""The schema. Every change to it needs a migration in `migrations/versions`."""

from datetime import UTC, datetime, timedelta, timezone

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData()
# 64 bits in either database. SQLite's keys count by themselves only under the name INTEGER.
_WHOLE = BigInteger().with_variant(Integer(), "sqlite")

# The workspace key of a memory that belongs to no one workspace.
GLOBAL = 0
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
MINUTE = 60 * 10**6
DAY = 24 * 60 * MINUTE

marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

minds = Table(
    "minds",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False),
)

workspaces = Table(
    "workspaces",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("fingerprint", Text),
    Column("mind", Text),
    Column("claimed", Boolean),
    sqlite_autoincrement=True,
)

workspace_paths = Table(
    "workspace_paths",
    metadata,
    Column("path", Text, primary_key=True),
    Column("workspace_key", ForeignKey("workspaces.key"), nullable=False),
)

# What a person chose for a session. It holds whichever mind the session talks to.
session_choices = Table(
    "session_choices",
    metadata,
    Column("name", Text, primary_key=True),
    Column("mind", Text),
    Column("paused", Boolean),
)

sessions = Table(
    "sessions",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    Column("workspace_key", _WHOLE, nullable=False),
    Column("name", Text, nullable=False),
    Column("off_record", Boolean, nullable=False),
    # The session's own messages with a higher key are still in the model's view.
    Column("view_from", _WHOLE, nullable=False),
    Column("stable", Text),
    Column("stable_persona", Text),
    Column("stable_revision", BigInteger),
    # The last hint on tone, and the checksums of the lore, that are in the model's view.
    Column("tone", Text),
    Column("lore", JSON(none_as_null=True)),
    UniqueConstraint("mind_key", "workspace_key", "name"),
)


def _partial(name: str, condition: str, *columns: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(condition), postgresql_where=text(condition))


memories = Table(
    "memories",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    Column("workspace_key", _WHOLE, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("utc_offset", _WHOLE, nullable=False),
    Column("session", Text),
    Column("ref", Text),
    Column("role", Text),
    Column("speaker", Text),
    Column("echo", Boolean, nullable=False),
    Column("uses", _WHOLE, nullable=False),
    Column("used_at", BigInteger),
    Column("forgotten_with", _WHOLE),
    # From here to `vectors`, derived from `text`. Large columns come last, so that reading the others skips them.
    Column("reader", _WHOLE, nullable=False),
    Column("traits", _WHOLE, nullable=False),
    Column("encoder", Text, nullable=False),
    Column("spans", LargeBinary, nullable=False),
    Column("dates", LargeBinary, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("vectors", LargeBinary, nullable=False),
    Column("text", Text, nullable=False),
    Column("stage", _WHOLE, nullable=False),
    # Its rules and reminders have been drawn from it.
    Column("noticed", Boolean, nullable=False),
    # In days. A memory without one never fades.
    Column("stability", Float),
    Column("importance", Float, nullable=False),
    Column("charge", Float, nullable=False),
    Column("reason", Text, nullable=False),
    # Ids, not keys: a correction hands a memory's id on to its new row.
    Column("superseded_by", Text),
    Column("superseded_at", BigInteger),
    Column("disputed_by", Text),
    Column("settled_at", BigInteger),
    # What a repeat of it, or sleep's next version of it, looks it up by.
    Column("subject", Text),
    Column("details", JSON(none_as_null=True)),
    Column("valence", Float),
    Column("emotion", Text),
    Index("memories_feed", "mind_key", "workspace_key", "revision"),
    Index("memories_backlog", "encoder"),
    Index("memories_by_kind", "mind_key", "kind", "workspace_key"),
    Index("memories_by_stage", "stage", "mind_key", "workspace_key"),
    _partial("memories_coordinates", "kind = 'message'", "session", "ref", "mind_key", "workspace_key", unique=True),
    _partial("memories_charged", "charge > 0", "mind_key"),
    *(
        _partial(f"memories_{name}", f"{name} IS NOT NULL", name)
        for name in ("superseded_by", "disputed_by", "subject")
    ),
    sqlite_autoincrement=True,
)

sources = Table(
    "sources",
    metadata,
    Column("memory_key", ForeignKey("memories.key"), primary_key=True),
    Column("source_key", ForeignKey("memories.key"), primary_key=True, index=True),
)

# What each session was shown, and why. It holds no text, so an erase has nothing to remove here.
injections = Table(
    "injections",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("session_key", ForeignKey("sessions.key"), nullable=False),
    Column("memory_key", ForeignKey("memories.key"), nullable=False, index=True),
    Column("at", BigInteger, nullable=False),
    Column("channel", Text, nullable=False),
    Column("in_view", Boolean, nullable=False),
    Column("confidence", Float),
    Column("why", JSON),
    Index("injections_in_view", "session_key", "in_view"),
)

# What each turn's note cost, and what it held beside the injections of the same time.
notes = Table(
    "notes",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("session_key", ForeignKey("sessions.key"), nullable=False, index=True),
    Column("at", BigInteger, nullable=False),
    Column("chars", _WHOLE, nullable=False),
    Column("tone", Text),
    Column("lore", _WHOLE, nullable=False),
    Column("revoked", _WHOLE, nullable=False),
)

# A verdict on a recall. The query is kept only as hashed terms.
verdicts = Table(
    "verdicts",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    Column("workspace_key", _WHOLE, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("memory_key", ForeignKey("memories.key")),
    Column("at", BigInteger, nullable=False),
    Column("author", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("rank", _WHOLE),
    Column("terms", JSON, nullable=False),
    Index("verdicts_feed", "mind_key", "revision"),
)

# What has happened to each memory. Like the tables after it, it holds no text.
history = Table(
    "history",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("memory_id", Text, nullable=False, index=True),
    Column("at", BigInteger, nullable=False),
    Column("action", Text, nullable=False),
    Column("other_id", Text, index=True),
)

links = Table(
    "links",
    metadata,
    Column("memory_key", ForeignKey("memories.key"), primary_key=True),
    Column("other_key", ForeignKey("memories.key"), primary_key=True, index=True),
    Column("weight", Float, nullable=False),
)

receipts = Table(
    "receipts",
    metadata,
    Column("mind_key", ForeignKey("minds.key"), primary_key=True),
    Column("number", _WHOLE, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("counts", JSON, nullable=False),
    Column("changes", Text, nullable=False),
    # How many of the mind's rows have a key up to `last_key`. Rows are never deleted, so this can be checked later.
    Column("last_key", _WHOLE, nullable=False),
    Column("memories", _WHOLE, nullable=False),
    Column("hash", Text, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    Column("workspace_key", _WHOLE, nullable=False),
    Column("messages", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("tokens", _WHOLE, nullable=False),
    Column("accepted", _WHOLE, nullable=False),
    Column("problem", Text),
    Index("jobs_by_state", "state", "at"),
)

feelings = Table(
    "feelings",
    metadata,
    Column("key", _WHOLE, primary_key=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    # The workspace whose state this is, or GLOBAL.
    Column("heart", _WHOLE, nullable=False),
    Column("workspace_key", _WHOLE, nullable=False),
    Column("memory_key", ForeignKey("memories.key")),
    Column("session", Text),
    Column("source", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("event", JSON, nullable=False),
    Column("state", JSON, nullable=False),
    Index("feelings_of_a_heart", "mind_key", "heart", "key"),
    Index("feelings_in_time", "mind_key", "at"),
)


def to_microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def offset_of(moment: datetime) -> int:
    return int((moment.utcoffset() or timedelta()).total_seconds())


def to_datetime(microseconds: int, utc_offset: int = 0) -> datetime:
    return (_EPOCH + microseconds * _MICROSECOND).astimezone(timezone(timedelta(seconds=utc_offset)))
