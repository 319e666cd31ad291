"""An OpenAI-compatible embeddings API that the user has configured."""

import os
import weakref
from collections.abc import Sequence
from itertools import chain

import httpx
import numpy as np
from numpy.typing import NDArray

from xinhu.errors import EncoderError
from xinhu.settings import EncoderSettings

# The smallest limit among common providers.
_TEXTS_PER_CALL = 10


class RemoteModel:
    def __init__(self, settings: EncoderSettings) -> None:
        self.identity = f"{settings.model}@{settings.url}"
        self._settings = settings
        key = os.environ.get(settings.key_variable, "").strip()
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=20)
        weakref.finalize(self, self._client.close)

    def embed(self, texts: Sequence[str], threads: int) -> NDArray[np.float32]:
        calls = (texts[start : start + _TEXTS_PER_CALL] for start in range(0, len(texts), _TEXTS_PER_CALL))
        try:
            return np.array(list(chain.from_iterable(map(self._call, calls))), dtype=np.float32).reshape(len(texts), -1)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
            # Only the kind of failure is told: a reply may echo the text or the key.
            cause = (
                f"HTTP {error.response.status_code}"
                if isinstance(error, httpx.HTTPStatusError)
                else type(error).__name__
            )
            raise EncoderError(f"{self._settings.url} gave no embeddings ({cause}). Check `encoder.url`.") from error

    def _call(self, texts: Sequence[str]) -> list[list[float]]:
        body = {"model": self._settings.model, "input": list(texts), "encoding_format": "float"}
        reply = self._client.post(f"{self._settings.url.rstrip('/')}/embeddings", json=body).raise_for_status().json()
        by_index = {item["index"]: item["embedding"] for item in reply["data"]}
        return [by_index[index] for index in range(len(texts))]
