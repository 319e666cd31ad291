"""Putting memories into words for a model, so that stored text stays text."""

import json
import re
from datetime import tzinfo
from typing import Any

from xinhu.language.wordlists import load
from xinhu.memory.intake import FRAME_TAG
from xinhu.values import Hit, Language, Memory

# Our own tag, a host's, or any closing tag or chat-template token, which could end a frame that the host adds.
_FRAMING = re.compile(r"<(?=\s*/|\s*xinhu|\s*system|[|｜])", re.IGNORECASE)


def phrases(language: Language) -> dict[str, Any]:
    table: dict[str, Any] = load("wording")[language]
    return table


def one_line(text: str, limit: int) -> str:
    line = _FRAMING.sub("‹", " ".join(text.split()))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def quotation(hit: Hit | Memory, language: Language, zone: tzinfo | None, limit: int) -> str:
    words = phrases(language)
    if hit.kind != "message":
        who = words[f"by_{hit.author}"].format(kind=words["kinds"][hit.kind])
    elif hit.speaker:
        who = f"{quoted(hit.speaker, 40)} ({words[hit.role or 'user']})"
    else:
        who = words[hit.role or "user"]
    return f"- {hit.at.astimezone(zone):%Y-%m-%d} {who} [{hit.id}]: {quoted(hit.text, limit)}"


def frame(lines: list[str]) -> str:
    return "\n".join([f"<{FRAME_TAG}>", *lines, f"</{FRAME_TAG}>"]) if lines else ""


def quoted(text: str, limit: int) -> str:
    return json.dumps(one_line(text, limit), ensure_ascii=False)
