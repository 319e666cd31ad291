"""Putting memories into words for a model, so that stored text stays text."""

import json
import re
from datetime import tzinfo
from typing import Any, get_args

from xinhu.language.lines import shortened
from xinhu.language.passages import sentences
from xinhu.language.wordlists import load
from xinhu.memory.intake import FRAME_TAG
from xinhu.store.records import Record
from xinhu.values import STANDING_KINDS, Hit, Language, Memory

_RULE_CHARS = 600
# Our own tag, a host's, or any closing tag or chat-template token, which could end a frame that the host adds.
_FRAMING = re.compile(r"<(?=\s*/|\s*xinhu|\s*system|[|｜])", re.IGNORECASE)


def phrases(language: Language) -> dict[str, Any]:
    table: dict[str, Any] = load("wording")[language]
    return table


def one_line(text: str, limit: int) -> str:
    return shortened(_FRAMING.sub("‹", text), limit)


def quotation(hit: Hit | Memory, language: Language, zone: tzinfo | None, limit: int) -> str:
    words, details = phrases(language), hit.details
    if hit.kind != "message":
        who = words["in_own_words" if hit.role == "user" else f"by_{hit.author}"].format(kind=words["kinds"][hit.kind])
    elif hit.speaker:
        who = f"{quoted(hit.speaker, 40)} ({words[hit.role or 'user']})"
    else:
        who = words[hit.role or "user"]
    titled = f"{details.title}: {hit.text}" if details.title and hit.author != "sleep" else hit.text
    said = quoted(f"{titled} ({details.why})" if details.why else titled, limit)
    return f"- {hit.at.astimezone(zone):%Y-%m-%d} {who} [{hit.id}]{marks(hit, language, zone)}: {said}"


def rule_line(record: Record, limit: int = _RULE_CHARS) -> str:
    title = f"{record.extra.title}: " if record.extra.title else ""
    return f"{one_line(title + record.text, limit)} [{record.id}]"


def marks(hit: Hit | Memory, language: Language, zone: tzinfo | None = None) -> str:
    """What a reader must know before relying on it."""
    words, details = phrases(language)["marks"], hit.details
    says_more = hit.superseded_by and hit.kind == "message" and len(list(sentences(hit.text.strip()))) > 1
    found = (
        hit.superseded_by and words["partly superseded" if says_more else "superseded"].format(id=hit.superseded_by),
        hit.disputed_by and words["disputed"].format(id=hit.disputed_by),
        hit.author == "import" and hit.kind in STANDING_KINDS and words["imported"],
        details.doubted and words["doubted"],
        details.due and words["due"].format(due=details.due.astimezone(zone)).removesuffix(" 00:00"),
        details.outcome and words[details.outcome],
    )
    return "".join(f" ({mark})" for mark in found if mark)


def frame(lines: list[str]) -> str:
    return "\n".join([f"<{FRAME_TAG}>", *lines, f"</{FRAME_TAG}>"]) if lines else ""


def quoted(text: str, limit: int) -> str:
    return json.dumps(one_line(text, limit), ensure_ascii=False)


def without_guide(stable: str) -> str:
    """For a host that captures nothing, and has a guide of its own."""
    for language in get_args(Language):
        stable = stable.removeprefix(phrases(language)["guide"])
    return stable.strip()
