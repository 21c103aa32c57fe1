"""Turns wishes, in a customer's own words, into requests about the shop's records, whichever model read them."""

from datetime import date, timedelta
from functools import cached_property

from csr_agent.reading.catalogue import ProductNames
from csr_agent.reading.help import MAX_PASSAGES, HelpPages, Question
from csr_agent.reading.items import name_score
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.orders import OrderBook
from csr_agent.reading.requests import Gap, Passage, Request
from csr_agent.reading.sizes import without_stray_sizes
from csr_agent.reading.variants import narrow
from csr_agent.reading.wishes import QUESTIONS, Thing, Wish
from csr_agent.shop.model import Order
from csr_agent.shop.port import Catalogue
from csr_core.vocabulary import Topic
from email_categorizer.client import Categorizer

MAX_PRODUCTS = 3
MAX_VARIANTS = 12
# Of all passages together, so that a whole reply stays under 400 words. Runners-up get less room than the best.
MAX_QUOTED_WORDS = 280
_ROOM_FOR_RUNNERS_UP = 200
_REFUND_TIMING = Question("How long does a refund take?")


class Grounding:
    def __init__(
        self, catalogue: Catalogue, pages: dict[str, str], categorizer: Categorizer, return_window_days: int
    ) -> None:
        self._catalogue = catalogue
        self._pages = pages
        self._categorizer = categorizer
        self._window = timedelta(days=return_window_days)
        self._names = ProductNames(catalogue)

    def requests(self, wishes: list[Wish], orders: list[Order], today: date, rank: bool = True) -> list[Request]:
        """Calls the endpoint at most once, and never when `rank` is false."""
        meaning = Meaning(self._categorizer if rank else None)
        self._names.expire()
        book = OrderBook(orders, self._catalogue, self._names.named, meaning, today - self._window)
        return _trimmed(_reconciled(meaning.resolve(lambda: self._ground(wishes, book))))

    @cached_property
    def _help(self) -> HelpPages:
        return HelpPages(self._pages, self._names)

    def _ground(self, wishes: list[Wish], book: OrderBook) -> list[Request]:
        requests: list[Request] = []
        for wish in wishes:
            if wish.topic in (Topic.DAMAGE, Topic.THANKS, Topic.OTHER):
                requests.append(Request(topic=wish.topic))
            elif wish.topic is Topic.STOCK:
                requests += [self._stock(thing, wish, book) for thing in wish.things or [Thing()]]
            elif wish.topic in QUESTIONS:
                passages = self._answer(wish, book, requests)
                gap = None if passages else Gap.NO_MATCH
                if passages or not wish.optional:
                    requests.append(Request(topic=wish.topic, question=wish.question, passages=passages, gap=gap))
            else:
                requests += book.requests(wish)
                if wish.topic is Topic.REFUND_STATUS and not requests[-1].gap:
                    requests[-1].passages = self._help.answer(_REFUND_TIMING, book.meaning)[:1]
        return requests

    def _answer(self, wish: Wish, book: OrderBook, earlier: list[Request]) -> list[Passage]:
        """What leads up to a question may be small talk, so it is also tried alone, and after the last message."""
        question, quoted = self._question(wish, book), [passage for each in earlier for passage in each.passages]
        passages = self._help.answer(question, book.meaning, quoted)
        for context in dict.fromkeys(["", wish.earlier]):
            passages = passages or self._help.answer(question._replace(context=context, optional=True), book.meaning)
        return passages

    def _question(self, wish: Wish, book: OrderBook) -> Question:
        about_them = wish.topic is Topic.PRODUCT_QUESTION
        owned = list(dict.fromkeys(line.name for order in book.orders for line in order.lines))
        things = " ".join(thing.words for thing in wish.things)
        products: list[str] = []
        for text, least in ((wish.question, 1.5), (things, 1), (wish.question, 1), (wish.context, 1)):
            named = self._names.named(text, least)
            named = [name for name in owned if name in named] or named
            if len(named) == 1 and (about_them or name_score(text, named[0]) >= 1.5):
                products = named
                break
        if about_them and not products and not things and len(owned) == 1:
            return Question(wish.question, f"{wish.context} {owned[0]}", optional=wish.optional)
        return Question(wish.question, wish.context, products, about_them, wish.optional)

    def _stock(self, thing: Thing, wish: Wish, book: OrderBook) -> Request:
        names = self._names.meant(thing.words, book.meaning) if thing.words else []
        names = names or self._names.named(f"{thing.wanted} {wish.around}", least=1)
        products = []
        for name in names[:MAX_PRODUCTS]:
            variants = self._catalogue.variants(name)
            prose = without_stray_sizes(wish.around) if thing.words else wish.around
            products += narrow(narrow(variants, thing.wanted), f"{thing.words} | {prose}") or variants
        products = sorted(products, key=lambda product: not product.has())[:MAX_VARIANTS]
        return Request(topic=Topic.STOCK, products=products, gap=None if products else Gap.NO_MATCH)


def _reconciled(requests: list[Request]) -> list[Request]:
    """Drops a request that only repeats another, or that a more telling one about the same goods includes."""
    includes = {
        Topic.CANCELLATION: (Topic.REFUND, Topic.RETURN),
        Topic.REFUND: (Topic.RETURN,),
        Topic.EXCHANGE: (Topic.RETURN,),
    }
    return [
        request
        for place, request in enumerate(requests)
        if request not in requests[:place]
        and not any(
            request.topic in includes.get(other.topic, ())
            and request.order_id in (other.order_id, None)
            and (not other.items or request.items.keys() <= other.items.keys())
            for other in requests
        )
    ]


def _trimmed(requests: list[Request]) -> list[Request]:
    """Keeps each request's best passage, then the runners-up while there is room."""
    kept: set[Passage] = set()
    for rank in range(MAX_PASSAGES):
        for passage in (passage for request in requests for passage in request.passages[rank : rank + 1]):
            length = sum(len(each.text.split()) for each in kept | {passage})
            if length <= (_ROOM_FOR_RUNNERS_UP if rank else MAX_QUOTED_WORDS):
                kept.add(passage)
    for request in requests:
        request.passages = [passage for passage in request.passages if passage in kept]
        if request.topic in QUESTIONS and not request.passages:
            request.gap = Gap.NO_MATCH
    return requests
