"""Files that are past a limit, or made to exhaust a reader. Each is read by a process that has little memory."""

import json
import os
import struct
import subprocess
import sys
import time
import zlib
from collections.abc import Callable
from compression import zstd
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

from PIL import Image, PngImagePlugin

from benchmarks.bad_input_readers import read_card
from tests.persona.cards import CHINESE, V1
from tests.transfer import dsh_samples, stores
from xinhu import Mind
from xinhu.errors import XinhuError

MB = 2**20
_MORE_MEMORY, _SECONDS = 768 * MB, 10
_CHAT = b'[{"mapping": {}, "current_node": "n", "title": '
_LOG = json.dumps(dsh_samples.header(cwd="shop")).encode() + b"\n"
Write = Callable[[Path], object]


def plain(content: bytes, size: int = 0) -> Write:
    """Filled up to `size` with zeros, which take no room on the disk."""
    return lambda path: (path.write_bytes(content), os.truncate(path, max(size, len(content))))


def zipped(
    member: str, opening: bytes, unit: bytes, megabytes: int, method: int = ZIP_DEFLATED, claims: int = 0
) -> Write:
    def write(path: Path) -> None:
        with ZipFile(path, "w", method, compresslevel=1) as archive:
            with archive.open(member, "w") as file:
                file.write(opening)
                file.writelines(unit * (MB // len(unit)) for _ in range(megabytes))
            archive.getinfo(member).file_size = claims or archive.getinfo(member).file_size

    return write


def _log_bomb(path: Path) -> None:
    path.write_bytes(zstd.compress(_LOG) + zstd.compress(b"a" * MB) * 4000)


def _picture(path: Path, text: str = "", side: int = 1) -> None:
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("chara", text, zip=True)
    Image.new("1", (1, 1)).save(path, "PNG", pnginfo=chunks)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


def card(**fields: object) -> Write:
    return plain(json.dumps(V1 | fields).encode())


def lorebook(key: str) -> Write:
    return card(character_book={"entries": [CHINESE["data"]["character_book"]["entries"][0] | {"keys": [key]}]})


# A name that starts with "card" is read as a card, and any other is imported.
CASES: dict[str, Write] = {
    "huge-line.jsonl": plain(b'{"ref": "1", "text": "', 4000 * MB),
    "huge-store.json": plain(b'{"results": [{"id": "1", "memory": "a", "hash": "b"}]}', 4000 * MB),
    "huge-page.md": plain(b"---\nkind: fact\n---\n", 4000 * MB),
    "deep-lists.json": plain(b"[" * MB),
    "deep-objects.jsonl": plain(b'{"text":' * 100_000),
    "deep-front-matter.md": plain(b"---\nkind: fact\na: " + b"[" * 40_000 + b"*\n---\nText"),
    "blank-page.md": plain(b"kind: fact" + b"\n" * MB + b"Text"),
    "deep-conversation.json": plain(_CHAT + b'"' + b"a" * MB + b'", "a":' + b"[" * MB),
    "export-bomb.zip": zipped("conversations.json", _CHAT + b'"', b"a", 900),
    "export-of-backslashes.zip": zipped("conversations.json", _CHAT + b'"', b"\\", 200),
    "export-of-lists.zip": zipped("conversations.json", _CHAT + b"[", b"[],", 200),
    "export-in-bzip2.zip": zipped("conversations.json", _CHAT, b" ", 1, ZIP_BZIP2),
    "log-bomb.jsonl.zstd": _log_bomb,
    "archive-bomb.zip": zipped("xinhu.json", b"", b" ", 900),
    "archive-of-false-size.zip": zipped("xinhu.json", b"", b" ", 900, claims=100),
    "card-huge.json": plain(b"{", 4000 * MB),
    "card-deep.json": plain(b"[" * MB),
    "card-bomb.charx": zipped("card.json", b"", b" ", 490),
    "card-text-bomb.png": lambda path: _picture(path, "A" * 50 * MB),
    "card-pixel-bomb.png": lambda path: _picture(path, side=100_000),
    "card-of-long-names.json": card(name="a" * 100_000, description="{{char}}" * 100_000),
    "card-of-nested-names.json": card(name="{{char}}" * 20, description="{{char}}"),
    "card-of-nested-repeats.json": lorebook("/((((a{99}b){99}c){99}d){99}e){99}/"),
    "card-of-a-long-pattern.json": lorebook(f"/{'(a|b)' * 500_000}/"),
}


def _read_under_cap(path: Path) -> None:
    import resource

    import psutil

    with Mind(path.with_name("home")) as mind:
        cap, start, outcome = psutil.Process().memory_info().vms + _MORE_MEMORY, time.process_time(), "read"
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CPU, (int(start) + _SECONDS, int(start) + _SECONDS))
        try:
            (read_card if path.name.startswith("card") else stores.take)(mind, path)
        except XinhuError as error:
            outcome = f"refused: {str(error).replace(str(path), 'FILE')[:110]}"
        print(f"{time.process_time() - start:.2f} s, {outcome}")


def run(folder: Path, _seed: int, _rounds: int) -> bool:
    failed = 0
    for name, write in CASES.items():
        write(path := folder / name)
        child = subprocess.run(
            [sys.executable, "-m", __name__, path], capture_output=True, encoding="utf-8", check=False
        )
        print(f"{name}: {child.stdout.strip() or f'FAILED ({child.returncode}) {child.stderr[-200:]}'}", flush=True)
        failed += bool(child.returncode)
        path.unlink()
    print(f"{len(CASES)} files, {failed} failed")
    return not failed


if __name__ == "__main__":
    _read_under_cap(Path(sys.argv[1]))
