"""Fits one network by gradient descent, in numpy."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from email_categorizer.encoder import WIDTH, Floats
from email_categorizer.network import CATEGORIES, ROLES, SIGNALS, Pass, Weights, sigmoid, softmax
from email_categorizer.training.samples import Sample, spans

HIDDEN = 128
BATCH = 24
LEARNING_RATE = 1.5e-3
WEIGHT_DECAY = 0.1
STATE_DROPOUT = 0.3
WORD_DROPOUT = 0.2
SIGNAL_WEIGHT = 3.0
ROLE_WEIGHT = 0.4


class Scale(NamedTuple):
    """Networks learn on states from which the mean is taken, and which are divided by their spread."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, samples: list[Sample]) -> "Scale":
        some = np.concatenate([sample.states for sample in samples[:: 1 + len(samples) // 1000]], dtype=np.float32)
        return cls(some.mean(axis=0), some.std(axis=0) + 1e-6)

    def fold_into(self, weights: Weights) -> Weights:
        """The same network, taking the encoder's states as they come."""
        words = weights["words"] / self.spread[:, None]
        return weights | {"words": words, "words_bias": weights["words_bias"] - self.mean @ words}


def fit(samples: list[Sample], epochs: int, random: np.random.Generator) -> Weights:
    scale = Scale.of(samples)
    return scale.fold_into(fit_scaled(samples, scale, epochs, random))


def fit_scaled(samples: list[Sample], scale: Scale, epochs: int, random: np.random.Generator) -> Weights:
    weights = initial_weights(WIDTH, HIDDEN, random)
    batches = list(_batches(samples, epochs, random))
    optimizer = AdamW(weights, len(batches))
    for batch in batches:
        states = np.concatenate([sample.states for sample in batch], dtype=np.float32)
        states -= scale.mean
        messages, _ = spans(batch)
        states *= messages.spread(dropout_mask((len(batch), WIDTH), STATE_DROPOUT, random) / scale.spread)
        dropout = dropout_mask((len(states), HIDDEN), WORD_DROPOUT, random)
        optimizer.step(gradients(weights, batch, states, dropout)[0])
    return weights


def initial_weights(width: int, hidden: int, random: np.random.Generator) -> Weights:
    labels = len(CATEGORIES) + len(SIGNALS)
    shapes = {
        "words": (width, hidden),
        "nearby": (3 * hidden, hidden),
        "clause": (hidden, hidden),
        "gist": (hidden, hidden),
        "roles": (hidden, len(ROLES)),
        "focus": (hidden, labels),
        "votes": (hidden, labels),
    }
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        weights[name] = (random.uniform(-1, 1, (inputs, outputs)) / inputs**0.5).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
    weights["votes_bias"][len(CATEGORIES) :] = -3  # Most signals are off in most mail.
    return weights


def gradients(weights: Weights, batch: list[Sample], states: Floats, dropout: Floats) -> tuple[Weights, Floats]:
    """The slope of the summed cross-entropies at each weight, and at the first layer's output.

    Each `d_` name is the slope at the step of `Pass` with that name.
    """
    messages, clauses = spans(batch)
    run, slopes = Pass(weights, states, messages, clauses, dropout), {}

    def record(name: str, rows: Floats, d_output: Floats) -> None:
        slopes[name], slopes[f"{name}_bias"] = rows.T @ d_output, d_output.sum(axis=0)

    def back(name: str, rows: Floats, d_output: Floats) -> Floats:
        record(name, rows, d_output)
        return d_output @ weights[name].T

    categories, signals = np.hsplit(run.labels, [len(CATEGORIES)])
    d_categories = softmax(categories) - np.array([sample.category for sample in batch])
    d_signals = SIGNAL_WEIGHT * np.nan_to_num(sigmoid(signals) - np.array([sample.signals for sample in batch]))
    d_roles = ROLE_WEIGHT * np.nan_to_num(softmax(run.roles) - np.concatenate([sample.roles for sample in batch]))
    d_votes = run.attention * messages.spread(np.hstack([d_categories, d_signals]))
    d_focus = d_votes * (run.votes - messages.spread(run.labels))
    d_features = back("roles", run.features, d_roles)
    d_features += back("votes", run.features, d_votes) + back("focus", run.features, d_focus)
    d_context = d_features * (run.context > 0)
    d_previous, d_own, d_next = np.hsplit(back("nearby", run.nearby, d_context), 3)
    d_words = d_features + d_own + messages.next(d_previous) + messages.previous(d_next)
    for name, parts, largest in (("clause", clauses, run.clause), ("gist", messages, run.gist)):
        d_words += parts.spread(back(name, largest, parts.sum(d_context))) * (run.words == parts.spread(largest))
    d_words *= dropout * (run.words > 0)
    record("words", states, d_words)
    return slopes, d_words


def _batches(samples: list[Sample], epochs: int, random: np.random.Generator) -> Iterator[list[Sample]]:
    for _ in range(epochs):
        order = random.permutation(len(samples))
        for start in range(0, len(order), BATCH):
            yield [samples[place] for place in order[start : start + BATCH]]


def dropout_mask(shape: tuple[int, int], share: float, random: np.random.Generator) -> Floats:
    return np.asarray((random.random(shape, np.float32) >= share) / np.float32(1 - share))


def pace(done: float) -> float:
    """The learning rate climbs for the first tenth of the steps, then falls to zero."""
    return min(done / 0.1, (1 - done) / 0.9)


class AdamW:
    def __init__(self, weights: Weights, steps: int) -> None:
        self._weights, self._steps, self._taken = weights, steps, 0
        self._drift = {name: np.zeros_like(values) for name, values in weights.items()}
        self._noise = {name: np.zeros_like(values) for name, values in weights.items()}

    def step(self, slopes: Weights) -> None:
        self._taken += 1
        rate = LEARNING_RATE * pace(self._taken / (self._steps + 1))
        correction = (1 - 0.99**self._taken) ** 0.5 / (1 - 0.9**self._taken)
        for name, slope in slopes.items():
            self._drift[name] += 0.1 * (slope - self._drift[name])
            self._noise[name] += 0.01 * (slope * slope + 1e-12 - self._noise[name])
            self._weights[name] *= 1 - rate * WEIGHT_DECAY
            self._weights[name] -= rate * correction * self._drift[name] / np.sqrt(self._noise[name])
