"""Pictures and clips for a pet: getting them, checking them, and keeping them in the home."""

import re
import secrets
import time
from io import BytesIO
from pathlib import Path
from typing import cast, get_args

from xinhu.companion.actions import Action
from xinhu.errors import InputError, NotFoundError
from xinhu.paths import write_private
from xinhu.values import Emotion

LARGEST_BYTES, MOST_ASSETS = 10 * 2**20, 200
# No SVG, which can hold a script.
MEDIA_TYPES = {
    "png": "image/png",
    "gif": "image/gif",
    "webp": "image/webp",
    "jpeg": "image/jpeg",
    "webm": "video/webm",
    "mp4": "video/mp4",
}
_CLIPS = {
    "webm": re.compile(rb"\x1a\x45\xdf\xa3.{0,60}webm", re.DOTALL),
    "mp4": re.compile(rb".{4}ftyp(?:iso.|mp4.|avc1|M4V |dash)", re.DOTALL),
}
_LONGEST_SIDE = 4096
_DOWNLOAD_SECONDS = 30
_FILE = re.compile(
    rf"(?P<emotion>{'|'.join(get_args(Emotion))})-(?P<origin>[a-z]+)-(?P<id>[0-9a-f]{{8}})[0-9a-f]{{24}}"
    rf"\.(?:{'|'.join(MEDIA_TYPES)})"
)
_TOO_LARGE = f"An asset may have at most {LARGEST_BYTES // 2**20} MB."


def fetch(source: str) -> bytes:
    """From a file, or an http or https address."""
    if re.match(r"\w\w+://", source):
        return download(source)
    try:
        if not (path := Path(source).expanduser()).is_file():
            raise InputError(f"{path} is not a file.")
        with path.open("rb") as file:
            return file.read(LARGEST_BYTES + 1)
    except (OSError, RuntimeError) as error:
        raise InputError(f"That file cannot be read: {error}") from error


def download(url: str) -> bytes:
    """An error leaves the address out, as a signed one is a secret."""
    import httpx

    content, deadline = bytearray(), time.monotonic() + _DOWNLOAD_SECONDS
    # A small compressed body could unpack to any size.
    plain = {"Accept-Encoding": "identity"}
    try:
        with httpx.stream("GET", url, headers=plain, follow_redirects=True, timeout=_DOWNLOAD_SECONDS) as response:
            for chunk in response.raise_for_status().iter_raw():
                content += chunk
                if len(content) > LARGEST_BYTES:
                    raise InputError(_TOO_LARGE)
                if time.monotonic() > deadline:
                    raise InputError(f"The download took more than {_DOWNLOAD_SECONDS} seconds.")
    except httpx.HTTPStatusError as error:
        raise InputError(f"The download was answered with HTTP {error.response.status_code}.") from error
    except (httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
        raise InputError("That is no http or https address.") from error
    except httpx.HTTPError as error:
        raise InputError(f"The download failed ({type(error).__name__}).") from error
    return bytes(content)


def kept(home: Path) -> list[Action]:
    names = (_FILE.fullmatch(path.name) for path in sorted(home.glob("assets/*")))
    return [Action(name["id"], cast(Emotion, name["emotion"]), name["origin"], file=name[0]) for name in names if name]


def add(home: Path, content: bytes, emotion: Emotion, origin: str) -> Action:
    """The same for the same emotion again gives the one that is there."""
    if len(content) > LARGEST_BYTES:
        raise InputError(_TOO_LARGE)
    ending = _type_of(content)
    for known in (item for item in kept(home) if item.emotion == emotion):
        if (home / "assets" / str(known.file)).read_bytes() == content:
            return known
    require_room(home)
    # A pet fetches it without the token, so its name is what cannot be guessed.
    secret = secrets.token_hex(16)
    write_private(home / "assets" / (name := f"{emotion}-{origin}-{secret}.{ending}"), content)
    return Action(secret[:8], emotion, origin, file=name)


def require_room(home: Path) -> None:
    if len(kept(home)) >= MOST_ASSETS:
        raise InputError(f"There are {MOST_ASSETS} assets already. `xinhu companion remove ID` makes room.")


def remove(home: Path, id: str) -> None:
    if (file := next((item.file for item in kept(home) if item.id == id), None)) is None:
        raise NotFoundError("No asset has that id. `xinhu companion status` lists them.")
    (home / "assets" / file).unlink()


def path_of(home: Path, name: str) -> Path | None:
    return path if _FILE.fullmatch(name) and (path := home / "assets" / name).is_file() else None


def _type_of(content: bytes) -> str:
    """By what it holds, whatever its name or its server said."""
    from PIL import Image

    if clip := next((name for name, opening in _CLIPS.items() if opening.match(content)), None):
        return clip
    try:
        with Image.open(BytesIO(content), formats=("PNG", "GIF", "WEBP", "JPEG")) as image:
            if max(image.size) > _LONGEST_SIDE:
                raise ValueError(image.size)
            image.load()
            return "jpeg" if image.format == "MPO" else str(image.format).lower()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(
            f"That is no whole PNG, GIF, WebP or JPEG of up to {_LONGEST_SIDE} pixels a side, and no WebM or MP4."
        ) from error
