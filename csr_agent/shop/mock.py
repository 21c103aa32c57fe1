"""A CRM, orders and payments that live in the store."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice

from csr_agent.shop.model import Customer, Items, Order, Product, Refund
from csr_agent.shop.port import RECENT_ORDERS, ShopRefused
from csr_agent.shop.seed import Seed
from csr_agent.store.records import Record, Store, until_committed
from csr_agent.store.sqlite import SqliteTable
from csr_agent.store.table import Index, Place
from csr_core.clock import Clock
from csr_core.errors import Conflict

BATCH = 100


class MockCustomer(Record):
    KIND = "mock-customer"
    customer: Customer

    def places(self) -> dict[Index, Place]:
        contacts = {Index.OWNER: self.customer.email, Index.STATE: _digits(self.customer.phone or "")}
        return {index: Place(contact, "") for index, contact in contacts.items() if contact}


class MockOrder(Record):
    KIND = "mock-order"
    order: Order
    keys: list[str] = []

    def places(self) -> dict[Index, Place]:
        return {Index.OWNER: Place(self.order.customer_id, self.order.placed.isoformat())}


class MockProduct(Record):
    KIND = "mock-product"
    variants: list[Product] = []


class MockCatalogue(Record):
    KIND = "mock-catalogue"
    names: list[str] = []


class MockShop:
    real = False
    writable = True

    def __init__(self, store: Store, clock: Clock) -> None:
        self.store = store
        self.clock = clock

    def seed(self, seed: Seed) -> None:
        """Fills an empty shop, and leaves a seeded one as it is."""
        if self.product_names():
            return
        variants = defaultdict(list)
        for product in seed.products:
            variants[product.name].append(product)
        self._insert(MockProduct(id=name, variants=products) for name, products in variants.items())
        self.add_customers(seed)
        self._insert([MockCatalogue(id="all", names=list(variants))])

    def seed_from(self, table: SqliteTable) -> None:
        """Like `seed`, with the mock shop of a home as it is now."""
        if self.product_names():
            return
        source = Store(table)
        # The catalogue comes last, because it marks the shop as seeded.
        for kind in (MockProduct, MockCustomer, MockOrder, MockCatalogue):
            found = (source.get(kind, key.partition("#")[2]) for key in table.keys(f"{kind.KIND}#"))
            self._insert(record.model_copy(update={"version": 0}) for record in found if record)

    def add_customers(self, seed: Seed) -> None:
        customers = {customer.id: customer for customer in seed.customers}
        products = {product.sku: product for product in seed.products}
        self._insert(MockCustomer(id=_key(customer.id), customer=customer) for customer in seed.customers)
        self._insert(
            MockOrder(id=_key(order.id), order=order.order(customers[order.customer_id], products, seed.currency))
            for order in seed.orders
        )

    def forget(self, address: str) -> None:
        for customer in list(self.store.list(MockCustomer, Index.OWNER, address)):
            for stored in list(self._orders(customer.customer.id)):
                stored.order.email = stored.order.ship_to = ""
                for shipment in stored.order.shipments:
                    shipment.tracking = None
                self.store.commit(stored)
            self.store.commit(delete=[customer])

    def customer(self, email_or_phone: str) -> Customer | None:
        by_email = "@" in email_or_phone
        contact = email_or_phone.lower() if by_email else _digits(email_or_phone)
        found = next(self.store.list(MockCustomer, Index.OWNER if by_email else Index.STATE, contact, page=1), None)
        return found.customer if found else None

    def customer_by_id(self, customer_id: str) -> Customer | None:
        found = self.store.get(MockCustomer, _key(customer_id))
        return found.customer if found else None

    def orders(self, customer_id: str) -> list[Order]:
        return [stored.order for stored in islice(self._orders(customer_id), RECENT_ORDERS)]

    def order(self, order_id: str) -> Order | None:
        found = self.store.get(MockOrder, _key(order_id))
        return found.order if found else None

    def product_names(self) -> list[str]:
        return self.store.get_or_new(MockCatalogue, "all").names

    def variants(self, name: str) -> list[Product]:
        return self.store.get_or_new(MockProduct, name).variants

    def refund(self, order: Order, amount: Decimal, items: Items, reason: str, key: str) -> str:
        return self._change(order, "REF", key, lambda current: self._pay(current, amount, key))

    def open_return(self, order: Order, items: Items, replacements: dict[str, str], key: str) -> str:
        def take_stock(_: Order) -> list[Record]:
            lines = [line for line in order.lines if line.sku in replacements]
            products = {line.name: self.store.get_or_new(MockProduct, line.name) for line in lines}
            for line in lines:
                wanted = next((v for v in products[line.name].variants if v.sku == replacements[line.sku]), None)
                if wanted is None:
                    raise ShopRefused(f"{replacements[line.sku]} is not a variant of {line.name}")
                if not wanted.has(items[line.sku]):
                    raise ShopRefused(f"{wanted.title} is out of stock")
                if wanted.stock is not None:
                    wanted.stock -= items[line.sku]
            return list(products.values())

        return self._change(order, "EXC" if replacements else "RET", key, take_stock)

    def cancel(self, order: Order, key: str) -> str:
        def cancel(current: Order) -> None:
            _require_unshipped(current)
            current.status = "cancelled"
            self._pay(current, _unrefunded(current), key)

        return self._change(order, "REF", key, cancel)

    def change_address(self, order: Order, address: str, key: str) -> str:
        def redirect(current: Order) -> None:
            _require_unshipped(current)
            current.ship_to = address

        return self._change(order, "ADR", key, redirect)

    def update_customer(self, customer: Customer, changes: dict[str, str], key: str) -> str:
        def attempt() -> None:
            holder = self.customer(changes["email"]) if "email" in changes else None
            stored = self.store.get(MockCustomer, _key(customer.id))
            if stored is None or (holder and holder.id != customer.id):
                raise ShopRefused("Another customer has that address")
            stored.customer = stored.customer.model_copy(update=changes)
            self.store.commit(stored)
            for owned in list(self._orders(customer.id)):
                owned.order.email = stored.customer.email
                self.store.commit(owned)

        until_committed(attempt)
        return customer.id

    def _change(self, order: Order, kind: str, key: str, apply: Callable[[Order], list[Record] | None]) -> str:
        def attempt() -> None:
            stored = self.store.get(MockOrder, _key(order.id))
            if stored is None:
                raise ShopRefused(f"There is no order {order.id}")
            if key not in stored.keys:
                others = apply(stored.order) or []
                stored.keys.append(key)
                self.store.commit(stored, *others)

        until_committed(attempt)
        return reference(kind, key)

    def _pay(self, order: Order, amount: Decimal, key: str) -> None:
        if amount > _unrefunded(order):
            raise ShopRefused("That is more than is left of the payment")
        order.refunds.append(Refund(id=reference("REF", key), amount=amount, date=self.clock().date(), key=key))

    def _orders(self, customer_id: str) -> Iterator[MockOrder]:
        return self.store.list(MockOrder, Index.OWNER, customer_id, descending=True)

    def _insert(self, records: Iterable[Record]) -> None:
        remaining = iter(records)
        while batch := list(islice(remaining, BATCH)):
            # An interrupted run already wrote this batch.
            with suppress(Conflict):
                self.store.commit(*batch)


def reference(kind: str, key: str) -> str:
    return f"{kind}-{hashlib.sha256(key.encode()).hexdigest()[:10].upper()}"


def _key(record_id: str) -> str:
    return record_id.upper().removeprefix("#")


def _digits(phone: str) -> str:
    return re.sub(r"\D", "", phone)


def _unrefunded(order: Order) -> Decimal:
    return order.total - sum(refund.amount for refund in order.refunds)


def _require_unshipped(order: Order) -> None:
    if order.status != "processing":
        raise ShopRefused(f"Order {order.id} is already {order.status}")
