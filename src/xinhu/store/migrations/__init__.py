"""Append-only schema migrations."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from xinhu.errors import StoreError


def configuration(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(connection: Connection) -> None:
    """Bring the schema up to date inside the caller's transaction."""
    try:
        command.upgrade(configuration(connection), "head")
    except CommandError as error:
        raise StoreError(f"This home was written by a newer Xinhu ({error}). Upgrade Xinhu to open it.") from error
