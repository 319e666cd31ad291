"""Strength, supersession, history, links, receipts and the optional model's jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_SURFACE, _RECENT, _FRAME = (days / 12.8 for days in (14, 45, 180))


def upgrade() -> None:
    _extend_memories()
    op.create_table(
        "history",
        sa.Column("key", sa.Integer(), primary_key=True),
        sa.Column("memory_id", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("other_id", sa.Text()),
    )
    op.create_index("ix_history_memory_id", "history", ["memory_id"])
    op.create_index("ix_history_other_id", "history", ["other_id"])
    op.create_table(
        "links",
        sa.Column("memory_key", sa.Integer(), sa.ForeignKey("memories.key"), primary_key=True),
        sa.Column("other_key", sa.Integer(), sa.ForeignKey("memories.key"), primary_key=True),
        sa.Column("weight", sa.Float(), nullable=False),
    )
    op.create_index("ix_links_other_key", "links", ["other_key"])
    op.create_table(
        "receipts",
        sa.Column("mind_key", sa.Integer(), sa.ForeignKey("minds.key"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.Column("changes", sa.Text(), nullable=False),
        sa.Column("last_key", sa.Integer(), nullable=False),
        sa.Column("memories", sa.Integer(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("key", sa.Integer(), primary_key=True),
        sa.Column("mind_key", sa.Integer(), sa.ForeignKey("minds.key"), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("messages", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("accepted", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text()),
    )
    op.create_index("jobs_by_state", "jobs", ["state", "at"])


def _extend_memories() -> None:
    for column in (
        sa.Column("stage", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("noticed", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("stability", sa.Float(), server_default=str(_SURFACE)),
        sa.Column("importance", sa.Float(), nullable=False, server_default="0.3"),
        sa.Column("charge", sa.Float(), nullable=False, server_default="0"),
        sa.Column("reason", sa.Text(), nullable=False, server_default="statement"),
        sa.Column("superseded_by", sa.Text()),
        sa.Column("superseded_at", sa.BigInteger()),
        sa.Column("disputed_by", sa.Text()),
        sa.Column("settled_at", sa.BigInteger()),
        sa.Column("subject", sa.Text()),
        sa.Column("details", sa.JSON(none_as_null=True)),
    ):
        op.add_column("memories", column)
    op.create_index("memories_by_stage", "memories", ["stage", "mind_key", "workspace_key"])
    for name in ("superseded_by", "disputed_by", "subject"):
        given = sa.text(f"{name} IS NOT NULL")
        op.create_index(f"memories_{name}", "memories", [name], sqlite_where=given, postgresql_where=given)
    charged = sa.text("charge > 0")
    op.create_index("memories_charged", "memories", ["mind_key"], sqlite_where=charged, postgresql_where=charged)
    memories = sa.table("memories", *map(sa.column, ("kind", "stability", "importance", "reason")))
    for kinds, stability, importance in (
        (("rule", "profile"), None, 0.9),
        (("preference", "lesson"), _FRAME, 0.8),
        (("fact", "event", "plan"), _RECENT, 0.6),
    ):
        values = {"stability": stability, "importance": importance, "reason": "kind"}
        op.execute(memories.update().where(memories.c.kind.in_(kinds)).values(values))
