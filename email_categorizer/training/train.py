"""Trains the heads, and measures them on mail that they have not seen."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
from rich.console import Console
from rich.progress import track

from csr_core.errors import BadInput
from csr_core.vocabulary import Flag
from email_categorizer.encoder import Encoder, Floats
from email_categorizer.heads import Heads
from email_categorizer.model import Model
from email_categorizer.network import CATEGORIES, Pass, Weights, softmax
from email_categorizer.training.dataset import Example
from email_categorizer.training.evaluation import Report, evaluate
from email_categorizer.training.fit import fit
from email_categorizer.training.samples import Sample, spans
from email_categorizer.training.variants import padded

NETWORKS = 3
HIDDEN = 192
NEIGHBOURS = 8  # Contrasting rows sit together, so they are held out together.
FOLDS = 5


def train_heads(examples: list[Example], encoder: Encoder, epochs: int) -> tuple[Heads, Report]:
    """The first network never sees a fifth of the mail, which calibrates and scores it."""
    _check(examples)
    held_out, rest = split(examples)
    seen = _samples(rest + padded(rest, Random(0)), encoder, "Reading")
    unseen = _samples(held_out, encoder, "Reading the held-out fifth")
    lessons = [seen] + [seen + unseen] * (NETWORKS - 1)
    with Console(stderr=True).status("Training"), ThreadPoolExecutor() as pool:
        fits = [pool.submit(fit, each, HIDDEN, epochs, np.random.default_rng(n)) for n, each in enumerate(lessons)]
        networks = [each.result() for each in fits]
    calibrate(networks, unseen)
    trial = Model(encoder, Heads(networks[:1]))
    return Heads(networks), evaluate([(example, trial.categorize(example.text)) for example in held_out])


def split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    held_out = [example for place, example in enumerate(examples) if place // NEIGHBOURS % FOLDS == 0]
    return held_out, [example for place, example in enumerate(examples) if place // NEIGHBOURS % FOLDS]


def calibrate(networks: list[Weights], unseen: list[Sample]) -> None:
    """Scales the scores so that the first network is right as often as it is confident, and the others alike."""
    scores = np.vstack([Pass(networks[0], each.states.astype(np.float32), *spans([each])).labels for each in unseen])
    categories, signals = np.hsplit(scores, [len(CATEGORIES)])
    due_categories, due_signals = np.array([s.category for s in unseen]), np.array([s.signals for s in unseen])
    scales = np.empty(scores.shape[1], np.float32)
    scales[: len(CATEGORIES)] = _best_scale(lambda scale: -due_categories * np.log(softmax(scale * categories) + 1e-9))
    scales[len(CATEGORIES) :] = _best_scale(lambda scale: np.logaddexp(0, scale * signals * (1 - 2 * due_signals)))
    for network in networks:
        network["votes"] *= scales
        network["votes_bias"] *= scales


def _best_scale(losses: Callable[[float], Floats]) -> float:
    with np.errstate(invalid="ignore"):  # Unknown targets are NaN.
        return float(min(np.linspace(1.5, 0.2, 66), key=lambda scale: np.nansum(losses(scale))))


def _samples(examples: list[Example], encoder: Encoder, doing: str) -> list[Sample]:
    return [Sample.of(each, encoder.read(each.text)) for each in track(examples, doing, console=Console(stderr=True))]


def _check(examples: list[Example]) -> None:
    if len(examples) < NEIGHBOURS * FOLDS:
        raise BadInput(f"Training needs at least {NEIGHBOURS * FOLDS} messages")
    if missing := set(Flag) - {flag for example in examples for flag in example.flags or []}:
        raise BadInput(f"No message is flagged {', '.join(sorted(missing))}, so the heads would never raise it")
