"""The `shop.json` format that fills the mock shop."""

from collections import Counter
from datetime import date
from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, PositiveInt, model_validator

from csr_agent.shop.model import Customer, Line, Order, Product, Refund, Shipment
from csr_core.money import per_unit


class SeedItem(BaseModel):
    sku: str
    quantity: PositiveInt
    price: Decimal


class SeedOrder(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str
    customer_id: str
    status: Literal["processing", "shipped", "delivered", "cancelled"]
    placed: date
    shipped: date | None = None
    delivered: date | None = None
    eta: date | None = None
    carrier: str | None = None
    tracking: str | None = None
    ship_to: str
    items: list[SeedItem]
    shipping: Decimal = Decimal(0)
    total: Decimal
    refunds: list[Refund] = []

    def order(self, customer: Customer, products: dict[str, Product], currency: str) -> Order:
        lines = []
        for sku in dict.fromkeys(item.sku for item in self.items):
            units = [item for item in self.items if item.sku == sku]
            quantity = sum(item.quantity for item in units)
            price = per_unit(sum((item.price * item.quantity for item in units), Decimal(0)), quantity, currency)
            highest = max(item.price for item in units)
            bought = {"quantity": quantity, "price": price, "list_price": None if highest == price else highest}
            lines.append(Line.model_validate(products[sku].model_dump() | bought))
        progress = self.model_dump(include={"carrier", "tracking", "shipped", "eta", "delivered"})
        shipments = [Shipment(skus=[line.sku for line in lines], **progress)] if any(progress.values()) else []
        return Order(
            **self.model_dump(include=set(Order.model_fields)),
            email=customer.email,
            lines=lines,
            shipments=shipments,
            currency=currency,
        )


class Seed(BaseModel):
    name: str
    address: str
    currency: str = "USD"
    return_window_days: int = 30
    customers: list[Customer]
    products: list[Product]
    orders: list[SeedOrder]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for customer in self.customers:
            customer.email = customer.email.strip().lower()
        unique = {
            "customer id": [customer.id for customer in self.customers],
            "customer email": [customer.email for customer in self.customers],
            "SKU": [product.sku for product in self.products],
            "order id": [order.id for order in self.orders],
        }
        for what, values in unique.items():
            if repeated := [value for value, count in Counter(values).items() if count > 1]:
                raise ValueError(f"the {what} {repeated[0]} appears twice")
        customers, skus = set(unique["customer id"]), set(unique["SKU"])
        for order in self.orders:
            if order.customer_id not in customers:
                raise ValueError(f"order {order.id} has the unknown customer {order.customer_id}")
            if unknown := [item.sku for item in order.items if item.sku not in skus]:
                raise ValueError(f"order {order.id} has the unknown SKU {unknown[0]}")
        return self
