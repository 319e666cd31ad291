"""DeepSeek Harness session logs on disk: a header line, then one event a line, plain or in zstd frames."""

import codecs
import io
import json
import re
from collections.abc import Generator
from compression import zstd
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from xinhu.errors import InputError
from xinhu.transfer.dsh_events import Event, Transcript
from xinhu.values import Message

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_VERSIONS = (3, 4)
_LONGEST_LINE = 100 * 2**20
_LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


@dataclass(frozen=True, slots=True)
class DshSession:
    """`paused` is how the last `/xinhu off` or `/xinhu on` left the session, and None if it had neither."""

    id: str
    cwd: str
    messages: list[Message]
    paused: bool | None = None
    last_seq: int = -1
    parent: str | None = None


def find_logs(path: Path) -> list[Path]:
    """The logs in a file, a session's folder, `sessions` or a DSH home: of each session, the highest version."""
    if path.is_file():
        return [path] if is_log(path) else []
    root = path / "sessions" if (path / "sessions").is_dir() else path
    versions = [
        (int(name[1] or 0), log)
        for log in root.rglob("session*.jsonl*")
        if (name := _LOG_NAME.fullmatch(log.name)) and log.is_file()
    ]
    return sorted({log.parent: log for _, log in sorted(versions)}.values())


def is_log(path: Path) -> bool:
    try:
        with closing(read_records(path)) as records:
            return _is_header(next(records, (0, {}))[1])
    except InputError:
        return False


def read_log(path: Path) -> DshSession:
    with closing(read_records(path)) as records:
        header = _checked_header(path, *next(records, (1, {})))
        if header.get("origin") == "subagent":
            return DshSession(header["id"], header["cwd"], [])
        transcript = Transcript(header["id"], seeded=bool(header.get("isSeeded")))
        for number, event in records:
            try:
                transcript.add(event)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    return DshSession(
        id=header["id"],
        cwd=header["cwd"],
        messages=transcript.messages,
        paused=transcript.paused,
        last_seq=transcript.last_seq,
        parent=parent if isinstance(parent := header.get("parentSession"), str) else None,
    )


def _is_header(record: Event) -> bool:
    return record.get("type") == "session" and isinstance(record.get("id"), str) and "createdAt" in record


def _checked_header(path: Path, number: int, record: Event) -> Event:
    if not _is_header(record):
        problem = "this is not the header of a DSH session log"
    elif record.get("version") not in _VERSIONS:
        problem = f"the log has version {record.get('version')}, and Xinhu reads versions 3 and 4"
    elif not (isinstance(record.get("cwd"), str) and record["cwd"]):
        problem = "the session names no folder, so its workspace is unknown"
    else:
        return record
    raise InputError(f"{path}, line {number}: {problem}")


def read_records(path: Path) -> Generator[tuple[int, Event]]:
    number = 0
    try:
        with path.open("rb") as file, _decompressed(file) as lines:
            for number, line in enumerate(iter(partial(lines.readline, _LONGEST_LINE), b""), start=1):
                if len(line) == _LONGEST_LINE:
                    raise InputError(f"{path}, line {number}: it is longer than {_LONGEST_LINE // 2**20} MB")
                if (record := _parse(line.removeprefix(codecs.BOM_UTF8))) is not None:
                    yield number, record
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    except EOFError:
        # DSH is still writing its last frame, or was killed while it did.
        return
    except zstd.ZstdError as error:
        raise InputError(f"{path}, line {number + 1} or later: the compressed data is damaged") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, line {number}: this is not a JSON object in UTF-8") from error


def _decompressed(file: io.BufferedReader) -> io.BufferedIOBase:
    return zstd.ZstdFile(file) if file.peek(4).startswith(ZSTD_MAGIC) else file


def _parse(line: bytes) -> Event | None:
    if not line.strip():
        return None
    try:
        record = json.loads(line.decode("utf-8"))
    except ValueError:
        if line.endswith(b"\n"):
            raise
        # DSH is still writing its last line, or was killed while it did.
        return None
    if not isinstance(record, dict):
        raise ValueError("not an object")
    return record
