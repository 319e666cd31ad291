"""Where a model's files come from, and how they are checked."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from xinhu.language.wordlists import load

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and how much there is (0 when unknown)."""

ADVICE = (
    "If huggingface.co is out of reach, name a mirror with `xinhu config encoder.hub URL` (or HF_ENDPOINT) and run "
    "`xinhu model fetch`; or copy the model's files to this machine and run `xinhu model add FOLDER`."
)
WEIGHT_FILES = ("onnx/model.onnx", "model.onnx", "model.safetensors")
VOCABULARY_FILES = ("sentencepiece.bpe.model", "tokenizer.json")
POOLING_FILE = "1_Pooling/config.json"


def ignore_progress(task: str, done: int, total: int) -> None:
    """The progress callback for work that nobody watches."""


def pinned_files(model: str) -> dict[str, str]:
    return dict(load("models").get(model, {}).get("files", {}))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matches_pins(model: str, folder: Path) -> bool:
    return all(
        (folder / name).is_file() and sha256_of(folder / name) == digest for name, digest in pinned_files(model).items()
    )
