"""Ties a wish to the sender's own orders and the items in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from csr_agent.reading.items import Purchase, match, mentioned, named, purchases_of, quantity
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.numbers import amount_in, count_in, ids_in, is_strange, means_all, orders_in
from csr_agent.reading.requests import Gap, Request
from csr_agent.reading.variants import replacement
from csr_agent.reading.wishes import SENDING_BACK, Thing, Wish
from csr_agent.shop.model import Order
from csr_agent.shop.port import Catalogue
from csr_core.vocabulary import Topic

MAX_CHOICES = 8
MAX_STATUSES = 4
_LOOK_UPS = (Topic.TRACKING, Topic.REFUND_STATUS)


@dataclass
class Found:
    """The purchases that a wish is about, each with the words that named it."""

    certain: list[tuple[Purchase, Thing]] = field(default_factory=list)
    # The candidates for words that fit several.
    open: list[Purchase] = field(default_factory=list)
    sure: bool = True

    @property
    def purchases(self) -> list[Purchase]:
        return [purchase for purchase, _ in self.certain] + self.open


@dataclass(frozen=True)
class OrderBook:
    orders: Sequence[Order]
    catalogue: Catalogue
    meaning: Meaning
    # A delivery before this day is too old to be what an unspecific request means.
    recent_since: date

    def requests(self, wish: Wish) -> list[Request]:
        numbered = self._numbered(wish)
        typed = [*wish.orders, *ids_in(wish.around, self.orders)]
        if not self.orders or any(is_strange(number, self.orders) for number in typed):
            return [Request(topic=wish.topic, gap=Gap.NOT_THEIRS)]
        kept = orders_in(" | ".join(wish.kept), self.orders)
        scope = numbered or [order for order in self.orders if order not in kept] or list(self.orders)
        likely = self._likely(wish.topic, scope)
        if not numbered:
            likely = orders_in(wish.background, likely) or likely
        if wish.topic in SENDING_BACK:
            return self._sending_back(wish, scope, likely, bool(numbered))
        if numbered:
            about = numbered if wish.topic in _LOOK_UPS else likely
        else:
            about = _orders_of(self._find(wish, scope, likely).purchases) or likely
        if wish.topic in _LOOK_UPS:
            # Telling of an order too many does no harm, and the words may have named an old purchase in passing.
            if not any(order in likely for order in about):
                about = about + likely
            return [Request(topic=wish.topic, order_id=order.id) for order in about[:MAX_STATUSES]]
        if len(about) > 1 and len(wish.orders) < 2 and not means_all(" ".join(t.words for t in wish.things)):
            return [Request(topic=wish.topic, gap=Gap.ORDER, choices=_ids(about), address=wish.address)]
        gap = Gap.ADDRESS if wish.topic is Topic.ADDRESS_CHANGE and not wish.address else None
        return [Request(topic=wish.topic, order_id=order.id, address=wish.address, gap=gap) for order in about]

    def _numbered(self, wish: Wish) -> list[Order]:
        marked = orders_in(" | ".join(wish.orders), self.orders, shortest=1)
        kept = orders_in(" | ".join(wish.kept), self.orders)
        unmarked = orders_in(" | ".join([wish.around, *(thing.words for thing in wish.things)]), self.orders)
        return marked + [order for order in unmarked if order not in marked + kept]

    def _likely(self, topic: Topic, orders: list[Order]) -> list[Order]:
        """The orders that such a request would be about, if nothing else were said."""
        waiting = [order for order in orders if order.status == "processing"]
        under_way = [order for order in orders if order.status in ("processing", "shipped")]
        recent = [
            order for order in orders if any(s.delivered and s.delivered >= self.recent_since for s in order.shipments)
        ]
        latest = [max(orders, key=lambda order: order.placed)]
        match topic:
            case Topic.TRACKING:
                return under_way or latest
            case Topic.REFUND_STATUS:
                refunded = [order for order in orders if order.refunds]
                fresh = [order for order in refunded if order.refunds[-1].date >= self.recent_since]
                return fresh or recent or refunded or latest
            case Topic.CANCELLATION | Topic.ADDRESS_CHANGE:
                return waiting or under_way or latest
        return recent or under_way or latest

    def _find(self, wish: Wish, scope: list[Order], likely: list[Order]) -> Found:
        everything = purchases_of(scope)
        probable = purchases_of(likely)
        kept = [found[0] for phrase in wish.kept if len(found := _prefer(named(phrase, everything), probable)) == 1]
        found = Found()
        for thing in (thing for thing in wish.things if thing.words):
            fits, sure = _prefer(named(thing.words, everything), probable), True
            if len({purchase.line.name for purchase in fits}) > 1 or (not fits and len(probable) > 1):
                fits, sure = match(thing.words, fits or [p for p in probable if p not in kept], self.meaning)
            if not named(thing.words, everything) and means_all(thing.words) and len(likely) == 1:
                fits, sure = probable, True
            fits = [purchase for purchase in fits if purchase not in kept] or fits
            if len(fits) == 1 or means_all(thing.words) or count_in(thing.words) == len(fits):
                found.certain += [(purchase, thing) for purchase in fits]
                found.sure &= sure and (len(probable) == 1 or (thing.sure and not any(p in kept for p in fits)))
            else:
                found.open += fits
        certain = [purchase for purchase, _ in found.certain]
        if any(purchase in certain for purchase in found.open):
            found.open = []
        unmarked = [p for p in mentioned(wish.around, probable) if p not in kept]
        if found.purchases:
            names = {purchase.line.name for purchase in found.purchases}
            found.sure &= all(purchase.line.name in names for purchase in unmarked)
        elif len(unmarked := unmarked or [p for p in mentioned(wish.around, everything) if p not in kept]) == 1:
            found.certain = [(unmarked[0], Thing())]
        elif len(rest := unmarked or [p for p in probable if p not in kept] or probable) == 1:
            found.certain, found.sure = [(rest[0], Thing())], len(probable) == 1 or bool(wish.things)
        else:
            found.open = rest
        return found

    def _sending_back(self, wish: Wish, scope: list[Order], likely: list[Order], numbered: bool) -> list[Request]:
        found = self._find(wish, scope, likely)
        wanted = ", ".join(thing.wanted for thing in wish.things if thing.wanted)
        amount = amount_in(wish.amount)
        if found.open:
            orders = _orders_of(found.purchases)
            request = Request(topic=wish.topic, amount=amount, wanted=wanted)
            if len(orders) == 1:
                request.order_id = orders[0].id
                if wish.topic is Topic.REFUND and len(found.open) == len(orders[0].lines):
                    return [request]
            if len(orders) > 1 and (len(found.open) > MAX_CHOICES or not wish.things):
                request.gap, request.choices = Gap.ORDER, _ids(orders)
            else:
                request.gap = Gap.ITEM
                request.choices = [
                    line.title if len(orders) == 1 else f"{line.title}, order {order.id}"
                    for order, line in found.purchases[:MAX_CHOICES]
                ]
            return [request]
        requests = []
        for order in _orders_of(found.purchases):
            request = Request(topic=wish.topic, order_id=order.id, amount=amount, tentative=not found.sure)
            for (source, line), thing in found.certain:
                if source is order:
                    request.items[line.sku] = quantity(thing.words, line)
            if wish.topic is Topic.EXCHANGE:
                self._choose_replacements(request, order, found, wish)
            requests.append(request)
        return requests

    def _choose_replacements(self, request: Request, order: Order, found: Found, wish: Wish) -> None:
        for line in (line for line in order.lines if line.sku in request.items):
            own = [thing for purchase, thing in found.certain if purchase.line is line and thing.wanted]
            wanted = ", ".join(thing.wanted for thing in (own if own and len(request.items) > 1 else wish.things))
            variants = self.catalogue.variants(line.name)
            fits, sure = replacement(line, variants, wanted.strip(", "), wish.around, self.meaning)
            if len(fits) == 1 and (sure or wanted.strip(", ") or len(variants) > 2):
                request.replacements[line.sku] = fits[0].sku
                request.tentative |= not sure
            elif request.gap is None:
                request.choices = [variant.title for variant in fits if variant.has()][: MAX_CHOICES * 2]
                request.gap = Gap.VARIANT if request.choices else Gap.NO_MATCH


def _prefer(purchases: list[Purchase], probable: list[Purchase]) -> list[Purchase]:
    return [purchase for purchase in purchases if purchase in probable] or purchases


def _orders_of(purchases: list[Purchase]) -> list[Order]:
    return list({purchase.order.id: purchase.order for purchase in purchases}.values())


def _ids(orders: list[Order]) -> list[str]:
    return [order.id for order in orders[:MAX_CHOICES]]
