"""Getting the configured encoder, or the reason why there is none."""

import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from xinhu.errors import EncoderError
from xinhu.language.encoding.cache import CachedModel
from xinhu.language.encoding.encoder import Encoder
from xinhu.language.encoding.files import Progress, ignore_progress
from xinhu.language.encoding.local import LocalModel
from xinhu.paths import write_private
from xinhu.settings import NO_MODEL, EncoderSettings

_RETRY_SECONDS = 5
# Where the hub is blocked an attempt ends in a time-out, which not every command should sit through.
_DOWNLOAD_RETRY_SECONDS = 600

# Every Mind of a process shares the last model loaded.
_loaded: dict[tuple[Path, str], LocalModel] = {}


def load_encoder(settings: EncoderSettings, progress: Progress = ignore_progress, *, insist: bool = False) -> Encoder:
    """With `insist`, download even if that is switched off or has just failed."""
    if settings.model == NO_MODEL:
        raise EncoderError('The encoder is switched off (`encoder.model` is "none", or `quality` is "low").')
    if settings.url:
        from xinhu.language.encoding.remote import RemoteModel

        return Encoder(RemoteModel(settings))
    try:
        return Encoder(_load_local(settings, progress, insist))
    except (OSError, ValueError) as error:
        advice = "Check its files, their permissions and the free space, and run `xinhu model fetch`."
        raise EncoderError(f"The model {settings.model} could not be prepared: {error}. {advice}") from error


def _load_local(settings: EncoderSettings, progress: Progress, insist: bool) -> LocalModel:
    cached = CachedModel(settings.model)
    failure, hub = cached.folder / "failure.json", settings.hub or os.environ.get("HF_ENDPOINT", "")
    if not insist and not cached.on_disk and (message := _recent_failure(failure, hub)):
        raise EncoderError(message)
    offline = os.environ.get("HF_HUB_OFFLINE", "").upper() in {"1", "ON", "YES", "TRUE"}
    may_download = insist or (settings.download and not offline)
    try:
        built = cached.prepare(hub, may_download, progress)
    except EncoderError as error:
        if may_download:
            write_private(failure, json.dumps({"hub": hub, "message": str(error)}))
        raise
    key = cached.folder, built.identity
    model = _loaded.get(key) or LocalModel(cached.folder, built)
    _loaded.clear()
    _loaded[key] = model
    return model


def _recent_failure(path: Path, hub: str) -> str | None:
    with suppress(OSError, ValueError, LookupError):
        failure = json.loads(path.read_bytes())
        if failure["hub"] == hub and abs(time.time() - path.stat().st_mtime) < _DOWNLOAD_RETRY_SECONDS:
            return str(failure["message"])
    return None


class EncoderLoader:
    """Holds the encoder of the latest settings. `ready` never waits; `load` does the work."""

    def __init__(self) -> None:
        self._problem = ""
        self._lock = threading.Lock()
        self._state: tuple[EncoderSettings | None, Encoder | None] = None, None
        self._retry_at = 0.0

    def ready(self, settings: EncoderSettings) -> Encoder | None:
        loaded_for, encoder = self._state
        return encoder if loaded_for is settings or loaded_for == settings else None

    def problem(self, settings: EncoderSettings) -> str:
        """Why `ready` has no encoder for these settings."""
        return self._problem if self._state == (settings, None) else "The encoder is still loading."

    def load(self, settings: EncoderSettings, progress: Progress = ignore_progress) -> Encoder | None:
        with self._lock:
            loaded_for, encoder = self._state
            if loaded_for == settings and (encoder or time.monotonic() < self._retry_at):
                return encoder
            try:
                encoder = load_encoder(settings, progress)
            except EncoderError as error:
                encoder, self._problem, self._retry_at = None, str(error), time.monotonic() + _RETRY_SECONDS
            self._state = settings, encoder
            return encoder
