"""Finds products by name among all that the shop sells."""

from csr_agent.reading.items import name_score
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.words import Index
from csr_agent.shop.port import Catalogue

# The model sees all of a small catalogue, which it soon remembers, and few names of a large one.
_SMALL = 200
_SHORTLIST = 12
_LIKE_A_PRODUCT = 0.4
_AS_LIKE = 0.05


class ProductNames:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._names: list[str] = []
        self._index = Index([])
        self._fresh = False

    def expire(self) -> None:
        """Has the next search ask the shop again. The index is rebuilt only if the names have changed."""
        self._fresh = False

    def named(self, text: str, least: float = 0.1) -> list[str]:
        """The names that the text gives most fully."""
        scores = {name: name_score(text, name) for name in self._shortlist(text)}
        best = max(scores.values(), default=0)
        return [name for name, score in scores.items() if score == best >= least]

    def meant(self, phrase: str, meaning: Meaning) -> list[str]:
        """The products that a phrase names or, failing that, describes."""
        named = self.named(phrase)
        if len(named) == 1 and name_score(phrase, named[0]) >= 2:
            return named
        # One word in common proves little: a "coffee plunger" is no coffee.
        alike = meaning.likeness(phrase, self._shortlist(phrase))
        scores = {name: alike.get(name, 0) + 0.2 * (name in named) for name in [*named, *alike]}
        best = max(scores.values(), default=0)
        return [name for name, score in scores.items() if score >= max(best - _AS_LIKE, _LIKE_A_PRODUCT)] or named

    def _shortlist(self, text: str) -> list[str]:
        if not self._fresh and (names := self._catalogue.product_names()) != self._names:
            self._names, self._index = names, Index(names)
        self._fresh = True
        if len(self._names) <= _SMALL:
            return self._names
        return [self._names[place] for place in self._index.shortlist(text, _SHORTLIST)]
