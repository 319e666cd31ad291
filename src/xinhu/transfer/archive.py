"""The archive: a database's rows and some files in one zip. Backups and exports are all of this format.

`xinhu.json` is the manifest. `tables/NAME/N.jsonl.zst` is a chunk of rows with a line for each column, so that an erase
can look through ids without parsing the rest. Chunks are compressed apart from the zip, so that it can copy them as
they are. Bytes are in base64. `files/PATH` is a file of the home.
"""

import base64
import json
import os
import re
import zlib
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from compression import zstd
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

from pydantic import AwareDatetime, BaseModel

from xinhu.errors import InputError
from xinhu.paths import replace_file
from xinhu.zips import read_member

FORMAT = 1
DRAFT = ".draft-"
Purpose = Literal["backup", "export", "markdown"]
_MANIFEST = "xinhu.json"
_LARGEST_MEMBER, _LARGEST_MANIFEST, _LARGEST_ASSET = 2**30, 2**24, 10 * 2**20
_FILE = re.compile(
    r"config\.toml|personas/(?:history/(?:mind|card)-[\w-]+/\d+|(?:mind|card)-[\w-]+)\.(?:md|json|original)"
    r"|assets/[a-z]{1,20}-[a-z]{1,20}-[0-9a-f]{32}\.(?:png|gif|webp|jpeg|webm|mp4)"
)
# What zipfile, zstd, json, base64 and pydantic raise for content that is not whole.
_DAMAGE = (BadZipFile, zlib.error, zstd.ZstdError, EOFError, NotImplementedError, RuntimeError)
_NONSENSE = (ValueError, LookupError, TypeError, OverflowError)


class Part(BaseModel):
    columns: list[str]
    chunks: int = 0


class Manifest(BaseModel):
    format: int = FORMAT
    purpose: Purpose
    migration: str
    """The revision of the schema that the rows have."""
    at: AwareDatetime
    name: str = ""
    automatic: bool = False
    epoch: int = 0
    tables: dict[str, Part] = {}
    files: list[str] = []


class Chunk:
    """Some rows of a table. A column is parsed when it is asked for."""

    def __init__(self, member: str, columns: Sequence[str], packed: bytes) -> None:
        self.member = member
        self.lines = dict(zip(columns, _unpack(member, packed).split(b"\n"), strict=True))

    def __getitem__(self, column: str) -> list[Any]:
        return list(json.loads(self.lines[column]))

    def mentions(self, column: str, text: str) -> bool:
        return _line([text])[2:-2] in self.lines[column]

    def set(self, positions: Iterable[int], values: Mapping[str, Any]) -> None:
        """Columns that a later schema added are passed over."""
        positions = list(positions)
        for name in values.keys() & self.lines.keys():
            column = self[name]
            for position in positions:
                column[position] = values[name]
            self.lines[name] = _line(column)

    def packed(self) -> bytes:
        return _pack(self.lines.values())


def _line(values: Sequence[Any]) -> bytes:
    return json.dumps(values, ensure_ascii=False, separators=(",", ":"), default=_spelt).encode()


def _spelt(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _pack(lines: Iterable[bytes]) -> bytes:
    return zstd.compress(b"\n".join(lines), 1)


def _unpack(member: str, packed: bytes) -> bytes:
    """One frame, and no more of it than it declares."""
    size, frame = zstd.get_frame_info(packed).decompressed_size, zstd.ZstdDecompressor()
    if size is None or size > _LARGEST_MEMBER:
        raise ValueError(f"{member} is too large")
    content = frame.decompress(packed, size + 1)
    if not frame.eof:
        raise ValueError(f"{member} is not whole")
    return content


def _member(table: str, number: int) -> str:
    return f"tables/{table}/{number}.jsonl.zst"


class Reader:
    def __init__(self, path: Path, zipped: ZipFile) -> None:
        self.path, self._zip = path, zipped
        fields = json.loads(read_member(zipped, _MANIFEST, _LARGEST_MANIFEST))
        if fields["format"] > FORMAT:
            raise too_new(path)
        self.manifest = Manifest.model_validate(fields)

    def chunks(self, table: str, only: Container[int] | None = None) -> Iterator[Chunk]:
        part = self.manifest.tables.get(table, Part(columns=[]))
        for member in (_member(table, number) for number in range(part.chunks) if only is None or number in only):
            yield Chunk(member, part.columns, self._read(member))

    def files(self) -> Iterator[tuple[str, bytes]]:
        for name in self.manifest.files:
            if not is_kept(name):
                raise ValueError(f"{name[:80]!r} is no file of a home")
            limit = _LARGEST_ASSET if name.startswith("assets/") else _LARGEST_MEMBER
            yield name, read_member(self._zip, f"files/{name}", limit)

    def members(self, but: Container[str]) -> Iterator[tuple[str, bytes]]:
        return ((name, self._read(name)) for name in self._zip.namelist() if name not in but)

    def _read(self, member: str) -> bytes:
        return read_member(self._zip, member, _LARGEST_MEMBER)


class Writer:
    def __init__(self, zipped: ZipFile, manifest: Manifest) -> None:
        self._zip, self._manifest = zipped, manifest

    def add_rows(self, table: str, columns: Mapping[str, Sequence[Any]]) -> None:
        part = self._manifest.tables.setdefault(table, Part(columns=list(columns)))
        self._zip.writestr(_member(table, part.chunks), _pack(map(_line, columns.values())))
        part.chunks += 1

    def add_files(self, home: Path, files: Iterable[Path]) -> None:
        for file in files:
            self.add_file(file.relative_to(home).as_posix(), file.read_bytes())

    def add_file(self, name: str, content: bytes) -> None:
        self._manifest.files.append(name)
        self._zip.writestr(f"files/{name}", content)


def is_kept(name: str) -> bool:
    """Whether an archive may hold the file at this path in a home. No other is ever written from one."""
    return bool(_FILE.fullmatch(name))


def is_archive(path: Path) -> bool:
    """By the name of its first member, so that one which was cut short is still known for what it is."""
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith(b"PK") and start[30:].startswith((b"tables/", b"files/personas/", _MANIFEST.encode())):
        return True
    try:
        with ZipFile(path) as zipped:
            return _MANIFEST in zipped.namelist()
    except BadZipFile, NotImplementedError, UnicodeError:
        return False


def too_new(path: Path) -> InputError:
    return InputError(f"{path} was written by a newer Xinhu. Upgrade Xinhu to open it. Nothing was changed.")


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """Whatever in the block stumbles over the content is reported as damage."""
    if not path.is_file():
        raise InputError(f"{path} is no file.")
    if not is_archive(path):
        raise InputError(f"{path} is no archive of Xinhu's. Nothing was changed.")
    try:
        with ZipFile(path) as zipped:
            yield Reader(path, zipped)
    except InputError:
        raise
    except (*_DAMAGE, *_NONSENSE) as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(f"{path} is damaged ({cause}). Nothing was changed.") from error


@contextmanager
def writing(path: Path, manifest: Manifest) -> Iterator[Writer]:
    with drafting(path) as zipped:
        yield Writer(zipped, manifest)
        zipped.writestr(_MANIFEST, manifest.model_dump_json(indent=1))


@contextmanager
def drafting(path: Path) -> Iterator[ZipFile]:
    """The zip appears at `path` only once it is whole and on the disk."""
    draft = path.with_name(f"{DRAFT}{os.urandom(4).hex()}")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("wb") as file:
            with ZipFile(file, "w") as zipped:
                yield zipped
            file.flush()
            os.fsync(file.fileno())
        replace_file(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d-%H%M%S}"
