"""Builds a MiniLM, which is a small BERT, as an int8 ONNX graph."""

import numpy as np
from onnx import ModelProto, TensorProto

from email_categorizer.changes import Array
from email_categorizer.graph import ATTENTION_HEADS, MICROSOFT, Graph

LAYERS = 6


def build_minilm(weights: dict[str, Array]) -> ModelProto:
    """The graph maps `ids` and `segments` [1, tokens] to each token's state, or to a cross-encoder's one score."""
    graph = _Bert(weights)
    states = graph.embed()
    for layer in range(LAYERS):
        states = graph.layer(states, f"encoder.layer.{layer}")
    if "classifier.weight" in weights:
        first = graph.op("Gather", states, np.array([0]), axis=1)
        states = graph.dense(graph.op("Tanh", graph.dense(first, "pooler.dense")), "classifier")
    return graph.finish(states)


class _Bert(Graph):
    def __init__(self, weights: dict[str, Array]) -> None:
        super().__init__("minilm", ["ids", "segments"], "width")
        self._weights = weights

    def embed(self) -> str:
        words, places, segments = (
            self._weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        meaning = self.op("Cast", self.op("Gather", words.astype(np.float16), "ids"), to=TensorProto.FLOAT)
        place = self.op("Slice", places, np.array([0]), self.op("Shape", "ids", start=1))
        return self._join(meaning, self.op("Add", place, self.op("Gather", segments, "segments")), "embeddings")

    def layer(self, states: str, name: str) -> str:
        qkv = [self.dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = self.op("MultiHeadAttention", *qkv, num_heads=ATTENTION_HEADS, domain=MICROSOFT)
        states = self._join(states, self.dense(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output")
        hidden = self.op("Gelu", self.dense(states, f"{name}.intermediate.dense"), domain=MICROSOFT)
        return self._join(states, self.dense(hidden, f"{name}.output.dense"), f"{name}.output")

    def dense(self, states: str, name: str) -> str:
        return self.op("Add", self._linear(states, self._weights[f"{name}.weight"]), self._weights[f"{name}.bias"])

    def _join(self, states: str, update: str, name: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", self.op("Add", states, update), gain, bias, epsilon=1e-12)
