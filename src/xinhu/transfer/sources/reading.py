"""Opening other programs' files, and checking their records one by one, so that a bad one spoils no other."""

import io
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path
from typing import IO, Annotated, Any

import ijson
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, model_validator

from xinhu.errors import InputError
from xinhu.language.encoding.files import Progress, ignore_progress
from xinhu.settings import describe_invalid
from xinhu.transfer.message_lines import read_time
from xinhu.values import require_aware

LARGEST_FILE = 512 * 10**6
_OPENING_BYTES, _OPENING_EVENTS, _KEY_CHARS = 2**20, 20_000, 100


def _moment(value: Any, info: ValidationInfo) -> datetime | None:
    try:
        return require_aware(read_time(value, info.context), "at") if value else None
    except InputError as error:
        raise ValueError("this is neither a Unix time nor a date written year first") from error


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def label(value: Any) -> Any:
    """One of a few fixed words, however it was typed."""
    return unicodedata.normalize("NFKC", value).strip().rstrip(".").lower() if isinstance(value, str) else value


Label = Annotated[str, BeforeValidator(label)]
Moment = Annotated[datetime | None, BeforeValidator(_moment)]
Words = Annotated[list[str], BeforeValidator(_listed)]


class Row(BaseModel):
    """A record of another program. A field that is null or empty counts as missing."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, record: Any) -> Any:
        if not isinstance(record, dict):
            return record
        spelling = _spellings.get(cls) or _spellings.setdefault(cls, cls._spelling())
        given = ((spelling.get(name.strip().lower()), value) for name, value in record.items())
        return {name: value for name, value in given if name and value is not None and value != ""}

    @classmethod
    def _spelling(cls) -> dict[str, str]:
        names = (item.alias or name for name, item in cls.model_fields.items())
        return {name.lower(): name for name in names}


_spellings: dict[type[Row], dict[str, str]] = {}


@dataclass(slots=True)
class Reading:
    """`zone` is for times that name none."""

    zone: tzinfo
    progress: Progress = ignore_progress
    skipped: Counter[str] = field(default_factory=Counter)

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count

    def row[Shape: Row](self, model: type[Shape], record: object, where: object) -> Shape | None:
        try:
            return model.model_validate(record, context=self.zone)
        except ValidationError as error:
            self.skip(f"{where}: {describe_invalid(error)}")
            return None

    def rows[Shape: Row](self, model: type[Shape], records: object, where: object) -> list[Shape]:
        if not isinstance(records, list):
            raise InputError(f"{where} should hold a list.")
        found = (self.row(model, record, f"{where}, record {number}") for number, record in enumerate(records, 1))
        return [row for row in found if row]

    def lines[Shape: Row](self, model: type[Shape], path: Path) -> list[Shape]:
        """JSON Lines. A file that is not there has none."""
        found = []
        for number, line in enumerate(text_of(path).split("\n") if path.exists() else (), start=1):
            try:
                if line := line.strip().removeprefix("\ufeff"):
                    found.append(self.row(model, json.loads(line, strict=False), f"{path}, line {number}"))
            except ValueError, RecursionError:
                self.skip(f"{path}, line {number}: not one JSON object on one line")
        return [row for row in found if row]

    def saved_at(self, path: Path) -> datetime:
        """Stands in for a date that the source did not keep."""
        return datetime.fromtimestamp(int(path.stat().st_mtime), self.zone)


def as_text(file: IO[bytes], errors: str = "strict") -> io.TextIOWrapper:
    """UTF-8, or the UTF-16 that PowerShell writes."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors)


@contextmanager
def explained(where: object) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{where} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{where} cannot be read: {error.strerror or error}.") from error


def require_small(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is larger than {LARGEST_FILE // 10**6} MB, the limit for this format.")
    return path


def text_of(path: Path) -> str:
    with explained(path), require_small(path).open("rb") as file, as_text(file) as text:
        return text.read()


def json_of(path: Path, missing: object = None) -> Any:
    text = text_of(path) if path.exists() else ""
    try:
        return json.loads(text, strict=False) if text.strip() else missing
    except (ValueError, RecursionError) as error:
        where = f"{error.msg}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "too deep or large"
        raise InputError(f"{path} is not valid JSON ({where}).") from error


def opening_keys(source: Path | IO[bytes]) -> set[str]:
    """The keys near the start of a JSON text, with their parents', as in `results.item.memory`, in lower case."""
    if isinstance(source, Path):
        if not source.is_file():
            return set()
        with source.open("rb") as file:
            return opening_keys(file)
    with as_text(source, "replace") as text:
        start = text.read(_OPENING_BYTES).encode()
    keys = set()
    within: list[str] = []
    with suppress(ijson.JSONError, UnicodeError, ArithmeticError, ValueError):
        # `ijson.parse` would spell out every path, which takes gigabytes for a deep one.
        for event, key in islice(ijson.basic_parse(start, multiple_values=True), _OPENING_EVENTS):
            if event.startswith("start_"):
                within.append("item")
            elif event.startswith("end_"):
                within.pop()
            elif event == "map_key" and len(within) <= 3:
                within[-1] = key.strip()[:_KEY_CHARS].lower()
                keys.add(".".join(within))
    return keys


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {' '.join(line.split())}" for line in lines)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())
