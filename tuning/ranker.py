"""Teaches the cross-encoder whether a passage answers a customer, and rewrites its shipped tuning."""

from random import Random

import safetensors.numpy
import torch
from rich.console import Console
from rich.progress import track

from email_categorizer.changes import Tuning
from email_categorizer.prepare import RANKER_TUNING, ranker_folder, ranker_weights
from email_categorizer.ranking import CROSS_ENCODER, Ranker
from tuning.bert import CrossEncoder
from tuning.questions import Choice, choices_in, read_shops

EPOCHS = 2
BATCH = 8  # Questions.
WRONG_PASSAGES = 3
LEARNING_RATE = 8e-4
TEMPERATURE = 2.5  # The published model's scores run from -11 to 10, far wider than it deserves here.


def tune(questions: list[list[Choice]], ranker: Ranker, epochs: int) -> Tuning:
    torch.manual_seed(0)
    weights = ranker_weights(CROSS_ENCODER)
    softened = {name: weights[name] / TEMPERATURE for name in ("classifier.weight", "classifier.bias")}
    softened["classifier.bias"] += 1.5  # It also expects answers in a search engine's words.
    model, random = CrossEncoder(weights | softened), Random(0)
    course = [_some(each, random) for _ in range(epochs) for each in random.sample(questions, len(questions))]
    steps = range(0, len(course), BATCH)
    learner = model.loosen(LEARNING_RATE, len(steps))
    for start in track(steps, "Tuning", console=Console(stderr=True)):
        batch = course[start : start + BATCH]
        scores = model.scores([ranker.tokens(choice.pair) for choices in batch for choice in choices])
        torch.stack(list(map(_loss, batch, scores.split([len(choices) for choices in batch])))).sum().backward()
        learner.step()
    return model.learnt() | {f"{name}.whole": values for name, values in softened.items()}


def _some(choices: list[Choice], random: Random) -> list[Choice]:
    """The answer, the likeliest wrong passage, and some others."""
    wrong = [choice for choice in choices if not choice.answers]
    right = [choice for choice in choices if choice.answers]
    return [*right[:1], *wrong[:1], *random.sample(wrong[1:], min(WRONG_PASSAGES, len(wrong)) - 1)]


def _loss(choices: list[Choice], scores: torch.Tensor) -> torch.Tensor:
    """The passages compete with each other, and with "none of them", which scores zero."""
    odds = torch.cat([scores + torch.tensor([choice.prior for choice in choices]), torch.zeros(1)])
    return -odds.log_softmax(dim=0)[0 if choices[0].answers else -1]


if __name__ == "__main__":
    ranker = Ranker(ranker_folder)
    questions = [choices for shop in read_shops("taught") for choices in choices_in(shop, ranker)]
    safetensors.numpy.save_file(tune(questions, ranker, EPOCHS), RANKER_TUNING)
