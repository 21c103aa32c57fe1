"""Cuts the questions out of a message, each as a whole clause."""

import re
from typing import NamedTuple

from csr_agent.reading.requests import Message
from email_categorizer.labels import Mark, passage

MAX_QUESTIONS = 4
_LEAD_UP = 20  # Words.
SPELLS_OUT = 10  # Words.
_SURE = 0.55
_SURE_OF_A_CLAUSE = 0.9
REPLY = re.compile(r"(?:re|fwd?):", re.IGNORECASE)
# A line break ends a sentence unless the line was only wrapped.
SENTENCE = re.compile(r"\w(?:[^.!?\n]|\.(?=\w)|\n(?=[a-z]))*[.!?]*")
_PRONOUN = re.compile(r"\b(?:it|its|they|them|that|those|one|yours)\b", re.IGNORECASE)
_CLAUSES = re.compile(r",? and ", re.IGNORECASE)


class Asked(NamedTuple):
    text: str
    context: str
    optional: bool
    # What was said before, if an "it" in the question may stand for something there.
    earlier: str = ""


def sentence_around(text: str, place: int) -> tuple[int, int]:
    return next((found.span() for found in SENTENCE.finditer(text) if found.end() > place), (0, 0))


def questions_in(message: Message, marks: list[Mark], alone: bool) -> list[Asked]:
    """`alone` says that the message asks for nothing but answers, so that all of it is about them."""
    text, body = passage(message.subject, message.text), len(message.subject)
    subject = message.subject if alone and not REPLY.match(message.subject) else ""
    sentences = {
        found: max(
            (mark.confidence for mark in marks if found.start() < mark.end and mark.start < found.end()), default=0
        )
        for found in SENTENCE.finditer(text, body if message.text.strip() else 0)
    }
    chosen = [found for found, marked in sentences.items() if marked or (alone and "?" in found[0])]
    chosen = chosen or [found for found in sentences if "?" in found[0]][-1:]
    if not chosen:
        return [Asked(" ".join(text.split()), "", optional=False, earlier=_referred_to(text, message, ""))]
    # What follows the last question often spells it out.
    after = next((found for found in sentences if found.start() >= chosen[-1].end()), None)
    if alone and after and len(after[0].split()) >= SPELLS_OUT and "\n" not in text[chosen[-1].end() : after.end()]:
        chosen.append(after)
    main = max(chosen, key=lambda found: ("?" in found[0], not _leans(found[0]), sentences[found]))
    questions: list[Asked] = []
    start = body
    for found in chosen:
        before, start = text[start : found.start()].split()[-_LEAD_UP:] if alone else [], found.end()
        needed = found is main or ("?" in found[0] and sentences[found] >= _SURE and not _leans(found[0]))
        for place, clause in enumerate(_clauses(" ".join(found[0].split()))):
            # Any other question is read apart from the last and the subject, or it would get the same answer.
            last = [questions[-1].text] if questions and _leans(clause) else []
            title = [f"{subject}:"] if subject and subject not in clause and (last or not questions) else []
            optional = not needed or (place > 0 and not _is_marked(clause, marks))
            earlier = _referred_to(clause, message, f"{subject} {questions[-1].text}" if questions else "")
            questions.append(Asked(clause, " ".join([*title, *last, *before]), optional, earlier))
            before = []
    return questions[:MAX_QUESTIONS]


def _referred_to(question: str, message: Message, last_question: str) -> str:
    said = [entry.removeprefix("Customer: ") for entry in message.history if entry.startswith("Customer: ")]
    earlier = last_question or "".join(said[-1:])
    return " ".join(earlier.split()[-_LEAD_UP:]) if _PRONOUN.search(question) else ""


def _is_marked(clause: str, marks: list[Mark]) -> bool:
    """Whether the tagger is sure that what follows an "and" is a question in its own right."""
    return any(mark.confidence >= _SURE_OF_A_CLAUSE and " ".join(mark.text.split()) in clause for mark in marks)


def _leans(question: str) -> bool:
    """A question as short as "How long?" only continues the one before it."""
    return len(question.split()) <= 3


def _clauses(sentence: str) -> list[str]:
    """Splits at "and" where both sides are long enough to be questions, as "what does it cost" is not."""
    clauses: list[str] = []
    for part in _CLAUSES.split(sentence):
        if clauses and (len(clauses[-1].split()) < 4 or len(part.split()) < 5):
            part = f"{clauses.pop()} and {part}"
        clauses.append(part)
    return clauses
