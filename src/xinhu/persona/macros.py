"""A character card's macros. None is left over, and a choice by chance is the same each time, for the prompt cache."""

import re
from zlib import crc32

_INNERMOST = re.compile(r"\{\{([^{}]*)\}\}")
_TAGS = re.compile(r"<(bot|char|user)>", re.IGNORECASE)
_DEEPEST, _NAME_CHARS = 8, 100


def resolve(text: str, character: str, user: str) -> str:
    # A name that is long, or holds macros itself, would multiply the text.
    character, user = (re.sub("[{}]", "", name[:_NAME_CHARS]) for name in (character, user))
    names = {"char": character, "bot": character, "user": user, "newline": "\n"}

    def value(macro: re.Match[str]) -> str:
        name, _, argument = (part.strip() for part in macro[1].partition(":"))
        name, argument, luck = name.lower(), argument.removeprefix(":"), crc32(macro[0].encode())
        if name in ("random", "pick"):
            choices = re.split(r"::|(?<!\\),", argument)
            return choices[luck % len(choices)].replace("\\,", ",").strip()
        if name == "roll" and (sides := re.fullmatch(r"\d{0,3}?d?([1-9]\d{0,5})", argument)):
            return str(1 + luck % int(sides[1]))
        return argument[::-1] if name == "reverse" else names.get(name, "")

    text = _TAGS.sub(lambda tag: names[tag[1].lower()], text)
    for _ in range(_DEEPEST):
        text = _INNERMOST.sub(value, text)
    return re.sub(r"\}{2,}", "}", re.sub(r"\{{2,}", "{", text))
