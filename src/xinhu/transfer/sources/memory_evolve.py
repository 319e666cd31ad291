"""memory-evolve's plain files, whose entries are separated by a line that holds only `§`."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from xinhu.transfer.sources.neutral import Hashed, Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import Moment, Reading, Row, as_text, text_of
from xinhu.values import Kind

NAME = "memory-evolve"
_SEPARATOR = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_TAGS = re.compile(
    r"""(?:\[id:(?P<id>[0-9a-f]{8})\]\s*)?
    (?:\[(?=\d)(?P<day>\d{4}-\d\d-\d\d)?\s?(?P<clock>\d\d:\d\d(?::\d\d)?)?\]\s*)?
    (?:\[(?:git\s|branch:|dsh-only)[^\]]*\]\s*)*
    (?:\[summary:(?P<summary>[^\]]*)\]\s*)?""",
    re.VERBOSE,
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_PROJECT = re.compile(r"[0-9a-f]{12}")
_OPENING_CHARS = 100_000
_OF_THE_USER: dict[str, Kind] = {"MEMORY": "fact", "USER": "profile"}
_OF_A_PROJECT: dict[str, Kind] = {"MEMORY": "event", "KEY": "fact"}


class _Dated(Row):
    at: Moment


def recognises(path: Path) -> bool:
    """Many programs have a MEMORY.md. This one's has separators or tags."""
    files = (*(path / f"{stem}.md" for stem in ("MEMORY", "USER", "KEY")), *sorted((path / "daily").glob("*.md"))[-1:])
    return any(_has_entries(file) for file in files if file.is_file()) or any(
        _PROJECT.fullmatch(folder.name) and recognises(folder) for folder in (path / "projects").glob("*")
    )


def read(path: Path, reading: Reading) -> Iterator[Item]:
    if _PROJECT.fullmatch(path.name):
        yield _project(path, reading)
        return
    yield Notes(list(_files(path, _OF_THE_USER, "", reading)), everywhere=True)
    # The day's log mixes every project's work, so it is not shown in all of them.
    yield Notes(
        [note for file in sorted(path.glob("daily/*.md")) for note in _entries(file, "event", file.stem, reading)]
    )
    for folder in sorted(path.glob("projects/*")):
        if folder.is_dir():
            yield _project(folder, reading)


def _has_entries(file: Path) -> bool:
    with file.open("rb") as opened, as_text(opened, "replace") as text:
        start = text.read(_OPENING_CHARS).strip()
    return bool(_SEPARATOR.search(start) or ((tags := _TAGS.match(start)) and tags[0]))


def _project(folder: Path, reading: Reading) -> Notes:
    def matches(cwd: str) -> bool:
        return hashlib.sha1(cwd.encode(errors="replace"), usedforsecurity=False).hexdigest()[:12] == folder.name

    return Notes(list(_files(folder, _OF_A_PROJECT, folder.name, reading)), project=Hashed(folder, matches))


def _files(folder: Path, kinds: dict[str, Kind], within: str, reading: Reading) -> Iterator[Note]:
    for stem, kind in kinds.items():
        for file in (folder / f"{stem}.md", folder / f"{stem}-archive.md"):
            if file.exists():
                yield from _entries(file, kind, within, reading)


def _entries(file: Path, kind: Kind, within: str, reading: Reading) -> Iterator[Note]:
    for number, entry in enumerate(map(str.strip, _SEPARATOR.split(text_of(file))), start=1):
        if not entry or not (tags := _TAGS.match(entry)):
            continue
        day = tags["day"] or (file.stem if _DAY.fullmatch(file.stem) else None)
        dated = reading.row(
            _Dated, {"at": f"{day}T{tags['clock'] or '00:00'}" if day else 0}, f"{file}, entry {number}"
        )
        if dated:
            text = entry[tags.end() :]
            yield Note(
                # An entry is given its id only when it is first synced, so the id cannot be what it is known by.
                ref=ref_of(within, text),
                text=text,
                at=dated.at or reading.saved_at(file),
                kind=kind,
                title=tags["summary"] or "",
                importance=0.3 if kind == "event" else 0.8,
                sunk=file.stem.endswith("-archive"),
            )
