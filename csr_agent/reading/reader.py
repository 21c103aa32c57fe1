"""Reads a message into typed requests, with no language model but the shop's own endpoint."""

from dataclasses import replace
from datetime import date

from csr_agent.reading.grounding import Grounding
from csr_agent.reading.meaning import Meaning
from csr_agent.reading.requests import Message, Reading
from csr_agent.reading.wishes import Thing, wishes_in
from csr_agent.shop.model import Order
from csr_agent.shop.port import Catalogue
from email_categorizer.client import Categorizer


class Reader:
    def __init__(
        self, catalogue: Catalogue, pages: dict[str, str], categorizer: Categorizer, return_window_days: int = 30
    ) -> None:
        self._grounding = Grounding(catalogue, pages, return_window_days)
        self._categorizer = categorizer

    def read(self, message: Message, orders: list[Order], today: date) -> Reading:
        labels = message.labels
        if not labels.english:
            return Reading(requests=[], labels=labels, language=None)
        wishes = wishes_in(message, [asked.topic for asked in message.asked] or labels.topics)
        for place, asked in enumerate(message.asked):
            things = [*wishes[place].things, Thing(wanted=asked.wanted)]
            wishes[place] = replace(wishes[place], things=things, background=asked.order_id or "")
        requests = self._grounding.requests(wishes, orders, today, Meaning(self._categorizer))
        return Reading(requests=requests, labels=labels)
