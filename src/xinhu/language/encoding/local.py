"""Running an ONNX model on this machine."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xinhu.errors import EncoderError
from xinhu.language.encoding.cache import GRAPH_FILE, Built

MAX_TOKENS = 128
_Tokenise = Callable[[str], list[int]]


class LocalModel:
    """Each text runs alone on one thread, and several threads share the work.

    Activations are quantised for a whole input, so in a padded batch a text's vector would depend on its companions.
    """

    def __init__(self, folder: Path, built: Built) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self.identity = built.identity
        self._first_token_pooling = built.first_token_pooling
        vocabulary = folder / built.vocabulary
        try:
            self._session = onnxruntime.InferenceSession(
                # The fused kernel is slower on a CPU than the two that it replaces, by a tenth of the whole run.
                folder / GRAPH_FILE,
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],
            )
            self._tokenise = (
                _json_tokeniser(vocabulary) if vocabulary.suffix == ".json" else _xlmr_tokeniser(vocabulary)
            )
        except Exception as error:  # these libraries' errors share no narrower base
            raise EncoderError(f"The model in {folder} could not be loaded: {error}") from error
        self._input_names = [item.name for item in self._session.get_inputs()]

    def embed(self, texts: Sequence[str], threads: int) -> NDArray[np.float32]:
        if threads == 1 or len(texts) == 1:
            return np.stack([self._embed_one(text) for text in texts])
        with ThreadPoolExecutor(threads) as pool:
            return np.stack(list(pool.map(self._embed_one, texts)))

    def _embed_one(self, text: str) -> NDArray[np.float32]:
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
        try:
            output = self._session.run(None, {name: inputs[name] for name in self._input_names})[0][0]
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise EncoderError(f"The model failed to run: {error}") from error
        states = np.atleast_2d(np.asarray(output, dtype=np.float32))
        pooled: NDArray[np.float32] = states[0] if self._first_token_pooling else states.mean(axis=0)
        return pooled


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
