"""The small network on top of the encoder. It scores a message's labels and each of its tokens' roles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.encoder import Floats
from email_categorizer.labels import Role

FOREIGN = "foreign"
CATEGORIES = list(Category)
# The yes-or-no labels. The flag `refund_request` is the topic `refund` under another name.
SIGNALS: list[str] = [*Topic, *(flag for flag in Flag if flag != Flag.REFUND_REQUEST), FOREIGN]
ROLES = [None, *Role]

Weights = dict[str, Floats]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Messages:
    """Where each message lies among the rows of a batch, which has one row per token."""

    lengths: Integers

    @property
    def starts(self) -> Integers:
        return np.cumsum(self.lengths) - self.lengths

    def sum(self, rows: Floats) -> Floats:
        return np.add.reduceat(rows, self.starts)

    def max(self, rows: Floats) -> Floats:
        return np.maximum.reduceat(rows, self.starts)

    def spread(self, per_message: Floats) -> Floats:
        return np.repeat(per_message, self.lengths, axis=0)

    def previous(self, rows: Floats) -> Floats:
        shifted = np.roll(rows, 1, axis=0)
        shifted[self.starts] = 0
        return shifted

    def next(self, rows: Floats) -> Floats:
        shifted = np.roll(rows, -1, axis=0)
        shifted[self.starts - 1] = 0
        return shifted


class Pass:
    """One run of the network. Training works back through the steps that it keeps."""

    def __init__(self, weights: Weights, states: Floats, messages: Messages, dropout: Floats | float = 1.0) -> None:
        def layer(name: str, rows: Floats) -> Floats:
            return rows @ weights[name] + weights[f"{name}_bias"]

        self.words = np.maximum(layer("words", states), 0) * dropout
        # Each token also sees its neighbours and the gist of the whole message.
        self.nearby = np.hstack([messages.previous(self.words), self.words, messages.next(self.words)])
        self.gist = messages.max(self.words)
        self.context = np.maximum(layer("nearby", self.nearby) + messages.spread(layer("gist", self.gist)), 0)
        self.features = self.words + self.context
        self.roles = layer("roles", self.features)
        # Each label attends to the tokens that bear on it, so one sentence can decide it in a long message.
        focus = layer("focus", self.features)
        focus = np.exp(focus - messages.spread(messages.max(focus)))
        self.attention = focus / messages.spread(messages.sum(focus))
        self.votes = layer("votes", self.features)
        self.labels = messages.sum(self.attention * self.votes)  # CATEGORIES, then SIGNALS.


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def sigmoid(scores: Floats) -> Floats:
    return np.asarray((1 + np.tanh(scores / 2)) / 2)
