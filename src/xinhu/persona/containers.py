"""Character cards in their files: JSON, PNG and CHARX."""

import base64
import io
import json
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, PngImagePlugin

from xinhu.errors import InputError
from xinhu.zips import open_member, read_member

_MEGABYTE = 2**20
MAX_FILE_BYTES, MAX_CARD_BYTES, _MAX_UNPACKED_BYTES = 100 * _MEGABYTE, 8 * _MEGABYTE, 500 * _MEGABYTE
_MAX_PIXELS = 25_000_000
_PNG = b"\x89PNG\r\n\x1a\n"
_CARD_FILE = "card.json"
_DAMAGE = (ValueError, OSError, SyntaxError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, slots=True)
class Container:
    """`original` is the file as it came, whose pictures an export of the same type keeps."""

    card: Any
    original: bytes = b""


def read(path: Path) -> Container:
    """By what the file holds, whatever its name says."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES // _MEGABYTE} MB, which no card needs.")
    content = path.read_bytes()
    try:
        if content.startswith(_PNG):
            return Container(_parsed(_in_png(content)), content)
        if zipfile.is_zipfile(io.BytesIO(content)):
            return Container(_parsed(_in_charx(content)), content)
        return Container(_parsed(content))
    except InputError as error:
        raise InputError(f"{path} {error}") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not a character card: it is no valid JSON at line {error.lineno}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a character card in PNG, CHARX, or JSON saved as UTF-8.") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is not a character card in JSON, PNG or CHARX ({type(error).__name__}).") from error


def write(path: Path, container: Container) -> None:
    text = json.dumps(container.card, ensure_ascii=False, indent=2).encode(errors="replace")
    writers = {
        ".json": lambda: text,
        ".png": lambda: _as_png(text, container.original),
        ".charx": lambda: _as_charx(text, container.original),
    }
    if path.suffix.lower() not in writers:
        raise InputError("End the file's name in .json, .png or .charx.")
    if path.exists():
        raise InputError(f"{path} exists already.")
    try:
        content = writers[path.suffix.lower()]()
    except _DAMAGE as error:
        raise InputError("The pictures that came with this card are damaged. Export it as .json.") from error
    path.write_bytes(content)


def _parsed(content: bytes) -> Any:
    if len(content) > MAX_CARD_BYTES:
        raise InputError(f"holds more than {MAX_CARD_BYTES // _MEGABYTE} MB of text, which no card needs.")
    return json.loads(content)


def _picture(content: bytes) -> PngImagePlugin.PngImageFile:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        picture = PngImagePlugin.PngImageFile(io.BytesIO(content))
    if picture.width * picture.height > _MAX_PIXELS:
        raise InputError(f"is a picture of more than {_MAX_PIXELS:,} pixels.")
    return picture


def _in_png(content: bytes) -> bytes:
    chunks = {keyword.lower(): text for keyword, text in _picture(content).text.items()}
    if not (text := chunks.get("ccv3") or chunks.get("chara")):
        raise InputError("is a picture with no character card in it.")
    return base64.b64decode(text)


def _in_charx(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(f"unpacks to more than {_MAX_UNPACKED_BYTES // _MEGABYTE} MB.")
        if _CARD_FILE not in archive.namelist():
            raise InputError(f"is an archive with no {_CARD_FILE} in it.")
        with open_member(archive, _CARD_FILE) as member:
            return member.read(MAX_CARD_BYTES + 1)


def _as_png(text: bytes, original: bytes) -> bytes:
    picture = _picture(original) if original.startswith(_PNG) else Image.new("RGB", (400, 600), "#1f4e5f")
    chunks, written = PngImagePlugin.PngInfo(), io.BytesIO()
    for keyword in ("chara", "ccv3"):
        chunks.add_text(keyword, base64.b64encode(text).decode())
    picture.save(written, "PNG", pnginfo=chunks)
    return written.getvalue()


def _as_charx(text: bytes, original: bytes) -> bytes:
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_CARD_FILE, text)
        if original and not original.startswith(_PNG):
            with zipfile.ZipFile(io.BytesIO(original)) as source:
                for name in sorted(set(source.namelist()) - {_CARD_FILE}):
                    archive.writestr(name, read_member(source, name, _MAX_UNPACKED_BYTES))
    return written.getvalue()
