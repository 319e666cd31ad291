"""Models in the user's cache folder: their sources, and the built copies that are checked at every load."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from xinhu.errors import EncoderError
from xinhu.language.encoding.files import (
    ADVICE,
    POOLING_FILE,
    VOCABULARY_FILES,
    WEIGHT_FILES,
    Progress,
    matches_pins,
    pinned_files,
    sha256_of,
)
from xinhu.paths import write_private

GRAPH_FILE = "encoder.onnx"
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Built:
    """A model that is ready to load. `identity` comes from its weights, not from its name."""

    identity: str
    vocabulary: str
    first_token_pooling: bool
    checksums: dict[str, int]
    source_stamp: list[int]


def cache_folder() -> Path:
    return Path(os.environ.get("XINHU_CACHE") or user_cache_path("xinhu", appauthor=False))


class CachedModel:
    """A hub id or a folder, and its place in the cache."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._is_folder = Path(model).expanduser().is_absolute()
        label = "".join(letter for letter in Path(model).name if letter.isalnum() or letter == "-")[:60]
        self.folder = cache_folder() / "models" / f"{label}-{hashlib.sha256(model.encode()).hexdigest()[:8]}"
        self._source = Path(model).expanduser() if self._is_folder else self.folder / "source"

    @property
    def on_disk(self) -> bool:
        return (self.folder / _MANIFEST).exists() or _first_of(self._source, WEIGHT_FILES) is not None

    def prepare(self, hub: str, may_download: bool, progress: Progress) -> Built:
        """The built model, first downloading and building whatever is missing or damaged."""
        if built := self._intact():
            return built
        with self._lock():
            if built := self._intact():
                return built
            if not self._is_folder and not self._source_is_sound():
                if not may_download:
                    fault = "is damaged or incomplete" if self.on_disk else "is not here yet"
                    raise EncoderError(f"The model {self.model} {fault}: run `xinhu model fetch`. {ADVICE}")
                # Imported here, since most starts have no use for an HTTP client.
                from xinhu.language.encoding.download import download

                download(self.model, hub, self._source, progress)
            progress("Building the encoder", 0, 0)
            return self._build()

    def adopt(self, folder: Path) -> None:
        """Take the pinned files from a folder instead of from the hub."""
        with self._lock():
            self._source.mkdir(exist_ok=True)
            for name in pinned_files(self.model):
                if (folder / name).resolve() != (self._source / name).resolve():
                    shutil.copyfile(folder / name, self._source / name)

    def _lock(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "lock")

    def _source_is_sound(self) -> bool:
        # Without pins there is no telling a damaged source from a sound one, so it is fetched again.
        return bool(pinned_files(self.model)) and matches_pins(self.model, self._source)

    def _source_stamp(self) -> list[int]:
        weights = _first_of(self._source, WEIGHT_FILES) if self._is_folder else None
        return [weights.stat().st_size, weights.stat().st_mtime_ns] if weights else []

    def _intact(self) -> Built | None:
        try:
            built = Built(**json.loads((self.folder / _MANIFEST).read_text(encoding="utf-8")))
            whole = all(_checksum(self.folder / name) == value for name, value in built.checksums.items())
        except OSError, ValueError, TypeError:
            return None
        return built if whole and self._source_stamp() in ([], built.source_stamp) else None

    def _build(self) -> Built:
        weights, vocabulary = _first_of(self._source, WEIGHT_FILES), _first_of(self._source, VOCABULARY_FILES)
        if not weights or not vocabulary:
            raise EncoderError(
                f"{self._source} is no model: it needs one of {', '.join(WEIGHT_FILES)} "
                f"and one of {', '.join(VOCABULARY_FILES)}."
            )
        if weights.suffix == ".onnx":
            shutil.copyfile(weights, self.folder / GRAPH_FILE)
        else:
            _build_apart(weights, self.folder / GRAPH_FILE)
        shutil.copyfile(vocabulary, self.folder / vocabulary.name)
        pooling = self._source / POOLING_FILE
        modes = json.loads(pooling.read_bytes()) if pooling.exists() else {}
        built = Built(
            identity=sha256_of(weights)[:16],
            vocabulary=vocabulary.name,
            first_token_pooling=bool(modes.get("pooling_mode_cls_token") or modes.get("pooling_mode") == "cls"),
            checksums={name: _checksum(self.folder / name) for name in (GRAPH_FILE, vocabulary.name)},
            source_stamp=self._source_stamp(),
        )
        write_private(self.folder / _MANIFEST, json.dumps(asdict(built)))
        return built


def _build_apart(weights: Path, target: Path) -> None:
    """Building takes a gigabyte for some seconds, which a long-lived process should neither hold nor wait on."""
    result = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-m", "xinhu.language.encoding.graph", weights, target],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise EncoderError(f"An encoder could not be built from {weights}: {cause}")


def _first_of(folder: Path, names: tuple[str, ...]) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
