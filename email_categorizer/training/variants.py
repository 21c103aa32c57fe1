"""Rewrites examples in ways that change none of their labels, so that the model learns to look past them."""

import re
from collections.abc import Callable
from functools import cache
from random import Random

from pydantic import BaseModel

from csr_core.files import parse_json, read_text
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, Example

PADDED = 0.12
LOWER_CASE = 0.08
CAPITALS = 0.03
MISTYPED = 0.15
MISTYPED_WORDS = 0.1
_WORD = re.compile(r"\b[A-Za-z]+\b(?!\|)")  # But not the role that opens a mark.


class Padding(BaseModel):
    greetings: list[str]
    asides: list[str]
    signatures: list[str]


def varied(example: Example, random: Random) -> Example:
    """Most examples come back as they are."""
    if example.language != "en":
        return example
    body = _padded(example.body, random) if random.random() < PADDED else example.body
    habits: list[Callable[[str], str]] = [str.lower, str.upper, lambda word: _mistyped(word, random), str]
    (habit,) = random.choices(habits, [LOWER_CASE, CAPITALS, MISTYPED, 1 - LOWER_CASE - CAPITALS - MISTYPED])
    return Example.model_construct(**{**example.model_dump(), "body": _WORD.sub(lambda word: habit(word[0]), body)})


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
