"""What a customer wants, still in their own words. Any model can fill these in; `Grounding` does the rest."""

from dataclasses import dataclass, field

from csr_agent.reading.requests import Request
from csr_core.vocabulary import Topic

SENDING_BACK = (Topic.RETURN, Topic.EXCHANGE, Topic.REFUND)
CHANGES = (*SENDING_BACK, Topic.CANCELLATION, Topic.ADDRESS_CHANGE)
QUESTIONS = (Topic.PRODUCT_QUESTION, Topic.POLICY_QUESTION)


@dataclass(frozen=True)
class Thing:
    """A product as the customer calls it, such as "both grey jumpers", and the variant that they want."""

    words: str = ""
    wanted: str = ""
    # The chance that it plays the role given to it: going back, say, and not being kept.
    confidence: float = 1


@dataclass(frozen=True)
class Wish:
    topic: Topic
    # Order numbers as typed.
    orders: list[str] = field(default_factory=list)
    # They stand only in the subject of a reply, perhaps to a mail on some other order.
    inherited: bool = False
    things: list[Thing] = field(default_factory=list)
    # Products and order numbers that the wish is not about.
    kept: list[Thing] = field(default_factory=list)
    amount: str = ""
    address: str = ""
    question: str = ""
    # What leads up to the question.
    context: str = ""
    # What the customer wrote before, when the question may refer to it.
    earlier: str = ""
    # It may be rhetorical or misread, so finding no answer to it does not matter.
    optional: bool = False
    # The rest of the message, searched for whatever the fields above missed.
    around: str = ""
    # Where to look for an order number when the message has none: the conversation, the quoted history.
    background: str = ""
    # The incomplete request that this completes.
    answers: Request | None = None
    # The customer may not want it at all.
    tentative: bool = False

    @property
    def said(self) -> str:
        return " | ".join([self.around, *(thing.words for thing in self.things)])
