"""A tuning: the changes that fit a published model to shop mail, far smaller than the model itself."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Array = NDArray[Any]
Tuning = dict[str, Array]


def tuned(weights: Mapping[str, Array], tuning: Tuning) -> dict[str, Array]:
    """A tuning may give a matrix `whole`, keep only some of its `rows`, and add the product of `up` and `down`."""

    def changed(name: str) -> Array:
        weight = np.asarray(tuning.get(f"{name}.whole", weights[name]), np.float32)
        if f"{name}.rows" in tuning:
            weight = weight[tuning[f"{name}.rows"]]
        if f"{name}.up" in tuning:
            weight = weight + np.matmul(tuning[f"{name}.up"], tuning[f"{name}.down"], dtype=np.float32)
        return weight

    return {name: changed(name) for name in weights}


def fingerprint(tuning: Tuning) -> str:
    return hashlib.sha256(safetensors.numpy.save(tuning)).hexdigest()[:12]
