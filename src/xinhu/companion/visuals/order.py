"""What a painter is asked for."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from xinhu.errors import InputError
from xinhu.language.wordlists import load
from xinhu.settings import VisualsSettings
from xinhu.values import Emotion

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5


@dataclass(frozen=True, slots=True)
class Order:
    emotion: Emotion
    wish: str
    settings: VisualsSettings

    @property
    def prompt(self) -> str:
        words = load("companion")["prompts"]
        return ", ".join(filter(None, [self.settings.character, words[self.emotion], self.wish, words["style"]]))

    def polls(self) -> Iterator[None]:
        """Ever more slowly, until the time is up."""
        deadline, pause = time.monotonic() + self.settings.timeout_seconds, _FIRST_PAUSE
        while time.monotonic() < deadline:
            yield
            time.sleep(min(pause, max(deadline - time.monotonic(), 0)))
            pause = min(2 * pause, _LONGEST_PAUSE)

    def too_late(self) -> InputError:
        return InputError(f"The job was not done within {self.settings.timeout_seconds:g} seconds.")
