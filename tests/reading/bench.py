"""A small shop, and messages whose marks are given, so that the reader is tested apart from the tagger."""

import re
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from itertools import product

from csr_agent.reading.reader import Reader
from csr_agent.reading.requests import Message
from csr_agent.shop.model import Line, Order, Product, Shipment
from email_categorizer.client import Categorizer
from email_categorizer.labels import Labels, Mark, passage

TODAY = date(2027, 3, 20)
RANGES = {
    "Ridge Trousers": {"size": ["30", "32", "34"], "colour": ["dark green", "light green", "stone grey"]},
    "Storm Anorak": {"size": ["S", "M", "L", "XL", "2XL"], "colour": ["red", "navy"]},
    "Camp Mug": {"colour": ["red", "white"]},
    "Trail Mix": {"weight": ["500g", "1kg"]},
    "Cast Iron Skillet": {},
    "Head Torch": {},
}
PAGES = {
    "returns.md": "# Returns\n\nYou have 45 days from delivery to return an item.\n\n"
    "## Refunds\n\nA refund takes 4 to 6 days to show in your account.",
    "delivery.md": "# Delivery\n\n| Service | Cost |\n|---|---|\n| Standard | €4 |\n| Express | €11 |\n\n"
    "## Abroad\n\nWe ship to Norway and Iceland for €19.",
    "care.md": "# Care\n\n| Product | Washing |\n|---|---|\n| Storm Anorak | Machine wash at 30 degrees |\n"
    "| Ridge Trousers | Hand wash only |",
}
_MARK = re.compile(r"\[(\w+)(?: ([\d.]+))?\|(.*?)\]", re.DOTALL)


class Catalogue:
    def __init__(self, more=()):
        self.ranges = RANGES | {name: {} for name in more}

    def product_names(self):
        return list(self.ranges)

    def variants(self, name):
        options = self.ranges[name]
        return [
            Product(
                sku="/".join([name, *values]),
                name=name,
                options=dict(zip(options, values, strict=True)),
                price=20,
                stock=5,
            )
            for values in product(*options.values())
        ]


def order(id, *skus, status="delivered", days_ago=5, **fields):
    variants = {variant.sku: variant for name in RANGES for variant in Catalogue().variants(name)}
    lines = [Line(**variants[sku].model_dump(), quantity=skus.count(sku)) for sku in dict.fromkeys(skus)]
    day = TODAY - timedelta(days=days_ago)
    parcel = Shipment(skus=list(skus), tracking="JD0146000778812", delivered=day if status == "delivered" else None)
    return Order(
        id=id,
        customer_id="C1",
        email="ada@mail.example",
        status=status,
        placed=day,
        ship_to="1 Elm St",
        lines=lines,
        shipments=[] if status == "processing" else [parcel],
        currency="EUR",
        shipping=Decimal(0),
        total=Decimal(20 * len(skus)),
        **fields,
    )


def message(topics, marked, scores=None, subject="", **fields):
    """`marked` is text such as "Return the [back|mug]" or, with a confidence, "[back 0.5|mug]"."""
    marks, marked = [], passage(subject, marked)
    while found := _MARK.search(marked):
        start = found.start()
        end = start + len(found[3])
        marks.append(Mark(role=found[1], text=found[3], start=start, end=end, confidence=found[2] or 0.95))
        marked = marked[: found.start()] + found[3] + marked[found.end() :]
    labels = Labels(category="help with return", confidence=1, topics=topics.split(), marks=marks, scores=scores or {})
    subject, _, text = marked.partition("\n\n")
    return Message(**{"subject": subject, "text": text, "quoted": "", "labels": labels} | fields)


@cache
def categorizer():
    return Categorizer.in_process()


@cache
def reader():
    return Reader(Catalogue(), PAGES, categorizer())


def read(topics, marked, *orders, **fields):
    return reader().read(message(topics, marked, **fields), list(orders), TODAY).requests
