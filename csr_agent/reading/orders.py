"""Ties a wish to the sender's own orders and the items in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from csr_agent.reading.items import Purchase, mentioned, named, not_kept, purchases_of, quantity
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.numbers import amount_in, ids_in, is_strange, means_all, means_latest, orders_in, orders_numbered
from csr_agent.reading.requests import Gap, Request
from csr_agent.reading.selection import Selection, Selector
from csr_agent.reading.variants import Choice, narrow, options_of, replacement, values_in
from csr_agent.reading.wishes import SENDING_BACK, Thing, Wish
from csr_agent.shop.model import Order
from csr_agent.shop.port import Catalogue
from csr_core.vocabulary import Topic

MAX_CHOICES = 12
MAX_STATUSES = 4


@dataclass(frozen=True)
class OrderBook:
    orders: Sequence[Order]
    catalogue: Catalogue
    on_sale: Callable[[str], list[str]]
    meaning: Meaning
    # A delivery before this day is too old to be what an unspecific request means.
    recent_since: date

    def requests(self, wish: Wish) -> list[Request]:
        if wish.optional:
            return [Request(topic=wish.topic, order_id=order.id) for order in _under_way(self.orders)[:MAX_STATUSES]]
        typed = [*wish.orders, *ids_in(wish.around, self.orders)]
        if not self.orders or any(is_strange(number, self.orders) for number in typed):
            return [Request(topic=wish.topic, gap=Gap.NOT_THEIRS)]
        kept = orders_in(" | ".join(thing.words for thing in wish.kept), self.orders)
        numbered = self._numbered(wish, kept)
        if wish.inherited and self._is_about_other_orders(wish, numbered):
            wish, kept, numbered = replace(wish, tentative=True), kept + numbered, []
        scope = numbered or self._offered(wish) or [o for o in self.orders if o not in kept] or list(self.orders)
        likely = self._likely(wish.topic, scope)
        likely = [max(likely, key=lambda order: order.placed)] if means_latest(wish.said) else likely
        selector = Selector(purchases_of(scope), purchases_of(likely), self.meaning, self.on_sale)
        if not numbered and not wish.answers and (background := orders_in(wish.background, likely)):
            selector = Selector(selector.purchases, purchases_of(background), self.meaning, self.on_sale)
        if wish.topic in SENDING_BACK:
            requests = self._sending_back(wish, selector)
            # Another order that is named, and still on its way, can only be one that they are waiting for.
            awaited = [order for order in numbered if order not in likely and order.status == "shipped"]
            return requests + [Request(topic=Topic.TRACKING, order_id=order.id) for order in awaited]
        selection = selector.select(wish)
        about = numbered or _orders_of(selection.purchases)
        if wish.topic in (Topic.TRACKING, Topic.REFUND_STATUS):
            # Telling of an order too many does no harm, and the words may have named an old purchase in passing.
            if not any(order in likely for order in about) or (not numbered and means_all(wish.around)):
                about = about + [order for order in likely if order not in about]
            elif not numbered:
                about = _orders_of(selection.purchases + mentioned(wish.around, selector.probable))
            if wish.topic is Topic.TRACKING and numbered:
                about = about + self._awaited_besides(wish, numbered)
            return [Request(topic=wish.topic, order_id=order.id) for order in about[:MAX_STATUSES]]
        return _whole_orders(wish, [order for order in about if order in likely] or about, bool(numbered), selection)

    def _numbered(self, wish: Wish, kept: list[Order]) -> list[Order]:
        meant = [order for number in wish.orders for order in orders_numbered(number, self.orders)]
        marked = [order for order in self.orders if order in meant]
        unmarked = orders_in(wish.said, self.orders)
        return marked + [order for order in unmarked if order not in marked + kept]

    def _is_about_other_orders(self, wish: Wish, numbered: list[Order]) -> bool:
        """People reply to whichever of the shop's mails they can find."""
        meant = _orders_of([each for thing in wish.things for each in named(thing.words, purchases_of(self.orders))])
        return bool(meant and numbered) and not any(order in numbered for order in meant)

    def _awaited_besides(self, wish: Wish, numbered: list[Order]) -> list[Order]:
        """The number may belong to another request, and the thing awaited to another order."""
        others = purchases_of(order for order in _under_way(self.orders) if order not in numbered)
        elsewhere = [thing for thing in wish.things if not named(thing.words, purchases_of(numbered))]
        return _orders_of([purchase for thing in elsewhere for purchase in named(thing.words, others)])

    def _offered(self, wish: Wish) -> list[Order]:
        """The orders that our question was about."""
        asked = wish.answers
        return orders_in(" | ".join([asked.order_id or "", *asked.choices]), self.orders) if asked else []

    def _likely(self, topic: Topic, orders: list[Order]) -> list[Order]:
        """The orders that such a request would be about, if nothing else were said."""
        waiting = [order for order in orders if order.status == "processing"]
        under_way = _under_way(orders)
        recent = [o for o in orders if any(s.delivered and s.delivered >= self.recent_since for s in o.shipments)]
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

    def _sending_back(self, wish: Wish, selector: Selector) -> list[Request]:
        wish = self._with_options_as_wanted(wish, selector.probable) if wish.topic is Topic.EXCHANGE else wish
        asked = wish.answers
        settled = [
            p for p in selector.purchases if asked and p.order.id == asked.order_id and p.line.sku in asked.items
        ]
        selection = Selection() if settled and asked and asked.gap is Gap.VARIANT else selector.select(wish)
        if asked:
            selection.chosen += [(p, Thing(f"{asked.items[p.line.sku]} of them")) for p in settled]
        if wish.topic is Topic.EXCHANGE and (selection.open or not selection.grounded):
            self._settle_by_variant(wish, selection, selector.probable)
        if selection.open:
            return [_question(wish, selection)]
        choices = self._replacements(wish, selection) if wish.topic is Topic.EXCHANGE else {}
        requests = []
        for order in _orders_of(selection.purchases):
            request = Request(topic=wish.topic, order_id=order.id, amount=amount_in(wish.amount))
            request.tentative = not (selection.grounded and selection.plain)
            for purchase in (purchase for purchase in selection.purchases if purchase.order is order):
                phrases = [thing.words for each, thing in selection.chosen if each == purchase]
                count, spare = quantity(phrases, purchase.line), not_kept(wish.kept, purchase, selector.purchases)
                request.items[purchase.line.sku] = min(count, spare)
                request.tentative |= count > spare
                if purchase in choices:
                    _exchange(request, purchase.line.sku, choices[purchase])
            # Answering our question will show that they do want it.
            request.tentative |= wish.tentative and not request.gap
            requests.append(request)
        return requests

    def _with_options_as_wanted(self, wish: Wish, owned: list[Purchase]) -> Wish:
        """The tagger may take "the copper finish" for a product, though it only names a variant of one."""
        things: list[Thing] = []
        for thing in wish.things:
            if things and thing.words and not named(thing.words, owned):
                lines = [purchase.line for purchase in named(things[-1].words, owned)[:1]]
                options = options_of(variant for line in lines for variant in self.catalogue.variants(line.name))
                if any(values_in(thing.words, values) for values in options.values()):
                    earlier = things.pop()
                    thing = replace(earlier, wanted=", ".join([earlier.wanted, thing.words, thing.wanted]))
            things.append(thing)
        return replace(wish, things=things)

    def _settle_by_variant(self, wish: Wish, selection: Selection, bought: list[Purchase]) -> None:
        """When only one purchase comes in the variant wanted, that bears out a loose description of it."""
        if not 1 < len(bought) <= MAX_CHOICES or (selection.chosen and selection.open):
            return
        wanted = ", ".join(thing.wanted for thing in wish.things)
        variants = {purchase: self.catalogue.variants(purchase.line.name) for purchase in bought}
        able = {
            purchase for purchase in bought if 0 < len(narrow(variants[purchase], wanted)) < len(variants[purchase])
        }
        # What comes in one variant only cannot be exchanged, but words that do name it are believed.
        meant = {p for p in selection.purchases if selection.chosen or len(variants.get(p, [])) != 1}
        if len(able) == 1 and able == meant:
            selection.chosen = selection.chosen or [(able.pop(), Thing())]
            selection.open, selection.grounded = [], True

    def _replacements(self, wish: Wish, selection: Selection) -> dict[Purchase, Choice]:
        """Also drops from the selection an item that was only mentioned beside the one to exchange."""
        purchases = list(dict.fromkeys(selection.purchases))
        choices = {}
        for purchase in purchases:
            own = [thing for each, thing in selection.chosen if each == purchase]
            things, around = (own, "") if len(purchases) > 1 else (wish.things, wish.around)
            wanted = ", ".join(thing.wanted for thing in things if thing.wanted)
            # The tagger may take the variant wanted for the product itself.
            around = " | ".join([around, *(f"the {thing.words}" for thing in things)])
            variants = self.catalogue.variants(purchase.line.name)
            choices[purchase] = replacement(purchase.line, variants, wanted, around, self.meaning, bool(wish.answers))
        meant = [purchase for purchase in purchases if choices[purchase].asked_for]
        if meant and len(meant) < len(purchases):
            selection.chosen = [(purchase, thing) for purchase, thing in selection.chosen if purchase in meant]
            # If the variant wanted exists for no other item, it does not matter who was said to want it.
            wanted = ", ".join(thing.wanted for thing in wish.things)
            selection.plain = not any(
                replacement(p.line, self.catalogue.variants(p.line.name), wanted, wish.around, Meaning(None)).asked_for
                for p in purchases
                if p not in meant
            )
        return choices


def _exchange(request: Request, sku: str, choice: Choice) -> None:
    if len(choice.variants) == 1 and choice.asked_for:
        request.replacements[sku] = choice.variants[0].sku
        request.tentative |= not choice.sure
    elif request.gap is None:
        request.choices = [variant.title for variant in choice.variants if variant.has()][:MAX_CHOICES]
        request.wanted = ", ".join(values[0] for values in options_of(choice.variants).values() if len(values) == 1)
        request.gap = Gap.VARIANT if request.choices else Gap.NO_MATCH


def _question(wish: Wish, selection: Selection) -> Request:
    """The request for a wish whose words fit several purchases."""
    orders = _orders_of(selection.purchases)
    wanted = ", ".join(thing.wanted for thing in wish.things if thing.wanted)
    amount = amount_in(wish.amount) or (wish.answers and wish.answers.amount) or None
    request = Request(topic=wish.topic, amount=amount, wanted=wanted)
    if len(orders) > 1 and (len(selection.open) > MAX_CHOICES or not wish.things):
        request.gap, request.choices = Gap.ORDER, [order.id for order in orders[:MAX_CHOICES]]
    elif len(orders) > 1:
        request.gap = Gap.ITEM
        request.choices = [f"{line.title}, order {order.id}" for order, line in selection.purchases[:MAX_CHOICES]]
    elif wish.topic is Topic.REFUND and (amount or len(selection.open) == len(orders[0].lines)):
        request.order_id, request.tentative = orders[0].id, wish.tentative
    else:
        request.order_id, request.gap = orders[0].id, Gap.ITEM
        request.choices = [line.title for _, line in dict.fromkeys(selection.open)][:MAX_CHOICES]
        request.items = {line.sku: quantity([thing.words], line) for (_, line), thing in selection.chosen}
        request.tentative |= bool(request.items) and not (selection.grounded and selection.plain)
    return request


def _whole_orders(wish: Wish, orders: list[Order], numbered: bool, selection: Selection) -> list[Request]:
    """A cancellation or a change of address."""
    request = Request(topic=wish.topic, address=wish.address, tentative=wish.tentative)
    if len(orders) > 1 and not numbered and not means_all(wish.said):
        return [request.model_copy(update={"gap": Gap.ORDER, "choices": [o.id for o in orders[:MAX_CHOICES]]})]
    request.gap = Gap.ADDRESS if wish.topic is Topic.ADDRESS_CHANGE and not wish.address else None
    request.tentative |= len(orders) > 1
    if wish.topic is Topic.CANCELLATION and any(purchase.order in orders for purchase in selection.kept):
        request.items = {line.sku: line.quantity for (order, line), _ in selection.chosen if order in orders}
    return [request.model_copy(update={"order_id": order.id}) for order in orders]


def _under_way(orders: Sequence[Order]) -> list[Order]:
    return [order for order in orders if order.status in ("processing", "shipped")]


def _orders_of(purchases: list[Purchase]) -> list[Order]:
    return list({purchase.order.id: purchase.order for purchase in purchases}.values())
