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
from email_categorizer.heads import SHIPPED_HEADS, Heads
from email_categorizer.model import Model
from email_categorizer.network import CATEGORIES, Pass, Weights, softmax
from email_categorizer.prepare import encoder_folder
from email_categorizer.training.dataset import Example, split
from email_categorizer.training.evaluation import Report, evaluate
from email_categorizer.training.fit import fit
from email_categorizer.training.samples import Sample, spans
from email_categorizer.training.variants import all_varied

NETWORKS = 2
OWN_WEIGHT = 6  # A shop's own mail is scarcer than the shipped examples, and matters more.
FEWEST = 40


def train_heads(own: list[Example], shipped: list[Example], epochs: int) -> tuple[Heads, Report]:
    """The first network never sees a tenth of the mail, which calibrates and scores it."""
    _check(own + shipped)
    base = Heads.load(SHIPPED_HEADS)
    encoder = Encoder(encoder_folder(base))
    # Split apart, the shipped examples hold out the very tenth that the encoder was not tuned on.
    (shipped_out, shipped_rest), (own_out, own_rest) = split(shipped), split(own)
    seen = read_varied(shipped_rest, encoder) + OWN_WEIGHT * read_varied(own_rest, encoder)
    shipped_unseen, own_unseen = read_samples(shipped_out, encoder), read_samples(own_out, encoder)
    lessons = [seen] + [seen + shipped_unseen + OWN_WEIGHT * own_unseen] * (NETWORKS - 1)
    with Console(stderr=True).status("Training"), ThreadPoolExecutor() as pool:
        fits = [pool.submit(fit, each, epochs, np.random.default_rng(n)) for n, each in enumerate(lessons)]
        networks = [each.result() for each in fits]
    calibrate(networks, shipped_unseen + own_unseen)
    trial = Model(encoder, Heads(networks[:1], base.tuning))
    report = evaluate([(example, trial.categorize(example.text)) for example in shipped_out + own_out])
    return Heads(networks, base.tuning), report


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


def read_samples(examples: list[Example], encoder: Encoder) -> list[Sample]:
    progress = track(examples, f"Reading {len(examples):,} messages", console=Console(stderr=True))
    return [Sample.of(example, encoder.read(example.text)) for example in progress]


def read_varied(examples: list[Example], encoder: Encoder) -> list[Sample]:
    return read_samples(all_varied(examples, Random(0)), encoder)


def _check(examples: list[Example]) -> None:
    if len(examples) < FEWEST:
        raise BadInput(f"Training needs at least {FEWEST} messages")
    if missing := set(Flag) - {flag for example in examples for flag in example.flags or []}:
        raise BadInput(f"No message is flagged {', '.join(sorted(missing))}, so the heads would never raise it")
