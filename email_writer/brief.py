"""What a reply must say. Code chooses every fact; a writer only chooses words."""

from typing import NamedTuple

from pydantic import BaseModel

Value = str | list[str]

# A model may reword these. Everything else, above all what was or will be done, is rendered from its template.
ANSWERS = frozenset(
    {
        "order_processing", "order_shipped", "order_delivered", "order_cancelled", "refund_made",
        "in_stock", "out_of_stock", "help", "ask_order", "ask_item", "ask_variant", "ask_address",
    }
)  # fmt: skip


class Point(BaseModel):
    """One paragraph: a template's name and its values, already written as the customer will see them."""

    kind: str
    values: dict[str, Value] = {}


def point(kind: str, **values: Value) -> Point:
    return Point(kind=kind, values=values)


class Brief(BaseModel):
    points: list[Point]
    # Ends the reply, so that it can be found among sent mail.
    reference: str
    # From the shop's records, never from the email.
    first_name: str = ""
    # False when a person wrote it.
    automatic: bool = True
    # False when a person has approved these very words.
    may_reword: bool = True
    language: str = "en"
    message: str = ""
    history: list[str] = []


class Voice(NamedTuple):
    shop: str
    tone: str
    signature: str


class Draft(NamedTuple):
    text: str
    html: str
    by_model: bool = False
