"""Fetching a model's files from a Hugging Face hub, resumably."""

from pathlib import Path

import httpx

from xinhu.errors import EncoderError
from xinhu.language.encoding.files import (
    ADVICE,
    POOLING_FILE,
    VOCABULARY_FILES,
    WEIGHT_FILES,
    Progress,
    pinned_files,
    sha256_of,
)
from xinhu.language.wordlists import load

_TIMEOUT = httpx.Timeout(60, connect=5)


def download(model: str, hub: str, folder: Path, progress: Progress) -> None:
    hub = (hub or "https://huggingface.co").rstrip("/")
    base = f"{hub}/{model}/resolve/{load('models').get(model, {}).get('revision', 'main')}"
    try:
        with httpx.Client(base_url=base, follow_redirects=True, timeout=_TIMEOUT) as client:
            for name, digest in pinned_files(model).items():
                fetch_checked(client, name, digest, folder, progress)
            if not pinned_files(model):
                _fetch_unpinned(client, folder, progress)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, EncoderError) as error:
        cause = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else error
        raise EncoderError(f"The model {model} could not be downloaded from {hub} ({cause}). {ADVICE}") from error


def fetch_checked(client: httpx.Client, name: str, digest: str, folder: Path, progress: Progress) -> None:
    target = folder / name
    if target.is_file() and sha256_of(target) == digest:
        return
    _fetch(client, name, target, progress)
    if sha256_of(target) != digest:
        target.unlink()
        raise EncoderError(f"{name} does not match its pinned SHA-256")


def _fetch_unpinned(client: httpx.Client, folder: Path, progress: Progress) -> None:
    for choices in (("config.json",), (POOLING_FILE,), VOCABULARY_FILES, WEIGHT_FILES):
        name = next((name for name in choices if client.head(name).is_success), None)
        if name:
            _fetch(client, name, folder / name, progress)
        elif choices != (POOLING_FILE,):
            raise EncoderError(f"it serves no {' or '.join(choices)}")


def _fetch(client: httpx.Client, name: str, target: Path, progress: Progress) -> None:
    partial = target.with_name(f"{target.name}.part")
    partial.parent.mkdir(parents=True, exist_ok=True)
    done = partial.stat().st_size if partial.exists() else 0
    # Ranges count bytes as sent, so they line up with the file only when nothing is compressed.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    with client.stream("GET", name, headers=headers) as response:
        already_whole = done and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE
        if not already_whole:
            if response.raise_for_status().status_code != httpx.codes.PARTIAL_CONTENT:
                done = 0
            total = done + int(response.headers.get("Content-Length", 0))
            with partial.open("ab" if done else "wb") as file:
                for chunk in response.iter_bytes():
                    done += file.write(chunk)
                    progress(f"Downloading {name}", done, total)
    partial.replace(target)
