"""What both tuned models share: frozen weights, each with a low-rank change to learn, and batches of tokens."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from email_categorizer.changes import Array, Tuning
from email_categorizer.training.fit import pace

# Matrices differ in size a hundredfold, so each change is in proportion to its matrix.
REACH = 50
# Five times as fast where the processor has it, and far slower where it does not.
PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class Batch:
    """Texts of like length. Their tokens are packed in rows, and padded only for attention."""

    def __init__(self, texts: list[list[int]]) -> None:
        lengths = torch.tensor([len(ids) for ids in texts])
        self.ids = torch.tensor([id_ for ids in texts for id_ in ids])
        self._real = torch.arange(int(lengths.max())) < lengths[:, None]
        self._rows = self._real.flatten().nonzero()[:, 0]
        self.length = self._real.shape[1]
        self.places = self._rows % self.length

    def attend(self, query_key_value: Iterable[Tensor], bias: Tensor, scale: float | None = None) -> Tensor:
        """`bias` is [1, heads, queries, keys]."""
        query, key, value = (self._padded(rows.float(), heads=bias.shape[1]) for rows in query_key_value)
        bias = bias.masked_fill(~self._real[:, None, None], -torch.inf)
        mixed = functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)
        return mixed.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, self._rows)

    def _padded(self, rows: Tensor, heads: int) -> Tensor:
        blank = rows.new_zeros(self._real.numel(), rows.shape[1])
        return blank.index_copy(0, self._rows, rows).view(*self._real.shape, heads, -1).transpose(1, 2)


class Adaptable:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = {name: torch.tensor(values) for name, values in weights.items()}
        self._changes: dict[str, tuple[Tensor, Tensor, float]] = {}

    def loosen(self, rank: int, rate: float, steps: int) -> "Learner":
        """Gives each matrix of the encoder's layers a change, at first zero."""
        for name, weight in self.weights.items():
            if name.startswith("encoder.") and weight.dim() == 2 and not name.endswith("bias"):
                up = torch.zeros(len(weight), rank, requires_grad=True)
                down = (torch.randn(rank, weight.shape[1]) / (3 * weight.shape[1]) ** 0.5).requires_grad_()
                self._changes[name] = up, down, REACH * float(weight.std())
                self.weights[name] = weight.to(PRECISION)
        return Learner([factor for up, down, _ in self._changes.values() for factor in (up, down)], rate, steps)

    def learnt(self) -> Tuning:
        return {
            f"{name}.{part}": factor.detach().half().numpy()
            for name, (up, down, reach) in self._changes.items()
            for part, factor in (("up", up * reach), ("down", down))
        }

    def linear(self, rows: Tensor, name: str) -> Tensor:
        weight = self.weights[name]
        rows = rows.to(weight)
        output = rows @ weight.T
        if name in self._changes:
            up, down, reach = self._changes[name]
            output = output.addmm_(rows @ down.T.to(weight), up.T.to(weight), alpha=reach)
        return output


class Learner:
    def __init__(self, factors: list[Tensor], rate: float, steps: int) -> None:
        self._factors = factors
        self._optimizer = torch.optim.AdamW(factors, rate, fused=True)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(self._optimizer, lambda step: pace(step / steps))

    def step(self) -> None:
        torch.nn.utils.clip_grad_norm_(self._factors, 1)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._schedule.step()
