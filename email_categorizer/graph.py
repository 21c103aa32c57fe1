"""Builds the first blocks of FLAN-T5's encoder as an int8 ONNX graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from email_categorizer.changes import Array
from email_categorizer.encoder import BLOCKS, WIDTH, WINDOW

# Each block is attention, then a feed-forward layer. The heads stand in for the last of those.
LAYERS = tuple(f"encoder.block.{block}.layer.{half}" for block in range(BLOCKS) for half in (0, 1))[:-1]
POSITION_BIAS = f"{LAYERS[0]}.SelfAttention.relative_attention_bias"
MICROSOFT = "com.microsoft"
# Seven-bit weights: with eight, sums overflow on x86 processors without VNNI, and answers differ between machines.
LARGEST_WEIGHT = 63


def read_embeddings(checkpoint: Path) -> Array:
    with safe_open(checkpoint, "np") as weights:
        return np.asarray(weights.get_tensor("shared.weight"), np.float16)


def read_weights(checkpoint: Path) -> dict[str, Array]:
    with safe_open(checkpoint, "np") as file:
        keys = [key for key in file.offset_keys() if key.startswith(LAYERS)]
        return {key.removesuffix(".weight"): file.get_tensor(key) for key in keys}


def position_bias(weights: Mapping[str, Array]) -> Array:
    """T5 sorts the distance between two tokens into 16 buckets each way: exact up to 8, then logarithmic."""
    ahead = np.arange(WINDOW) - np.arange(WINDOW)[:, None]
    far = 8 + (2 * np.log2(np.maximum(abs(ahead), 8) / 8)).astype(int)
    buckets = 16 * (ahead > 0) + np.minimum(abs(ahead), np.minimum(far, 15))
    return np.asarray(weights[POSITION_BIAS].T[None, :, buckets])


def build_encoder(weights: Mapping[str, Array]) -> ModelProto:
    """The graph maps `embeddings` to `states`, both [1, tokens, WIDTH]."""
    graph = _T5(weights)
    states = "embeddings"
    for layer in LAYERS:
        step = graph.attention if is_attention(layer) else graph.feed_forward
        states = graph.op("Add", states, step(states, layer))
    return graph.finish(graph.normalize(states, np.ones(WIDTH, np.float32)))


def is_attention(layer: str) -> bool:
    return layer.endswith("0")


def inputs_of(layer: str) -> list[str]:
    if is_attention(layer):
        return [f"{layer}.SelfAttention.{part}" for part in "qkv"]
    return [f"{layer}.DenseReluDense.wi_{part}" for part in "01"]


def output_of(layer: str) -> str:
    return f"{layer}.SelfAttention.o" if is_attention(layer) else f"{layer}.DenseReluDense.wo"


class Graph:
    """An ONNX graph under construction, whose output is `states`."""

    def __init__(self, name: str, inputs: list[str], width: int | str) -> None:
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        ids = [helper.make_tensor_value_info(each, TensorProto.INT64, [1, "tokens"]) for each in inputs]
        states = helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, "length", width])
        self._model = helper.make_model(helper.make_graph([], name, ids, [states]), opset_imports=opsets, ir_version=9)

    def finish(self, states: str) -> ModelProto:
        self._model.graph.node.append(helper.make_node("Identity", [states], ["states"]))
        return self._model

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        output = f"{kind}_{len(self._model.graph.node)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._model.graph.node.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _linear(self, states: str, weight: Array) -> str:
        scale = abs(weight).max(axis=1) / LARGEST_WEIGHT
        quantized = np.round(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", states, quantized, scale, domain=MICROSOFT)

    def _constant(self, value: Array) -> str:
        name = f"constant_{len(self._model.graph.initializer)}"
        self._model.graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


class _T5(Graph):
    def __init__(self, weights: Mapping[str, Array]) -> None:
        super().__init__("flan-t5-encoder", [], WIDTH)
        embeddings = helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [1, "tokens", WIDTH])
        self._model.graph.input.append(embeddings)
        self._weights = weights
        length = self.op("Shape", "embeddings", start=1, end=2)
        ends = self.op("Concat", length, length, axis=0)
        self._bias = self.op("Slice", position_bias(weights), np.array([0, 0]), ends, np.array([2, 3]))

    def attention(self, states: str, layer: str) -> str:
        states = self.normalize(states, self._weights[f"{layer}.layer_norm"])
        qkv = self._linears(states, [self._weights[name] for name in inputs_of(layer)])
        heads = self._weights[POSITION_BIAS].shape[1]
        mixed = self.op("MultiHeadAttention", *qkv, "", "", self._bias, num_heads=heads, scale=1.0, domain=MICROSOFT)
        return self._linear(mixed, self._weights[output_of(layer)])

    def feed_forward(self, states: str, layer: str) -> str:
        states = self.normalize(states, self._weights[f"{layer}.layer_norm"])
        gate, value = self._linears(states, [self._weights[name] for name in inputs_of(layer)])
        hidden = self.op("Mul", self.op("FastGelu", gate, domain=MICROSOFT), value)
        # A few tokens are huge here. Scaling each to unit length keeps them from flattening the rest in int8.
        length = self.op("Add", self.op("ReduceL2", hidden, axes=[-1]), np.array([1e-6], np.float32))
        output = self._linear(self.op("Div", hidden, length), self._weights[output_of(layer)])
        return self.op("Mul", output, length)

    def normalize(self, states: str, gain: Array) -> str:
        return self.op("SimplifiedLayerNormalization", states, gain, epsilon=1e-6, axis=-1)

    def _linears(self, states: str, weights: list[Array]) -> list[str]:
        """Several products in one step, so that the states are quantized once."""
        joined = self._linear(states, np.vstack(weights))
        parts = [f"{joined}_{number}" for number in range(len(weights))]
        self._model.graph.node.append(helper.make_node("Split", [joined], parts, axis=-1))
        return parts
