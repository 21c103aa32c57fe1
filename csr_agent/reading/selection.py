"""Decides which of a customer's purchases a wish is about, and how sure that is."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from csr_agent.reading.items import Purchase, mentioned, name_score, named
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.numbers import count_in, means_all, means_everything, means_the_rest
from csr_agent.reading.sizes import without_stray_sizes
from csr_agent.reading.wishes import Thing, Wish
from csr_agent.reading.words import words
from csr_core.vocabulary import Topic

# Of a thing's role, when the message names several purchases and taking one for another would do harm.
SURE_ROLE = 0.75
# Cosines between a phrase and a product's name.
_LIKE = 0.3
_VERY_LIKE = 0.45
_CLEAR_LEAD = 0.12
_LIKER_ANOTHER = 0.3
_AND = re.compile(r",? (?:and|&|\+) |, ", re.IGNORECASE)


@dataclass
class Selection:
    # Each with the words that named it.
    chosen: list[tuple[Purchase, Thing]] = field(default_factory=list)
    # The candidates for words that fit several.
    open: list[Purchase] = field(default_factory=list)
    # What the customer spoke of and does not mean, each with the chance that this is so.
    kept: dict[Purchase, float] = field(default_factory=dict)
    # Whether the words themselves found the purchases, so that none was guessed.
    grounded: bool = True
    # Whether each purchase that the message names is plainly either in or out.
    plain: bool = True

    @property
    def purchases(self) -> list[Purchase]:
        return [purchase for purchase, _ in self.chosen] + self.open


@dataclass(frozen=True)
class Selector:
    purchases: list[Purchase]
    # Those of the orders that such a request is most likely about.
    probable: list[Purchase]
    meaning: Meaning
    # The names in the shop's catalogue that a phrase gives.
    on_sale: Callable[[str], list[str]]

    def select(self, wish: Wish) -> Selection:
        things = [part for thing in wish.things if thing.words for part in self._parts(thing)]
        topical = {p.line.name for thing in things for p in self.purchases if name_score(thing.words, p.line.name)}
        kept = self._kept(wish, topical)
        free = [purchase for purchase in self.probable if purchase not in kept]
        selection = Selection(kept=kept)
        for thing in things:
            self._add(selection, thing, topical, kept, wish.around)
        if any(purchase in selection.open for purchase, _ in selection.chosen):
            selection.open = []
        loose = [purchase for purchase in mentioned(wish.around, self.probable) if purchase not in kept]
        if not selection.purchases:
            self._fall_back(selection, wish, loose, free)
        _narrow(selection, wish)
        names = {purchase.line.name for purchase in selection.purchases}
        left = [purchase for purchase in free if purchase not in selection.purchases]
        if len(self.probable) > 1:
            selection.plain &= all(purchase.line.name in names for purchase in loose)
            selection.plain &= not any(purchase in kept for purchase in selection.purchases)
            selection.plain &= not (
                left and (means_everything(wish.around) or means_the_rest(wish.around)) and not kept
            )
            selection.plain &= _roles_are_plain(selection, kept)
        return selection

    def _parts(self, thing: Thing) -> list[Thing]:
        """ "The kettle and the mugs" are two things, but "the black and white mug" is one."""
        parts = _AND.split(thing.words)
        if sum(
            len(words(part)) > 1 or any(name_score(part, p.line.name) for p in self.purchases) for part in parts
        ) < len(parts):
            return [thing]
        return [replace(thing, words=part) for part in parts]

    def _fits(self, phrase: str, topical: set[str]) -> list[Purchase]:
        """A bare "the navy one" is first tried as a product that the message names elsewhere."""
        fits = named(phrase, self.purchases)
        if not any(name_score(phrase, purchase.line.name) for purchase in fits):
            fits = [purchase for purchase in fits if purchase.line.name in topical] or fits
        return [purchase for purchase in fits if purchase in self.probable] or fits

    def _kept(self, wish: Wish, topical: set[str]) -> dict[Purchase, float]:
        kept: dict[Purchase, float] = {}
        for thing in (part for whole in wish.kept for part in self._parts(whole)):
            fits = self._fits(thing.words, topical)
            if len(fits) == 1 or not any(purchase.line.name in topical for purchase in fits):
                kept |= {purchase: max(thing.confidence, kept.get(purchase, 0)) for purchase in fits}
        return kept

    def _add(
        self, selection: Selection, thing: Thing, topical: set[str], kept: dict[Purchase, float], around: str
    ) -> None:
        fits = self._fits(thing.words, topical)
        free = [purchase for purchase in self.probable if purchase not in kept]
        several = means_all(thing.words) or (count_in(thing.words) == len(fits) and "one" not in words(around))
        if (
            not fits
            and means_all(thing.words)
            and _one_order(free)
            and (means_everything(thing.words) or len(free) == 2)
        ):
            fits = free
        elif not fits and len(self.probable) == 1:
            selection.grounded &= not self._is_another_product(thing.words, self.probable[0])
        elif len({purchase.line.name for purchase in fits}) != 1:
            # What could not be placed may be a further item, unless it is only another word for one already named.
            fits, sure = self._described(thing.words, fits or free)
            selection.grounded &= sure or (bool(fits) and all(p.line.name in topical for p in fits)) or len(free) == 1
        fits = [purchase for purchase in fits if purchase not in kept] or fits
        if len(fits) == 1 or several:
            selection.chosen += [(purchase, thing) for purchase in fits]
        else:
            selection.open += fits

    def _described(self, phrase: str, candidates: list[Purchase]) -> tuple[list[Purchase], bool]:
        names = list(dict.fromkeys(purchase.line.name for purchase in candidates))
        alike = self.meaning.likeness(phrase, names)
        best, second, *_ = [*alike.values(), 0, 0]
        if best < _LIKE or best - second < _CLEAR_LEAD / 2:
            return [purchase for purchase in candidates if named(phrase, [purchase])], False
        fits = [purchase for purchase in candidates if purchase.line.name == next(iter(alike))]
        return fits, best >= _VERY_LIKE and best - second >= _CLEAR_LEAD

    def _is_another_product(self, phrase: str, purchase: Purchase) -> bool:
        others = self.on_sale(phrase)[:3]
        alike = self.meaning.likeness(phrase, [purchase.line.name, *others]) if others else {}
        return any(alike.get(name, 1) - alike.get(purchase.line.name, 0) > _LIKER_ANOTHER for name in others)

    def _fall_back(self, selection: Selection, wish: Wish, loose: list[Purchase], free: list[Purchase]) -> None:
        """For a message in which no marked words name a purchase."""
        if wish.answers and not loose and len(by_option := named(wish.around, free)) == 1:
            loose = by_option
        older = [p for p in mentioned(wish.around, self.purchases, least=1.5) if p not in self.probable]
        fits = loose or older or free or self.probable
        if len(fits) == 1 or (fits is free and _one_order(free) and means_everything(wish.around)):
            selection.chosen = [(purchase, Thing()) for purchase in fits]
            # Being all that is not kept counts only when the customer spoke of something else.
            selection.plain = bool(
                loose or wish.things or len(fits) == len(self.probable) or means_the_rest(wish.around)
            )
        else:
            selection.open = fits


def _narrow(selection: Selection, wish: Wish) -> None:
    """Settles "the collar" by "the small" elsewhere in the message, when that fits only one of the candidates."""
    prose = " | ".join([without_stray_sizes(wish.around), *(thing.wanted for thing in wish.things)])
    if len(fits := named(prose, selection.open)) == 1:
        selection.chosen, selection.open = [*selection.chosen, (fits[0], Thing())], []
        # In an exchange, that option may be the one wanted and not the one owned.
        selection.plain &= wish.topic is not Topic.EXCHANGE or wish.answers is not None


def _roles_are_plain(selection: Selection, kept: dict[Purchase, float]) -> bool:
    confidence: dict[Purchase, float] = {}
    for purchase, thing in selection.chosen:
        confidence[purchase] = max(thing.confidence, confidence.get(purchase, 0))
    if len(confidence) + len(kept) < 2:
        return True
    return min(confidence.values(), default=1) >= SURE_ROLE and min(kept.values(), default=1) >= 0.5


def _one_order(purchases: list[Purchase]) -> bool:
    return len({purchase.order.id for purchase in purchases}) == 1
