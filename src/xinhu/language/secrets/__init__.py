"""Cut secrets out of a text before it is stored.

Some secrets give themselves away by their shape, such as a vendor's prefix. The others are known only by what leads
up to them ("DB_PASSWORD=", "密码是"), and there the value is judged as well, because the same words lead up to
variables, types and plain remarks. The patterns and word lists are in `data/secrets.toml`.
"""

import re
from collections.abc import Iterable, Iterator

from xinhu.language.secrets.cards import card_spans
from xinhu.language.secrets.judges import (
    JUDGED_LENGTH,
    JUDGES,
    ROW_OF_WORDS,
    Judge,
    is_stand_in,
    is_unmistakable,
    is_whole_answer,
    value_at,
)
from xinhu.language.secrets.patterns import knowledge

__all__ = ["PRIVATE", "SECRET", "asks_for_a_secret", "private_parts", "redact", "redact_answer"]

SECRET = "[secret]"
PRIVATE = "[private]"

_MAX_PASSES = 6
_LONGEST_ANSWER, _ASKING_CHARS = 200, 300
_WORD_START = re.compile(r"(?<![!-~])(?=[!-~])")

_PRIVATE_TAG = re.compile(r"<(/?)private\s*>", re.IGNORECASE)
_TAG_MENTION = re.compile(r"<private>(?:`| (?:tags?|elements?)\b| ?标签)")

_Span = tuple[int, int]


def redact(text: str, removed: list[str] | None = None) -> str:
    """Replace each secret with `[secret]` and each `<private>` span with `[private]`; leave the rest as it is.

    Takes time linear in the length of the text, and leaves its own output unchanged.
    What is cut is added to `removed`.
    """
    removed = [] if removed is None else removed
    text = _replace(text, _private_spans(text), PRIVATE, removed)
    # A cut can lay bare a secret that was glued to another, so the search runs until it finds nothing.
    for _ in range(_MAX_PASSES):
        cut = _cut_secrets(text, removed)
        if cut == text:
            return text
        text = cut
    # Only a text built for the purpose gets here. More passes would be quadratic, and it still holds secrets.
    return SECRET


def asks_for_a_secret(text: str) -> bool:
    return knowledge().asks_for_one.search(text[-_ASKING_CHARS:]) is not None


def redact_answer(text: str, removed: list[str]) -> str:
    """Cut what is a secret only if the text answers one that `asks_for_a_secret`."""
    if len(text) > _LONGEST_ANSWER:
        return text
    whole = _led_spans(text, knowledge().around_an_answer, is_whole_answer)
    return _replace(text, sorted([*whole, *_led_spans(text, _WORD_START, is_unmistakable)]), SECRET, removed)


def _replace(text: str, spans: Iterable[_Span], mark: str, removed: list[str]) -> str:
    """Put one mark in place of each run of overlapping spans, which come in order."""
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += text[position:start], mark
            removed.append(_PRIVATE_TAG.sub("", text[start:end]))
        position = max(position, end)
    return "".join(pieces) + text[position:]


def private_parts(text: str) -> list[str]:
    return [_PRIVATE_TAG.sub(" ", text[start:end]) for start, end in _private_spans(text)]


def _private_spans(text: str) -> Iterator[_Span]:
    depth = start = 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            if not depth:
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth and not _TAG_MENTION.match(text, start):
        yield start, len(text)


def _cut_secrets(text: str, removed: list[str]) -> str:
    known = knowledge()
    lowered = text.lower()
    cues = {cue for cue in known.cues if cue in lowered}
    rules = [rule for rule in known.rules if not cues.isdisjoint(rule.cues)] if cues else []
    # Shapes go first: they know where a key ends, and a lead would take a commit that is glued to it as well.
    shaped = [span for rule in rules if not rule.judge for span in _shaped_spans(text, rule.pattern)]
    text = _replace(text, sorted([*shaped, *_vendor_spans(text), *card_spans(text)]), SECRET, removed)
    led = [span for rule in rules if rule.judge for span in _led_spans(text, rule.pattern, JUDGES[rule.judge])]
    return _replace(text, sorted(led), SECRET, removed)


def _vendor_spans(text: str) -> Iterator[_Span]:
    known = knowledge()
    for key in known.vendor_key.finditer(text):
        start = key[0][:JUDGED_LENGTH]
        if not (ROW_OF_WORDS.fullmatch(start) or known.placeholder.match(start)):
            yield key.span()


def _shaped_spans(text: str, shape: re.Pattern[str]) -> Iterator[_Span]:
    group = shape.groupindex.get("secret", 0)
    for found in shape.finditer(text):
        if not group or not is_stand_in(found[group][:JUDGED_LENGTH]):
            yield found.span(group)


def _led_spans(text: str, lead: re.Pattern[str], judge: Judge) -> Iterator[_Span]:
    position = 0
    while position < len(text) and (found := lead.search(text, position)):
        start = found.end()
        # A lead that only looks ahead is empty.
        position = max(start, found.start() + 1)
        value = value_at(text, start, start + JUDGED_LENGTH)
        if value and not is_stand_in(value.text) and judge(found, value):
            whole = value_at(text, start, len(text)) or value
            yield whole.start, whole.end
            position = max(position, whole.end)
