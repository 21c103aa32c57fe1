"""Invented shops' help pages, with customers' questions and the words that answer them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from csr_agent.reading.passages import facts_in
from csr_agent.reading.questions import questions_in
from csr_agent.reading.requests import Message
from csr_agent.reading.words import words
from email_categorizer.client import Categorizer
from email_categorizer.labels import Candidate, Role, Search
from email_categorizer.ranking import Ranker, pair, prior

SHOPS = Path(__file__).parent / "shops"


class Enquiry(BaseModel):
    subject: str
    body: str
    answer: list[str]  # Phrases that are all in the passage that answers it. Empty when none does.

    def is_answered_by(self, passage: str) -> bool:
        return bool(self.answer) and all(" ".join(words(part)) in " ".join(words(passage)) for part in self.answer)

    @property
    def message(self) -> Message:
        labels = _categorizer().categorize(self.subject, self.body)
        return Message(subject=self.subject, text=self.body, quoted="", labels=labels)


class Shop(BaseModel):
    pages: dict[str, str]
    enquiries: list[Enquiry]


class Choice(NamedTuple):
    pair: tuple[str, str]
    prior: float
    answers: bool


def read_shops(folder: str) -> list[Shop]:
    return [Shop.model_validate_json(file.read_bytes()) for file in sorted((SHOPS / folder).glob("*.json"))]


def choices_in(shop: Shop, ranker: Ranker) -> Iterator[list[Choice]]:
    """For each enquiry, the passages that the cross-encoder would be asked about, likeliest first."""
    facts = [fact for source, page in shop.pages.items() for fact in facts_in(source, page)]
    passages = tuple(dict.fromkeys(fact.passage for fact in facts))
    candidates = tuple(Candidate(fact.text, passages.index(fact.passage)) for fact in facts)
    for enquiry in shop.enquiries:
        message = enquiry.message
        asked = min(questions_in(message, message.labels.marked(Role.ASK), alone=True), key=lambda each: each.optional)
        search = Search(query=asked.text, context=asked.context, candidates=candidates, passages=passages)
        answering = tuple(each for each in candidates if enquiry.is_answered_by(passages[each.group]))
        # The answer is taught even where it is too unlike the question to be found.
        searches = [search, search.model_copy(update={"candidates": answering})]
        found = {pair(each, hit): prior(each, hit) for each in searches for hit in ranker.most_alike(each)}
        yield [Choice(texts, odds, enquiry.is_answered_by(texts[1])) for texts, odds in found.items()]


_categorizer = cache(Categorizer.in_process)
