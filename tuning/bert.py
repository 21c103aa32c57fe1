"""The cross-encoder of `email_categorizer.ranking_graph`, in PyTorch so that it can learn."""

import torch
from tokenizers import Encoding
from torch import Tensor
from torch.nn import functional

from email_categorizer.ranking_graph import LAYERS
from tuning.adaptable import Adaptable, Batch


class CrossEncoder(Adaptable):
    def scores(self, pairs: list[Encoding]) -> Tensor:
        batch = Batch([list(pair.ids) for pair in pairs])
        segments = torch.tensor([segment for pair in pairs for segment in pair.type_ids])
        words, places, kinds = (
            self.weights[f"embeddings.{kind}_embeddings.weight"][rows]
            for kind, rows in (("word", batch.ids), ("position", batch.places), ("token_type", segments))
        )
        states = self._join(words, places + kinds, "embeddings")
        for layer in range(LAYERS):
            states = self._layer(states, f"encoder.layer.{layer}", batch)
        return self._dense(self._dense(states[batch.places == 0], "pooler.dense").tanh(), "classifier")[:, 0]

    def _layer(self, states: Tensor, name: str, batch: Batch) -> Tensor:
        parts = (self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        mixed = batch.attend(parts, torch.zeros(1))
        states = self._join(states, self._dense(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output")
        hidden = functional.gelu(self._dense(states, f"{name}.intermediate.dense"))
        return self._join(states, self._dense(hidden, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, rows: Tensor, name: str) -> Tensor:
        return self.linear(rows, f"{name}.weight") + self.weights[f"{name}.bias"]

    def _join(self, states: Tensor, update: Tensor, name: str) -> Tensor:
        gain, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states + update, gain.shape, gain, bias, eps=1e-12)
