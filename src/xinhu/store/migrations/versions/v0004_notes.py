"""What each turn's note cost, and what it held beside memories."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "notes",
        sa.Column("key", sa.Integer(), primary_key=True),
        sa.Column("session_key", sa.Integer(), sa.ForeignKey("sessions.key"), nullable=False, index=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("chars", sa.Integer(), nullable=False),
        sa.Column("tone", sa.Text()),
        sa.Column("lore", sa.Integer(), nullable=False),
        sa.Column("revoked", sa.Integer(), nullable=False),
    )
