"""Invented shops' help pages, with customers' questions and the words that answer them."""

from functools import cache, cached_property
from pathlib import Path

from pydantic import BaseModel

from csr_agent.reading.passages import facts_in
from csr_agent.reading.questions import questions_in
from csr_agent.reading.requests import Message
from csr_agent.reading.words import words
from email_categorizer.client import Categorizer
from email_categorizer.labels import Role
from email_categorizer.ranking import asked

SHOPS = Path(__file__).parent / "shops"


class Enquiry(BaseModel):
    subject: str
    body: str
    answer: list[str]  # Phrases that are all in the passage that answers it. Empty when none does.

    def is_answered_by(self, passage: str) -> bool:
        return bool(self.answer) and all(_plain(part) in _plain(passage) for part in self.answer)

    @cached_property
    def message(self) -> Message:
        labels = _categorizer().categorize(self.subject, self.body)
        return Message(subject=self.subject, text=self.body, quoted="", labels=labels)

    @property
    def question(self) -> str:
        """As the matcher would be asked it."""
        found = questions_in(self.message, self.message.labels.marked(Role.ASK), alone=True)
        main = min(found, key=lambda each: each.optional)
        return asked(main.text, main.context)


class Shop(BaseModel):
    pages: dict[str, str]
    enquiries: list[Enquiry]

    @property
    def passages(self) -> list[str]:
        facts = (fact for source, page in self.pages.items() for fact in facts_in(source, page))
        return list(dict.fromkeys(fact.passage for fact in facts))


def read_shops(folder: str) -> list[Shop]:
    return [Shop.model_validate_json(file.read_bytes()) for file in sorted((SHOPS / folder).glob("*.json"))]


@cache
def _plain(text: str) -> str:
    return " ".join(words(text))


_categorizer = cache(Categorizer.in_process)
