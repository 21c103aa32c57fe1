"""Turns the heads' probabilities into the labels that the agent acts on."""

from dataclasses import dataclass

from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.encoder import Encoder, Reading
from email_categorizer.heads import Heads
from email_categorizer.labels import MAX_CHARACTERS, Labels
from email_categorizer.marks import find_marks
from email_categorizer.network import CATEGORIES, FOREIGN, SIGNALS

TOPIC_FROM = 0.4
FLAG_FROM = 0.25  # A false alarm costs a minute of staff time; a missed threat or injury costs far more.
IGNORABLE_FROM = 0.9
SURE_FROM = 0.5


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    heads: Heads

    def categorize(self, text: str) -> Labels:
        return label(text, self.encoder.read(text[:MAX_CHARACTERS]), self.heads)


def label(text: str, reading: Reading, heads: Heads) -> Labels:
    chances = heads.predict(reading.states)
    category, confidence = CATEGORIES[chances.categories.argmax()], float(chances.categories.max())
    scores = {str(name): round(float(chance), 4) for name, chance in zip(SIGNALS, chances.signals, strict=True)}
    english = scores.pop(FOREIGN) < 0.5
    scores[Flag.REFUND_REQUEST.value] = scores[Topic.REFUND]
    flags = [flag for flag in Flag if scores[flag] >= (TOPIC_FROM if flag == Flag.REFUND_REQUEST else FLAG_FROM)]
    whole = len(text) <= MAX_CHARACTERS
    spam = category == Category.SPAM
    ignorable = spam and whole and confidence >= IGNORABLE_FROM and not flags
    return Labels(
        category=category,
        confidence=round(confidence, 4),
        topics=[topic for topic in Topic if scores[topic] >= TOPIC_FROM],
        flags=flags,
        english=english,
        ignorable=ignorable,
        doubtful=not ignorable if spam else confidence < SURE_FROM or not whole,
        scores=scores,
        marks=[] if ignorable else find_marks(text[:MAX_CHARACTERS], reading.tokens, chances.roles),
    )
