"""Keeps of a model's opinion only what the sender's own words and records bear out."""

import re

from babel import Locale

from csr_agent.reading.numbers import amount_in, ids_in, is_strange, orders_in
from csr_agent.reading.requests import Message
from csr_agent.reading.wishes import QUESTIONS, SENDING_BACK, Thing, Wish
from csr_agent.reading.words import words
from csr_agent.shop.model import Order
from csr_core.vocabulary import Flag, Topic
from email_writer.opinion import Ask, Item, Opinion

MOST_REQUESTS = 6
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Hearsay:
    def __init__(self, opinion: Opinion, message: Message, orders: list[Order]) -> None:
        self.opinion, self.message, self.orders = opinion, message, orders
        self._text = f"{message.subject}\n{message.text}"
        self._words = _run_of(self._text)
        asks = [ask for ask in opinion.requests[:MOST_REQUESTS] if self._is_founded(ask)]
        self.wishes = [self._wish(ask) for ask in asks]
        concerned = opinion.concern != "none"
        self.flag = Flag(opinion.concern) if concerned and self._wrote(opinion.concern_quote) else None
        # A model that invented one thing is not believed against the local reader about another.
        self.faithful = bool(self.language) and len(asks) == len(opinion.requests) and concerned == bool(self.flag)

    @property
    def language(self) -> str | None:
        code = self.opinion.language.lower().partition("-")[0]
        return code if re.fullmatch("[a-z]{2}", code) and code in Locale("en").languages else None

    def _wrote(self, quote: str) -> bool:
        return bool(words(quote)) and _run_of(quote) in self._words

    def _is_founded(self, ask: Ask) -> bool:
        sums = {amount_in(number) for number in _NUMBER.findall(self._text)}
        titles = {line.title for order in self.orders for line in order.lines}
        return (
            self._wrote(ask.quote)
            and (not ask.order or self._wrote(ask.order) or bool(orders_in(ask.order, self.orders)))
            and (not ask.address or self._wrote(ask.address))
            and (not ask.amount or amount_in(ask.amount) in sums - {None})
            and (ask.topic not in SENDING_BACK or not titles or all(item.title in titles for item in ask.items))
        )

    def _wish(self, ask: Ask) -> Wish:
        # The model must not pass off an order of the sender's own as the one that they named.
        strange = [number for number in ids_in(self._text, self.orders) if is_strange(number, self.orders)]
        return Wish(
            ask.topic,
            orders=[*filter(None, [ask.order]), *strange],
            things=[_thing(item, ask.topic) for item in ask.items[:MOST_REQUESTS]],
            amount=ask.amount if ask.topic is Topic.REFUND else "",
            address=self._as_written(ask.address),
            question=(ask.question or ask.quote) if ask.topic in QUESTIONS else "",
            background=self.message.order_id or "",
        )

    def _as_written(self, address: str) -> str:
        """From the email itself, so that not even an accent or a digit at its edge is the model's."""
        parts = map(re.escape, re.findall(r"\w+", address))
        found = re.search(r"\b" + r"\W+".join(parts) + r"\b", self._text, re.IGNORECASE)
        return re.sub(r",?\s*\n\s*", ", ", found[0]) if found else ""


def _thing(item: Item, topic: Topic) -> Thing:
    count = f"{item.quantity} " if topic in SENDING_BACK and item.quantity > 0 else ""
    return Thing(count + item.title, item.wanted)


def _run_of(text: str) -> str:
    return " ".join(words(text))
