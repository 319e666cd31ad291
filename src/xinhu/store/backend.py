"""What a kind of database has to supply. All else in the store is the same for every kind."""

from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Connection, Engine

from xinhu.errors import StoreError

WAIT_SECONDS = 60


class DamagedError(StoreError):
    """The database's file is not whole."""


class Backend(Protocol):
    name: str
    """What to call the database in a message. It holds no password."""
    is_shared: bool
    """Whether other homes, on other machines, may be using it."""
    engine: Engine
    """Its connections commit each statement, until a transaction is begun."""

    def prepare(self) -> None:
        """Make ready for the first statement."""

    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction that no other writer overlaps, so keys commit in order and what it reads stays true."""

    def begin_snapshot(self, connection: Connection) -> None: ...

    def conform(self, connection: Connection) -> None:
        """Follow up the migrations, in their transaction."""

    def resume_keys(self, connection: Connection) -> None: ...

    def scrub(self) -> bool: ...

    def out_of_reach(self) -> list[str]: ...

    def damage(self) -> str | None: ...

    def is_exposed(self) -> bool: ...

    def explain(self, cause: BaseException | None) -> StoreError:
        """The driver's error, with what to do about it."""
