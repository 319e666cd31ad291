"""What a pet can do unprompted, and how well each has gone down. They are the home's, whichever mind is shown."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from random import Random

from sqlalchemy import Connection

from xinhu.companion.expression import LOOKS
from xinhu.store import marks
from xinhu.store.database import Database
from xinhu.values import Emotion

ANSWERED, IGNORED = 0.12, -0.08
_LEAST = 0.05
_MARK = "pet actions"


@dataclass(frozen=True, slots=True)
class Action:
    """An emotion's own line and animation, with the emotion for its id; or those with an asset, named by its file."""

    id: str
    emotion: Emotion
    origin: str = "built in"
    weight: float = 0.5
    answered: int = 0
    ignored: int = 0
    file: str | None = None

    @property
    def is_retired(self) -> bool:
        return self.weight <= _LEAST


def load(connection: Connection, assets: Iterable[Action]) -> list[Action]:
    """The files say which assets there are, so a restore leaves them alone."""
    learnt = _learnt(connection)
    return [learnt.get(action.id, action) for action in (*(Action(name, name) for name in LOOKS), *assets)]


def choose(actions: Iterable[Action], emotion: Emotion, random: Random) -> Action | None:
    fitting = [action for action in actions if action.emotion == emotion and not action.is_retired]
    return random.choices(fitting, [action.weight for action in fitting])[0] if fitting else None


def learn(database: Database, action: Action, *, answered: bool) -> None:
    with database.write() as connection:
        action = (learnt := _learnt(connection)).get(action.id, action)
        learnt[action.id] = replace(
            action,
            weight=round(min(max(action.weight + (ANSWERED if answered else IGNORED), _LEAST), 1), 2),
            answered=action.answered + answered,
            ignored=action.ignored + (not answered),
        )
        marks.put(connection, _MARK, json.dumps(list(map(asdict, learnt.values()))))


def _learnt(connection: Connection) -> dict[str, Action]:
    return marks.parsed(connection, _MARK, lambda text: {each["id"]: Action(**each) for each in json.loads(text)}, {})
