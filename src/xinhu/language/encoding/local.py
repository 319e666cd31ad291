"""Running an ONNX model on this machine."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xinhu.errors import EncoderError
from xinhu.language.encoding.cache import GRAPH_FILE, Built
from xinhu.language.encoding.encoder import QUERY_THREADS

MAX_TOKENS = 128
_Tokenise = Callable[[str], list[int]]


class LocalModel:
    """Each text runs alone: many on a thread each, or one on two threads when somebody is waiting for it.

    Activations are quantised for a whole input, so in a padded batch a text's vector would depend on its companions.
    """

    def __init__(self, folder: Path, built: Built) -> None:
        self.identity = built.identity
        self._folder, self._first_token_pooling = folder, built.first_token_pooling
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()
        self._input_names = [item.name for item in self._session(QUERY_THREADS).get_inputs()]
        vocabulary = folder / built.vocabulary
        with _explained(f"The vocabulary {vocabulary} could not be loaded"):
            self._tokenise = (_json_tokeniser if vocabulary.suffix == ".json" else _xlmr_tokeniser)(vocabulary)

    def embed(self, texts: Sequence[str], threads: int) -> NDArray[np.float32]:
        if threads == 1 or len(texts) == 1:
            session = self._session(min(threads, QUERY_THREADS))
            return np.stack([self._embed_one(session, text) for text in texts])
        with ThreadPoolExecutor(threads) as pool:
            return np.stack(list(pool.map(partial(self._embed_one, self._session(1)), texts)))

    def _session(self, threads: int) -> Any:
        if session := self._sessions.get(threads):
            return session
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads, options.log_severity_level = threads, 1, 4
        # The second thread waits busily within a run, but not between runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # This fused kernel is slower on a CPU than the two that it replaces, by a tenth of the whole run.
        unfused = ["SkipLayerNormFusion"]
        with self._lock, _explained(f"The model in {self._folder} could not be loaded"):
            if threads not in self._sessions:
                self._sessions[threads] = onnxruntime.InferenceSession(
                    self._folder / GRAPH_FILE, options, ["CPUExecutionProvider"], disabled_optimizers=unfused
                )
            return self._sessions[threads]

    def _embed_one(self, session: Any, text: str) -> NDArray[np.float32]:
        tokens = self._tokenise(text)
        if len(tokens) > MAX_TOKENS:
            tokens = [*tokens[: MAX_TOKENS - 1], tokens[-1]]
        ids = np.array([tokens], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "position_ids": np.arange(len(tokens), dtype=np.int64)[None],
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        with _explained("The model failed to run"):
            output = session.run(None, {name: inputs[name] for name in self._input_names})[0][0]
        states = np.atleast_2d(np.asarray(output, dtype=np.float32))
        pooled: NDArray[np.float32] = states[0] if self._first_token_pooling else states.mean(axis=0)
        return pooled


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # these libraries' errors share no narrower base
        raise EncoderError(f"{what}: {error}") from error


def _xlmr_tokeniser(path: Path) -> _Tokenise:
    """SentencePiece loads this vocabulary in a fifth of the time and memory that `tokenizers` needs."""
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=path.read_bytes())
    # XLM-R puts <s>, <pad>, </s> and <unk> first, which shifts every piece by one.
    return lambda text: [0, *(piece + 1 if piece else 3 for piece in processor.encode(text)), 2]


def _json_tokeniser(path: Path) -> _Tokenise:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.padding = None
    compiled = tokenizer.compile()
    return lambda text: list(compiled.encode(text).ids)
