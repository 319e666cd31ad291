"""A character card's content, in any of its versions, as version 3 has it."""

import re
from typing import Any

from xinhu.errors import InputError
from xinhu.language.passages import sentences
from xinhu.language.script import language_of, storable
from xinhu.language.wordlists import load

Data = dict[str, Any]
_TEXTS = (
    "name",
    "description",
    "personality",
    "scenario",
    "first_mes",
    "mes_example",
    "system_prompt",
    "post_history_instructions",
)
_PYGMALION = {
    "char_name": "name",
    "char_persona": "description",
    "char_greeting": "first_mes",
    "example_dialogue": "mes_example",
    "world_scenario": "scenario",
}
_WORLD_INFO = {"key": "keys", "keysecondary": "secondary_keys", "order": "insertion_order"}
_VOICE_CHARS = 400


def data_of(card: object, fallback_name: str) -> Data:
    """Keys that mean nothing here are kept, so that an export loses none."""
    if not isinstance(card, dict):
        raise InputError("This is not a character card: it holds no JSON object.")
    data = dict(card["data"] if isinstance(card.get("data"), dict) else card)
    data = {_PYGMALION.get(key, key): value for key, value in data.items()}
    if "entries" in data and "character_book" not in data:
        data = {"name": data.get("name"), "character_book": data}
    texts = {name: storable(value) if isinstance(value := data.get(name), str) else "" for name in _TEXTS}
    book = _book(data.get("character_book"))
    tells_of_someone = (texts["description"] and not data.keys().isdisjoint(_TEXTS[2:])) or any(
        texts[name] for name in _TEXTS[2:]
    )
    if not (tells_of_someone or (book and book["entries"])):
        raise InputError("This is not a character card: it describes no character, and has no lorebook.")
    data |= texts | {"name": " ".join(texts["name"].split()) or fallback_name}
    return {key: value for key, value in (data | {"character_book": book}).items() if value is not None}


def card_of(data: Data) -> Data:
    required = {"creator_notes": "", "creator": "", "character_version": "", "tags": [], "extensions": {}}
    lists: Data = {"alternate_greetings": [], "group_only_greetings": []}
    return {"spec": "chara_card_v3", "spec_version": "3.0", "data": required | lists | data}


def called(data: Data) -> str:
    nickname = data.get("nickname")
    return nickname if isinstance(nickname, str) and nickname.strip() else str(data["name"])


def foundation_of(data: Data) -> str:
    """What goes into a prompt, the most telling first, since a long card is cut. The creator's notes never do."""
    description, _, examples = re.sub(r"(?i)<start>", "<START>", data["description"]).partition("<START>")
    if not any(data[name].strip() for name in _TEXTS[1:]):
        return ""
    words = load("personas")[language_of(" ".join(data[name] for name in _TEXTS[1:5]))]
    parts = (
        words["you_are"],
        description,
        data["personality"] and words["personality"] + data["personality"],
        data["scenario"] and words["scenario"] + data["scenario"],
        data["system_prompt"],
        data["post_history_instructions"],
        data["first_mes"] and words["voice"] + _opening(data["first_mes"]),
        (examples or data["mes_example"])
        and words["examples"] + re.sub(r"(?i)<start>", "", examples + data["mes_example"]),
    )
    return "\n\n".join(part.strip() for part in parts if part.strip()).replace("\r\n", "\n")


def _opening(text: str) -> str:
    """Whole sentences, if any fits."""
    return text[: max((end for _, end in sentences(text) if end <= _VOICE_CHARS), default=_VOICE_CHARS)]


def _book(book: object) -> Data | None:
    """A lorebook, also from stand-alone World Info, which has its entries in a map and under other names."""
    entries = book.get("entries") if isinstance(book, dict) else None
    if not isinstance(book, dict) or not isinstance(entries, dict | list):
        return None
    listed = entries.values() if isinstance(entries, dict) else entries
    renamed = (
        {_WORLD_INFO.get(key, key): value for key, value in entry.items()}
        for entry in listed
        if isinstance(entry, dict)
    )
    whole = [{"keys": [], "extensions": {}, "enabled": not entry.get("disable")} | entry for entry in renamed]
    return {"extensions": {}} | book | {"entries": [entry for entry in whole if isinstance(entry.get("content"), str)]}
