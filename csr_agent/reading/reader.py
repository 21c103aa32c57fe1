"""Reads a message into typed requests, with no model but those behind the shop's own endpoint."""

from dataclasses import replace
from datetime import date

from csr_agent.reading.grounding import Grounding
from csr_agent.reading.marks import MAX_QUOTED, wishes_in
from csr_agent.reading.requests import Message, Reading
from csr_agent.reading.topics import is_sure
from csr_agent.shop.model import Order
from csr_agent.shop.port import Catalogue
from csr_core.vocabulary import Category, Topic
from email_categorizer.client import Categorizer
from email_categorizer.labels import Role
from email_poller.mime.markers import is_forward_subject


class Reader:
    def __init__(
        self, catalogue: Catalogue, pages: dict[str, str], categorizer: Categorizer, return_window_days: int = 30
    ) -> None:
        self.grounding = Grounding(catalogue, pages, categorizer, return_window_days)
        self._categorizer = categorizer

    def read(self, message: Message, orders: list[Order], today: date) -> Reading:
        labels = message.labels
        if not labels.english:
            return Reading(requests=[], labels=labels, language=None)
        if _points_at_quote(message, orders):
            return self._read_quote(message, orders, today)
        wishes = wishes_in(message, has_orders=bool(orders))
        return Reading(requests=self.grounding.requests(wishes, orders, today), labels=labels)

    def _read_quote(self, message: Message, orders: list[Order], today: date) -> Reading:
        text = "\n".join(line.lstrip("> ") for line in message.quoted[:MAX_QUOTED].splitlines())
        quote = Message(subject="", text=text, quoted="", labels=self._categorizer.categorize("", text))
        polite = message.labels.category is Category.SPAM
        if polite and quote.labels.category is Category.SPAM:
            return Reading(requests=[], labels=message.labels)
        wishes = [replace(wish, background=message.subject) for wish in wishes_in(quote)] or wishes_in(message)
        # Categorizing the quote was this email's one further call.
        requests = self.grounding.requests(wishes, orders, today, rank=False)
        flags = list(dict.fromkeys([*message.labels.flags, *quote.labels.flags]))
        labels = quote.labels if polite else message.labels
        return Reading(
            requests=[request.model_copy(update={"tentative": True}) for request in requests],
            labels=labels.model_copy(update={"flags": flags}),
        )


def _points_at_quote(message: Message, orders: list[Order]) -> bool:
    labels = message.labels
    asks_nothing = set(labels.topics) <= {Topic.OTHER} and not (labels.marked(Role.ASK) or labels.ignorable)
    # A customer's few polite words above what they forward may be a reminder, even when they read like thanks.
    vague = not labels.marks and not any(is_sure(labels, topic) for topic in set(labels.topics) - {Topic.THANKS})
    reminds = vague and bool(orders) and is_forward_subject(message.subject)
    return (asks_nothing or reminds) and not message.asked and bool(message.quoted.strip())
