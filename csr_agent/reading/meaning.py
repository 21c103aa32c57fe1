"""Gathers everything that one email needs from the ranking model into a single call."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from email_categorizer.client import Categorizer
from email_categorizer.labels import Hit, Search

Result = TypeVar("Result")


class Meaning:
    def __init__(self, categorizer: Categorizer | None) -> None:
        """Without a categorizer, nothing is like anything."""
        self._categorizer = categorizer
        self._hits: dict[Search, list[Hit]] = {}

    def resolve(self, read: Callable[[], Result]) -> Result:
        """Runs `read` to learn its searches and, if it made any, again with their results."""
        result = read()
        if not (self._hits and self._categorizer):
            return result
        searches = list(self._hits)
        self._hits = dict(zip(searches, self._categorizer.rank(searches), strict=True))
        return read()

    def search(self, query: str, texts: Sequence[str], answering: bool = False) -> list[Hit]:
        """The best texts first. Empty until `resolve` has made its call."""
        if not texts:
            return []
        return self._hits.setdefault(Search(query=query[:600], texts=tuple(texts), answering=answering), [])

    def closest(self, phrase: str, texts: Sequence[str], least: float) -> tuple[str, float] | None:
        """The text most like the phrase, if it is like enough, and its lead over the next."""
        hits = self.search(phrase, texts)
        if not hits or hits[0].score < least:
            return None
        return texts[hits[0].place], hits[0].score - (hits[1].score if len(hits) > 1 else 0)
