"""Append-only schema migrations."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection

from xinhu.errors import StoreError

# Alembic keeps the running migration in its modules' globals.
_ONE_AT_A_TIME = threading.Lock()


def configuration(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def is_known(revision: str) -> bool:
    return any(script.revision == revision for script in ScriptDirectory.from_config(configuration()).walk_revisions())


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Bring the schema up to date inside the caller's transaction."""
    try:
        with _ONE_AT_A_TIME:
            command.upgrade(configuration(connection), revision)
    except CommandError as error:
        raise StoreError(f"This home was written by a newer Xinhu ({error}). Upgrade Xinhu to open it.") from error
