"""meow-memory's SQLite database, which lakemind draws too. One lies in each workspace."""

import json
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from xinhu.errors import InputError
from xinhu.transfer.sources.neutral import Note, Notes
from xinhu.transfer.sources.reading import Label, Moment, Reading, Row, explained, require_small
from xinhu.values import Kind

NAME = "meow-memory"
FOLDER, FILE = ".dsh-meow", "memory.db"
_ENDINGS = "", "-wal", "-journal"
_COPY_ATTEMPTS = 20
_KINDS: dict[str, Kind] = {
    "soul": "trait",
    "user": "profile",
    "project": "fact",
    "fact": "fact",
    "lesson": "lesson",
    "topic": "event",
    "rules": "rule",
}
# Its four levels lie in the rings where lakemind draws them: 1 outermost, and 4 in the core.
_IMPORTANCE = {1: 0.2, 2: 0.55, 3: 0.8, 4: 1.0}


def _keywords(encoded: Any) -> list[str]:
    with suppress(ValueError, TypeError, RecursionError):
        if isinstance(words := json.loads(encoded), list):
            return [word for word in words if isinstance(word, str)]
    return []


class _Memory(Row):
    id: str
    content: str
    title: str = ""
    importance: float = 1
    keywords: Annotated[list[str], BeforeValidator(_keywords)] = Field([])
    status: Label = "active"
    hit_count: int = 0
    created_at: Moment = None
    updated_at: Moment = None
    dream_at: Moment = None
    last_accessed_at: Moment = None
    project: str = ""
    subcategory: Label = ""
    goal: str = ""


def file_in(path: Path) -> Path:
    return path / FILE if path.is_dir() else path


def recognises(path: Path) -> bool:
    """By the file's header, since its tables may all still be in the write-ahead log."""
    if not (file := file_in(path)).is_file() or (path.is_dir() and path.name != FOLDER):
        return False
    with file.open("rb") as opened:
        return opened.read(16) == b"SQLite format 3\0"


def stamp_of(file: Path) -> list[int]:
    """It changes whenever the database does."""
    stamp = []
    for ending in _ENDINGS:
        with suppress(FileNotFoundError):
            status = Path(f"{file}{ending}").stat()
            stamp += [status.st_size, status.st_mtime_ns]
    return stamp


def read(path: Path, reading: Reading) -> Iterator[Notes]:
    file = file_in(path)
    notes = [
        _note(row, table, reading, file)
        for table, records in _tables(file).items()
        for row in reading.rows(_Memory, records, f"{file}, table {table}")
    ]
    # Even what it calls global reached only the sessions of this folder.
    yield Notes(notes, project=str(file.parent.parent) if file.parent.name == FOLDER else None)


def _note(row: _Memory, table: str, reading: Reading, file: Path) -> Note:
    level, is_todo, is_stale = min(max(round(row.importance), 1), 4), row.subcategory == "todo", row.status == "stale"
    return Note(
        ref=row.id,
        text=row.content,
        at=row.created_at or row.updated_at or reading.saved_at(file),
        kind="plan" if is_todo else _KINDS[table],
        title=row.title,
        why=row.goal,
        cues=[*row.keywords, *(name for name in row.project.split(",") if name.lower() not in ("全局", "global"))],
        importance=_IMPORTANCE[level],
        permanent=level == 4 or table in ("soul", "user"),
        uses=row.hit_count,
        used_at=max(filter(None, (row.updated_at, row.dream_at, row.last_accessed_at)), default=None),
        outcome="done" if is_todo and is_stale else None,
        sunk=is_stale,
        removed=row.status == "archived",
    )


def _tables(file: Path) -> dict[str, list[dict[str, Any]]]:
    """Read from a copy: SQLite writes beside a database in WAL mode, even one that it opens read-only."""
    with explained(file), TemporaryDirectory(prefix="xinhu-") as folder:
        try:
            with closing(sqlite3.connect(_copy(file, Path(folder, FILE)))) as connection:
                connection.row_factory = sqlite3.Row
                connection.text_factory = lambda text: text.decode(errors="replace")
                connection.execute("PRAGMA trusted_schema = OFF")
                stored = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")
                present = {row["name"] for row in stored}
                if not {"fact", "lesson"} <= present:
                    raise InputError(f"{file} is a database, but not meow-memory's.")
                return {
                    table: [dict(row) for row in connection.execute(f'SELECT * FROM "{table}"')]
                    for table in _KINDS
                    if table in present
                }
        except sqlite3.Error as error:
            raise InputError(f"{file} cannot be read ({error}).") from error


def _copy(file: Path, target: Path) -> Path:
    for _ in range(_COPY_ATTEMPTS):
        before = stamp_of(file)
        for ending in _ENDINGS:
            Path(f"{target}{ending}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                if (part := Path(f"{file}{ending}")).exists():
                    shutil.copyfile(require_small(part), f"{target}{ending}")
        if stamp_of(file) == before:
            return target
        time.sleep(0.05)
    raise InputError(f"{file} is being written without a pause. Try again.")
