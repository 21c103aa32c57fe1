"""The sample shop, dated from today so that it never goes stale."""

import zlib
from datetime import date, timedelta
from decimal import Decimal
from itertools import count, islice

from csr_agent.shop.mock import MockShop
from csr_agent.shop.model import Customer, Order, Product, Refund
from csr_agent.shop.seed import Seed, SeedItem, SeedOrder
from csr_core.errors import BadInput

NAMES = [
    "Ada Park", "Ben Okoro", "Cleo Marsh", "Dev Anand", "Elsa Lind", "Femi Cole",
    "Gus Novak", "Hana Sato", "Ivo Petrov", "June Alvarez", "Kai Moana", "Lena Weiss",
]  # fmt: skip
CLOTHES = [
    ("TEE", "Harbor Tee", "24.00", ["navy", "white"]),
    ("SWT", "Lighthouse Sweater", "85.00", ["cream", "green"]),
    ("JKT", "Squall Jacket", "150.00", ["red", "black"]),
]
SOLD_OUT = {"JKT-RED-M", "SWT-GRE-S"}
# Owner, status, days since it was placed, SKUs.
ORDERS = [
    (0, "delivered", 18, "TEE-NAV-M MUG-BLU"), (1, "shipped", 3, "SWT-CRE-L"), (2, "delivered", 12, "SWT-GRE-M"),
    (3, "delivered", 9, "MUG-BLU MUG-BLU"), (4, "processing", 0, "TEE-WHI-S"), (5, "delivered", 10, "JKT-BLA-L"),
    (6, "delivered", 14, "TEE-WHI-L TOTE"), (7, "delivered", 8, "JKT-RED-S"), (8, "refunded", 25, "TEE-NAV-L"),
    (9, "delivered", 70, "SWT-CRE-S"), (10, "cancelled", 6, "JKT-BLA-M"), (11, "delivered", 11, "CAP"),
    (0, "delivered", 140, "TOTE"), (1, "delivered", 95, "TEE-NAV-L"), (2, "cancelled", 60, "MUG-BLU"),
    (3, "delivered", 200, "JKT-BLA-M"), (4, "delivered", 45, "SWT-GRE-L"), (5, "refunded", 120, "TOTE"),
    (6, "processing", 1, "SWT-CRE-M"), (7, "shipped", 2, "TEE-WHI-M TEE-NAV-M"), (8, "shipped", 4, "TOTE MUG-BLU"),
    (9, "processing", 0, "JKT-RED-L"), (10, "delivered", 20, "TEE-NAV-S SWT-GRE-M"), (11, "shipped", 3, "TEE-WHI-S"),
    (11, "delivered", 300, "JKT-BLA-S TOTE"),
]  # fmt: skip


def sample_shop(today: date) -> Seed:
    customers = [
        Customer(
            id=f"CUST-{number:03}",
            name=name,
            email=f"{name.split()[0].lower()}@mail.example",
            phone=f"+1-555-01{number:02}",
            since=today - timedelta(days=310 + 40 * number),
        )
        for number, name in enumerate(NAMES, 1)
    ]
    products = _products()
    by_sku = {product.sku: product for product in products}
    orders = [
        _order(1001 + place, customers[owner], status, today - timedelta(days=age), [by_sku[s] for s in skus.split()])
        for place, (owner, status, age, skus) in enumerate(ORDERS)
    ]
    address = "support@harborgoods.example"
    return Seed(name="Harbor Goods", address=address, customers=customers, products=products, orders=orders)


def add_sample_customer(shop: MockShop, address: str, currency: str, today: date) -> list[Order]:
    """Returns the address's orders. A customer who already has some gets no more."""
    known = shop.customer(address)
    if known and (orders := shop.orders(known.id)):
        return orders
    stocked = ([v for v in shop.variants(name) if v.has() and not v.final_sale] for name in shop.product_names())
    if not (products := [variants[0] for variants in islice(filter(None, stocked), 3)]):
        raise BadInput("The mock shop has no product in stock to order")
    # An erased customer's orders keep their numbers.
    numbers = count(1_000_000 + zlib.crc32(address.encode()) % 900_000 * 10, 10)
    number = next(number for number in numbers if not shop.order(f"ORD-{number}"))
    customer = known or Customer(id=f"CUST-{number}", name="", email=address, since=today)
    shop.add_customers(_sample_orders(customer, number, products, currency, today))
    return shop.orders(customer.id)


def _sample_orders(customer: Customer, number: int, products: list[Product], currency: str, today: date) -> Seed:
    orders = [
        _order(number + place, customer, status, today - timedelta(days=age), [products[place % len(products)]])
        for place, (status, age) in enumerate([("delivered", 9), ("shipped", 2), ("processing", 0)])
    ]
    return Seed(name="", address="", currency=currency, customers=[customer], products=products, orders=orders)


def _products() -> list[Product]:
    clothes = [
        Product(
            sku=(sku := f"{code}-{color[:3].upper()}-{size}"),
            name=name,
            options={"size": size, "color": color},
            price=Decimal(price),
            stock=0 if sku in SOLD_OUT else 12,
        )
        for code, name, price, colors in CLOTHES
        for color in colors
        for size in "SML"
    ]
    return [
        *clothes,
        Product(sku="MUG-BLU", name="Enamel Mug", options={"color": "blue"}, price=Decimal("16.00"), stock=40),
        Product(sku="TOTE", name="Canvas Tote", price=Decimal("28.00"), stock=25),
        Product(sku="CAP", name="Regatta Cap", price=Decimal("12.00"), stock=3, final_sale=True),
    ]


def _order(number: int, customer: Customer, status: str, placed: date, products: list[Product]) -> SeedOrder:
    goods = sum((product.price for product in products), Decimal(0))
    shipping = Decimal("0.00" if goods > 75 else "5.00")
    order = SeedOrder(
        id=f"ORD-{number}",
        customer_id=customer.id,
        status="processing",
        placed=placed,
        ship_to=f"{number % 89 + 10} Quay Street, Port Sample, ME 04000, US",
        items=[SeedItem(sku=product.sku, quantity=1, price=product.price) for product in products],
        shipping=shipping,
        total=goods + shipping,
    )
    if status == "cancelled":
        order.status, order.refunds = "cancelled", [Refund(id=f"REF-{number}", amount=order.total, date=placed)]
    elif status != "processing":
        order.status, order.shipped, order.eta = "shipped", placed + timedelta(days=1), placed + timedelta(days=5)
        order.carrier, order.tracking = "UPS", f"1Z5A{number:014}"
    if status in ("delivered", "refunded"):
        order.status, order.delivered, order.eta = "delivered", order.eta, None
    if status == "refunded":
        order.refunds = [Refund(id=f"REF-{number}", amount=goods, date=placed + timedelta(days=22))]
    return order
