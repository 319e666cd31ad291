"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "marks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "minds",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "session_choices",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mind", sa.Text(), nullable=True),
        sa.Column("paused", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "workspaces",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=True),
        sa.Column("mind", sa.Text(), nullable=True),
        sa.Column("claimed", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "memories",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("mind_key", sa.Integer(), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("utc_offset", sa.Integer(), nullable=False),
        sa.Column("session", sa.Text(), nullable=True),
        sa.Column("ref", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("speaker", sa.Text(), nullable=True),
        sa.Column("echo", sa.Boolean(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("used_at", sa.BigInteger(), nullable=True),
        sa.Column("forgotten_with", sa.Integer(), nullable=True),
        sa.Column("reader", sa.Integer(), nullable=False),
        sa.Column("traits", sa.Integer(), nullable=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("spans", sa.LargeBinary(), nullable=False),
        sa.Column("dates", sa.LargeBinary(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["mind_key"],
            ["minds.key"],
        ),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("memories_backlog", "memories", ["encoder"], unique=False)
    op.create_index("memories_by_kind", "memories", ["mind_key", "kind", "workspace_key"], unique=False)
    op.create_index(
        "memories_coordinates",
        "memories",
        ["session", "ref", "mind_key", "workspace_key"],
        unique=True,
        sqlite_where=sa.text("kind = 'message'"),
        postgresql_where=sa.text("kind = 'message'"),
    )
    op.create_index("memories_feed", "memories", ["mind_key", "workspace_key", "revision"], unique=False)
    op.create_table(
        "sessions",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("mind_key", sa.Integer(), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("off_record", sa.Boolean(), nullable=False),
        sa.Column("view_from", sa.Integer(), nullable=False),
        sa.Column("stable", sa.Text(), nullable=True),
        sa.Column("stable_persona", sa.Text(), nullable=True),
        sa.Column("stable_revision", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["mind_key"],
            ["minds.key"],
        ),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("mind_key", "workspace_key", "name"),
    )
    op.create_table(
        "workspace_paths",
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace_key"],
            ["workspaces.key"],
        ),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_table(
        "injections",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("session_key", sa.Integer(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("in_view", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("why", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["memory_key"],
            ["memories.key"],
        ),
        sa.ForeignKeyConstraint(
            ["session_key"],
            ["sessions.key"],
        ),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("injections_in_view", "injections", ["session_key", "in_view"], unique=False)
    op.create_index(op.f("ix_injections_memory_key"), "injections", ["memory_key"], unique=False)
    op.create_table(
        "sources",
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("source_key", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["memory_key"],
            ["memories.key"],
        ),
        sa.ForeignKeyConstraint(
            ["source_key"],
            ["memories.key"],
        ),
        sa.PrimaryKeyConstraint("memory_key", "source_key"),
    )
    op.create_index(op.f("ix_sources_source_key"), "sources", ["source_key"], unique=False)
    op.create_table(
        "verdicts",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("mind_key", sa.Integer(), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=True),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["memory_key"],
            ["memories.key"],
        ),
        sa.ForeignKeyConstraint(
            ["mind_key"],
            ["minds.key"],
        ),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("verdicts_feed", "verdicts", ["mind_key", "revision"], unique=False)
