"""Building an int8 ONNX graph from a BERT-style model's safetensors, without torch."""

import json
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that some checkpoints use)
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from xinhu.errors import EncoderError

_RUNTIME = "com.microsoft"
# Seven bits: on processors without VNNI, products of 8-bit weights overflow the 16-bit accumulator.
_WEIGHT_LEVELS = 63
_TABLE_ROWS_AT_ONCE = 8192


def build_graph(weights: Path, target: Path) -> None:
    config = json.loads(weights.with_name("config.json").read_bytes())
    if config.get("model_type") not in {"bert", "xlm-roberta"} or config.get("hidden_act") != "gelu":
        raise EncoderError(f"only BERT and XLM-R weights can be built; export {weights.parent} to model.onnx")
    with safe_open(weights, framework="numpy") as tensors:
        builder = _Builder(tensors, config)
        hidden = builder.embeddings()
        for layer in range(config["num_hidden_layers"]):
            hidden = builder.layer(hidden, f"encoder.layer.{layer}")
    graph = helper.make_graph(
        builder.nodes,
        "encoder",
        [
            helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"]),
            helper.make_tensor_value_info("position_ids", TensorProto.INT64, [1, "tokens"]),
        ],
        [helper.make_tensor_value_info(hidden, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), target)


def _quantise(matrix: NDArray[np.float32], axis: int, levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scale = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-12) / levels
    return np.round(matrix / scale).astype(np.int8), scale


class _Builder:
    def __init__(self, tensors: Any, config: dict[str, Any]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._tensors = tensors
        self._config = config

    def embeddings(self) -> str:
        table = self._tensors.get_slice("embeddings.word_embeddings.weight")
        rows = table.get_shape()[0]
        blocks = [
            _quantise(table[start : min(start + _TABLE_ROWS_AT_ONCE, rows)].astype(np.float32), 1, 127)
            for start in range(0, rows, _TABLE_ROWS_AT_ONCE)
        ]
        codes, scales = (self._node("Gather", np.concatenate(part), "input_ids") for part in zip(*blocks, strict=True))
        words = self._node("Mul", self._node("Cast", codes, to=TensorProto.FLOAT), scales)
        # XLM-R counts positions from just past its padding id.
        first = self._config["pad_token_id"] + 1 if self._config["model_type"] == "xlm-roberta" else 0
        places = self._tensor("embeddings.position_embeddings.weight")[first:]
        places += self._tensor("embeddings.token_type_embeddings.weight")[0]
        return self._add_and_normalise(words, self._node("Gather", places, "position_ids"), "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        heads = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = self._node("MultiHeadAttention", *heads, domain=_RUNTIME, num_heads=self._config["num_attention_heads"])
        attended = self._dense(mixed, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(attended, hidden, f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._add_and_normalise(self._dense(widened, f"{name}.output.dense"), hidden, f"{name}.output")

    def _dense(self, hidden: str, name: str) -> str:
        codes, scale = _quantise(self._tensor(f"{name}.weight").T, 0, _WEIGHT_LEVELS)
        bias = self._tensor(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", hidden, codes, scale.ravel(), "", bias, domain=_RUNTIME)

    def _add_and_normalise(self, left: str, right: str, name: str) -> str:
        gain, bias = self._tensor(f"{name}.LayerNorm.weight"), self._tensor(f"{name}.LayerNorm.bias")
        total = self._node("Add", left, right)
        return self._node("LayerNormalization", total, gain, bias, epsilon=self._config["layer_norm_eps"])

    def _tensor(self, name: str) -> NDArray[np.float32]:
        return np.array(self._tensors.get_tensor(name), dtype=np.float32)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name


if __name__ == "__main__":
    build_graph(*map(Path, sys.argv[1:]))
