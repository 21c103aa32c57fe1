"""Shopify's customers and products as our records."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, tzinfo
from decimal import Decimal

from csr_agent.shop.model import Customer, Product
from csr_agent.shop.shopify.api import Json

_FINAL_SALE_TAG = re.compile(r"final[ _-]?sale", re.I)


def number(global_id: str) -> str:
    return global_id.rpartition("/")[2]


def global_id(kind: str, number: str) -> str:
    return f"gid://shopify/{kind}/{number}"


def money(*bags: Json) -> Decimal:
    return sum((Decimal(bag["shopMoney"]["amount"]) for bag in bags), Decimal(0))


def day(moment: str, zone: tzinfo) -> date:
    return datetime.fromisoformat(moment).astimezone(zone).date()


def email_of(customer: Json) -> str:
    return str((customer.get("defaultEmailAddress") or {}).get("emailAddress", "")).lower()


def customer_of(node: Json, zone: tzinfo) -> Customer:
    return Customer(
        id=number(node["id"]),
        name=" ".join(filter(None, [node["firstName"], node["lastName"]])),
        email=email_of(node),
        phone=(node["defaultPhoneNumber"] or {}).get("phoneNumber"),
        since=day(node["createdAt"], zone),
    )


def options_of(variant: Json) -> dict[str, str]:
    return {o["name"].lower(): o["value"] for o in variant["selectedOptions"] if o["value"] != "Default Title"}


def is_final_sale(product: Json) -> bool:
    return any(_FINAL_SALE_TAG.fullmatch(tag) for tag in product["tags"])


def distinct_skus(labels: Iterable[tuple[str | None, str]]) -> list[str]:
    """A SKU for each (SKU, id of the thing). Shopify lets one be blank or shared, and then the id stands in for it."""
    pairs = [((sku or "").strip(), thing) for sku, thing in labels]
    sharers = Counter(sku for sku, _ in set(pairs))
    return [sku if sku and sharers[sku] == 1 else f"ID-{number(thing)}" for sku, thing in pairs]


def products_of(variants: list[Json]) -> dict[str, Product]:
    """By the variant's id."""
    skus = distinct_skus((variant["sku"], variant["id"]) for variant in variants)
    return {
        variant["id"]: Product(
            sku=sku,
            name=variant["product"]["title"],
            options=options_of(variant),
            price=variant["price"],
            final_sale=is_final_sale(variant["product"]),
            stock=max(variant["inventoryQuantity"] or 0, 0) if variant["inventoryItem"]["tracked"] else None,
        )
        for sku, variant in zip(skus, variants, strict=True)
    }
