"""What the categorizer says about one message."""

from enum import StrEnum
from typing import NamedTuple, Self

from pydantic import BaseModel, model_validator

from csr_core.vocabulary import Category, Flag, Topic

MAX_CHARACTERS = 30_000


class Role(StrEnum):
    BACK = "back"  # A product to return, exchange or refund, with its count, colour and size.
    ITEM = "item"  # A product that any other request is about.
    KEEP = "keep"  # A product or order number that no request is about.
    WANT = "want"  # The size, colour or variant wanted.
    ORDER = "order"  # An order number that a request is about.
    ADDRESS = "address"  # The new delivery address.
    AMOUNT = "amount"  # The sum to refund.
    ASK = "ask"  # One product or policy question.


class Mark(BaseModel, frozen=True):
    """Words that play a role in the request. `start` and `end` index the `passage` of the subject and text."""

    role: Role
    text: str
    start: int
    end: int
    confidence: float


class Labels(BaseModel, frozen=True):
    category: Category
    confidence: float  # The calibrated probability of the category.
    topics: list[Topic] = []
    flags: list[Flag] = []
    english: bool = True
    ignorable: bool = False  # Confidently needs no response.
    doubtful: bool = False  # Too unsure, or too long, to act on.
    scores: dict[str, float] = {}  # The probability of each topic and flag.
    marks: list[Mark] = []

    def marked(self, *roles: Role) -> list[Mark]:
        return [mark for mark in self.marks if mark.role in roles]


class Candidate(NamedTuple):
    text: str
    group: int  # Only the best of a group is a hit.
    head_start: float = 0  # Added to its score.


class Search(BaseModel, frozen=True):
    """Asks which candidates mean the same as the query or, given `passages`, which answer it."""

    query: str
    candidates: tuple[Candidate, ...]
    context: str = ""  # What else the asker said.
    passages: tuple[str, ...] = ()  # The whole text of each group.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.passages and not all(0 <= each.group < len(self.passages) for each in self.candidates):
            raise ValueError("a candidate's group has no passage")
        return self


class Hit(BaseModel, frozen=True):
    place: int  # In the search's candidates.
    score: float  # A cosine or, for a passage, the log-odds that it answers.


class Ranking(BaseModel):
    hits: list[list[Hit]]  # The best few of each search, best first.


def passage(subject: str, text: str) -> str:
    return f"{subject}\n\n{text}"
