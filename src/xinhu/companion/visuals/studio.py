"""Taking orders for pictures, within the day's cap. What is made joins the assets."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from pathlib import Path

from xinhu.companion import assets
from xinhu.companion.visuals.order import Order
from xinhu.errors import InputError, TooOftenError, XinhuError
from xinhu.store import marks
from xinhu.store.database import Database
from xinhu.values import Emotion

Painter = Callable[[Order], bytes]
_MARK = "pictures ordered"
_LISTED = 10


@dataclass(slots=True)
class Job:
    """It has an `asset` or a `problem` once it is over."""

    emotion: Emotion
    asset: str | None = None
    problem: str | None = None


class Studio:
    def __init__(self, home: Path, database: Database) -> None:
        self._home, self._database = home, database
        self._waiting: deque[tuple[Job, Order]] = deque()
        self.jobs: deque[Job] = deque(maxlen=_LISTED)

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def take(self, order: Order, now: datetime) -> Job:
        """A job that fails counts too, since it may have been paid for."""
        if order.wish and order.settings.provider == "offline":
            raise InputError("The offline painter takes no description. `visuals.provider` chooses another.")
        with self._database.write() as connection:
            assets.require_room(self._home)
            day, _, count = (marks.get(connection, _MARK) or "").partition(" ")
            if (made := int(count) if day == str(now.date()) else 0) >= order.settings.daily_cap:
                raise TooOftenError(f"Today's {made} pictures have been ordered. `visuals.daily_cap` sets that.")
            marks.put(connection, _MARK, f"{now.date()} {made + 1}")
        self.jobs.append(job := Job(order.emotion))
        self._waiting.append((job, order))
        return job

    def step(self) -> float | None:
        """Do the oldest job."""
        if not self._waiting:
            return None
        job, order = self._waiting[0]
        try:
            paint: Painter = import_module(f"{__package__}.{order.settings.provider}").paint
            job.asset = assets.add(self._home, paint(order), order.emotion, order.settings.provider).id
        except XinhuError as error:
            job.problem = str(error)
        finally:
            job.problem = job.problem or (None if job.asset else "It failed. The details are in service.log.")
            self._waiting.popleft()
        return 0
