"""What the agent needs from a shop."""

from decimal import Decimal
from typing import Protocol

from csr_agent.shop.model import Customer, Items, Order, Product
from csr_core.errors import CsrError

RECENT_ORDERS = 50


class ShopRefused(CsrError):
    """The shop rejected a change, and nothing changed."""


class Catalogue(Protocol):
    def product_names(self) -> list[str]: ...

    def variants(self, name: str) -> list[Product]: ...


class Shop(Catalogue, Protocol):
    """None means that the shop has no such record; an outage raises Unavailable.

    Only the gate makes changes. It repeats one, with the same key, until it has an answer, so a repeat must change
    nothing more. A change returns the shop's reference for it.
    """

    real: bool
    writable: bool

    def customer(self, email_or_phone: str) -> Customer | None: ...

    def customer_by_id(self, customer_id: str) -> Customer | None: ...

    def orders(self, customer_id: str) -> list[Order]:
        """The latest RECENT_ORDERS, newest first."""

    def order(self, order_id: str) -> Order | None: ...

    def refund(self, order: Order, amount: Decimal, items: Items, reason: str, key: str) -> str: ...

    def open_return(self, order: Order, items: Items, replacements: dict[str, str], key: str) -> str:
        """`replacements` gives the SKU wanted instead of each returned one, and makes it an exchange."""

    def cancel(self, order: Order, key: str) -> str:
        """Also refunds all that is left of the payment, as a refund that carries the key."""

    def change_address(self, order: Order, address: str, key: str) -> str: ...

    def update_customer(self, customer: Customer, changes: dict[str, str], key: str) -> str:
        """`changes` holds any of name, email and phone."""
