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

# The workspace key of a memory that belongs to no one workspace.
GLOBAL = 0
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

minds = Table(
    "minds",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False),
)

workspaces = Table(
    "workspaces",
    metadata,
    Column("key", Integer, primary_key=True),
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
    Column("key", Integer, primary_key=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    Column("workspace_key", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("off_record", Boolean, nullable=False),
    # The session's own messages with a higher key are still in the model's view.
    Column("view_from", Integer, nullable=False),
    Column("stable", Text),
    Column("stable_persona", Text),
    Column("stable_revision", BigInteger),
    UniqueConstraint("mind_key", "workspace_key", "name"),
)

_IS_MESSAGE = text("kind = 'message'")

memories = Table(
    "memories",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    Column("workspace_key", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("utc_offset", Integer, nullable=False),
    Column("session", Text),
    Column("ref", Text),
    Column("role", Text),
    Column("speaker", Text),
    Column("echo", Boolean, nullable=False),
    Column("uses", Integer, nullable=False),
    Column("used_at", BigInteger),
    Column("forgotten_with", Integer),
    # From here to `vectors`, derived from `text`. Large columns come last, so that reading the others skips them.
    Column("reader", Integer, nullable=False),
    Column("traits", Integer, nullable=False),
    Column("encoder", Text, nullable=False),
    Column("spans", LargeBinary, nullable=False),
    Column("dates", LargeBinary, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("vectors", LargeBinary, nullable=False),
    Column("text", Text, nullable=False),
    Index("memories_feed", "mind_key", "workspace_key", "revision"),
    Index("memories_backlog", "encoder"),
    Index("memories_by_kind", "mind_key", "kind", "workspace_key"),
    Index(
        "memories_coordinates",
        *("session", "ref", "mind_key", "workspace_key"),
        unique=True,
        sqlite_where=_IS_MESSAGE,
        postgresql_where=_IS_MESSAGE,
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
    Column("key", Integer, primary_key=True),
    Column("session_key", ForeignKey("sessions.key"), nullable=False),
    Column("memory_key", ForeignKey("memories.key"), nullable=False, index=True),
    Column("at", BigInteger, nullable=False),
    Column("channel", Text, nullable=False),
    Column("in_view", Boolean, nullable=False),
    Column("confidence", Float),
    Column("why", JSON),
    Index("injections_in_view", "session_key", "in_view"),
)

# A verdict on a recall. The query is kept only as hashed terms.
verdicts = Table(
    "verdicts",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("mind_key", ForeignKey("minds.key"), nullable=False),
    Column("workspace_key", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("memory_key", ForeignKey("memories.key")),
    Column("at", BigInteger, nullable=False),
    Column("author", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("rank", Integer),
    Column("terms", JSON, nullable=False),
    Index("verdicts_feed", "mind_key", "revision"),
)


def to_microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def offset_of(moment: datetime) -> int:
    return int((moment.utcoffset() or timedelta()).total_seconds())


def to_datetime(microseconds: int, utc_offset: int = 0) -> datetime:
    return (_EPOCH + microseconds * _MICROSECOND).astimezone(timezone(timedelta(seconds=utc_offset)))
