"""Answers questions with passages from the shop's help pages."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from csr_agent.reading.catalogue import ProductNames
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.passages import Fact, facts_in
from csr_agent.reading.requests import Passage
from csr_agent.reading.words import Index, name_words, stem, stems
from email_categorizer.labels import Candidate

MAX_PASSAGES = 3
_SHORTLIST = 300
_NAMES_THE_PRODUCT = 0.12  # Added to a cosine.
# The rest are log-odds that a passage answers.
_ANSWERS = -1
_ANSWERS_PLAINLY = 0.5
_CONTINUES = -5  # "Which papers do you need?" matches nothing well, but may continue the question before it.
# How far behind the best another passage may be and still be quoted.
_SLACK = 3
_SLACK_ON_THE_PAGE = 5
_SLACK_OF_ITS_OPENING = 12


class Question(NamedTuple):
    text: str
    # What else was said that may explain it.
    context: str = ""
    # The names of the products that it mentions.
    products: Sequence[str] = ()
    # Whether it asks about those products themselves, and not about the shop's terms.
    about_them: bool = False
    # It may be no question at all, so only a plain answer is worth quoting.
    optional: bool = False


class HelpPages:
    def __init__(self, pages: dict[str, str], products: ProductNames) -> None:
        self._products = products
        self._facts = [fact for source, markdown in pages.items() for fact in facts_in(source, markdown)]
        self._index = Index([fact.text for fact in self._facts])

    def answer(self, question: Question, meaning: Meaning, quoted: Sequence[Passage] = ()) -> list[Passage]:
        """Best first, or empty when nothing really answers. A weak match will do if it is `quoted` already."""
        said = f"{question.context} {question.text}"
        unnamed = [name for name in question.products if question.about_them and not _names(said, name)]
        context = " ".join([question.context, *unnamed]).strip()
        facts = [self._facts[place] for place in self._index.shortlist(f"{question.text} {context}", _SHORTLIST)]
        groups: dict[str, int] = {}
        candidates = [
            Candidate(fact.text, groups.setdefault(fact.passage, len(groups)), _head_start(fact, question))
            for fact in facts
        ]
        hits = meaning.search(question.text, candidates, context, groups)
        hits = [hit for hit in hits if not self._is_about_another(facts[hit.place], question)]
        if not hits:
            return []
        best = facts[hits[0].place]
        if hits[0].score < (_ANSWERS_PLAINLY if question.optional else _ANSWERS):
            weak = [_quote(facts[hit.place], question) for hit in hits if hit.score >= _CONTINUES]
            return [passage for passage in weak if passage in quoted][:1]
        close = [facts[hit.place] for hit in hits if hits[0].score - hit.score <= _slack(facts[hit.place], best)]
        close.sort(key=lambda fact: fact is not best and not (fact.opening and fact.source == best.source))
        return [_quote(fact, question) for fact in close[:MAX_PASSAGES]]

    def _is_about_another(self, fact: Fact, question: Question) -> bool:
        """What is true of another product would be false of this one."""
        if not question.products or any(_names(fact.label, name) for name in question.products):
            return False
        return bool(self._products.named(fact.label, least=2.5))


def _head_start(fact: Fact, question: Question) -> float:
    return _NAMES_THE_PRODUCT * (question.about_them and any(_names(fact.text, name) for name in question.products))


def _slack(fact: Fact, best: Fact) -> float:
    if fact.source != best.source:
        return _SLACK
    return _SLACK_OF_ITS_OPENING if fact.opening and not best.opening else _SLACK_ON_THE_PAGE


def _quote(fact: Fact, question: Question) -> Passage:
    own_row = fact.row and any(name in fact.label for name in question.products)
    return Passage(source=fact.source, text=fact.row if own_row else fact.passage)


def _names(text: str, product: str) -> bool:
    parts = [stem(word) in _stems(text) for word in name_words(product)]
    return any(parts[-1:]) or sum(parts) > 1


@lru_cache(maxsize=20_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(stems(text))
