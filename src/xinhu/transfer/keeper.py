"""The home's copies of its database, which are the mirror and the backups: when each is tended, and erasing in them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import func, select
from tzlocal import get_localzone

from xinhu.errors import StoreError
from xinhu.settings import SettingsFile
from xinhu.store.database import Database
from xinhu.store.tables import minds
from xinhu.transfer.backups import Backups
from xinhu.transfer.mirror import Mirror

# Between two passes over the mirror, a busy service rests this long, or this many times as long as the last took.
_REST_SECONDS, _REST_FACTOR, _LONGEST_REST = 1, 100, 60
# The first turn after a start should not share the processor with a backup.
_QUIET_START_SECONDS = 5
_RETRY_SECONDS, _MANY_PAGES = 3600, 2000


class Keeper:
    """It goes by the machine's clock, whatever clock a mind was given."""

    def __init__(self, home: Path, database: Database, settings_file: SettingsFile) -> None:
        self.backups, self.mirror = Backups(home, database), Mirror(home, database)
        self.problems: list[str] = []
        """What the last pass over the mirror could not do."""
        self._database, self._settings_file = database, settings_file
        self._mirrored = -1
        self._rested_at, self._settled_at = 0.0, time.monotonic() + _QUIET_START_SECONDS

    def tend_mirror(self) -> int:
        """How many edits were taken back. Memory works without the mirror, so a failure only becomes a problem."""
        started, taken = time.monotonic(), 0
        try:
            revisions = self._revisions()
            taken, self.problems = self.mirror.sync(self._settings_file.current, _now())
            self._mirrored = revisions
        except StoreError as error:
            self.problems = [f"The mirror is behind. {error}"]
        rest = min(_LONGEST_REST, max(_REST_SECONDS, _REST_FACTOR * (time.monotonic() - started)))
        self._rested_at = time.monotonic() + rest
        return taken

    def tend_mirror_in_passing(self) -> None:
        """A pass looks at every file, so a large mirror gets none until it has rested from the last."""
        if self.mirror.pages < _MANY_PAGES or not self.seconds_of_rest():
            self.tend_mirror()

    def catch_mirror_up(self) -> None:
        """`tend_mirror`, if anything has been written since."""
        with suppress(StoreError):
            if self._revisions() != self._mirrored:
                self.tend_mirror()

    def _revisions(self) -> int:
        with self._database.read() as connection:
            return int(connection.scalar(select(func.sum(minds.c.revision))) or 0)

    def seconds_of_rest(self) -> float:
        return max(0, self._rested_at - time.monotonic())

    def back_up(self) -> None:
        self.backups.keep_daily(_now(), self._settings_file.current.backup_days)

    def back_up_when_due(self) -> float:
        """The seconds until the next is due."""
        if (wait := self._settled_at - time.monotonic()) > 0:
            return wait
        try:
            self.back_up()
        except StoreError:
            self._settled_at = time.monotonic() + _RETRY_SECONDS
            raise
        now = _now()
        return ((now + timedelta(1)).replace(hour=0, minute=1) - now).total_seconds()

    def scrub(self, texts: Sequence[str]) -> None:
        try:
            self.backups.scrub(texts)
        finally:
            self.mirror.sync(self._settings_file.current, _now(), erasing=True)

    def out_of_reach(self) -> list[str]:
        return self.backups.out_of_reach()


def _now() -> datetime:
    return datetime.now(get_localzone())
