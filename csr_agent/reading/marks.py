"""Makes wishes out of the categorizer's topics and marks, either of which may be missing, ragged or wrong."""

import re
from dataclasses import replace

from csr_agent.reading.questions import REPLY, SENTENCE, SPELLS_OUT, questions_in, sentence_around
from csr_agent.reading.requests import Message, Request
from csr_agent.reading.topics import (
    SURE,
    changes_course,
    is_sure,
    likeliest_question,
    may_ask_for_status,
    score,
    topics_of,
)
from csr_agent.reading.wishes import CHANGES, QUESTIONS, SENDING_BACK, Thing, Wish
from csr_core.vocabulary import Topic
from email_categorizer.labels import Mark, Role, passage

MAX_MARKS = 40
MAX_QUOTED = 3000
_FAINTEST = 0.3
# Beside such a request, "how long does it take?" is about that request.
_SETTINGS = {Topic.RETURN: "return", Topic.EXCHANGE: "exchange", Topic.REFUND_STATUS: "refund"}
# The grammar that the tagger gets wrong at the greatest cost: parts, negation, lists and supposition.
_PART_OF = re.compile(r"\b(?:\w+ of (?:\w+ )?|(?:both|two|three|four) (?:the |my )?)$", re.IGNORECASE)
_DENIED = re.compile(
    r"(?:\bnot|isn.t|except(?: for)?|apart from|other than|(?:everything|all) but) (?:the |my )?$", re.IGNORECASE
)
_JOINED = re.compile(r"[-*•,\s]*(?:and |& )?(?:the |my )?", re.IGNORECASE)
_SUPPOSED = re.compile(
    r"\b(?:suppose I|supposing|hypothetically|what if|were (?:I|we|it) to|(?:I|we) (?:might|may) (?!have)|"
    r"if (?!possible|so\b|you)[^.?!]{,120}\b(?:would|could)\b(?! you| like| love| be (?:gr|m))[^.?!]{,120}\?)",
    re.IGNORECASE,
)
_NEGATED = r"(?:\bnot|n.t|\bno longer|\bcancel|\bstop)(?: \w+){0,3} "


def wishes_in(message: Message, has_orders: bool = True) -> list[Wish]:
    marked, topics = _Marked(message), topics_of(message, has_orders)
    if not message.asked or changes_course(message):
        return marked.wishes(topics)
    others = set(Topic) - {*CHANGES, Topic.THANKS}
    besides = [topic for topic in topics if topic in others and score(message.labels, topic) >= SURE]
    return [marked.answer(request) for request in message.asked] + marked.wishes(besides)


def _is_another_number(mark: Mark, marks: list[Mark]) -> bool:
    """What is only faintly like an order number is a telephone's if long, and a flat's if in the address."""
    in_address = any(other.role is Role.ADDRESS and mark.text in other.text for other in marks)
    return mark.role is Role.ORDER and mark.confidence < SURE and (len(mark.text) >= 9 or in_address)


class _Marked:
    def __init__(self, message: Message) -> None:
        self._message = message
        self._text = passage(message.subject, message.text)
        marks = [mark for mark in message.labels.marks if mark.confidence >= _FAINTEST][:MAX_MARKS]
        self._marks = [self._corrected(mark) for mark in marks if not _is_another_number(mark, marks)]

    def wishes(self, topics: list[Topic]) -> list[Wish]:
        wishes = [self._wish(topic, topics) for topic in topics if topic not in QUESTIONS]
        asking = [topic for topic in QUESTIONS if topic in topics]
        asks = self._of(Role.ASK) or (self._further_questions() if {Topic.RETURN, Topic.EXCHANGE} & set(topics) else [])
        if asking or (asks and Topic.STOCK not in topics):
            topic = likeliest_question(self._message.labels)
            about = self._wish(topic, topics)
            # Beside another request, a question needs an answer only if it is plainly there.
            plain = asking and (asks or score(self._message.labels, topic) >= SURE)
            passing = bool(wishes and not plain)
            setting = " ".join(word for each, word in _SETTINGS.items() if each in topics)
            wishes += [
                replace(
                    about,
                    question=text,
                    context=context or setting,
                    earlier=earlier,
                    optional=optional or passing,
                )
                for text, context, optional, earlier in questions_in(self._message, asks, alone=not wishes)
            ]
        if (asking or Topic.STOCK in topics) and may_ask_for_status(self._message.labels):
            wishes.insert(0, Wish(Topic.TRACKING, optional=True))
        return wishes

    def answer(self, asked: Request) -> Wish:
        wish = self._wish(asked.topic, [asked.topic])
        things = [*wish.things, Thing(wanted=asked.wanted)] if asked.wanted else wish.things
        address = wish.address or asked.address
        return replace(wish, things=things, address=address, answers=asked, tentative=asked.tentative)

    def _wish(self, topic: Topic, topics: list[Topic]) -> Wish:
        message, numbers = self._message, self._of(Role.ORDER)
        return Wish(
            topic,
            orders=[mark.text for mark in numbers],
            inherited=bool(REPLY.match(message.subject)) and all(mark.end <= len(message.subject) for mark in numbers),
            things=self._things(topic, topics),
            kept=[Thing(mark.text, confidence=mark.confidence) for mark in self._of(Role.KEEP)],
            amount=next((mark.text for mark in self._of(Role.AMOUNT)), "") if topic is Topic.REFUND else "",
            address=self._address() if topic is Topic.ADDRESS_CHANGE else "",
            around=self._unmarked(),
            background=f"{message.order_id or ''}\n{message.quoted[:MAX_QUOTED]}",
            tentative=topic in CHANGES and (not is_sure(message.labels, topic) or self._only_wondering(topic)),
        )

    def _of(self, *roles: Role) -> list[Mark]:
        return [mark for mark in self._marks if mark.role in roles]

    def _further_questions(self) -> list[Mark]:
        """Unmarked questions after the request itself, if they are longer than "Can you arrange that?"."""
        last = max((mark.end for mark in self._marks), default=len(self._text))
        return [
            Mark(role=Role.ASK, text=found[0], start=found.start(), end=found.end(), confidence=_FAINTEST)
            for found in SENTENCE.finditer(self._text)
            if found.start() > last and found[0].endswith("?") and len(found[0].split()) >= SPELLS_OUT
        ]

    def _before(self, mark: Mark) -> str:
        return self._text[max(mark.start - 24, 0) : mark.start]

    def _corrected(self, mark: Mark) -> Mark:
        if mark.role in (Role.BACK, Role.ITEM) and _DENIED.search(self._before(mark)):
            return mark.model_copy(update={"role": Role.KEEP, "confidence": SURE})
        return mark

    def _only_wondering(self, topic: Topic) -> bool:
        """Whether the change is denied, supposed, or part of a question on our terms."""
        asks = {sentence_around(self._text, mark.start) for mark in self._of(Role.ASK)}
        if any(sentence_around(self._text, mark.start) in asks for mark in self._of(Role.WANT)):
            return True
        return bool(_SUPPOSED.search(self._text) or re.search(_NEGATED + topic, self._text, re.IGNORECASE))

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
        ours = ours or (products if topic is Topic.STOCK else [])
        owners = products if {Topic.STOCK, Topic.EXCHANGE} <= set(topics) else ours
        wanted: dict[Mark | None, list[str]] = {mark: [] for mark in ours}
        for want in self._of(Role.WANT):
            lists = self._lists([mark for mark in owners if mark.start < want.start] or owners[:1])
            for owner in lists[-1] if lists else [None]:
                if owner is None or owner in ours:
                    wanted.setdefault(owner, []).append(want.text)
        confidence = self._confidence(ours)
        things = [
            Thing(self._with_count(mark), ", ".join(wants), confidence[mark])
            if mark
            else Thing(wanted=", ".join(wants))
            for mark, wants in wanted.items()
        ]
        if {Topic.RETURN, Topic.EXCHANGE} <= set(topics) and topic in (Topic.RETURN, Topic.EXCHANGE):
            return [thing for thing in things if bool(thing.wanted) == (topic is Topic.EXCHANGE)] or things
        return things

    def _lists(self, marks: list[Mark]) -> list[list[Mark]]:
        """Groups the marks that stand in one list: "the collar and the lead"."""
        lists: list[list[Mark]] = []
        for mark in marks:
            gap = self._text[lists[-1][-1].end : mark.start] if lists else "?"
            if _JOINED.fullmatch(gap) and "\n\n" not in gap:
                lists[-1].append(mark)
            else:
                lists.append([mark])
        return lists

    def _confidence(self, marks: list[Mark]) -> dict[Mark, float]:
        """Products in one list share a fate. Those named apart often do not, so each needs more confidence."""
        lists = self._lists(marks)
        apart = 2 if sum(listed[0].start > len(self._message.subject) for listed in lists) > 1 else 1
        return {mark: max(each.confidence for each in listed) ** apart for listed in lists for mark in listed}

    def _with_count(self, mark: Mark) -> str:
        """The tagger tends to drop the "one of the" before "mugs", or only its first word."""
        of = "of " if mark.text.lower().startswith("of ") else ""
        part = _PART_OF.search(self._before(mark) + of)
        return part[0] + mark.text[len(of) :] if part else mark.text

    def _address(self) -> str:
        """The longest run of address marks, with the gaps between them, on one line."""
        runs: list[tuple[int, int]] = []
        for mark in self._of(Role.ADDRESS):
            start = runs.pop()[0] if runs and mark.start - runs[-1][1] <= 15 else mark.start
            runs.append((start, mark.end))
        address = max((self._text[start:end] for start, end in runs), key=len, default="")
        address = ", ".join(filter(None, (line.strip(" ,") for line in address.splitlines())))
        return address if len(address.split()) >= 3 else ""
