"""Wraps examples in text that changes none of their labels, so that the heads learn to look past it."""

from random import Random

from pydantic import BaseModel

from csr_core.files import parse_json, read_text
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, Example

PADDED_SHARE = 0.15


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
        body = "\n\n".join([random.choice(padding.greetings), body, random.choice(padding.signatures)])
        return Example.model_construct(**{**example.model_dump(), "body": body})

    return [pad(example) for example in examples if example.language == "en" and random.random() < PADDED_SHARE]
