"""The encoder of `email_categorizer.graph`, in PyTorch so that it can learn."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from email_categorizer.changes import Array
from email_categorizer.encoder import WIDTH
from email_categorizer.graph import LAYERS, inputs_of, is_attention, output_of, position_bias
from tuning.adaptable import Adaptable, Batch


class T5(Adaptable):
    def __init__(self, embeddings: Array, weights: Mapping[str, Array]) -> None:
        super().__init__(weights)
        self._embeddings = torch.tensor(embeddings)
        self.bias = torch.tensor(position_bias(weights))

    def states(self, batch: Batch) -> Tensor:
        states = self.embed(batch)
        for layer in LAYERS:
            states = self.step(states, layer, batch)
        return functional.rms_norm(states, [WIDTH], eps=1e-6)

    def embed(self, batch: Batch) -> Tensor:
        return self._embeddings[batch.ids].float()

    def step(self, states: Tensor, layer: str, batch: Batch) -> Tensor:
        return states + self.linear(self.inner(states, layer, batch), output_of(layer))

    def inner(self, states: Tensor, layer: str, batch: Batch) -> Tensor:
        """What the layer's attention heads or neurons give."""
        normal = self._normalize(states, layer)
        parts = [self.linear(normal, name) for name in inputs_of(layer)]
        if is_attention(layer):
            return batch.attend(parts, self.bias[..., : batch.length, : batch.length], scale=1)
        return functional.gelu(parts[0], approximate="tanh") * parts[1]

    def _normalize(self, states: Tensor, layer: str) -> Tensor:
        return functional.rms_norm(states, [WIDTH], self.weights[f"{layer}.layer_norm"], eps=1e-6)
