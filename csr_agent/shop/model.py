"""A shop's records, the same whichever shop they come from. Money is in the shop's currency."""

import datetime
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

# Quantity by SKU.
Items = dict[str, int]


class Customer(BaseModel):
    id: str
    name: str
    email: str
    phone: str | None = None
    since: date | None = None


class Variant(BaseModel):
    sku: str
    name: str
    options: dict[str, str] = {}
    price: Decimal
    final_sale: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} ({', '.join(self.options.values())})" if self.options else self.name


class Product(Variant):
    # None when the shop sells it without counting stock.
    stock: int | None

    def has(self, quantity: int = 1) -> bool:
        return self.stock is None or self.stock >= quantity


class Line(Variant):
    """`price` is what was really paid for one unit."""

    quantity: int
    # The list price when it was bought, where discounts or tax made it differ from `price`.
    list_price: Decimal | None = None
    # Units that were returned or refunded in the shop itself, without us.
    settled: int = 0


class Shipment(BaseModel):
    skus: list[str]
    carrier: str | None = None
    tracking: str | None = None
    url: str | None = None
    shipped: date | None = None
    eta: date | None = None
    delivered: date | None = None


class Refund(BaseModel):
    id: str
    amount: Decimal
    date: datetime.date
    # Our idempotency key, if we made it.
    key: str | None = None
    # Whether the shop recorded which items it was for, and so counts them in `Line.settled`.
    itemized: bool = False


class Order(BaseModel):
    # The number that the customer knows.
    id: str
    customer_id: str
    # The owner's address, in lower case.
    email: str
    status: Literal["processing", "shipped", "delivered", "cancelled"]
    placed: date
    ship_to: str
    # One line for each SKU.
    lines: list[Line]
    shipments: list[Shipment] = []
    currency: str
    shipping: Decimal
    # What was paid, before any refund.
    total: Decimal
    refunds: list[Refund] = []
    # Where staff open it in the shop's own admin.
    link: str | None = None

    def line(self, sku: str) -> Line | None:
        return next((line for line in self.lines if line.sku == sku), None)

    def delivered_on(self, sku: str) -> date | None:
        return max((s.delivered for s in self.shipments if s.delivered and sku in s.skus), default=None)

    def value(self, items: Items) -> Decimal:
        return sum((line.price * items.get(line.sku, 0) for line in self.lines), Decimal(0))
