"""The trained part of the model, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from csr_core.errors import BadInput
from email_categorizer.encoder import ENCODER_VERSION, Floats
from email_categorizer.network import CATEGORIES, Messages, Pass, Weights, sigmoid, softmax

HEADS_FILE = "heads.safetensors"
SHIPPED_HEADS = Path(__file__).parent / HEADS_FILE
FORMAT = {"format": f"1 {ENCODER_VERSION}"}


@dataclass(frozen=True)
class Probabilities:
    categories: Floats
    signals: Floats
    roles: Floats  # One row per token.


@dataclass(frozen=True)
class Heads:
    """Networks trained on different parts of the mail. Their average is steadier than any one of them."""

    members: list[Weights]

    def predict(self, states: Floats) -> Probabilities:
        passes = [Pass(member, states, Messages(np.array([len(states)]))) for member in self.members]
        categories, signals = np.split(np.mean([each.labels[0] for each in passes], axis=0), [len(CATEGORIES)])
        roles = np.mean([each.roles for each in passes], axis=0)
        return Probabilities(softmax(categories), sigmoid(signals), softmax(roles))

    def to_bytes(self) -> bytes:
        stacked = {name: np.array([each[name] for each in self.members], np.float16) for name in self.members[0]}
        return safetensors.numpy.save(stacked, FORMAT)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(path, "np") as file:
                if file.metadata() != FORMAT:
                    raise BadInput(f"{path} was trained for another version: run `auto-csr categorizer train` again")
                stacked = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise BadInput(f"Cannot read the heads in {path}: {error}") from error
        return cls([dict(zip(stacked, member, strict=True)) for member in zip(*stacked.values(), strict=True)])
