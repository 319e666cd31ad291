"""The MCP memory server's knowledge graph: JSON Lines of entities and relations, with no ids or times."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from xinhu.transfer.sources.neutral import Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import Label, Reading, Row, Words, opening_keys

NAME = "MCP memory"


class _Line(Row):
    type: Label
    name: str = ""
    sort: str = Field("", alias="entityType")
    observations: Words = Field([])
    subject: str = Field("", alias="from")
    relation: str = Field("", alias="relationType")
    to: str = ""


def recognises(path: Path) -> bool:
    return not opening_keys(path).isdisjoint({"entitytype", "relationtype"})


def read(path: Path, reading: Reading) -> Iterator[Item]:
    at, notes = reading.saved_at(path), []
    for line in reading.lines(_Line, path):
        if line.type == "relation" and line.subject and line.relation and line.to:
            texts = {f"{line.subject} {line.relation.replace('_', ' ')} {line.to}": ""}
        elif line.type == "entity" and line.name:
            # The name is in the text, or two people's "Likes tea" would be taken for one memory.
            texts = {f"{line.name}: {text}": line.sort for text in line.observations if text.strip()}
            texts = texts or {f"{line.name}: {line.sort}": ""}
        else:
            reading.skip(f"{path}: a line that is neither a whole entity nor a whole relation")
            continue
        notes += [Note(ref=ref_of(text), text=text, at=at, cues=[sort]) for text, sort in texts.items()]
    yield Notes(notes)
