"""Scores labels against what the examples say."""

from collections import Counter
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.labels import Labels, Mark, Role
from email_categorizer.training.dataset import Example

Judged = list[tuple[Example, Labels]]


class Figures(BaseModel):
    """A share is None where nothing was there to count."""

    examples: int
    precision: float | None
    recall: float | None

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> Self:
        """Each pair says whether the label was due and whether it was given."""
        seen = list(pairs)
        return cls(
            examples=sum(due for due, _ in seen),
            precision=_share(due for due, given in seen if given),
            recall=_share(given for due, given in seen if due),
        )


class Report(BaseModel):
    messages: int
    accuracy: float
    customers_ignored: float | None
    spam_ignored: float | None
    customers_doubtful: float | None
    all_topics_right: float | None
    confusion: dict[Category, dict[Category, int]]  # Due, then given.
    categories: dict[str, Figures]
    topics: dict[str, Figures]
    flags: dict[str, Figures]
    marks: dict[str, Figures]


def evaluate(judged: Judged) -> Report:
    categories = [(example.category, labels.category) for example, labels in judged]
    topics = [(example.topics, labels.topics) for example, labels in judged if example.topics is not None]
    flags = [(example.flags, labels.flags) for example, labels in judged if example.flags is not None]
    marks = [(example.marks, labels.marks) for example, labels in judged if example.marks_known]
    customers = [labels for example, labels in judged if example.category != Category.SPAM]
    counts = Counter(categories)
    return Report(
        messages=len(judged),
        accuracy=sum(due == given for due, given in categories) / len(judged),
        customers_ignored=_share(labels.ignorable for labels in customers),
        spam_ignored=_share(labels.ignorable for example, labels in judged if example.category == Category.SPAM),
        customers_doubtful=_share(labels.doubtful for labels in customers),
        all_topics_right=_share(set(due) == set(given) for due, given in topics),
        confusion={due: {given: counts[due, given] for given in Category} for due in Category},
        categories={name: Figures.of((due == name, given == name) for due, given in categories) for name in Category},
        topics={name: Figures.of((name in due, name in given) for due, given in topics) for name in Topic if topics},
        flags={name: Figures.of((name in due, name in given) for due, given in flags) for name in Flag if flags},
        marks={role: _mark_figures(role, marks) for role in Role if marks},
    )


def _mark_figures(role: Role, marks: list[tuple[list[Mark], list[Mark]]]) -> Figures:
    """A mark is right when it overlaps one of the same role."""

    def matched(some: list[Mark], others: list[Mark]) -> list[bool]:
        return [
            any(other.role == role and other.start < mark.end and mark.start < other.end for other in others)
            for mark in some
            if mark.role == role
        ]

    found = [hit for due, given in marks for hit in matched(due, given)]
    right = [hit for due, given in marks for hit in matched(given, due)]
    return Figures(examples=len(found), precision=_share(right), recall=_share(found))


def _share(outcomes: Iterable[bool]) -> float | None:
    seen = list(outcomes)
    return sum(seen) / len(seen) if seen else None
