from decimal import Decimal

from csr_agent.shop.mock import reference
from csr_agent.shop.model import Customer, Items, Order
from csr_agent.shop.port import Shop


class Rehearsal:
    """Reads a shop and only pretends to change it."""

    def __init__(self, shop: Shop) -> None:
        self.real, self.writable = shop.real, shop.writable
        self.customer, self.customer_by_id = shop.customer, shop.customer_by_id
        self.order, self.orders = shop.order, shop.orders
        self.product_names, self.variants = shop.product_names, shop.variants

    def refund(self, order: Order, amount: Decimal, items: Items, reason: str, key: str) -> str:
        return reference("TRIAL", key)

    def open_return(self, order: Order, items: Items, replacements: dict[str, str], key: str) -> str:
        return reference("TRIAL", key)

    def cancel(self, order: Order, key: str) -> str:
        return reference("TRIAL", key)

    def change_address(self, order: Order, address: str, key: str) -> str:
        return reference("TRIAL", key)

    def update_customer(self, customer: Customer, changes: dict[str, str], key: str) -> str:
        return customer.id
