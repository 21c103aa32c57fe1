"""Gathers everything that one email needs from the ranking model into a single call."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from email_categorizer.client import Categorizer
from email_categorizer.labels import Candidate, Hit, Search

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

    def search(
        self, query: str, candidates: Sequence[Candidate], context: str = "", passages: Iterable[str] = ()
    ) -> list[Hit]:
        """The best candidates first. Empty until `resolve` has made its call."""
        if not candidates:
            return []
        search = Search(
            query=query[:600], candidates=tuple(candidates), context=context[:600], passages=tuple(passages)
        )
        return self._hits.setdefault(search, [])

    def likeness(self, phrase: str, texts: Sequence[str]) -> dict[str, float]:
        """The few texts most like the phrase, best first, with their cosines."""
        hits = self.search(phrase, [Candidate(text, place) for place, text in enumerate(texts)])
        return {texts[hit.place]: hit.score for hit in hits}

    def closest(self, phrase: str, texts: Sequence[str], least: float) -> tuple[str, float] | None:
        """The text most like the phrase, if it is like enough, and its lead over the next."""
        alike = self.likeness(phrase, texts)
        best, second, *_ = [*alike.values(), 0, 0]
        return (next(iter(alike)), best - second) if best >= least else None
