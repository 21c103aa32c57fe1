"""Rewrites and combines examples in ways whose labels are known, so that the model learns to look past them."""

import re
from collections.abc import Callable
from random import Random

from csr_core.vocabulary import Category, Flag
from email_categorizer.training.dataset import Example
from email_categorizer.training.padding import padded

LOWER_CASE = 0.08
CAPITALS = 0.03
MISTYPED = 0.15
MISTYPED_WORDS = 0.1
BURIED = 0.2  # Of the threats and injuries.
JOINED = 0.06  # Of the customers' messages.
SELF_CONTAINED = 30  # Characters. A shorter body may need its subject.
_WORD = re.compile(r"\b[A-Za-z]+\b(?!\|)")  # But not the role that opens a mark.


def all_varied(examples: list[Example], random: Random) -> list[Example]:
    return [varied(example, random) for example in examples] + _joined(examples, random) + _buried(examples, random)


def varied(example: Example, random: Random) -> Example:
    if example.language != "en":
        return example
    example = padded(example, random)
    habits: list[Callable[[str], str]] = [str.lower, str.upper, lambda word: _mistyped(word, random), str]
    (habit,) = random.choices(habits, [LOWER_CASE, CAPITALS, MISTYPED, 1 - LOWER_CASE - CAPITALS - MISTYPED])
    return example.but(body=_WORD.sub(lambda word: habit(word[0]), example.body))


def _joined(examples: list[Example], random: Random) -> list[Example]:
    """People ask two things at once far more often than the examples do."""
    labelled = [each for each in examples if each.language == "en" and None not in (each.topics, each.flags)]
    customers = [each for each in labelled if each.category is not Category.SPAM and len(each.body) > SELF_CONTAINED]
    enquiries = [each for each in customers if each.category is Category.INFORMATION]
    chosen = [each for each in customers if enquiries and random.random() < JOINED]
    return [_with_enquiry(each, random.choice(enquiries), random) for each in chosen]


def _with_enquiry(example: Example, enquiry: Example, random: Random) -> Example:
    return example.but(
        body="\n\n".join(random.sample([example.body, enquiry.body], 2)),
        topics=[*(example.topics or []), *(enquiry.topics or [])],
        flags=[*(example.flags or []), *(enquiry.flags or [])],
    )


def _buried(examples: list[Example], random: Random) -> list[Example]:
    """Spam colours every token around it, so some threats and injuries also come again below a spam message."""
    spam = [each for each in examples if each.category is Category.SPAM and each.topics == []]
    grave = [each for each in examples if {Flag.LEGAL, Flag.SAFETY} & set(each.flags or []) and each.language == "en"]
    return [_below_spam(each, spam, random) for each in grave if spam and random.random() < BURIED]


def _below_spam(example: Example, spam: list[Example], random: Random) -> Example:
    above = random.choices(spam, [len(each.body) ** 2 + 1 for each in spam], k=random.randint(1, 3))
    return example.but(subject=above[0].subject, body="\n\n".join(each.body for each in [*above, example]))


def _mistyped(word: str, random: Random) -> str:
    if len(word) < 4 or random.random() > MISTYPED_WORDS:
        return word
    at = random.randrange(1, len(word) - 1)
    first, second = word[at], word[at + 1]
    return word[:at] + random.choice([second, first + first + second, second + first]) + word[at + 2 :]
