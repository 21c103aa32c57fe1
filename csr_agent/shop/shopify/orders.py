"""One of Shopify's orders as ours."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import tzinfo
from decimal import Decimal
from functools import cached_property
from typing import Literal

from csr_agent.shop.model import Line, Order, Refund, Shipment
from csr_agent.shop.shopify.address import one_line
from csr_agent.shop.shopify.api import Json
from csr_agent.shop.shopify.notes import key_in
from csr_agent.shop.shopify.records import day, distinct_skus, email_of, is_final_sale, money, number, options_of
from csr_core.money import per_unit, smallest_unit

_VOID = {"CANCELED", "CANCELLED", "DECLINED", "ERROR", "FAILURE"}
_ARRIVED = {"DELIVERED", "PICKED_UP"}
_WITH_WAREHOUSE = {"IN_PROGRESS", "PENDING_FULFILLMENT"}


@dataclass
class ShopifyOrder:
    node: Json
    zone: tzinfo
    domain: str

    @property
    def id(self) -> str:
        return str(self.node["id"])

    @cached_property
    def order(self) -> Order:
        node, customer, postage = self.node, self.node["customer"], self.node["shippingLine"]
        return Order(
            id=node["name"],
            customer_id=number(customer["id"]) if customer else f"guest-{number(self.id)}",
            email=email_of(customer or {}) or (node["email"] or "").lower(),
            status=self._status(),
            placed=day(node["processedAt"], self.zone),
            ship_to=one_line(node["shippingAddress"]) if node["shippingAddress"] else "",
            lines=[self._line(sku, items) for sku, items in self.items.items()],
            shipments=[shipment for parcel in self._parcels for shipment in self._shipments(parcel)],
            currency=node["currencyCode"],
            shipping=self._exact(money(postage["discountedPriceSet"]) + self._added_tax(postage) if postage else 0),
            total=self._exact(money(node["totalReceivedSet"])),
            refunds=[refund for refund in self.refunds if refund.amount],
            link=f"https://{self.domain}/admin/orders/{number(self.id)}",
        )

    @cached_property
    def skus(self) -> dict[str, str]:
        """By the line item's id."""
        items = self.node["lineItems"]
        skus = distinct_skus((item["sku"], (item["variant"] or item)["id"]) for item in items)
        return {item["id"]: sku for item, sku in zip(items, skus, strict=True)}

    @cached_property
    def items(self) -> dict[str, list[Json]]:
        """Shopify's line items, by SKU."""
        items = defaultdict(list)
        for item in self.node["lineItems"]:
            if item["quantity"]:
                items[self.skus[item["id"]]].append(item)
        return dict(items)

    @cached_property
    def refunds(self) -> list[Refund]:
        """Oldest first, with those that moved no money: Shopify records a restock or a removed item as a refund."""
        return [
            Refund(
                id=number(node["id"]),
                amount=self._exact(_paid_out(node)),
                date=day(node["processedAt"], self.zone),
                key=(key := key_in(node["note"]) or self._key_of_cancellation(place)),
                itemized=bool(node["refundLineItems"]) and not key,
            )
            for place, node in enumerate(self._refund_nodes)
        ]

    @cached_property
    def our_returns(self) -> dict[str, Json]:
        """By key."""
        notes = ((line["returnReasonNote"], node) for node in self.node["returns"] for line in node["returnLineItems"])
        return {key: node for note, node in notes if (key := key_in(note))}

    @property
    def cancellation_note(self) -> str:
        return str((self.node["cancellation"] or {}).get("staffNote") or "")

    @property
    def fulfilment_begun(self) -> bool:
        return bool(self._fulfillments) or self.node["displayFulfillmentStatus"] in _WITH_WAREHOUSE

    def restocked(self, sku: str) -> int:
        lines = (line for node in self._restocks for line in node["refundLineItems"])
        return sum(line["quantity"] for line in lines if self.skus[line["lineItem"]["id"]] == sku)

    def discount_percent(self, sku: str) -> Decimal:
        listed = sum(map(_listed, self.items[sku]), Decimal(0))
        return 100 * sum(map(_discount, self.items[sku]), Decimal(0)) / listed if listed else Decimal(0)

    @cached_property
    def _refund_nodes(self) -> list[Json]:
        return sorted(self.node["refunds"], key=lambda node: int(number(node["id"])))

    @cached_property
    def _restocks(self) -> list[Json]:
        """Staff who take in one of our returns without paying for it leave its refund to us."""
        ours = {node["id"] for node in self.our_returns.values()}
        return [node for node in self._refund_nodes if _return_id(node) in ours and not _paid_out(node)]

    def _key_of_cancellation(self, place: int) -> str | None:
        """A cancellation's refund takes no note, so the cancellation's own ends with the number of earlier refunds."""
        return key_in(self.cancellation_note) if self.cancellation_note.endswith(f" {place}") else None

    @cached_property
    def _settled(self) -> Counter[str]:
        """Units refunded or on their way back without us, by the line item's id."""
        settled: Counter[str] = Counter()
        processed: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        for node, refund in zip(self._refund_nodes, self.refunds, strict=True):
            units = _units(node["refundLineItems"])
            processed[_return_id(node)] += units
            if not refund.key and node not in self._restocks:
                settled += units
        for node in self.node["returns"]:
            if node not in self.our_returns.values() and node["status"] not in _VOID:
                lines = [line for line in node["returnLineItems"] if "fulfillmentLineItem" in line]
                settled += _units([line | line["fulfillmentLineItem"] for line in lines]) - processed[node["id"]]
        return settled

    def _line(self, sku: str, items: list[Json]) -> Line:
        first, quantity = items[0], sum(item["quantity"] for item in items)
        paid = sum((_listed(item) - _discount(item) + self._added_tax(item) for item in items), Decimal(0))
        price = per_unit(paid, quantity, self.node["currencyCode"])
        list_price = self._exact(max(money(item["originalUnitPriceSet"]) for item in items))
        product = first["product"] or {"title": first["title"], "tags": []}
        remembered = {"variant": first["variantTitle"]} if first["variantTitle"] else {}
        return Line(
            sku=sku,
            name=product["title"],
            options=options_of(first["variant"]) if first["variant"] else remembered,
            price=price,
            list_price=None if list_price == price else list_price,
            final_sale=is_final_sale(product),
            quantity=quantity,
            settled=min(sum(self._settled[item["id"]] for item in items), quantity),
        )

    def _added_tax(self, taxed: Json) -> Decimal:
        return Decimal(0) if self.node["taxesIncluded"] else money(*(tax["priceSet"] for tax in taxed["taxLines"]))

    def _exact(self, amount: Decimal | int) -> Decimal:
        """Shopify writes 24.00 as 24.0."""
        return Decimal(amount).quantize(smallest_unit(self.node["currencyCode"]))

    @property
    def _fulfillments(self) -> list[Json]:
        return [node for node in self.node["fulfillments"] if node["status"] not in _VOID]

    @property
    def _parcels(self) -> list[Json]:
        return [node for node in self._fulfillments if node["requiresShipping"]]

    def _status(self) -> Literal["processing", "shipped", "delivered", "cancelled"]:
        if self.node["cancelledAt"]:
            return "cancelled"
        unsent = any(item["requiresShipping"] and item["unfulfilledQuantity"] for item in self.node["lineItems"])
        arrived = all(parcel["deliveredAt"] or parcel["displayStatus"] in _ARRIVED for parcel in self._parcels)
        if self._fulfillments and arrived and not unsent:
            return "delivered"
        return "shipped" if self._parcels else "processing"

    def _shipments(self, parcel: Json) -> list[Shipment]:
        """One for each tracking number."""
        skus = list(dict.fromkeys(self.skus[line["lineItem"]["id"]] for line in parcel["fulfillmentLineItems"]))
        shipped, eta, delivered = (
            parcel[name] and day(parcel[name], self.zone)
            for name in ("createdAt", "estimatedDeliveryAt", "deliveredAt")
        )
        return [
            Shipment(
                skus=skus,
                carrier=tracking.get("company"),
                tracking=tracking.get("number"),
                url=tracking.get("url"),
                shipped=shipped,
                eta=None if delivered else eta,
                delivered=delivered,
            )
            for tracking in parcel["trackingInfo"] or [{}]
        ]


def _listed(item: Json) -> Decimal:
    return money(item["originalUnitPriceSet"]) * int(item["quantity"])


def _discount(item: Json) -> Decimal:
    return money(*(allocation["allocatedAmountSet"] for allocation in item["discountAllocations"]))


def _paid_out(refund: Json) -> Decimal:
    """Money still on its way counts."""
    return money(
        *(t["amountSet"] for t in refund["transactions"] if t["kind"] == "REFUND" and t["status"] not in _VOID)
    )


def _return_id(refund: Json) -> str | None:
    return (refund["return"] or {}).get("id")


def _units(lines: list[Json]) -> Counter[str]:
    return sum((Counter({line["lineItem"]["id"]: line["quantity"]}) for line in lines), Counter())
