"""A chat service's export, as a ZIP, its unpacked folder or one of its files, read a record at a time."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, is_zipfile

import ijson

from xinhu.errors import InputError
from xinhu.language.script import storable
from xinhu.transfer.dsh_events import bounded
from xinhu.transfer.sources.reading import Reading, as_text, explained, opening_keys
from xinhu.values import MAX_TEXT_CHARS, Message, Role
from xinhu.zips import open_member

_PART_NAME = re.compile(r"(?:conversations|memories).*\.json", re.IGNORECASE)
# Half of an emoji, as a cut text leaves it. The parser would refuse the whole file, or swallow the next character.
_ESCAPE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")
_LONGEST_ESCAPE = 12
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_RECORD_CHARS, _RECORD_TOKENS, _DEEPEST = 100_000_000, 5_000_000, 200


@dataclass(frozen=True, slots=True)
class _Part:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


def holds(path: Path, *keys: str) -> bool:
    with _parts(path) as parts:
        return any(_has(part, keys) for part in parts)


def records(path: Path, reading: Reading, *keys: str) -> Iterator[tuple[str, Any]]:
    """Each record of the parts that have one of these keys, after where it lies."""
    with _parts(path) as parts:
        wanted = [part for part in parts if _has(part, keys)]
        total, done = sum(part.size for part in wanted), 0
        for part in wanted:
            number = 0
            try:
                with explained(part.name), part.open() as file, as_text(file) as text:
                    for number, record in enumerate(_items(_Mended(text)), start=1):
                        yield f"{part.name}, record {number}", record
                        reading.progress("Reading the export (kB)", (done + file.tell()) // 1000, total // 1000)
            except _TooLargeError as error:
                raise InputError(
                    f"{part.name}, record {number + 1:,}, {error}, which no conversation needs."
                ) from error
            except ijson.JSONError as error:
                problem = "is cut short, or is not valid JSON" + f", after record {number:,}" * bool(number)
                raise InputError(f"{part.name} {problem}. Download the export again.") from error
            done += part.size


def message(session: str, ref: str, role: Role, text: str, at: datetime) -> Message:
    return Message(ref=ref, session=session, role=role, text=storable(bounded(text, MAX_TEXT_CHARS)), at=at)


class _TooLargeError(Exception):
    """A record is past a limit."""


class _Mended:
    """A text as UTF-8, with U+FFFD for each escape of a lone surrogate."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self.in_record = 0

    def read(self, size: int) -> bytes:
        # The parser starts a string afresh with each chunk, so chunks grow with it.
        pieces = [self._take(size and max(size, self.in_record // 32))]
        while "\\" in pieces[-1][-_LONGEST_ESCAPE:]:
            pieces.append(self._take(1024))
        return _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], "".join(pieces)).encode()

    def _take(self, size: int) -> str:
        self.in_record += len(piece := self._text.read(size))
        if self.in_record > _RECORD_CHARS:
            raise _TooLargeError(f"has more than {_RECORD_CHARS:,} characters")
        return piece


def _items(text: _Mended) -> Iterator[Any]:
    """The members of the outermost list. `ijson.items` has no bound on their size or depth."""
    builder, depth, tokens = ijson.ObjectBuilder(), 0, 0
    for event, value in ijson.basic_parse(text, use_float=True):
        outer, depth, tokens = depth, depth + _NESTING.get(event, 0), tokens + 1
        if not (outer and depth):
            continue
        if depth > _DEEPEST or tokens > _RECORD_TOKENS:
            raise _TooLargeError(f"has more than {_DEEPEST} levels or {_RECORD_TOKENS:,} parts")
        builder.event(event, value)
        if depth == 1:
            yield builder.value
            builder, tokens, text.in_record = ijson.ObjectBuilder(), 0, 0


def _has(part: _Part, keys: tuple[str, ...]) -> bool:
    with part.open() as file:
        return not opening_keys(file).isdisjoint(f"item.{key}" for key in keys)


@contextmanager
def _parts(path: Path) -> Iterator[list[_Part]]:
    if path.is_dir():
        yield [_plain(file) for file in sorted(path.iterdir()) if _PART_NAME.fullmatch(file.name) and file.is_file()]
    elif not is_zipfile(path):
        with path.open("rb") as file:
            if file.read(4) == b"PK\3\4":
                raise InputError(f"{path} is a ZIP file that was cut short. Download it again.")
        yield [_plain(path)]
    else:
        try:
            with ZipFile(path) as zipped:
                members = (
                    item for item in zipped.infolist() if _PART_NAME.fullmatch(PurePosixPath(item.filename).name)
                )
                yield [
                    _Part(f"{path}, {item.filename}", item.file_size, partial(open_member, zipped, item.filename))
                    for item in sorted(members, key=lambda item: item.filename)
                ]
        # An encrypted member, or one packed in an unknown way, is a RuntimeError.
        except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(
                f"{path} cannot be unpacked ({error}). Unpack it yourself, or download it again."
            ) from error


def _plain(file: Path) -> _Part:
    return _Part(str(file), file.stat().st_size, lambda: file.open("rb"))
