"""Cutting a text into the runs of adjacent words that could hold a date."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import groupby

from xinhu.language.dates import lexicon
from xinhu.language.dates.lexicon import Sense
from xinhu.language.wordlists import load

# Where it starts and ends in the text, and what it can stand for.
Token = tuple[int, int, list[Sense]]

_DIGITS = r"""
  (?: [0-9]{4} (?P<mark>[-/.]) [0-9]{1,2} (?P=mark) [0-9]{1,2} (?![0-9]|\.[0-9])
    | (?: [0-9]{1,2} [-/.] [0-9]{1,2} [-/.] (?:19|20)[0-9]{2} | [0-9]{1,2} / [0-9]{1,2} (?:/[0-9]{2})?
        | (?:19|20)[0-9]{2} [-/] (?:0[1-9]|1[0-2]) (?!-[0-9]) | (?:0?[1-9]|1[0-2]) [-/] (?:19|20)[0-9]{2}
        | [0-9]{1,2} (?:st|nd|rd|th) | (?:19|20)[0-9]0 '?s | [0-9]{1,4}
      ) (?![0-9a-z_]|[.:/][0-9]) )
"""
_HAN_NUMBER = """
  [〇零一二三四五六七八九]{4}(?=年) | [〇零一二九][〇零一二三四五六七八九](?=年) | (?<=[周期拜])[一二三四五六]
  | [二三四五六七八九]?十[一二三四五六七八九]? | 廿[一二三四五六七八九]? | [一二两三四五六七八九]
"""
# The grammar spells these out, but they must not be cut off the front of a longer number.
_NUMERAL_LITERALS = ("一", "两")
# Whole identifiers and dotted numbers are consumed, so that no date is read out of their middle.
_ANY_WORD = "[a-z_][a-z0-9_]*(?:\\.[0-9]+)* | [0-9][a-z0-9_]*(?:[.:/][0-9]+)* | [-,/~]"
_LETTERS_ONLY = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256))
_DATE_IN_DIGITS = re.compile("[0-9](?:[0-9]{3}|/[0-9]|st|nd|rd|th)")


def lower(text: str) -> str:
    """Lower case at the same offsets: İ is the one letter that would grow."""
    return text.replace("İ", "I").lower()


def _any_of(words: Iterable[str]) -> str:
    """An alternation that prefers longer words, grouped by first letter so that few branches are tried."""
    groups = groupby(sorted(words, key=lambda word: (word[0], -len(word))), key=lambda word: word[0])
    return "|".join(f"{re.escape(head)}(?:{'|'.join(re.escape(w[1:]) for w in group)})" for head, group in groups)


class Tokenizer:
    def __init__(self, literals: Iterable[str]) -> None:
        self._nouns = lexicon.nouns()
        self._senses = {word: list(senses) for word, senses in self._nouns.items()}
        for word, sense in [*lexicon.modifiers(), *((word, (f"'{word}", None)) for word in literals)]:
            self._senses.setdefault(word, []).append(sense)
        for word in _NUMERAL_LITERALS:
            self._senses[word] += lexicon.number_senses(word)
        self._latin_cues = _cues_of([_latin_words(word) for word in self._nouns if word.isascii()])
        self._han_nouns = [word for word in self._nouns if not word.isascii()]
        self._decoys: dict[str, str] = load("dates")["decoys"]

    def runs(self, text: str) -> Iterator[list[Token]]:
        """The runs, in lower-case `text`, that have a noun or a long number among their words."""
        run: list[Token] = []
        promising = False
        for match in self._matches(text):
            word, group = match[0], match.lastgroup
            senses = self._senses.get(word) or (group and _number_senses(word))
            if not senses or match[1]:
                continue
            start, end = match.span()
            if run and text[run[-1][1] : start] not in ("", " "):
                if promising:
                    yield run
                run, promising = [], False
            run.append((start, end, senses))
            promising = promising or word in self._nouns or (group is not None and len(word) > 2)
        if promising:
            yield run

    def _matches(self, text: str) -> Iterable[re.Match[str]]:
        cued = not self._latin_cues.isdisjoint(_latin_words(text)) or _DATE_IN_DIGITS.search(text)
        if text.isascii():
            return self._latin_token.finditer(text) if cued else ()
        if not cued and not self._han_cue.search(text):
            return ()
        stretches = (stretch.span() for stretch in self._stretch.finditer(text))
        return (match for start, end in stretches for match in self._token(text[start:end]).finditer(text, start, end))

    def _token(self, stretch: str) -> re.Pattern[str]:
        return self._latin_token if stretch.isascii() else self._mixed_token

    @cached_property
    def _han_cue(self) -> re.Pattern[str]:
        return re.compile(_any_of(self._han_nouns))

    @cached_property
    def _stretch(self) -> re.Pattern[str]:
        """Characters that tokens are made of, around one that could end a noun. The rest need not be scanned."""
        known = {char for char in "".join([*self._senses, *self._decoys.values(), _HAN_NUMBER]) if not char.isascii()}
        inside = " -~" + "".join(sorted(known))
        ending = "a-z0-9" + "".join(sorted({word[-1] for word in self._han_nouns}))
        return re.compile(f"(?<![{inside}])[{inside}]*?[{ending}][{inside}]*")

    @cached_property
    def _latin_token(self) -> re.Pattern[str]:
        return self._compile([self._decoys["en"], self._decoys["number"]], [], [_DIGITS])

    @cached_property
    def _mixed_token(self) -> re.Pattern[str]:
        han = _any_of(word for word in self._senses if not word.isascii() and word not in _NUMERAL_LITERALS)
        # 周五一 is a weekday and whatever follows, never the holiday 五一.
        words = f"(?!(?<=[周期拜])[一二三四五六])(?:{han})"
        return self._compile(self._decoys.values(), [words], [_DIGITS, _HAN_NUMBER])

    def _compile(self, decoys: Iterable[str], words: list[str], numbers: list[str]) -> re.Pattern[str]:
        phrases = _any_of(word for word in self._senses if word.isascii() and len(word) > 1 and not word.isalnum())
        branches = [f"({'|'.join(decoys)})", f"(?:{phrases})(?![a-z0-9_])", *words, f"(?P<number>{'|'.join(numbers)})"]
        return re.compile(f"(?![ ])(?:{'|'.join(branches)}|{_ANY_WORD})", re.VERBOSE)


def _latin_words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_LETTERS_ONLY).split()


def _cues_of(phrases: list[list[bytes]]) -> set[bytes]:
    """Words among which every phrase has one."""
    cues = {words[0] for words in phrases if len(words) == 1}
    return cues | {max(words, key=len) for words in phrases if cues.isdisjoint(words)}


_number_senses = lru_cache(maxsize=4096)(lexicon.number_senses)
