"""Teaches the matcher which passage answers a customer, and rewrites its shipped tuning."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import safetensors.numpy
import torch
from rich.console import Console
from rich.progress import track
from torch.nn.functional import pad, softplus

from email_categorizer.changes import Tuning
from email_categorizer.prepare import RANKER_TUNING, ranker_folder, ranker_weights
from email_categorizer.ranking import Ranker
from tuning.bert import Matcher
from tuning.questions import Shop, read_shops

EPOCHS = 3
RANK = 32
LESSONS_A_SHOP = 2
LEARNING_RATE = 1.2e-3
UNANSWERED_WEIGHT = 0.3


class Lesson(NamedTuple):
    questions: list[list[int]]
    passages: list[list[int]]
    answers: torch.Tensor  # Whether each passage answers each question.


def tune(shops: list[Shop], epochs: int) -> Tuning:
    torch.manual_seed(0)
    model, ranker, random = Matcher(ranker_weights()), Ranker(ranker_folder), Random(0)
    course: list[Lesson] = []
    for _ in range(epochs):
        lessons = [lesson for shop in shops for lesson in _lessons(shop, ranker, random)]
        course += random.sample(lessons, len(lessons))
    learner = model.loosen(RANK, LEARNING_RATE, len(course))
    for lesson in track(course, "Tuning", console=Console(stderr=True)):
        _loss(model.odds(lesson.questions, lesson.passages), lesson.answers).backward()
        learner.step()
    return model.learnt()


def _lessons(shop: Shop, ranker: Ranker, random: Random) -> Iterator[Lesson]:
    passages, enquiries = shop.passages, random.sample(shop.enquiries, len(shop.enquiries))
    for first in range(LESSONS_A_SHOP):
        some = enquiries[first::LESSONS_A_SHOP]
        answers = torch.tensor([[enquiry.is_answered_by(passage) for passage in passages] for enquiry in some])
        yield Lesson([ranker.tokens(enquiry.question) for enquiry in some], list(map(ranker.tokens, passages)), answers)


def _loss(odds: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    """The passages compete with each other, and with "none of them", which scores zero.

    Each question is also asked with its answer gone. Otherwise the model would learn that common questions always
    have an answer, and quote the nearest passage in a shop whose pages have none.
    """
    answered = answers.any(dim=1)
    others = pad(odds.masked_fill(answers, -torch.inf), (0, 1)).logsumexp(dim=1)
    right = odds[answered].masked_fill(~answers[answered], -torch.inf).logsumexp(dim=1)
    return softplus(others[answered] - right).sum() + UNANSWERED_WEIGHT * others.sum()


if __name__ == "__main__":
    safetensors.numpy.save_file(tune(read_shops("taught"), EPOCHS), RANKER_TUNING)
