"""Secrets that this process has cut, so that it can cut their repetitions too.

"I'll use Hunt3r2 to connect" shows no sign of holding a password. They are kept in memory only, never on disk.
"""

import re
import threading
from collections import OrderedDict

from xinhu.language.concepts import concepts_of
from xinhu.language.secrets import PRIVATE, SECRET, private_parts

_SESSIONS_KEPT = 256
_SECRETS_KEPT = 64
_SHORTEST, _LONGEST = 4, 2000
_CARD = re.compile(r"\d{4}[\d -]{8,20}")
_CODE_PARTS = re.compile(r"[!-~]+")


class Confided:
    def __init__(self) -> None:
        self._by_session: OrderedDict[str, dict[str, None]] = OrderedDict()
        self._private_words: dict[str, re.Pattern[str]] = {}
        self._lock = threading.Lock()

    def begin_turn(self, session: str, message: str) -> None:
        """A reply seldom repeats a private passage whole, so until the next turn its uncommon words are cut."""
        private = private_parts(message)
        words = sorted(concepts_of(" ".join(private)), key=len, reverse=True) if private else []
        with self._lock:
            self._private_words.pop(session, None)
            if words:
                self._private_words[session] = re.compile(
                    rf"(?<![a-z\[])(?:{'|'.join(map(re.escape, words))})(?![a-z])", re.IGNORECASE
                )
            if len(self._private_words) > _SESSIONS_KEPT:
                del self._private_words[next(iter(self._private_words))]

    def veil(self, session: str, reply: str) -> str:
        return words.sub(PRIVATE, reply) if (words := self._private_words.get(session)) else reply

    def scrub(self, session: str | None, text: str, just_cut: list[str]) -> str:
        """Learn what was `just_cut` from the text, and cut whatever the session has confided from what is left."""
        with self._lock:
            known = self._by_session.pop(session, {}) if session else {}
            for secret in just_cut[-_SECRETS_KEPT:]:
                codes = [word.strip(".,;:!?\"'()") for word in _CODE_PARTS.findall(secret[:_LONGEST])]
                if _CARD.fullmatch(secret):
                    # Its groups of four are also years and ports.
                    codes = [re.sub("[ -]", "", secret)]
                parts = [secret.strip(), *(code for code in codes if any(map(str.isdigit, code)))]
                known |= dict.fromkeys(part for part in parts if _is_telling(part))
            secrets = list(known)[-_SECRETS_KEPT:]
            if session and secrets:
                self._by_session[session] = dict.fromkeys(secrets)
            if len(self._by_session) > _SESSIONS_KEPT:
                self._by_session.popitem(last=False)
        for secret in sorted(secrets, key=len, reverse=True):
            if secret in text:
                text = re.sub(rf"(?<![A-Za-z0-9\[]){re.escape(secret)}(?![A-Za-z0-9])", SECRET, text)
        return text


def _is_telling(part: str) -> bool:
    """A password such as "postgres" or "admin" is also a word, which the rest of the session needs."""
    is_word = part.isascii() and part.isalpha() and (part.islower() or part.istitle() or part.isupper())
    return _SHORTEST <= len(part) <= _LONGEST and not is_word
