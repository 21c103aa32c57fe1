"""Runs the prepared FLAN-T5 encoder, which gives each token a state that reflects its context."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from email_categorizer.tokens import Token, Tokenizer

BLOCKS = 7
WIDTH = 768
WINDOW = 256
MARGIN = 16  # Tokens of context that a window shares with each neighbour.
ENCODER_VERSION = f"flan-t5-base-{BLOCKS}-v1"
EMBEDDINGS_FILE = "embeddings.npy"
ENCODER_FILE = "encoder.onnx"
TOKENIZER_FILE = "tokenizer.json"

Floats = NDArray[Any]  # float32, though numpy's types lose that in arithmetic.


@dataclass(frozen=True)
class Reading:
    tokens: list[Token]
    states: Floats  # One row per token.


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer(folder / TOKENIZER_FILE)
        self._embeddings = np.load(folder / EMBEDDINGS_FILE, mmap_mode="r")
        self._session = _open_session(folder / ENCODER_FILE)

    def read(self, text: str) -> Reading:
        tokens = self._tokenizer.split(text)
        embeddings = np.array(self._embeddings[[token.id for token in tokens]], np.float32)
        return Reading(tokens, np.concatenate(list(self._windows(embeddings))))

    def _windows(self, embeddings: Floats) -> Iterator[Floats]:
        start, total = 0, len(embeddings)
        while start < total:
            first = max(start - MARGIN, 0)
            end = total if total - first <= WINDOW else first + WINDOW - MARGIN
            window = np.vstack([embeddings[first : first + WINDOW][:-1], embeddings[-1]])  # Each ends with END.
            yield self._session.run(None, {"embeddings": window[None]})[0][0, start - first : end - first]
            start = end


def _open_session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(os.cpu_count() or 1, 4)  # One email gives more threads nothing to do.
    # Idle threads spin only across the gap between two steps. Longer would starve whatever shares the cores.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "100")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
