"""Finds the product, or the line of an order, that a customer's words name."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from csr_agent.reading.numbers import count_in, means_all
from csr_agent.reading.variants import options_of, values_in
from csr_agent.reading.wishes import Thing
from csr_agent.reading.words import alike, fold, name_words, overlaps, stem, words
from csr_agent.shop.model import Line, Order


class Purchase(NamedTuple):
    order: Order
    line: Line

    def __hash__(self) -> int:
        return hash((self.order.id, self.line.sku))


def purchases_of(orders: Iterable[Order]) -> list[Purchase]:
    return [Purchase(order, line) for order in orders for line in order.lines]


@lru_cache(maxsize=64)
def _typed(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The text's words, and each pair of neighbours as one word."""
    typed = words(text)
    return frozenset(typed), frozenset(first + second.removesuffix("s") for first, second in pairwise(typed))


@lru_cache(maxsize=4096)
def name_score(text: str, name: str) -> float:
    """How much of a product's name is in the text. Its last word, which says what it is, counts most."""
    (typed, joined), parts = _typed(text), name_words(name)
    score = 0.0
    for place, part in enumerate(parts, 1):
        weight = 1.5 if place == len(parts) else 1
        if any(alike(word, part) for word in typed):
            score += weight
        elif part.removesuffix("s") in joined:
            score += weight * 1.1  # "Pillow case" says more of a pillowcase than of a pillow.
        elif any(overlaps(word, part) for word in typed):
            score += weight * 0.7
    return score


def named(phrase: str, purchases: Sequence[Purchase]) -> list[Purchase]:
    """The purchases whose name and options agree best with the phrase's own words."""
    said = {option: values_in(phrase, values) for option, values in options_of(p.line for p in purchases).items()}
    scores = [
        name_score(phrase, line.name) + 0.8 * sum(value in said[option] for option, value in line.options.items())
        for _, line in purchases
    ]
    best = max(scores, default=0)
    return [purchase for purchase, score in zip(purchases, scores, strict=True) if score == best > 0]


def stray_words(phrase: str, line: Line) -> list[str]:
    """The phrase's words that are not in the line's title. "T-shirt" is one word, and not "shirt"."""
    title = words(line.title)
    typed = [word for word in fold(phrase).split() if len(word) > 3 and word not in ("both", "ones", "pair")]
    return [word for word in typed if not all(any(alike(part, own) for own in title) for part in words(word))]


def mentioned(text: str, purchases: Sequence[Purchase], least: float = 1) -> list[Purchase]:
    """The purchases that running text names: each word goes to the product that the text names most fully."""
    names = {purchase.line.name: name_score(text, purchase.line.name) for purchase in purchases}
    heard = {
        name: {stem(w) for w in words(text) if name_score(w, name)} for name, score in names.items() if score >= least
    }
    found = []
    for name in heard:
        if not any(heard[name] <= heard[other] and names[name] < names[other] for other in heard):
            found += named(text, [purchase for purchase in purchases if purchase.line.name == name])
    return found


def is_singled_out(text: str, purchase: Purchase, purchases: Sequence[Purchase]) -> bool:
    """Whether the text has a whole word of this title alone. A "dressing table" does not name a dress watch."""
    others = {word for other in purchases if other != purchase for word in words(other.line.title)}
    own = set(words(purchase.line.title)) - others
    return any(alike(typed, word) and abs(len(typed) - len(word)) <= 2 for typed in words(text) for word in own)


def quantity(phrases: list[str], line: Line) -> int:
    """The least count in the phrases. Without one, "the mug" is one and "the mugs" are all."""
    measures = {word for value in line.options.values() for word in words(value)}
    counts = [count for count in map(count_in, phrases) if count and str(count) not in measures]
    if counts:
        return min(*counts, line.quantity)
    typed, kind = words(" ".join(phrases)), words(line.name)[-1:]
    singular = any(word in kind and not word.endswith("s") for word in typed)
    plural = means_all(" ".join(phrases)) or any(
        word not in kind and [stem(word)] == [*map(stem, kind)] for word in typed
    )
    return 1 if singular and not plural else line.quantity


def not_kept(kept: list[Thing], purchase: Purchase, purchases: Sequence[Purchase]) -> int:
    """The units left after "I am keeping two", when those words name nothing else that was bought."""
    phrases = [thing.words for thing in kept if purchase in (named(thing.words, purchases) or [purchase])]
    counts = [count_in(f"{phrase.lower().replace('other ', '')} of them") or 0 for phrase in phrases]
    return purchase.line.quantity - max((count for count in counts if count < purchase.line.quantity), default=0)
