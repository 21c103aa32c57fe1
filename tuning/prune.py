"""Narrows each feed-forward layer to the neurons that can best do the work of all of them."""

import torch
from torch import Tensor

from email_categorizer.changes import Tuning
from email_categorizer.graph import LAYERS, is_attention
from tuning.adaptable import Batch
from tuning.t5 import T5

NEURONS = 512  # Of 2,048.
DROPPED_AT_ONCE = 16
RIDGE = 0.01


def prune(model: T5, batches: list[Batch]) -> Tuning:
    """Narrows the model and returns that part of its tuning. Each layer also mends the errors of those before it."""
    ids = torch.cat([batch.ids for batch in batches])
    rarity = torch.bincount(ids)[ids, None] ** -0.25  # Or the commonest words would decide everything.
    due = states = [model.embed(batch) for batch in batches]
    tuning = {}
    for layer in LAYERS:
        due = [model.step(each, layer, batch) for each, batch in zip(due, batches, strict=True)]
        if not is_attention(layer):
            before, after = torch.cat(states), torch.cat(due)
            emphasis = rarity / after.norm(dim=1, keepdim=True)  # The next layer sees a state's direction alone.
            spread = (after * emphasis).std(dim=0)
            kept, output = _best(model.neurons(before, layer) * emphasis, (after - before) * emphasis / spread)
            for name in (f"{layer}.DenseReluDense.wi_{part}" for part in "01"):
                model.weights[name], tuning[f"{name}.rows"] = model.weights[name][kept], kept.numpy()
            name, whole = f"{layer}.DenseReluDense.wo", (output * spread).T.half().contiguous()
            model.weights[name], tuning[f"{name}.whole"] = whole.float(), whole.numpy()
        states = [model.step(each, layer, batch) for each, batch in zip(states, batches, strict=True)]
    return tuning


def _best(neurons: Tensor, due: Tensor) -> tuple[Tensor, Tensor]:
    """Least squares from neurons to what is due, dropping by turns the neurons whose loss costs least."""
    gram = (neurons.T @ neurons).double()
    gram += torch.diag(RIDGE * (gram.diag() + gram.diag().median()))
    inverse, kept = torch.linalg.inv(gram), torch.arange(len(gram))
    output = inverse @ (neurons.T @ due).double()
    while len(kept) > NEURONS:
        order = (output.square().sum(dim=1) / inverse.diag()).argsort()
        gone, rest = order[:DROPPED_AT_ONCE], order[DROPPED_AT_ONCE:]
        share = inverse[rest][:, gone] @ torch.linalg.inv(inverse[gone][:, gone])
        output, kept = output[rest] - share @ output[gone], kept[rest]
        inverse = inverse[rest][:, rest] - share @ inverse[gone][:, rest]
    return kept, output
