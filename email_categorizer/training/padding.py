"""Surrounds a request with what people write besides, so that the model learns to find it there."""

import re
from functools import cache
from random import Random

from pydantic import BaseModel

from csr_core.files import parse_json, read_text
from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.training.dataset import SHIPPED_EXAMPLES, Example

TITLED = 0.25  # Of the mail with no subject.
GREETED = 0.12
SIGNED = 0.2
DENYING = 0.06
ASIDES = {0: 0.7, 1: 0.21, 2: 0.07, 4: 0.015, 8: 0.005}
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z\]][.!?]) (?=[A-Z])(?![^\[]*\]\])")
# To deny one of these is also to deny its like.
_ALIKE: dict[str, set[Topic]] = {
    Topic.RETURN: {Topic.EXCHANGE, Topic.REFUND, Topic.REFUND_STATUS},
    Topic.REFUND: {Topic.RETURN, Topic.REFUND_STATUS, Topic.CANCELLATION},
}


class Padding(BaseModel):
    subjects: list[str] = []
    greetings: list[str] = []
    asides: list[str] = []
    signatures: list[str] = []
    denials: dict[Topic | Flag, list[str]] = {}  # Each says that the label does not apply.


def padded(example: Example, random: Random) -> Example:
    padding = _padding()

    def perhaps(texts: list[str], chance: float) -> list[str]:
        return [random.choice(texts)] if texts and random.random() < chance else []

    sentences = _BETWEEN_SENTENCES.split(example.body)
    (count,) = random.choices(list(ASIDES), list(ASIDES.values()))
    for aside in random.sample(padding.asides, count) + perhaps(_denials(example), DENYING):
        sentences.insert(random.choice([0, 0, len(sentences), random.randint(0, len(sentences))]), aside)
    body = " ".join(each if each[-1:] in ".!?" else f"{each}\n" for each in sentences[:-1]) + f" {sentences[-1]}"
    parts = [*perhaps(padding.greetings, GREETED), body.removeprefix(" "), *perhaps(padding.signatures, SIGNED)]
    subject = example.subject or "".join(perhaps(padding.subjects, TITLED))
    return example.but(subject=subject, body="\n\n".join(parts))


def _denials(example: Example) -> list[str]:
    if example.flags != [] or example.category in (Category.SPAM, Category.COMPLAINT) or not example.topics:
        return []
    topics = set(example.topics)
    denied = [label for label in _padding().denials if topics.isdisjoint({label, *_ALIKE.get(label, ())})]
    return [denial for label in denied for denial in _padding().denials[label]]


@cache
def _padding() -> Padding:
    files = [
        parse_json(Padding, read_text(file), file.name) for file in sorted(SHIPPED_EXAMPLES.glob("padding/*.json"))
    ]
    return Padding(
        subjects=[text for file in files for text in file.subjects],
        greetings=[text for file in files for text in file.greetings],
        asides=[text for file in files for text in file.asides],
        signatures=[text for file in files for text in file.signatures],
        denials={label: texts for file in files for label, texts in file.denials.items()},
    )
