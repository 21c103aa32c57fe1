"""The small network on top of the encoder. It scores a message's labels and each of its tokens' roles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.encoder import Floats, Reading
from email_categorizer.labels import Role
from email_categorizer.tokens import clause_lengths

FOREIGN = "foreign"
CATEGORIES = list(Category)
# The yes-or-no labels. The flag `refund_request` is the topic `refund` under another name.
SIGNALS: list[str] = [*Topic, *(flag for flag in Flag if flag != Flag.REFUND_REQUEST), FOREIGN]
ROLES = [None, *Role]

Weights = dict[str, Floats]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Spans:
    """Cuts rows, one per token, into messages or clauses."""

    lengths: Integers

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.lengths) - self.lengths

    def sum(self, rows: Floats) -> Floats:
        return np.add.reduceat(rows, self.starts)

    def max(self, rows: Floats) -> Floats:
        return np.maximum.reduceat(rows, self.starts)

    def spread(self, per_span: Floats) -> Floats:
        return np.repeat(per_span, self.lengths, axis=0)

    def previous(self, rows: Floats) -> Floats:
        shifted = np.concatenate([rows[-1:], rows[:-1]])
        shifted[self.starts] = 0
        return shifted

    def next(self, rows: Floats) -> Floats:
        shifted = np.concatenate([rows[1:], rows[:1]])
        shifted[self.starts - 1] = 0
        return shifted


class Pass:
    """One run of the network. Training works back through the steps that it keeps."""

    def __init__(
        self, weights: Weights, states: Floats, messages: Spans, clauses: Spans, dropout: Floats | float = 1.0
    ) -> None:
        def layer(name: str, rows: Floats) -> Floats:
            return np.asarray(rows @ weights[name] + weights[f"{name}_bias"])

        self.words = np.maximum(layer("words", states), 0) * dropout
        # Each token also sees its neighbours, and the gist of its clause and of the whole message.
        self.nearby = np.hstack([messages.previous(self.words), self.words, messages.next(self.words)])
        self.clause, self.gist = clauses.max(self.words), messages.max(self.words)
        wider = clauses.spread(layer("clause", self.clause)) + messages.spread(layer("gist", self.gist))
        self.context = np.maximum(layer("nearby", self.nearby) + wider, 0)
        self.features = self.words + self.context
        self.roles = layer("roles", self.features)
        # Each label attends to the tokens that bear on it, so one sentence can decide it in a long message.
        focus = layer("focus", self.features)
        focus = np.exp(focus - messages.spread(messages.max(focus)))
        self.attention = focus / messages.spread(messages.sum(focus))
        self.votes = layer("votes", self.features)
        self.labels = messages.sum(self.attention * self.votes)  # CATEGORIES, then SIGNALS.


@dataclass(frozen=True)
class Chances:
    categories: dict[Category, float]
    signals: dict[str, float]
    roles: Floats  # A row per token, a column per entry of ROLES.


def predict(networks: list[Weights], reading: Reading) -> Chances:
    message, clauses = Spans(np.array([len(reading.tokens)])), Spans(np.array(clause_lengths(reading.tokens)))
    passes = [Pass(weights, reading.states, message, clauses) for weights in networks]
    categories, signals = np.split(np.mean([each.labels[0] for each in passes], axis=0), [len(CATEGORIES)])
    return Chances(
        categories=dict(zip(CATEGORIES, softmax(categories).tolist(), strict=True)),
        signals=dict(zip(SIGNALS, sigmoid(signals).tolist(), strict=True)),
        roles=softmax(np.mean([each.roles for each in passes], axis=0)),
    )


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def sigmoid(scores: Floats) -> Floats:
    return np.asarray((1 + np.tanh(scores / 2)) / 2)
