"""Builds a MiniLM, which is a small BERT, as an int8 ONNX graph."""

import numpy as np
from onnx import ModelProto, TensorProto

from email_categorizer.changes import Array
from email_categorizer.graph import MICROSOFT, Graph

LAYERS = 6
ATTENTION_HEADS = 12


def build_minilm(weights: dict[str, Array]) -> ModelProto:
    """The graph maps `ids` [1, tokens] to each token's state."""
    graph = _Bert(weights)
    states = graph.embed()
    for layer in range(LAYERS):
        states = graph.layer(states, f"encoder.layer.{layer}")
    return graph.finish(states)


class _Bert(Graph):
    def __init__(self, weights: dict[str, Array]) -> None:
        super().__init__("minilm", ["ids"], "width")
        self._weights = weights

    def embed(self) -> str:
        words, places, segments = (
            self._weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        meaning = self.op("Cast", self.op("Gather", words.astype(np.float16), "ids"), to=TensorProto.FLOAT)
        place = self.op("Slice", places + segments[0], np.array([0]), self.op("Shape", "ids", start=1))
        return self._join(meaning, place, "embeddings")

    def layer(self, states: str, name: str) -> str:
        qkv = [self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = self.op("MultiHeadAttention", *qkv, num_heads=ATTENTION_HEADS, domain=MICROSOFT)
        states = self._join(states, self._dense(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output")
        hidden = self.op("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=MICROSOFT)
        return self._join(states, self._dense(hidden, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        return self.op("Add", self._linear(states, self._weights[f"{name}.weight"]), self._weights[f"{name}.bias"])

    def _join(self, states: str, update: str, name: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", self.op("Add", states, update), gain, bias, epsilon=1e-12)
