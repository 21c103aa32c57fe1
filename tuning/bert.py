"""The matcher of `email_categorizer.ranking`, in PyTorch so that it can learn."""

import torch
from torch import Tensor
from torch.nn import functional

from email_categorizer.ranking import EVEN_ODDS, GIST_WEIGHT, WORD_WEIGHT
from email_categorizer.ranking_graph import ATTENTION_HEADS, LAYERS
from tuning.adaptable import Adaptable, Batch


class Matcher(Adaptable):
    def odds(self, questions: list[list[int]], passages: list[list[int]]) -> Tensor:
        """A row for each question, and a column for each passage."""
        asked, offered = self._states(questions), self._states(passages)
        cosines = functional.normalize(torch.cat(asked)) @ functional.normalize(torch.cat(offered)).T
        by_passage = cosines.split_with_sizes(list(map(len, offered)), dim=1)
        likeness = torch.stack([part.amax(dim=1) for part in by_passage], dim=1)
        weights = [states.square().sum(dim=1) for states in asked]
        parts = zip(weights, likeness.split_with_sizes(list(map(len, asked))), strict=True)
        words = torch.stack([weight @ part / weight.sum() for weight, part in parts])
        return WORD_WEIGHT * words + GIST_WEIGHT * _gists(asked) @ _gists(offered).T - EVEN_ODDS

    def _states(self, texts: list[list[int]]) -> tuple[Tensor, ...]:
        batch = Batch(texts)
        words, places, segments = (
            self.weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        states = self._join(words[batch.ids], places[batch.places] + segments[0], "embeddings")
        for layer in range(LAYERS):
            states = self._layer(states, f"encoder.layer.{layer}", batch)
        return tuple(states.split_with_sizes(list(map(len, texts))))

    def _layer(self, states: Tensor, name: str, batch: Batch) -> Tensor:
        parts = (self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        mixed = batch.attend(parts, torch.zeros(1, ATTENTION_HEADS, 1, 1))
        states = self._join(states, self._dense(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output")
        hidden = functional.gelu(self._dense(states, f"{name}.intermediate.dense"))
        return self._join(states, self._dense(hidden, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, rows: Tensor, name: str) -> Tensor:
        return self.linear(rows, f"{name}.weight") + self.weights[f"{name}.bias"]

    def _join(self, states: Tensor, update: Tensor, name: str) -> Tensor:
        gain, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states + update, gain.shape, gain, bias, eps=1e-12)


def _gists(texts: tuple[Tensor, ...]) -> Tensor:
    return functional.normalize(torch.stack([states.mean(dim=0) for states in texts]))
