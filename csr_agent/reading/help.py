"""Answers questions with passages from the shop's help pages."""

import re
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
# On the ranker's scale, where a plain answer scores above 0.5 and an unrelated sentence about 0.1.
_ANSWERS = 0.23
_ANSWERS_PLAINLY = 0.33
_NAMES_THE_PRODUCT = 0.12
# How far behind the best another passage may be and still be quoted.
_SLACK = 0.08
_SLACK_ON_THE_PAGE = 0.2
_SLACK_OF_ITS_OPENING = 0.45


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
        names = frozenset(stem(word) for name in question.products for word in name_words(name))
        context = " ".join([question.context, *(question.products if question.about_them else [])])
        facts = [self._facts[place] for place in self._index.shortlist(f"{question.text} {context}", _SHORTLIST)]
        groups: dict[str, int] = {}
        candidates = []
        for fact in facts:
            group = groups.setdefault(fact.passage, len(groups))
            if question.about_them and any(_names(fact.text, name) for name in question.products):
                candidates.append(Candidate(_masked(fact.text, names), group, _NAMES_THE_PRODUCT))
            else:
                candidates.append(Candidate(fact.text, group))
        hits = meaning.search(_masked(question.text, names), candidates, context.strip())
        hits = [hit for hit in hits if not self._is_about_another(facts[hit.place], question)]
        if not hits:
            return []
        best = facts[hits[0].place]
        if hits[0].score < (_ANSWERS_PLAINLY if question.optional else _ANSWERS):
            return [passage for passage in quoted if passage == _quote(best, question)][:1]
        close = [facts[hit.place] for hit in hits if hits[0].score - hit.score <= _slack(facts[hit.place], best)]
        return [_quote(fact, question) for fact in close[:MAX_PASSAGES]]

    def _is_about_another(self, fact: Fact, question: Question) -> bool:
        """What is true of another product would be false of this one."""
        if not question.products or any(_names(fact.label, name) for name in question.products):
            return False
        return bool(self._products.named(fact.label, least=2.5))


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


def _masked(text: str, names: frozenset[str]) -> str:
    """Puts "item" for a product's name. Otherwise anything about the product seems to answer any question on it."""
    blanked = re.sub(r"[^\W\d_]+(?:'s)?", lambda word: "\0" if names & _stems(word[0]) else word[0], text)
    return re.sub(r"\0(?:[ -]+\0)*", "item", blanked)
