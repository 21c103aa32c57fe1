"""The trained part of the model, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from csr_core.errors import BadInput
from email_categorizer.changes import Tuning, fingerprint
from email_categorizer.encoder import ENCODER_VERSION
from email_categorizer.network import Weights

HEADS_FILE = "heads.safetensors"
SHIPPED_HEADS = Path(__file__).parent / HEADS_FILE
FORMAT = {"format": f"2 {ENCODER_VERSION}"}
UNTUNED_FORMAT = {"format": f"1 {ENCODER_VERSION}"}


@dataclass(frozen=True)
class Heads:
    networks: list[Weights]  # Their average is steadier than any one of them.
    tuning: Tuning  # Networks fit only the encoder that they were trained on, so they carry it with them.

    @property
    def encoder_name(self) -> str:
        return f"{ENCODER_VERSION}-{fingerprint(self.tuning)}"

    def to_bytes(self) -> bytes:
        tensors = {
            f"{number}.{name}": values.astype(np.float16)
            for number, network in enumerate(self.networks)
            for name, values in network.items()
        }
        return safetensors.numpy.save(tensors | self.tuning, FORMAT)

    @classmethod
    def load(cls, path: Path) -> Self:
        networks: dict[str, Weights] = {}
        tuning: Tuning = {}
        try:
            with safe_open(path, "np") as file:
                if file.metadata() not in (FORMAT, UNTUNED_FORMAT):
                    raise BadInput(f"{path} was trained for another version: run `auto-csr categorizer train` again")
                for key in file.offset_keys():
                    owner, _, name = key.partition(".")
                    if owner == "encoder":
                        tuning[key] = file.get_tensor(key)
                    else:
                        networks.setdefault(owner, {})[name] = file.get_tensor(key).astype(np.float32)
        except (OSError, SafetensorError) as error:
            raise BadInput(f"Cannot read the heads in {path}: {error}") from error
        return cls(list(networks.values()), tuning)
