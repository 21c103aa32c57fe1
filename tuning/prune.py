"""Narrows each layer to the attention heads or neurons that can best do the work of all of them."""

from copy import deepcopy

import torch
from torch import Tensor

from email_categorizer.changes import Tuning
from email_categorizer.encoder import WIDTH
from email_categorizer.graph import LAYERS, POSITION_BIAS, inputs_of, is_attention, output_of
from tuning.adaptable import Batch
from tuning.t5 import T5

# The layers share their heads' position bias, so all lose the same two: those that the others can best stand in for.
HEADS = [0, 1, 2, 3, 4, 5, 6, 8, 9, 10]
HEAD_ROWS = torch.arange(WIDTH).view(12, -1)[HEADS].flatten()
NEURONS = 512  # Of 2,048.
DROPPED_AT_ONCE = 16
RIDGE = 0.01


def prune(model: T5, batches: list[Batch]) -> Tuning:
    """Narrows the model and returns that part of its tuning. Each layer also mends the errors of those before it."""
    ids = torch.cat([batch.ids for batch in batches])
    rarity = torch.bincount(ids)[ids, None] ** -0.25  # Or the commonest words would decide everything.
    due = states = [model.embed(batch) for batch in batches]
    whole, model.bias = deepcopy(model), model.bias[:, HEADS]
    tuning = {f"{POSITION_BIAS}.whole": model.weights[POSITION_BIAS][:, HEADS].contiguous().numpy()}

    def keep(layer: str, rows: Tensor) -> None:
        for name in inputs_of(layer):
            model.weights[name], tuning[f"{name}.rows"] = model.weights[name][rows], rows.numpy()

    for layer in LAYERS:
        if is_attention(layer):
            keep(layer, HEAD_ROWS)
        due = [whole.step(each, layer, batch) for each, batch in zip(due, batches, strict=True)]
        inner = torch.cat([model.inner(each, layer, batch) for each, batch in zip(states, batches, strict=True)])
        before, after = torch.cat(states), torch.cat(due)
        emphasis = rarity / after.norm(dim=1, keepdim=True)  # The next layer sees a state's direction alone.
        spread = (after * emphasis).std(dim=0)
        count = len(HEAD_ROWS) if is_attention(layer) else NEURONS
        kept, output = _best(inner * emphasis, (after - before) * emphasis / spread, count)
        if not is_attention(layer):
            keep(layer, kept)
        refitted = (output * spread).T.half().contiguous()
        model.weights[output_of(layer)], tuning[f"{output_of(layer)}.whole"] = refitted.float(), refitted.numpy()
        states = [model.step(each, layer, batch) for each, batch in zip(states, batches, strict=True)]
    return tuning


def _best(neurons: Tensor, due: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Least squares from neurons to what is due, dropping by turns the neurons whose loss costs least."""
    gram = (neurons.T @ neurons).double()
    gram += torch.diag(RIDGE * (gram.diag() + gram.diag().median()))
    inverse, kept = torch.linalg.inv(gram), torch.arange(len(gram))
    output = inverse @ (neurons.T @ due).double()
    while len(kept) > count:
        order = (output.square().sum(dim=1) / inverse.diag()).argsort()
        gone, rest = order[:DROPPED_AT_ONCE], order[DROPPED_AT_ONCE:]
        share = inverse[rest][:, gone] @ torch.linalg.inv(inverse[gone][:, gone])
        output, kept = output[rest] - share @ output[gone], kept[rest]
        inverse = inverse[rest][:, rest] - share @ inverse[gone][:, rest]
    return kept, output
