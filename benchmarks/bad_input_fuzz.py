"""Mutating valid samples. Anything but a result or a XinhuError is a crash."""

import io
import json
import re
import sqlite3
import traceback
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from random import Random
from zipfile import ZipFile

from benchmarks.bad_input_readers import FILE_READERS, SAID, TEXT_READERS
from xinhu import Message, Mind
from xinhu.errors import XinhuError
from xinhu.transfer.dsh_log import ZSTD_MAGIC

_NUMBERS = ["0", "00", "13", "32", "99", "0000", "0001", "9999", "10000", "9" * 20, "9" * 5000, "²", "٣", "万", "零"]
_PIECES = [
    *"\0\n\r\t \"'\\{}[]()<>:,.-#*&!|%@=?§\ufeff\u2028\x85İßﷺ😀\u0301\ud83d年月日",
    *("{{", "}}", "---\n", "[" * 2000, "(" * 500, "null", "nan", "1e999", "\\u0000", "\\ud83d", *_NUMBERS),
]
_VALUES = [
    *(None, True, 0, -1, 0.5, 2**31, 2**63, -(10**30), 10**400, 1e308, -1e308, float("nan"), float("inf")),
    *("", " ", "\0", "a\0b", "\ud83d", "x" * 400, "9" * 5000, "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"),
    *([], {}, [None], [[]], [{}], ["\ud83d"], {"": None}, {"\ud83d": 1}, json.loads("[" * 300 + "]" * 300)),
]
# Stands for the scratch folder while a file is mutated, so that no path is cut back to one outside it.
_HERE = "\ue123"


def mutated_text(text: str, random: Random) -> str:
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(text))
        end = min(len(text), start + random.choice((0, 1, 3, 12, 60)))
        if random.random() < 0.3 and (numbers := list(re.finditer(r"\d+|[一二三五八九十]+", text))):
            (start, end), new = random.choice(numbers).span(), random.choice(_NUMBERS)
        elif random.random() < 0.15 and (values := list(re.finditer(r"(?<=: ).*", text))):
            (start, end), new = random.choice(values).span(), json.dumps(random.choice(_VALUES))
        else:
            other = random.choice(SAID).replace("/", "-")[random.randrange(60) :][:20]
            new = random.choice(("", text[start:end] * 3, other, *random.choices(_PIECES, k=3)))
        text = text[:start] + new + text[end:]
    return text


def _mutated_value(value: object, random: Random) -> object:
    if isinstance(value, dict | list) and value and random.random() < 0.92:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if random.random() < 0.08:
            del value[key]
        else:
            value[key] = _mutated_value(value[key], random)
        return value
    if isinstance(value, str) and random.random() < 0.3:
        return mutated_text(value, random)
    return json.loads(json.dumps(random.choice(_VALUES)))


def mutated(text: str, random: Random) -> str:
    """JSON and JSON Lines mostly stay valid, so that a mutation gets past the decoder."""
    if random.random() < 0.85:
        for parts in ([text], text.rstrip("\n").split("\n")):
            with suppress(ValueError):
                place = random.randrange(len(parts))
                parts[place] = json.dumps(_mutated_value(json.loads(parts[place]), random))
                return "\n".join(parts) + "\n" * text.endswith("\n")
    return mutated_text(text, random)


def _mutated_bytes(content: bytes, random: Random) -> bytes:
    if content.startswith(b"PK") and random.random() < 0.7:
        with ZipFile(io.BytesIO(content)) as source, ZipFile(written := io.BytesIO(), "w") as target:
            chosen = random.choice(source.namelist())
            for name in source.namelist():
                target.writestr(
                    name, _mutated_bytes(source.read(name), random) if name == chosen else source.read(name)
                )
        return written.getvalue()
    if content.startswith(ZSTD_MAGIC):
        return zstd.compress(_mutated_bytes(zstd.decompress(content), random))
    with suppress(UnicodeDecodeError):
        here = json.dumps(f"{Path.cwd()}/")[1:-1]
        text = mutated(content.decode().replace(here, _HERE), random)
        return text.replace(_HERE, here).replace(json.dumps(_HERE)[1:-1], here).encode(errors="surrogatepass")
    place = random.randrange(len(content))
    return content[:place] + (random.randbytes(2) + content[place + 2 :] if random.random() < 0.9 else b"")


def _mutate_cell(file: Path, random: Random) -> None:
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        table = random.choice(("fact", "rules", "project"))
        column = random.choice(connection.execute(f"PRAGMA table_info({table})").fetchall())[1]
        value = random.choice((random.choice(_VALUES), json.dumps(random.choice(_VALUES)), b"\xff"))
        with suppress(sqlite3.Error, OverflowError, UnicodeError):
            connection.execute(f"UPDATE {table} SET {column} = ?", [value])


def crash_of(read: Callable[[], object]) -> str | None:
    try:
        read()
    except XinhuError:
        pass
    except Exception as error:  # noqa: BLE001  (what is being looked for)
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if "xinhu" in Path(frame.filename).parts]
        places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in own[:-4:-1])
        return f"{type(error).__name__} at {places}: {str(error)[:100]!a}"
    return None


def text_crashes(name: str, seed: int, rounds: int) -> Iterator[str]:
    (read, samples), random = TEXT_READERS[name], Random(seed)
    for _ in range(rounds):
        text = mutated(random.choice(samples), random)
        if crash := crash_of(partial(read, text)):
            yield f"{crash} on {text[:200]!a}"


def file_crashes(name: str, mind: Mind, seed: int, rounds: int) -> Iterator[str]:
    """The sample is written into the current folder."""
    (read, build), random = FILE_READERS[name], Random(seed)
    (root := Path.cwd() / name).mkdir()
    path = build(root, Path.cwd() / "shop")
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    for _ in range(rounds):
        original = (file := random.choice(files)).read_bytes()
        if file.suffix == ".db" and random.random() < 0.8:
            _mutate_cell(file, random)
        else:
            file.write_bytes(_mutated_bytes(original, random))
        if crash := crash_of(partial(read, mind, path)):
            yield f"{crash} in {file.name}"
        file.write_bytes(original)


def take_turn(mind: Mind, text: str, ref: str) -> None:
    mind.observe([Message(ref=ref, session="s", role="user", text=text, at=mind.now())])
    mind.context(text, "s")
    mind.recall(text)


def turn_crashes(mind: Mind, seed: int, rounds: int) -> Iterator[str]:
    """A turn also reads back whatever earlier imports left in the mind."""
    random = Random(seed)
    for number in range(rounds):
        text = mutated_text(random.choice(SAID), random)
        if crash := crash_of(partial(take_turn, mind, text, str(number))):
            yield f"{crash} on {text[:200]!a}"
    if crash := crash_of(mind.sleep):
        yield crash
