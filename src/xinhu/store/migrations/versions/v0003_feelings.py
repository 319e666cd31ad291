"""The trace of feeling, each memory's colour, and the tone and lore that a session has been told."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("memories", sa.Column("valence", sa.Float()))
    op.add_column("memories", sa.Column("emotion", sa.Text()))
    op.add_column("sessions", sa.Column("tone", sa.Text()))
    op.add_column("sessions", sa.Column("lore", sa.JSON(none_as_null=True)))
    op.create_table(
        "feelings",
        sa.Column("key", sa.Integer(), primary_key=True),
        sa.Column("mind_key", sa.Integer(), sa.ForeignKey("minds.key"), nullable=False),
        sa.Column("heart", sa.Integer(), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("memory_key", sa.Integer(), sa.ForeignKey("memories.key")),
        sa.Column("session", sa.Text()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.JSON(), nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
    )
    op.create_index("feelings_of_a_heart", "feelings", ["mind_key", "heart", "key"])
    op.create_index("feelings_in_time", "feelings", ["mind_key", "at"])
