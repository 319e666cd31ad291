"""Driving a dsh-pet: passing on what there is to say, and answering its menu."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from xinhu.companion.dsh_pet import DshPet, UnreachableError
from xinhu.companion.expression import words_in
from xinhu.settings import SettingsFile
from xinhu.values.temper import CAUSES, Hints

# A pet may load after Xinhu's bundle. After these waits, only a new DSH is worth another look.
_PROBE_WAITS = 2, 10, 60
_PROBE_SECONDS, _POLL_SECONDS, _MENU_SECONDS = 60, 1.5, 300
_WORTH_A_LINE, _BETWEEN_LINES = 0.25, 20


class Brain(Protocol):
    def hints(self, *, speaks: bool) -> Hints: ...

    def is_quiet(self) -> bool: ...

    def keep_remark(self) -> None: ...

    def choose(self, item: str) -> None:
        """Do what an item of the menu says."""

    def address_of(self, asset: str) -> str | None: ...


@dataclass
class _Contact:
    """All that is known of one pet, from when it is found until it stops answering."""

    url: str
    pet: DshPet
    owner: str | None = None
    offered_at: float = -math.inf
    cue: float | None = None
    line: str = ""
    said_at: float = -math.inf


class Bridge:
    def __init__(self, settings_file: SettingsFile, brain: Brain, clock: Callable[[], float] = time.monotonic) -> None:
        self._settings_file, self._brain, self._clock = settings_file, brain, clock
        self._contact: _Contact | None = None
        self._host_url, self._misses, self._is_refused = "", 0, False

    @property
    def status(self) -> str:
        if (contact := self._contact) is None:
            return "refusing" if self._is_refused else "absent"
        return "too old" if "/broadcast" in contact.pet.missing else "found"

    def look_at(self, host_url: str) -> None:
        self._host_url, self._misses = host_url, 0

    def step(self) -> float | None:
        """The seconds until the next, or None while there is no pet."""
        settings = self._settings_file.current.pet
        url = "" if settings.enabled == "off" else settings.url or self._host_url
        if self._contact and self._contact.url != url:
            self.leave()
        if url and self._contact is None:
            self._probe(url)
        if self._contact is None:
            return self._next_probe() if url else None
        started = self._clock()
        try:
            self._pass_on(self._contact)
            if self._answer_menu(self._contact):
                return 0
        except UnreachableError:
            self.leave()
        return max(_POLL_SECONDS - (self._clock() - started), 0.05)

    def withdraw(self) -> None:
        """Take the menu down, as nothing will answer it."""
        if (contact := self._contact) and contact.owner:
            contact.pet.withdraw_menu(contact.owner)

    def leave(self) -> None:
        self.withdraw()
        if self._contact:
            self._contact.pet.close()
        self._contact = None

    def _probe(self, url: str) -> None:
        settings = self._settings_file.current.pet
        pet = DshPet(url, settings.name, os.environ.get(settings.key_variable, "").strip())
        if pet.is_there():
            self._contact, self._misses = _Contact(url, pet), 0
        else:
            # DSH itself asks a stranger to sign in, which says nothing of a pet.
            self._is_refused = pet.wants_token and bool(settings.url)
            pet.close()

    def _next_probe(self) -> float | None:
        self._misses += 1
        if self._misses <= len(_PROBE_WAITS):
            return _PROBE_WAITS[self._misses - 1]
        return _PROBE_SECONDS if self._settings_file.current.pet.url else None

    def _pass_on(self, contact: _Contact) -> None:
        # A pet that cannot speak must not use up a reminder, or have its actions counted as ignored.
        if "/broadcast" in contact.pet.missing:
            return
        speaks = self._settings_file.current.pet.speaks
        hints = self._brain.hints(speaks=speaks)
        if hints.cue is not None:
            is_news = hints.cue != contact.cue and (speaks or hints.reason not in ("urge", *CAUSES))
        else:
            is_news = speaks and hints.line != contact.line and hints.intensity >= _WORTH_A_LINE
            is_news = is_news and self._clock() - contact.said_at >= _BETWEEN_LINES and not self._brain.is_quiet()
        if not is_news:
            return
        if contact.pet.say(hints.line, hints.animation, hints.asset and self._brain.address_of(hints.asset)):
            contact.cue, contact.line, contact.said_at = hints.cue, hints.feeling_line, self._clock()
        elif not self._brain.is_quiet():
            self._brain.keep_remark()

    def _answer_menu(self, contact: _Contact) -> bool:
        """Whether anything was clicked."""
        settings = self._settings_file.current
        words = words_in(settings.language)
        owner = words["owner"] if settings.pet.menu else None
        if contact.owner not in (None, owner):
            self.withdraw()
            contact.owner, contact.offered_at = None, -math.inf
        items = {label: item for item, label in words["menu"].items() if item != "panel" or settings.dashboard}
        if owner and self._clock() - contact.offered_at >= _MENU_SECONDS:
            contact.owner = owner if contact.pet.offer_menu(owner, list(items)) else None
            contact.offered_at = self._clock()
        if contact.owner is None:
            return False
        clicks = contact.pet.clicks(contact.owner, _POLL_SECONDS)
        if clicks is None and "/menu/events" not in contact.pet.missing:
            contact.offered_at = -math.inf
        for label in clicks or ():
            if label in items:
                self._brain.choose(items[label])
        return bool(clicks)
