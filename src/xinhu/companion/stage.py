"""What one mind is showing, and when it acts unprompted. It moves only when something looks at it."""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from random import Random

from xinhu.companion import actions
from xinhu.companion.actions import Action
from xinhu.errors import TooOftenError
from xinhu.store import records
from xinhu.store.database import Database
from xinhu.values.temper import Feeling, Interaction, Reason

MOST_A_MINUTE = 30
_URGENT, _BETWEEN_URGES, _FULL_SILENCE = 0.55, 90, 300
_ANSWER_SECONDS = 120
_SHOWN_SECONDS, _REMARK_SECONDS, _HABIT_SECONDS, _BEAT_SECONDS = 10, 60, 600, 30


@dataclass(frozen=True, slots=True)
class Cue:
    """Something to perform once. `at` is in Unix seconds."""

    at: float
    reason: Reason
    line: str
    asset: str | None = None
    quotes: str | None = None
    """The id of the memory whose words are in the line."""


def urgency(feeling: Feeling, silent_seconds: float, chance: float) -> float:
    silence = min(silent_seconds / _FULL_SILENCE, 1)
    return 0.45 * feeling.intensity + 0.25 * silence + 0.4 * (feeling.modulators["DA"] - 0.5) + 0.1 * chance


@dataclass
class Stage:
    database: Database
    random: Random = field(default_factory=Random)
    lock: threading.RLock = field(default_factory=threading.RLock)
    _cue: Cue | None = None
    _shown_until: float = -math.inf
    _awaiting: tuple[float, Action] | None = None
    _urged_at: float = -math.inf
    _beat_at: float = -math.inf
    _interactions: deque[tuple[float, Interaction]] = field(default_factory=deque)

    def cue(self, now: datetime) -> Cue | None:
        if (cue := self._cue) is None or not cue.at <= now.timestamp() < self._shown_until:
            return None
        if cue.quotes:
            with self.database.read() as connection:
                record = records.find(connection, cue.quotes)
            return cue if record and record.is_current else None
        return cue

    def show(self, cue: Cue) -> None:
        self._cue, self._shown_until = cue, cue.at + (_REMARK_SECONDS if cue.quotes else _SHOWN_SECONDS)

    def prolong(self, now: datetime) -> None:
        """A remark is made only once, so it waits for a pet that could not say it."""
        if (cue := self.cue(now)) and cue.quotes:
            self._shown_until = now.timestamp() + _REMARK_SECONDS

    def beats(self, now: datetime) -> bool:
        """True once in each beat."""
        if is_time := abs(now.timestamp() - self._beat_at) >= _BEAT_SECONDS:
            self._beat_at = now.timestamp()
        return is_time

    def urge(self, feeling: Feeling, known: Callable[[], list[Action]], now: datetime) -> Action | None:
        moment = now.timestamp()
        silent = abs(moment - self._cue.at) if self._cue else math.inf
        if self._awaiting or self.cue(now) or abs(moment - self._urged_at) < _BETWEEN_URGES:
            return None
        if urgency(feeling, silent, self.random.random()) <= _URGENT:
            return None
        if action := actions.choose(known(), feeling.emotion, self.random):
            self._urged_at, self._awaiting = moment, (moment, action)
        return action

    def give_up_waiting(self, now: datetime) -> None:
        if self._awaiting and abs(now.timestamp() - self._awaiting[0]) > _ANSWER_SECONDS:
            (_, action), self._awaiting = self._awaiting, None
            actions.learn(self.database, action, answered=False)

    def admit(self, interaction: Interaction, now: datetime) -> int:
        """Count one more, and return how many of its kind came shortly before it."""
        moment, recent = now.timestamp(), self._interactions
        while recent and abs(moment - recent[0][0]) >= _HABIT_SECONDS:
            recent.popleft()
        if sum(moment - at < 60 for at, _ in recent) >= MOST_A_MINUTE:
            raise TooOftenError(f"At most {MOST_A_MINUTE} interactions count in a minute.")
        recent.append((moment, interaction))
        return sum(kind == interaction for _, kind in recent) - 1

    def reward(self, interaction: Interaction, shown: Action, now: datetime) -> None:
        """A scolding is no reward. Kindness toward a feeling whose own action has retired brings that back."""
        self.give_up_waiting(now)
        if self._awaiting:
            (_, action), self._awaiting = self._awaiting, None
            actions.learn(self.database, action, answered=interaction != "scold")
        elif shown.is_retired and interaction != "scold":
            actions.learn(self.database, shown, answered=True)
