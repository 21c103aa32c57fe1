"""Runs the prepared FLAN-T5 encoder, which gives each token a state that reflects its context."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from email_categorizer.tokens import END, Token, Tokenizer

BLOCKS = 8
WIDTH = 768
WINDOW = 256
MARGIN = 16  # Tokens of context that a window shares with each neighbour.
ENCODER_VERSION = f"flan-t5-base-{BLOCKS}-v1"  # Heads fit only the encoder that they were trained on.
ENCODER_FILE = "encoder.onnx"
TOKENIZER_FILE = "tokenizer.json"

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Reading:
    tokens: list[Token]
    states: Floats  # One row per token.


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer(folder / TOKENIZER_FILE)
        self._session = open_session(folder / ENCODER_FILE)

    def read(self, text: str) -> Reading:
        tokens = [*self._tokenizer.split(text), Token(END, len(text), len(text))]
        return Reading(tokens, np.concatenate(list(self._windows([token.id for token in tokens]))))

    def _windows(self, ids: list[int]) -> Iterator[Floats]:
        start = 0
        while start < len(ids):
            first = max(start - MARGIN, 0)
            end = len(ids) if len(ids) - first <= WINDOW else first + WINDOW - MARGIN
            window = [*ids[first : first + WINDOW][:-1], END]
            yield self._session.run(None, {"ids": np.array([window], np.int64)})[0][0, start - first : end - first]
            start = end


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The default counts the host's cores, not the container's, and spinning starves whatever shares them.
    options.intra_op_num_threads = min(os.cpu_count() or 1, 4)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
