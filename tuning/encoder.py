"""Narrows FLAN-T5's encoder, teaches it the shipped examples, and rewrites the shipped heads to carry it."""

from random import Random

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from email_categorizer.encoder import TOKENIZER_FILE, WIDTH, WINDOW, Floats, Reading
from email_categorizer.graph import read_embeddings, read_weights
from email_categorizer.heads import SHIPPED_HEADS, Heads
from email_categorizer.network import Weights
from email_categorizer.prepare import CHECKPOINT_FILE, REPOSITORY, REVISION, download
from email_categorizer.tokens import Token, Tokenizer
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, Example, read_examples, split
from email_categorizer.training.fit import (
    BATCH,
    HIDDEN,
    WORD_DROPOUT,
    AdamW,
    Scale,
    dropout_mask,
    fit_scaled,
    gradients,
)
from email_categorizer.training.samples import Sample
from email_categorizer.training.variants import all_varied
from tuning.adaptable import Batch
from tuning.prune import prune
from tuning.t5 import T5

EPOCHS = 5
RANK = 64
PRUNING_BATCHES = 80
LEARNING_RATE = 6e-4
STATE_DROPOUT = 0.1
HEAD_START = 200  # Batches.
HEAD_START_EPOCHS = 6
SORTED_TOGETHER = 20 * BATCH  # Enough to save most padding, and few enough to leave each batch mixed.

Lesson = list[tuple[Example, list[Token]]]


def tuned_heads(examples: list[Example], epochs: int) -> Heads:
    torch.manual_seed(0)
    checkpoint, random = download(REPOSITORY, CHECKPOINT_FILE, REVISION), Random(0)
    tokenizer = Tokenizer(download(REPOSITORY, TOKENIZER_FILE, REVISION))
    model = T5(read_embeddings(checkpoint), read_weights(checkpoint))
    course = [lesson for _ in range(epochs) for lesson in lessons(examples, tokenizer, random)]
    narrowing = prune(model, [batch_of(lesson) for lesson in course[:PRUNING_BATCHES]])
    network = tune(model, course, np.random.default_rng(0))
    return Heads([network], narrowing | model.learnt())


def lessons(examples: list[Example], tokenizer: Tokenizer, random: Random) -> list[Lesson]:
    """One pass over the examples, freshly varied, in batches of like length."""
    mail = all_varied(examples, random)
    random.shuffle(mail)
    rows = [(example, tokens) for example in mail if len(tokens := tokenizer.split(example.text)) <= WINDOW]
    batches = []
    for start in range(0, len(rows), SORTED_TOGETHER):
        alike = sorted(rows[start : start + SORTED_TOGETHER], key=lambda row: len(row[1]))
        batches += [alike[first : first + BATCH] for first in range(0, len(alike), BATCH)]
    return random.sample(batches, len(batches))


def batch_of(lesson: Lesson) -> Batch:
    return Batch([[token.id for token in tokens] for _, tokens in lesson])


def tune(model: T5, course: list[Lesson], random: np.random.Generator) -> Weights:
    """Changes the model, and returns the network that learnt beside it."""
    # The network learns alone first, or its early blunders would damage the encoder.
    some = [each for lesson in course[:HEAD_START] for each in _samples(lesson, model.states(batch_of(lesson)).numpy())]
    scale = Scale.of(some)
    mean, spread = torch.tensor(scale.mean), torch.tensor(scale.spread)
    network = fit_scaled(some, scale, HEAD_START_EPOCHS, random)
    for_network, for_encoder = AdamW(network, len(course)), model.loosen(RANK, LEARNING_RATE, len(course))
    for lesson in track(course, "Tuning", console=Console(stderr=True)):
        states = (model.states(batch_of(lesson)) - mean) / spread
        states = states * torch.tensor(dropout_mask((len(states), WIDTH), STATE_DROPOUT, random))
        rows = states.detach().numpy()
        dropout = dropout_mask((len(rows), HIDDEN), WORD_DROPOUT, random)
        slopes, d_words = gradients(network, _samples(lesson, rows), rows, dropout)
        states.backward(torch.tensor(d_words @ network["words"].T))
        for_network.step(slopes)
        for_encoder.step()
    return scale.fold_into(network)


def _samples(lesson: Lesson, rows: Floats) -> list[Sample]:
    states = np.split(rows, np.cumsum([len(tokens) for _, tokens in lesson]))
    return [Sample.of(example, Reading(tokens, states[place])) for place, (example, tokens) in enumerate(lesson)]


if __name__ == "__main__":
    _, taught = split(read_examples([SHIPPED_EXAMPLES]))
    SHIPPED_HEADS.write_bytes(tuned_heads(taught, EPOCHS).to_bytes())
