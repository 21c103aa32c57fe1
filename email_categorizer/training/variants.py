"""Rewrites examples in ways that change none of their labels, so that the model learns to look past them."""

import re
from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any

from pydantic import BaseModel

from csr_core.files import parse_json, read_text
from csr_core.vocabulary import Category, Flag
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, Example

PADDED = 0.12
LOWER_CASE = 0.08
CAPITALS = 0.03
MISTYPED = 0.15
MISTYPED_WORDS = 0.1
BURIED = 0.2  # Of the threats and injuries.
_WORD = re.compile(r"\b[A-Za-z]+\b(?!\|)")  # But not the role that opens a mark.


class Padding(BaseModel):
    greetings: list[str]
    asides: list[str]
    signatures: list[str]


def all_varied(examples: list[Example], random: Random) -> list[Example]:
    """Spam colours every token around it, so some threats and injuries also come again below a spam message."""
    spam = [each for each in examples if each.category is Category.SPAM and each.topics == []]
    grave = [each for each in examples if {Flag.LEGAL, Flag.SAFETY} & set(each.flags or []) and each.language == "en"]
    buried = [_below_spam(each, spam, random) for each in grave if spam and random.random() < BURIED]
    return [varied(example, random) for example in examples] + buried


def varied(example: Example, random: Random) -> Example:
    """Most examples come back as they are."""
    if example.language != "en":
        return example
    body = _padded(example.body, random) if random.random() < PADDED else example.body
    habits: list[Callable[[str], str]] = [str.lower, str.upper, lambda word: _mistyped(word, random), str]
    (habit,) = random.choices(habits, [LOWER_CASE, CAPITALS, MISTYPED, 1 - LOWER_CASE - CAPITALS - MISTYPED])
    return _with(example, body=_WORD.sub(lambda word: habit(word[0]), body))


def _below_spam(example: Example, spam: list[Example], random: Random) -> Example:
    above = random.choices(spam, [len(each.body) ** 2 + 1 for each in spam], k=random.randint(1, 3))
    return _with(example, subject=above[0].subject, body="\n\n".join(each.body for each in [*above, example]))


def _with(example: Example, **text: Any) -> Example:
    return Example.model_construct(**example.model_dump() | text)


def _padded(body: str, random: Random) -> str:
    """With a greeting, small talk and a signature."""
    padding = _padding()
    asides = " ".join(random.sample(padding.asides, random.choice([0, 0, 1, 2, 4, 9])))
    body = random.choice([" ", "\n\n"]).join(random.choice([[asides, body]] * 3 + [[body, asides]]))
    return "\n\n".join([random.choice(padding.greetings), body, random.choice(padding.signatures)])


def _mistyped(word: str, random: Random) -> str:
    if len(word) < 4 or random.random() > MISTYPED_WORDS:
        return word
    at = random.randrange(1, len(word) - 1)
    first, second = word[at], word[at + 1]
    return word[:at] + random.choice([second, first + first + second, second + first]) + word[at + 2 :]


@cache
def _padding() -> Padding:
    return parse_json(Padding, read_text(SHIPPED_EXAMPLES / "padding.json"), "padding.json")
