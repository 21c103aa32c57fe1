"""Buries examples in text that changes none of their labels, so that the heads learn to look past it."""

from random import Random

from pydantic import BaseModel

from csr_core.files import parse_json, read_text
from csr_core.vocabulary import Category
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, Example

PADDED_SHARE = 0.15
BURIED_SHARE = 0.1
SPAM_CHARACTERS = 800


class Padding(BaseModel):
    greetings: list[str]
    asides: list[str]
    signatures: list[str]


def padded(examples: list[Example], random: Random) -> list[Example]:
    """Some of the English examples again, with a greeting, small talk and a signature."""
    padding = parse_json(Padding, read_text(SHIPPED_EXAMPLES / "padding.json"), "padding.json")

    def pad(example: Example) -> Example:
        asides = " ".join(random.sample(padding.asides, random.choice([0, 1, 2, 4, 9])))
        middle = random.choice([[asides, example.body]] * 3 + [[example.body, asides]])
        body = random.choice([" ", "\n\n"]).join(middle)
        return _with_body(example, random.choice(padding.greetings), body, random.choice(padding.signatures))

    return [pad(example) for example in examples if example.language == "en" and random.random() < PADDED_SHARE]


def buried(examples: list[Example], random: Random) -> list[Example]:
    """Some of the customers' words again, above or below a piece of spam, as when they answer a newsletter."""
    spam = [example.text[:SPAM_CHARACTERS] for example in examples if example.category == Category.SPAM]
    return [
        _with_body(example, *random.sample([example.body, max(random.choices(spam, k=3), key=len)], 2))
        for example in examples
        if spam and example.category != Category.SPAM and random.random() < BURIED_SHARE
    ]


def _with_body(example: Example, *paragraphs: str) -> Example:
    return Example.model_construct(**{**example.model_dump(), "body": "\n\n".join(paragraphs)})
