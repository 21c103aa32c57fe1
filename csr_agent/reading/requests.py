"""What a customer wants, tied to their own records. A request is only ever a proposal."""

from decimal import Decimal
from enum import StrEnum

from pydantic import BaseModel

from csr_agent.shop.model import Items, Product
from csr_core.vocabulary import Topic
from email_categorizer.labels import Labels


class Gap(StrEnum):
    """What keeps a request from being complete."""

    ORDER = "order"
    ITEM = "item"
    VARIANT = "variant"
    ADDRESS = "address"
    # It names an order that is not the sender's, or the sender has none.
    NOT_THEIRS = "not_theirs"
    # Asking would not help: no product, variant or help page fits.
    NO_MATCH = "no_match"


class Passage(BaseModel, frozen=True):
    source: str
    # Plain text that can be quoted to a customer as it is.
    text: str


class Request(BaseModel):
    topic: Topic
    gap: Gap | None = None
    # What to offer when asking: order ids, or titles of items or variants.
    choices: list[str] = []
    order_id: str | None = None
    items: Items = {}
    # The SKU wanted instead of each item, in an exchange.
    replacements: dict[str, str] = {}
    # The customer's words for the variant wanted, as far as it is known, kept while we ask about the rest.
    wanted: str = ""
    amount: Decimal | None = None
    address: str = ""
    # The variants that a stock question is about.
    products: list[Product] = []
    question: str = ""
    passages: list[Passage] = []
    # It rests on quoted text or a doubtful reading, so it may be proposed to a person but never done unasked.
    tentative: bool = False


class Message(BaseModel):
    subject: str
    text: str
    quoted: str
    labels: Labels
    # The incomplete requests that our last reply asked about.
    asked: list[Request] = []
    # The order that the conversation was last about.
    order_id: str | None = None
    # The conversation so far, oldest first, each entry starting "Customer: " or "Shop: ".
    history: list[str] = []


class Reading(BaseModel):
    # Empty when nothing was understood.
    requests: list[Request]
    # The categorizer's labels after a second opinion, which may add flags but never drop one.
    labels: Labels
    # ISO 639-1, or None for a language that could not be read.
    language: str | None = "en"
