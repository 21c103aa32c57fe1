"""Examples as the arrays that training needs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from csr_core.vocabulary import Flag, Topic
from email_categorizer.encoder import Floats, Reading
from email_categorizer.network import CATEGORIES, FOREIGN, ROLES, SIGNALS, Spans
from email_categorizer.tokens import Token, clause_lengths
from email_categorizer.training.dataset import Example


@dataclass(frozen=True)
class Sample:
    """Targets are 1 or 0, and NaN where the example does not say."""

    states: NDArray[np.float16]
    clauses: list[int]
    category: Floats
    signals: Floats
    roles: Floats

    @classmethod
    def of(cls, example: Example, reading: Reading) -> Self:
        category = np.array([example.category == category for category in CATEGORIES], np.float32)
        states, clauses = reading.states.astype(np.float16), clause_lengths(reading.tokens)
        return cls(states, clauses, category, _signals(example), _roles(example, reading.tokens))


def spans(batch: list[Sample]) -> tuple[Spans, Spans]:
    """The messages and the clauses in the batch's rows."""
    lengths = np.array([len(sample.states) for sample in batch])
    return Spans(lengths), Spans(np.concatenate([sample.clauses for sample in batch]))


def _signals(example: Example) -> Floats:
    known: dict[str, bool] = {}
    if example.topics is not None:
        known |= {topic: topic in example.topics for topic in Topic}
    if example.flags is not None:
        known |= {flag: flag in example.flags for flag in Flag}
    if example.language is not None:
        known[FOREIGN] = example.language != "en"
    return np.array([known.get(signal, np.nan) for signal in SIGNALS], np.float32)


def _roles(example: Example, tokens: list[Token]) -> Floats:
    if not example.marks_known:
        return np.full((len(tokens), len(ROLES)), np.nan, np.float32)
    roles = np.zeros(len(tokens), int)
    for mark in example.marks:
        roles[[mark.start <= token.start < mark.end for token in tokens]] = ROLES.index(mark.role)
    return np.eye(len(ROLES), dtype=np.float32)[roles]
