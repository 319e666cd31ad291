"""JSON Lines of `Message` fields."""

import json
import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from xinhu.errors import InputError
from xinhu.values import MAX_TEXT_CHARS, Message

# A character may be written as a six-character escape.
_LONGEST_LINE = 6 * MAX_TEXT_CHARS + 10_000
_REQUIRED = ("ref", "session", "role", "text", "at")
_TIME = TypeAdapter(datetime)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")
_SPACED_ZONE = re.compile(r"\s+(?=[+-]\d\d:?\d\d$)")
_NAMED_UTC = re.compile(r"\s*(?:UTC|GMT)$", re.IGNORECASE)


def read_messages(path: Path, zone: tzinfo | None = None) -> Iterator[Message]:
    """`zone` is for times that name none."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, _LONGEST_LINE), ""), start=1):
                try:
                    if line.strip():
                        yield _message(line, zone)
                except InputError as error:
                    raise InputError(f"{path}, line {number}: {error}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _message(line: str, zone: tzinfo | None) -> Message:
    if len(line) == _LONGEST_LINE:
        raise InputError(f"the line is longer than {_LONGEST_LINE:,} characters")
    try:
        # Files that were joined end to end each bring their byte order mark.
        record = json.loads(line.strip().removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"not one JSON object on one line ({getattr(error, 'msg', 'too deep or too large')})"
        ) from error
    if not isinstance(record, dict):
        raise InputError("not a JSON object; write one message to a line")
    fields = {name.strip().lower(): value for name, value in record.items()}
    if missing := [name for name in _REQUIRED if fields.get(name) is None]:
        raise InputError(f"a message needs {', '.join(_REQUIRED)}; this has no {', '.join(missing)}")
    return Message(
        ref=_name(fields["ref"]),
        session=_name(fields["session"]),
        role=_name(str(fields["role"]).lower()),
        text=fields["text"],
        at=read_time(fields["at"], zone),
        speaker=fields.get("speaker"),
    )


def _name(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if type(value) in (int, str) else value


def read_time(value: Any, zone: tzinfo | None) -> datetime:
    spelt = value
    if isinstance(value, str):
        spelt = _YEAR_FIRST.sub(lambda date: f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}", value.strip()[:64], count=1)
        spelt = _SPACED_ZONE.sub("", _NAMED_UTC.sub("Z", spelt))
    try:
        moment = _TIME.validate_python(spelt)
    except ValidationError as error:
        raise InputError(
            f"`at` is {str(value)[:40]!r}; write it year first, as in 2027-01-02T09:30:00+08:00"
        ) from error
    # A small number is a date such as 20270102 or a spreadsheet's day count, not seconds since 1970.
    if moment.year < 1974 and str(value).replace(".", "").strip().isdigit():
        raise InputError(f"`at` is {value!r}, which is no Unix time; write it as in 2027-01-02T09:30:00+08:00")
    if moment.tzinfo is None and zone is None:
        raise InputError(
            f"`at` is {value!r}, which names no time zone; add one, or pass --timezone, e.g. Asia/Shanghai"
        )
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
