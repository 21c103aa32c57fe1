"""Decides which of a customer's purchases a wish is about, and how sure that is."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from csr_agent.reading.items import Purchase, is_singled_out, mentioned, name_score, named, stray_words
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.numbers import count_in, makes_exceptions, means_all, means_everything, means_the_rest
from csr_agent.reading.sizes import without_stray_sizes
from csr_agent.reading.wishes import SENDING_BACK, Thing, Wish
from csr_agent.reading.words import words
from csr_core.vocabulary import Topic

# The least confidence in the role of one item among others that were bought, and of each of several items.
_SURE_OF_ONE = 0.6
_SURE_OF_EACH = 0.8
# People buy two variants of a product to keep one, and then speak of "both" without sending both back.
_SURE_OF_ALL_VARIANTS = 0.95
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
        things = self._parts(wish.things)
        topical = {p.line.name for thing in things for p in self.purchases if name_score(thing.words, p.line.name)}
        selection = Selection(kept=self._kept(wish, topical))
        if not topical and means_everything(wish.said):
            selection.plain = not things or any(means_everything(thing.words) for thing in things)
            things = [Thing("everything")]
        # A phrase that names a product goes first, since the rest may only describe it again.
        for thing in sorted(things, key=lambda thing: not any(name_score(thing.words, name) for name in topical)):
            self._add(selection, thing, topical, wish.around)
        if wish.answers and topical and all(purchase.line.name in topical for purchase in selection.purchases):
            selection.grounded = True
        if any(purchase in selection.open for purchase, _ in selection.chosen):
            selection.open = []
        loose = [purchase for purchase in mentioned(wish.around, self.probable) if purchase not in selection.kept]
        if not selection.purchases:
            self._fall_back(selection, wish, loose)
        _narrow(selection, wish)
        selection.plain &= len(self.probable) == 1 or self._is_plain(selection, wish, loose)
        return selection

    def _free(self, selection: Selection) -> list[Purchase]:
        return [purchase for purchase in self.probable if purchase not in selection.kept]

    def _parts(self, things: list[Thing]) -> list[Thing]:
        """Makes two things of "the kettle and the mugs", but one of "the black and white mug"."""
        split = []
        for thing in (thing for thing in things if thing.words):
            parts = _AND.split(thing.words)
            nouns = [
                len(words(part)) > 1 or any(name_score(part, p.line.name) for p in self.purchases) for part in parts
            ]
            split += [replace(thing, words=part) for part in parts] if all(nouns) else [thing]
        return split

    def _fits(self, phrase: str, topical: set[str]) -> list[Purchase]:
        """A bare "the navy one" is first tried as a product that the message names elsewhere."""
        fits = named(phrase, self.purchases)
        if not any(name_score(phrase, purchase.line.name) for purchase in fits):
            fits = [purchase for purchase in fits if purchase.line.name in topical] or fits
        return [purchase for purchase in fits if purchase in self.probable] or fits

    def _kept(self, wish: Wish, topical: set[str]) -> dict[Purchase, float]:
        mentions: dict[Purchase, list[Thing]] = {}
        going = [(fits[0], thing) for thing in wish.things if len(fits := self._fits(thing.words, topical)) == 1]
        in_play = topical | {purchase.line.name for purchase, _ in going}
        for thing in self._parts(wish.kept):
            fits = self._fits(thing.words, topical)
            if len(fits) == 1 or not any(purchase.line.name in in_play for purchase in fits):
                mentions |= {purchase: [*mentions.get(purchase, []), thing] for purchase in fits}
        kept = {purchase: _confidence_in(purchase, things) for purchase, things in mentions.items()}
        # Something goes back, so when all seems to be kept, the one doubtful mark among sure ones is the mistake.
        doubtful = [purchase for purchase, confidence in kept.items() if confidence < _SURE_OF_EACH]
        if wish.topic in SENDING_BACK and len(doubtful) == 1 < len(kept) and kept.keys() >= set(self.probable):
            del kept[doubtful[0]]
        return kept

    def _add(self, selection: Selection, thing: Thing, topical: set[str], around: str) -> None:
        fits, free = self._fits(thing.words, topical), self._free(selection)
        unclaimed = [purchase for purchase in free if purchase not in selection.purchases]
        several = means_all(thing.words) or (count_in(thing.words) == len(fits) and "one" not in words(around))
        everything = means_everything(thing.words) or means_the_rest(thing.words) or (several and len(free) == 2)
        if _is_one_of_several(thing.words) and sum(fit.line.quantity for fit in fits) == 1 < len(free):
            fits, several = free, False  # "One of the pots" says that there are more than the one so named.
        elif not fits and everything and _one_order(free) and (selection.kept or means_all(thing.words)):
            fits, several = free, True
        elif not fits and len(self.probable) == 1:
            selection.grounded &= not self._is_another_product(thing.words, self.probable[0])
        elif len({purchase.line.name for purchase in fits}) == 1:
            selection.grounded &= not self._may_be_another_purchase(thing.words, fits[0], unclaimed)
        elif not fits or all(stray_words(thing.words, fit.line) for fit in fits):
            # What could not be placed may be a further item, unless it is only another word for one already named.
            fits, sure = self._described(thing.words, fits or free)
            selection.grounded &= sure or (bool(fits) and all(p.line.name in topical for p in fits)) or len(free) == 1
        fits = [purchase for purchase in fits if purchase not in selection.kept] or fits
        if len(fits) == 1 or several:
            selection.chosen += [(purchase, thing) for purchase in fits]
        else:
            selection.open += fits

    def _described(self, phrase: str, candidates: list[Purchase]) -> tuple[list[Purchase], bool]:
        alike = self.meaning.likeness(phrase, list(dict.fromkeys(purchase.line.name for purchase in candidates)))
        best, second, *_ = [*alike.values(), 0, 0]
        if best < _LIKE or best - second < _CLEAR_LEAD / 2:
            return [purchase for purchase in candidates if named(phrase, [purchase])], False
        fits = [purchase for purchase in candidates if purchase.line.name == next(iter(alike))]
        if (count_in(phrase) or 1) + _is_one_of_several(phrase) > sum(purchase.line.quantity for purchase in fits):
            return candidates, False
        return fits, best >= _VERY_LIKE and best - second >= _CLEAR_LEAD

    def _may_be_another_purchase(self, phrase: str, purchase: Purchase, free: list[Purchase]) -> bool:
        """A "grey sweatshirt" shares a word with grey socks and with a shirt, and may be neither."""
        name = purchase.line.name
        rivals = [other.line.name for other in free if other.line.name != name]
        if not rivals or not (stray := stray_words(phrase, purchase.line)):
            return False
        by_name = name_score(phrase, name)
        alike = self.meaning.likeness(phrase if by_name else " ".join(stray), list(dict.fromkeys([name, *rivals])))
        rival = max(alike.get(other, 0) for other in rivals)
        lead = alike.get(name, 0) - rival
        if not by_name:
            return lead < _CLEAR_LEAD / 2
        half_a_word = any(name_score(word, name) for word in stray)
        return rival >= _LIKE and lead < (_CLEAR_LEAD if half_a_word else -_CLEAR_LEAD)

    def _is_another_product(self, phrase: str, purchase: Purchase) -> bool:
        others = self.on_sale(phrase)[:3]
        alike = self.meaning.likeness(phrase, [purchase.line.name, *others]) if others else {}
        return any(alike.get(name, 1) - alike.get(purchase.line.name, 0) > _LIKER_ANOTHER for name in others)

    def _fall_back(self, selection: Selection, wish: Wish, loose: list[Purchase]) -> None:
        """For a message in which no marked words name a purchase."""
        free = self._free(selection)
        if wish.answers and not loose and len(by_option := named(wish.around, free)) == 1:
            loose = by_option
        older = [p for p in mentioned(wish.around, self.purchases, least=1.5) if p not in self.probable]
        fits = loose or older or free or self.probable
        rest = bool(selection.kept) and means_the_rest(wish.around)
        if len(fits) == 1 or (fits is free and _one_order(free) and (rest or means_everything(wish.around))):
            selection.chosen = [(purchase, Thing()) for purchase in fits]
            # Being all that is not kept counts only when the customer spoke of something else.
            selection.plain = bool(loose or wish.things or rest or not selection.kept or means_everything(wish.around))
            selection.grounded &= len(free) == 1 or not loose or is_singled_out(wish.around, loose[0], free)
        else:
            selection.open = fits

    def _is_plain(self, selection: Selection, wish: Wish, loose: list[Purchase]) -> bool:
        kept, said = selection.kept, wish.said
        names = {purchase.line.name for purchase in selection.purchases}
        if any(p.line.name not in names for p in loose) or any(purchase in kept for purchase in selection.purchases):
            return False
        if any(purchase not in selection.purchases for purchase in self._free(selection)):
            if means_everything(said) or (means_the_rest(said) and not kept):
                return False
        elif len(selection.chosen) > 1 and (len(kept) < len(wish.kept) or (makes_exceptions(said) and not kept)):
            return False  # All is going back, yet something is not.
        elif len(names) == 1 < len(set(selection.purchases)) and wish.things:
            sure = min(thing.confidence for thing in wish.things) >= _SURE_OF_ALL_VARIANTS
            if not sure or len(wish.things) == 1:
                return sure
        elif not wish.kept and any(means_all(t.words) and t.confidence >= _SURE_OF_ONE for t in wish.things):
            return True
        confidence: dict[Purchase, float] = {}
        for purchase, thing in selection.chosen:
            confidence[purchase] = max(thing.confidence, confidence.get(purchase, 0))
        # Something goes back, so one faint item is enough when it answers us or the others are plainly kept.
        if len(confidence) == 1 and (kept or wish.answers) and min(kept.values(), default=1) >= _SURE_OF_EACH:
            return True
        # An exchange also needs a variant wanted, which ties it to its item.
        kept = {} if wish.topic is Topic.EXCHANGE and min(confidence.values(), default=0) >= _SURE_OF_EACH else kept
        least = _SURE_OF_EACH if len(confidence) + len(kept) > 1 else _SURE_OF_ONE
        return min(confidence.values(), default=1) >= least and min(kept.values(), default=1) >= _SURE_OF_ONE


def _narrow(selection: Selection, wish: Wish) -> None:
    """Settles "the collar" by "the small" elsewhere in the message, when that fits only one of the candidates."""
    prose = " | ".join([without_stray_sizes(wish.around), *(thing.wanted for thing in wish.things)])
    if len(fits := named(prose, selection.open)) == 1:
        selection.chosen, selection.open = [*selection.chosen, (fits[0], Thing())], []
        # No mark says whether that option is the one going back, the one kept or the one wanted.
        selection.plain &= wish.answers is not None or wish.topic is Topic.REFUND


def _confidence_in(purchase: Purchase, mentions: list[Thing]) -> float:
    """A word that only describes a product may be about something else: "my bike" is not the bike lock."""
    naming = [thing for thing in mentions if name_score(thing.words, purchase.line.name) >= 1.5]
    return max(thing.confidence for thing in naming or mentions)


def _is_one_of_several(phrase: str) -> bool:
    return words(phrase)[:2] == ["one", "of"]


def _one_order(purchases: list[Purchase]) -> bool:
    return len({purchase.order.id for purchase in purchases}) == 1
