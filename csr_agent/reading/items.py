"""Finds the product, or the line of an order, that a customer's words name."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from csr_agent.reading.meaning import Meaning
from csr_agent.reading.numbers import count_in, means_all
from csr_agent.reading.variants import options_of, values_in
from csr_agent.reading.words import alike, overlaps, stem, words
from csr_agent.shop.model import Line, Order

_LIKE_A_PRODUCT = 0.3
_CLEAR_LEAD = 0.15


class Purchase(NamedTuple):
    order: Order
    line: Line


class Match(NamedTuple):
    """What a phrase may mean. It is not `sure` when it rests on a faint likeness of meaning."""

    purchases: list[Purchase]
    sure: bool = True


def purchases_of(orders: Iterable[Order]) -> list[Purchase]:
    return [Purchase(order, line) for order in orders for line in order.lines]


def name_score(text: str, name: str) -> float:
    """How much of a product's name is in the text. Its last word, which says what it is, counts most."""
    typed, parts = (
        set(words(text)),
        [part for part in words(name) if len(part) > 2 and part not in ("the", "and", "for", "with")],
    )
    score = 0.0
    for place, part in enumerate(parts, 1):
        weight = 1.5 if place == len(parts) else 1
        if any(alike(word, part) for word in typed):
            score += weight
        elif any(overlaps(word, part) for word in typed):
            score += weight * 0.7
    return score


def best_names(text: str, names: Iterable[str]) -> list[str]:
    scores = {name: name_score(text, name) for name in names}
    best = max(scores.values(), default=0)
    return [name for name, score in scores.items() if score == best > 0]


def named(phrase: str, purchases: Sequence[Purchase]) -> list[Purchase]:
    """The purchases whose name and options agree best with the phrase's own words."""
    said = {option: values_in(phrase, values) for option, values in options_of(p.line for p in purchases).items()}
    scores = [
        name_score(phrase, line.name) + 0.8 * sum(value in said[option] for option, value in line.options.items())
        for _, line in purchases
    ]
    best = max(scores, default=0)
    return [purchase for purchase, score in zip(purchases, scores, strict=True) if score == best > 0]


def match(phrase: str, purchases: Sequence[Purchase], meaning: Meaning) -> Match:
    found = named(phrase, purchases)
    names = list(dict.fromkeys(purchase.line.name for purchase in found or purchases))
    if found and len(names) == 1:
        return Match(found)
    if closest := meaning.closest(phrase, names, _LIKE_A_PRODUCT):
        name, lead = closest
        return Match([p for p in found or purchases if p.line.name == name], lead >= _CLEAR_LEAD)
    return Match(found)


def mentioned(text: str, purchases: Sequence[Purchase]) -> list[Purchase]:
    """The purchases that running text names: each word goes to the product that the text names most fully."""
    names = {purchase.line.name: name_score(text, purchase.line.name) for purchase in purchases}
    heard = {name: {stem(w) for w in words(text) if name_score(w, name)} for name, score in names.items() if score >= 1}
    found = []
    for name in heard:
        if not any(heard[name] <= heard[other] and names[name] < names[other] for other in heard):
            found += named(text, [purchase for purchase in purchases if purchase.line.name == name])
    return found


def quantity(phrase: str, line: Line) -> int:
    """The count in the phrase. Without one, "the mug" is one and "the mugs" are all."""
    count = count_in(phrase)
    if count and count <= line.quantity and not values_in(str(count), list(line.options.values())):
        return count
    kind = words(line.name)[-1:]
    singular = not means_all(phrase) and any(word in kind and not word.endswith("s") for word in words(phrase))
    return 1 if singular else line.quantity
