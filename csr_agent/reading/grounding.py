"""Turns wishes, in a customer's own words, into requests about the shop's records, whichever model read them."""

from datetime import date, timedelta
from functools import cached_property

from csr_agent.reading.help import HelpPages
from csr_agent.reading.items import best_names, mentioned, purchases_of
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.orders import OrderBook
from csr_agent.reading.requests import Gap, Request
from csr_agent.reading.variants import narrow
from csr_agent.reading.wishes import QUESTIONS, Thing, Wish
from csr_agent.reading.words import Index
from csr_agent.shop.model import Order
from csr_agent.shop.port import Catalogue
from csr_core.vocabulary import Topic

_SHORTLIST = 60
_REFUND_TIMING = "How many days does a refund take to show in my account?"


class Grounding:
    def __init__(self, catalogue: Catalogue, pages: dict[str, str], return_window_days: int) -> None:
        self._catalogue = catalogue
        self._pages = pages
        self._window = timedelta(days=return_window_days)

    def requests(self, wishes: list[Wish], orders: list[Order], today: date, meaning: Meaning) -> list[Request]:
        book = OrderBook(orders, self._catalogue, meaning, today - self._window)
        return meaning.resolve(lambda: [request for wish in wishes for request in self._ground(wish, book)])

    def _ground(self, wish: Wish, book: OrderBook) -> list[Request]:
        if wish.topic in (Topic.DAMAGE, Topic.THANKS, Topic.OTHER):
            return [Request(topic=wish.topic)]
        if wish.topic is Topic.STOCK:
            return [self._stock(thing, wish, book) for thing in wish.things or [Thing()]]
        if wish.topic in QUESTIONS:
            owned = mentioned(" ".join([wish.around, *(t.words for t in wish.things)]), purchases_of(book.orders))
            passages = self._help.answer(wish.question, [p.line.name for p in owned], book.meaning)
            gap = None if passages else Gap.NO_MATCH
            return [Request(topic=wish.topic, question=wish.question, passages=passages, gap=gap)]
        requests = book.requests(wish)
        if wish.topic is Topic.REFUND_STATUS:
            requests[-1].passages = self._help.answer(_REFUND_TIMING, [], book.meaning)
        return requests

    def _stock(self, thing: Thing, wish: Wish, book: OrderBook) -> Request:
        text = f"{thing.words} {thing.wanted}" if thing.words else f"{wish.around} {thing.wanted}"
        names = [self._names[place] for place in self._index.shortlist(text, _SHORTLIST)]
        best = best_names(text, names)
        if not best and (closest := book.meaning.closest(text, names, 0.4)):
            best = [closest[0]]
        products = [p for name in best[:3] for p in narrow(self._catalogue.variants(name), text)]
        return Request(topic=Topic.STOCK, products=products, gap=None if products else Gap.NO_MATCH)

    @cached_property
    def _help(self) -> HelpPages:
        return HelpPages(self._pages)

    @cached_property
    def _names(self) -> list[str]:
        return self._catalogue.product_names()

    @cached_property
    def _index(self) -> Index:
        return Index(self._names)
