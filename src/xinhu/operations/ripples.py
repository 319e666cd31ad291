"""What this process has lately been asked to recall, so that an open dashboard can show it. A recall writes nothing."""

import time
from collections import deque
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from xinhu.operations.registry import Call

if TYPE_CHECKING:
    from xinhu.engine import Engine

_KEPT = 64
_recalled: WeakKeyDictionary[Engine, deque[tuple[float, str]]] = WeakKeyDictionary()


def cast(call: Call, ids: list[str]) -> None:
    _recalled.setdefault(call.engine, deque(maxlen=_KEPT)).extend([(time.time(), id) for id in ids[:_KEPT]])


def since(call: Call, moment: float) -> list[str]:
    return [id for at, id in _recalled.get(call.engine, deque()).copy() if at > moment]
