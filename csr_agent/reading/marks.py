"""Makes wishes out of the categorizer's topics and marks, either of which may be missing, ragged or wrong."""

import re
from dataclasses import replace

from csr_agent.reading.questions import questions_in, sentence_around
from csr_agent.reading.requests import Message, Request
from csr_agent.reading.wishes import CHANGES, QUESTIONS, SENDING_BACK, Thing, Wish
from csr_core.vocabulary import Topic
from email_categorizer.labels import Labels, Mark, Role, passage

MAX_MARKS = 40
MAX_QUOTED = 3000
_SURE = 0.8
_WORTH_A_TRY = 0.15
_CHANGED_MIND = 0.9
_PART_OF = re.compile(r"\b\w+ of (?:\w+ )?$")


def wishes_in(message: Message) -> list[Wish]:
    marked = _Marked(message)
    topics = _topics(message.labels)
    if message.asked and not _changes_course(message):
        answers = [marked.answer(request) for request in message.asked]
        others = set(Topic) - {*CHANGES, Topic.THANKS}
        besides = [topic for topic in topics if topic in others and message.labels.scores.get(topic, 1) >= _SURE]
        return answers + marked.wishes(besides)
    return marked.wishes(topics)


def _topics(labels: Labels) -> list[Topic]:
    """The categorizer's topics or, when it has none, its best guess."""
    if labels.topics or labels.ignorable:
        return labels.topics
    guess = max(Topic, key=lambda topic: labels.scores.get(topic, 0))
    return [guess] if labels.scores.get(guess, 0) >= _WORTH_A_TRY else []


def _changes_course(message: Message) -> bool:
    """Whether it asks for another change in place of answering. A bare "the jeans" only reads a little like one."""
    labels, asked = message.labels, {request.topic for request in message.asked}
    instead = [topic for topic in labels.topics if topic in CHANGES and topic not in asked]
    return any(labels.scores.get(topic, 1) >= _CHANGED_MIND for topic in instead)


class _Marked:
    def __init__(self, message: Message) -> None:
        self._message = message
        self._text = passage(message.subject, message.text)
        # A long number that is only faintly like an order's is a telephone's.
        marks = [
            m for m in message.labels.marks if m.role is not Role.ORDER or m.confidence >= _SURE or len(m.text) < 9
        ]
        self._marks = marks[:MAX_MARKS]

    def wishes(self, topics: list[Topic]) -> list[Wish]:
        wishes = [self._wish(topic, topics) for topic in topics if topic not in QUESTIONS]
        asking = [topic for topic in QUESTIONS if topic in topics]
        if asking or (self._of(Role.ASK) and Topic.STOCK not in topics):
            topic = max(asking or QUESTIONS, key=lambda topic: self._message.labels.scores.get(topic, 0))
            about = self._wish(topic, topics)
            questions = questions_in(self._message, self._of(Role.ASK), alone=not wishes)
            wishes += [
                replace(about, question=text, context=context, optional=optional or bool(wishes and not asking))
                for text, context, optional in questions
            ]
        return wishes

    def answer(self, asked: Request) -> Wish:
        wish = self._wish(asked.topic, [asked.topic])
        things = [*wish.things, Thing(wanted=asked.wanted)] if asked.wanted else wish.things
        address = wish.address or asked.address
        return replace(wish, things=things, address=address, answers=asked, tentative=asked.tentative)

    def _wish(self, topic: Topic, topics: list[Topic]) -> Wish:
        message = self._message
        return Wish(
            topic,
            orders=[mark.text for mark in self._of(Role.ORDER)],
            things=self._things(topic, topics),
            kept=[Thing(mark.text, confidence=mark.confidence) for mark in self._of(Role.KEEP)],
            amount=next((mark.text for mark in self._of(Role.AMOUNT)), "") if topic is Topic.REFUND else "",
            address=self._address() if topic is Topic.ADDRESS_CHANGE else "",
            around=self._unmarked(),
            background=f"{message.order_id or ''}\n{message.quoted[:MAX_QUOTED]}",
            tentative=topic in CHANGES and (message.labels.scores.get(topic, 1) < _SURE or self._only_wondering()),
        )

    def _of(self, *roles: Role) -> list[Mark]:
        return [mark for mark in self._marks if mark.role in roles]

    def _only_wondering(self) -> bool:
        """Whether the variant wanted is part of a question on our terms: "would a large cost me anything?"."""
        asks = {sentence_around(self._text, mark.start) for mark in self._of(Role.ASK)}
        return any(sentence_around(self._text, mark.start) in asks for mark in self._of(Role.WANT))

    def _unmarked(self) -> str:
        text = self._text
        for mark in self._marks:
            if mark.role is not Role.ASK:
                text = text[: mark.start] + "|" * (mark.end - mark.start) + text[mark.end :]
        return text

    def _things(self, topic: Topic, topics: list[Topic]) -> list[Thing]:
        products = self._of(Role.BACK, Role.ITEM)
        role = Role.BACK if topic in SENDING_BACK else Role.ITEM
        # The two roles only matter when they have to be told apart.
        mixed = (
            topic is not Topic.REFUND_STATUS and len({t in SENDING_BACK for t in topics if t is not Topic.DAMAGE}) > 1
        )
        ours = [mark for mark in products if mark.role is role or not mixed]
        owners = products if {Topic.STOCK, Topic.EXCHANGE} <= set(topics) else ours
        wanted: dict[Mark | None, list[str]] = {mark: [] for mark in ours}
        for want in self._of(Role.WANT):
            before = [mark for mark in owners if mark.start < want.start]
            owner = before[-1] if before else next(iter(owners), None)
            if owner is None or owner in ours:
                wanted.setdefault(owner, []).append(want.text)
        things = [
            Thing(self._with_count(mark), ", ".join(wants), mark.confidence) if mark else Thing(wanted=", ".join(wants))
            for mark, wants in wanted.items()
        ]
        if {Topic.RETURN, Topic.EXCHANGE} <= set(topics) and topic in (Topic.RETURN, Topic.EXCHANGE):
            return [thing for thing in things if bool(thing.wanted) == (topic is Topic.EXCHANGE)] or things
        return things

    def _with_count(self, mark: Mark) -> str:
        """The tagger tends to drop the "one of the" before "mugs"."""
        part = _PART_OF.search(self._text[max(mark.start - 24, 0) : mark.start])
        return (part[0] if part else "") + mark.text

    def _address(self) -> str:
        """The longest run of address marks, with the gaps between them, on one line."""
        runs: list[tuple[int, int]] = []
        for mark in self._of(Role.ADDRESS):
            start = runs.pop()[0] if runs and mark.start - runs[-1][1] <= 15 else mark.start
            runs.append((start, mark.end))
        address = max((self._text[start:end] for start, end in runs), key=len, default="")
        address = ", ".join(filter(None, (line.strip(" ,") for line in address.splitlines())))
        return address if len(address.split()) >= 3 else ""
