"""What a customer wants, still in their own words, taken from the categorizer's topics and marks."""

import re
from dataclasses import dataclass, field, replace

from csr_agent.reading.requests import Message
from csr_core.vocabulary import Topic
from email_categorizer.labels import Mark, Role, passage

SENDING_BACK = (Topic.RETURN, Topic.EXCHANGE, Topic.REFUND)
QUESTIONS = (Topic.PRODUCT_QUESTION, Topic.POLICY_QUESTION)
MAX_MARKS = 40
MAX_QUESTIONS = 4


@dataclass(frozen=True)
class Thing:
    """A product as the customer calls it, and the variant that they want."""

    words: str = ""
    wanted: str = ""
    sure: bool = True


@dataclass(frozen=True)
class Wish:
    topic: Topic
    # Order numbers as typed.
    orders: list[str] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)
    # Products and order numbers that the wish is not about.
    kept: list[str] = field(default_factory=list)
    amount: str = ""
    address: str = ""
    question: str = ""
    # The rest of the message, searched for whatever the fields above missed.
    around: str = ""
    # The order to fall back on: the conversation's, or text such as the quoted history that may hold its number.
    background: str = ""


def wishes_in(message: Message, topics: list[Topic]) -> list[Wish]:
    text = passage(message.subject, message.text)
    marks = [_whole_words(mark, text) for mark in message.labels.marks[:MAX_MARKS]]

    def said(role: Role) -> list[str]:
        return [mark.text for mark in marks if mark.role is role]

    common = Wish(
        Topic.OTHER,
        orders=said(Role.ORDER),
        kept=said(Role.KEEP),
        around=_without(marks, text),
        background=f"{message.order_id or ''}\n{message.quoted[:3000]}",
    )
    wishes = []
    for topic in topics:
        wish = replace(common, topic=topic, things=_things(topic, topics, marks))
        if topic is Topic.REFUND:
            wish = replace(wish, amount=next(iter(said(Role.AMOUNT)), ""))
        elif topic is Topic.ADDRESS_CHANGE:
            wish = replace(wish, address=_address(marks, text))
        if topic not in QUESTIONS:
            wishes.append(wish)
        elif not any(earlier.topic in QUESTIONS for earlier in wishes):
            wishes += [replace(wish, question=asked) for asked in said(Role.ASK)[:MAX_QUESTIONS] or [text]]
    return wishes


def _whole_words(mark: Mark, text: str) -> Mark:
    start, end = mark.start, min(mark.end, len(text))
    while 0 < start < end and text[start - 1].isalnum() and text[start].isalnum():
        start -= 1
    while 0 < end < len(text) and text[end].isalnum() and text[end - 1].isalnum():
        end += 1
    return mark.model_copy(update={"start": start, "end": end, "text": text[start:end]})


def _without(marks: list[Mark], text: str) -> str:
    for mark in marks:
        if mark.role is not Role.ASK:
            text = text[: mark.start] + "|" * (mark.end - mark.start) + text[mark.end :]
    return text


def _things(topic: Topic, topics: list[Topic], marks: list[Mark]) -> list[Thing]:
    going_back = (*SENDING_BACK, Topic.REFUND_STATUS)
    roles = {Role.BACK if topic in SENDING_BACK else Role.ITEM}
    if topic is Topic.REFUND_STATUS or all((other in going_back) == (topic in going_back) for other in topics):
        roles = {Role.BACK, Role.ITEM}
    products = [mark for mark in marks if mark.role in (Role.BACK, Role.ITEM)]
    wanted: dict[Mark | None, list[str]] = {mark: [] for mark in products}
    for want in (mark for mark in marks if mark.role is Role.WANT):
        owners = products if {Topic.STOCK, Topic.EXCHANGE} <= set(topics) else [p for p in products if p.role in roles]
        before = [mark for mark in owners if mark.start < want.start]
        wanted.setdefault(before[-1] if before else next(iter(owners), None), []).append(want.text)
    things = [
        Thing(mark.text if mark else "", ", ".join(wants), sure=not mark or mark.confidence >= 0.6)
        for mark, wants in wanted.items()
        if not mark or mark.role in roles
    ]
    if {Topic.RETURN, Topic.EXCHANGE} <= set(topics) and topic in (Topic.RETURN, Topic.EXCHANGE):
        return [thing for thing in things if bool(thing.wanted) == (topic is Topic.EXCHANGE)] or things
    return things


def _address(marks: list[Mark], text: str) -> str:
    """The longest run of address marks, with the gaps between them, on one line."""
    runs: list[tuple[int, int]] = []
    for mark in (mark for mark in marks if mark.role is Role.ADDRESS):
        start = runs.pop()[0] if runs and mark.start - runs[-1][1] <= 15 else mark.start
        runs.append((start, mark.end))
    address = max((text[start:end] for start, end in runs), key=len, default="")
    address = re.sub(r",?\s*\n\s*", ", ", address.strip(" \n,.:"))
    return address if len(address.split()) >= 3 else ""
