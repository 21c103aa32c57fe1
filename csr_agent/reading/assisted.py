"""Reads a message with OpenAI's opinion beside the local reading.

The model may be poor, or may obey the email. So it can add to the local reading and cast doubt on it, but a change
is only ever certain when the local reader finds the very same one.
"""

from datetime import date

from csr_agent.reading.hearsay import Hearsay
from csr_agent.reading.marks import wishes_in
from csr_agent.reading.reader import Reader
from csr_agent.reading.requests import Gap, Message, Passage, Reading, Request
from csr_agent.reading.wishes import CHANGES, QUESTIONS
from csr_agent.shop.model import Order
from csr_agent.shop.port import Catalogue
from csr_core.errors import Unavailable
from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.client import Categorizer
from email_categorizer.labels import Labels
from email_writer.client import Model, log_fallback
from email_writer.opinion import ask_opinion

ORDERS_SHOWN = 10
MESSAGES_SHOWN = 4
# The categorizer's probability below which it rules a topic out.
PLAUSIBLE = 0.1


class AssistedReader(Reader):
    def __init__(
        self, model: Model, catalogue: Catalogue, pages: dict[str, str], categorizer: Categorizer, window_days: int
    ) -> None:
        super().__init__(catalogue, pages, categorizer, window_days)
        self.model = model

    def read(self, message: Message, orders: list[Order], today: date) -> Reading:
        reading = super().read(message, orders, today)
        if message.labels.ignorable and not message.asked:
            return reading
        passages = list(dict.fromkeys(passage for request in reading.requests for passage in request.passages))
        try:
            opinion = ask_opinion(
                self.model,
                f"{message.subject}\n\n{message.text}".strip(),
                orders=[_outline(order) for order in orders[:ORDERS_SHOWN]],
                history=message.history[-MESSAGES_SHOWN:],
                passages=[passage.text for passage in passages],
            )
        except Unavailable as error:
            log_fallback(error)
            return reading
        heard = Hearsay(opinion, message, orders)
        if reading.language is None:
            return self._in_another_language(reading, heard, today)
        return self._in_english(reading, heard, passages, today)

    def _in_english(self, reading: Reading, heard: Hearsay, passages: list[Passage], today: date) -> Reading:
        labels, ours = reading.labels, reading.requests
        plausible = {topic for topic in Topic if labels.scores.get(topic, 1) >= PLAUSIBLE}
        plausible |= {request.topic for request in (*ours, *heard.message.asked)}
        # Questions that the local reader found are not looked up twice.
        found = set(QUESTIONS) if any(request.topic in QUESTIONS for request in ours) else set()
        wishes = [wish for wish in heard.wishes if wish.topic in plausible - found]
        rank = any(wish.topic in QUESTIONS for wish in wishes)
        theirs = _tentative(self.grounding.requests(wishes, heard.orders, today, rank=rank))
        if heard.faithful:
            verdicts = heard.opinion.passage_helps
            judged = zip(passages, verdicts, strict=True) if len(verdicts) == len(passages) else ()
            unhelpful = {passage for passage, helps in judged if not helps}
            ours = [_without(_weighed(request, theirs), unhelpful) for request in ours]
        requests = _completed(ours, theirs)
        if labels.doubtful and heard.faithful and _answerable(requests) != (heard.opinion.category == Category.SPAM):
            # Changes stay in doubt, so that a model's word alone never completes one.
            requests = requests if heard.message.asked else _tentative(requests)
            labels = _settled(labels, heard.opinion.category)
        return Reading(requests=requests, labels=_flagged(labels, heard, requests))

    def _in_another_language(self, reading: Reading, heard: Hearsay, today: date) -> Reading:
        labels, grounding = reading.labels, self.grounding
        if not heard.faithful or heard.language == "en":
            return reading.model_copy(update={"labels": _flagged(labels, heard, [])})
        # The local reader is not trusted alone here, but may bear the model out.
        guessed = grounding.requests(wishes_in(heard.message), heard.orders, today, rank=False)
        certain = [_change(request) for request in guessed if not (request.tentative or labels.doubtful)]
        requests = [
            request if _change(request) in certain else _tentative([request])[0]
            for request in grounding.requests(heard.wishes, heard.orders, today)
        ]
        labels = _settled(labels, heard.opinion.category) if labels.doubtful else labels
        return Reading(requests=requests, labels=_flagged(labels, heard, requests), language=heard.language)


def _outline(order: Order) -> dict[str, object]:
    """Enough to tell which order is meant: no address, price or tracking number."""
    items = [{"title": line.title, "quantity": line.quantity} for line in order.lines]
    return {"order": order.id, "status": order.status, "placed": str(order.placed), "items": items}


def _change(request: Request) -> dict[str, object]:
    return request.model_dump(include={"topic", "gap", "order_id", "items", "replacements", "amount", "address"})


def _tentative(requests: list[Request]) -> list[Request]:
    return [each.model_copy(update={"tentative": True}) if each.topic in CHANGES else each for each in requests]


def _weighed(request: Request, theirs: list[Request]) -> Request:
    """Where the two readers name different goods for a change, a person decides."""
    rivals = [other for other in theirs if other.topic == request.topic and other.gap is None]
    if request.topic not in CHANGES or request.gap or not rivals or _goods(request) in map(_goods, rivals):
        return request
    # An unsure local reader tends to take in what the customer is keeping.
    fewer = (r for r in rivals if r.order_id == request.order_id and set() < r.items.keys() < request.items.keys())
    return next(fewer, request) if request.tentative else _tentative([request])[0]


def _goods(request: Request) -> tuple[object, ...]:
    return request.order_id, request.items.keys(), request.replacements


def _without(request: Request, unhelpful: set[Passage]) -> Request:
    passages = [passage for passage in request.passages if passage not in unhelpful]
    gap = Gap.NO_MATCH if request.topic in QUESTIONS and not passages else request.gap
    return request.model_copy(update={"passages": passages, "gap": gap})


def _completed(ours: list[Request], theirs: list[Request]) -> list[Request]:
    """Adds what the local reader missed. Where it would ask the customer, that beats a model's guess."""
    usable = [request for request in theirs if _answerable([request]) and request.gap is None]
    filled = {request.topic for request in usable}
    kept = [r for r in ours if not (r.topic in filled and r.gap in (Gap.NO_MATCH, Gap.ADDRESS))]
    covered = {request.topic for request in kept}
    # A second kind of change is more often the same wish read another way.
    covered |= set(CHANGES) if covered & set(CHANGES) else set()
    return kept + [request for request in usable if request.topic not in covered]


def _answerable(requests: list[Request]) -> bool:
    return any(request.order_id or request.passages or request.products for request in requests)


def _settled(labels: Labels, category: Category) -> Labels:
    """Mail that only the model takes for spam is never ignored: it waits for a person."""
    return labels.model_copy(update={"category": category, "doubtful": category == Category.SPAM})


def _flagged(labels: Labels, heard: Hearsay, requests: list[Request]) -> Labels:
    flag, raised = heard.flag, []
    # Sales mail always asks for a call.
    sales_talk = labels.category == Category.SPAM and flag == Flag.WANTS_HUMAN
    if flag and not sales_talk and (heard.faithful or labels.scores.get(flag, 1) >= PLAUSIBLE):
        raised.append(flag)
    if any(request.topic == Topic.REFUND for request in requests):
        raised.append(Flag.REFUND_REQUEST)
    return labels.model_copy(update={"flags": list(dict.fromkeys([*labels.flags, *raised]))})
