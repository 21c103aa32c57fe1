"""The encoder of `email_categorizer.graph`, in PyTorch so that it can learn."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from email_categorizer.changes import Array
from email_categorizer.encoder import WIDTH
from email_categorizer.graph import LAYERS, is_attention, position_bias
from tuning.adaptable import Adaptable, Batch


class T5(Adaptable):
    def __init__(self, embeddings: Array, weights: Mapping[str, Array]) -> None:
        super().__init__(weights)
        self._embeddings = torch.tensor(embeddings)
        self._bias = torch.tensor(position_bias(weights))

    def states(self, batch: Batch) -> Tensor:
        states = self.embed(batch)
        for layer in LAYERS:
            states = self.step(states, layer, batch)
        return functional.rms_norm(states, [WIDTH], eps=1e-6)

    def embed(self, batch: Batch) -> Tensor:
        return self._embeddings[batch.ids].float()

    def step(self, states: Tensor, layer: str, batch: Batch) -> Tensor:
        if not is_attention(layer):
            return states + self.linear(self.neurons(states, layer), f"{layer}.DenseReluDense.wo")
        normal = self._normalize(states, layer)
        parts = (self.linear(normal, f"{layer}.SelfAttention.{part}") for part in "qkv")
        mixed = batch.attend(parts, self._bias[..., : batch.length, : batch.length], scale=1)
        return states + self.linear(mixed, f"{layer}.SelfAttention.o")

    def neurons(self, states: Tensor, layer: str) -> Tensor:
        normal = self._normalize(states, layer)
        gate, value = (self.linear(normal, f"{layer}.DenseReluDense.wi_{part}") for part in "01")
        return functional.gelu(gate, approximate="tanh") * value

    def _normalize(self, states: Tensor, layer: str) -> Tensor:
        return functional.rms_norm(states, [WIDTH], self.weights[f"{layer}.layer_norm"], eps=1e-6)
