"""Takes a message through the encoder and the heads to the labels that the agent acts on."""

from dataclasses import dataclass

from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.encoder import Encoder, Reading
from email_categorizer.heads import Heads
from email_categorizer.labels import MAX_CHARACTERS, Labels
from email_categorizer.marks import find_marks
from email_categorizer.network import FOREIGN, Chances, Weights, predict
from email_categorizer.tokens import UNKNOWN, Token

TOPIC_FROM = 0.4
FLAG_FROM = 0.2  # A false alarm costs a minute of staff time; a missed threat or injury costs far more.
IGNORABLE_FROM = 0.9
SURE_FROM = 0.5
PLAIN_SPAM_FROM = 0.99
WORTH_SKIMMING = 48  # Tokens. Shorter mail is quick to read, and gives a skim too little to go on.
FAINT = 0.05


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    heads: Heads

    def categorize(self, text: str) -> Labels:
        skimmed = self.encoder.skim(text[:MAX_CHARACTERS])
        chances = plain_spam(self.heads.skimmer, skimmed) or predict(self.heads.readers, self.encoder.read(skimmed))
        return label(text, skimmed.tokens, chances)


def plain_spam(skimmer: Weights, skimmed: Reading) -> Chances | None:
    """Long bulk mail would take much of the encoder's time. It is spared only without a trace of a flag."""
    if len(skimmed.tokens) < WORTH_SKIMMING:
        return None
    chances = predict([skimmer], skimmed)
    calm = all(chances.signals.get(flag, 0) < FAINT for flag in Flag)
    return chances if calm and chances.categories[Category.SPAM] >= PLAIN_SPAM_FROM else None


def label(text: str, tokens: list[Token], chances: Chances) -> Labels:
    category, confidence = max(chances.categories.items(), key=lambda pair: pair[1])
    scores = {**chances.signals, Flag.REFUND_REQUEST: chances.signals[Topic.REFUND]}
    flags = [flag for flag in Flag if scores[flag] >= (TOPIC_FROM if flag == Flag.REFUND_REQUEST else FLAG_FROM)]
    legible = _legible(text, tokens)
    understood = legible and len(text) <= MAX_CHARACTERS
    spam = category == Category.SPAM
    ignorable = spam and understood and confidence >= IGNORABLE_FROM and Flag.SAFETY not in flags
    return Labels(
        category=category,
        confidence=round(confidence, 4),
        topics=[topic for topic in Topic if scores[topic] >= TOPIC_FROM],
        flags=flags,
        english=legible and scores[FOREIGN] < 0.5,
        ignorable=ignorable,
        doubtful=not ignorable if spam else confidence < SURE_FROM or not understood,
        scores={name: round(scores[name], 4) for name in (*Topic, *Flag)},
        marks=[] if ignorable else find_marks(text[:MAX_CHARACTERS], tokens, chances.roles),
    )


def _legible(text: str, tokens: list[Token]) -> bool:
    """FLAN-T5 has no tokens for most scripts but Latin, and what it cannot read may be a threat."""
    unknown = sum(token.id == UNKNOWN and text[token.start : token.end][:1].isalpha() for token in tokens)
    return unknown < 0.1 * len(tokens)
