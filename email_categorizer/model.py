"""Takes a message through the encoder and the heads to the labels that the agent acts on."""

import re
from dataclasses import dataclass

from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.encoder import MARGIN, WINDOW, Encoder, Reading
from email_categorizer.heads import Heads
from email_categorizer.labels import MAX_CHARACTERS, Labels
from email_categorizer.marks import find_marks
from email_categorizer.network import FOREIGN, Chances, Weights, predict
from email_categorizer.tokens import UNKNOWN, Token

TOPIC_FROM = 0.4
# A false alarm costs a minute of staff time; a missed threat or injury costs far more.
FLAG_FROM = {
    Flag.SAFETY: 0.04,
    Flag.LEGAL: 0.1,
    Flag.ANGER: 0.06,
    Flag.PRIVACY: 0.1,
    Flag.WANTS_HUMAN: 0.1,
    Flag.REFUND_REQUEST: TOPIC_FROM,
}
IGNORABLE_FROM = 0.9
SURE_FROM = 0.5
PART = 64  # Tokens.
HIDDEN_HAZARD_FROM = 0.3
_TELLS_OF_ONE = 5  # Words.
_QUESTION = re.compile(r"(?<![^.!?\n])[^.!?\n]*+\?")


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    heads: Heads

    def categorize(self, text: str) -> Labels:
        reading = self.encoder.read(text[:MAX_CHARACTERS])
        chances = _chances(self.heads.networks, reading)
        enquires = chances.categories[Category.SPAM] < SURE_FROM and len(reading.tokens) <= WINDOW
        if enquires and chances.signals[Flag.SAFETY] < FLAG_FROM[Flag.SAFETY]:
            hazard = self._hazard_behind_questions(text[:MAX_CHARACTERS])
            if hazard >= HIDDEN_HAZARD_FROM:
                chances.signals[Flag.SAFETY] = hazard
        return label(text, reading.tokens, chances)

    def _hazard_behind_questions(self, text: str) -> float:
        """A calm question makes the injury before it read like small talk, so the rest is read again alone."""
        told, questions = _QUESTION.subn("", text)
        if not questions or len(told.split()) < _TELLS_OF_ONE:
            return 0
        return predict(self.heads.networks, self.encoder.read(told)).signals[Flag.SAFETY]


def _chances(networks: list[Weights], reading: Reading) -> Chances:
    """One sentence fades in a very long message, so there each part can also raise a flag by itself."""
    chances = predict(networks, reading)
    if len(reading.tokens) > WINDOW:
        for end in range(len(reading.tokens), 0, -PART):
            rows = slice(max(end - PART - MARGIN, 0), end)
            part = predict(networks, Reading(reading.tokens[rows], reading.states[rows])).signals
            chances.signals.update({flag: max(chances.signals[flag], part[flag]) for flag in Flag if flag in part})
    return chances


def label(text: str, tokens: list[Token], chances: Chances) -> Labels:
    category, confidence = max(chances.categories.items(), key=lambda pair: pair[1])
    scores = {**chances.signals, Flag.REFUND_REQUEST: chances.signals[Topic.REFUND]}
    legible = _legible(text, tokens)
    # What cannot be read goes to a person anyway, and its faint scores are noise.
    flags = [flag for flag in Flag if scores[flag] >= (FLAG_FROM[flag] if legible else SURE_FROM)]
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
