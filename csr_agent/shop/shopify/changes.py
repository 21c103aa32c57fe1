"""Changes to an order. Each leaves its key in Shopify, and `made` finds it there again."""

import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from csr_agent.shop.model import Items, Product
from csr_agent.shop.port import ShopRefused
from csr_agent.shop.shopify.address import redirected
from csr_agent.shop.shopify.api import Api, Json
from csr_agent.shop.shopify.catalogue import ShopifyCatalogue
from csr_agent.shop.shopify.notes import key_in, write_note
from csr_agent.shop.shopify.orders import ShopifyOrder
from csr_agent.shop.shopify.records import money, number
from csr_core.errors import CsrError, Unavailable

Amount = TypeVar("Amount", int, Decimal)

_JOB_PAUSES_SECONDS = (0.1, 0.4, 1, 2, 4)
_METAFIELDS = "auto_csr"


@dataclass
class Change(ABC):
    api: Api
    key: str

    @abstractmethod
    def made(self, current: ShopifyOrder) -> str | None:
        """Shopify's reference for this change, if the order shows it."""

    @abstractmethod
    def make(self, current: ShopifyOrder) -> None: ...

    @property
    def uuid(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, self.key))


@dataclass
class PayRefund(Change):
    amount: Decimal
    items: Items
    reason: str

    def made(self, current: ShopifyOrder) -> str | None:
        refund = next((refund for refund in current.refunds if refund.key == self.key), None)
        if refund and refund.amount < self.amount:
            raise CsrError(f"Shopify recorded refund {refund.id}, but its payment failed: finish it in Shopify")
        return refund.id if refund else None

    def make(self, current: ShopifyOrder) -> None:
        if current.node["presentmentCurrencyCode"] != current.order.currency:
            raise ShopRefused(f"Order {current.order.id} was paid in another currency: refund it in Shopify")
        refund = {
            "orderId": current.id,
            "note": write_note(self.key, self.reason),
            "notify": False,
            "refundLineItems": self._lines(current),
            "transactions": self._transactions(current),
        }
        self.api.mutate("CreateRefund", input=refund, key=self.uuid)

    def _lines(self, current: ShopifyOrder) -> list[Json]:
        lines = []
        for sku, quantity in self.items.items():
            # Shopify already counts a restocked unit as refunded.
            wanted = max(quantity - current.restocked(sku), 0)
            rooms = [(item, item["refundableQuantity"]) for item in current.items.get(sku, [])]
            for item, units in _spread(wanted, rooms, f"Shopify has too few of {sku} left to refund"):
                lines.append({"lineItemId": item["id"], "quantity": units, "restockType": "NO_RESTOCK"})
        return lines

    def _transactions(self, current: ShopifyOrder) -> list[Json]:
        """Without these Shopify would record the refund and pay nothing."""
        suggestion = self.api.query("Payments", id=current.id)["order"]["suggestedRefund"] or {}
        payments = [payment for payment in suggestion.get("suggestedTransactions", []) if payment["parentTransaction"]]
        rooms = [(payment, money(payment["maximumRefundableSet"] or payment["amountSet"])) for payment in payments]
        return [
            {
                "orderId": current.id,
                "kind": "REFUND",
                "gateway": payment["gateway"],
                "parentId": payment["parentTransaction"]["id"],
                "amount": str(share),
            }
            for payment, share in _spread(self.amount, rooms, "That is more than is left of the payment")
        ]


@dataclass
class OpenReturn(Change):
    items: Items
    replacements: dict[str, str]
    catalogue: ShopifyCatalogue

    def made(self, current: ShopifyOrder) -> str | None:
        return current.our_returns.get(self.key, {}).get("name")

    def make(self, current: ShopifyOrder) -> None:
        lines = self._lines(current)
        exchanges = [self._exchange(current, sku) for sku in self.replacements]
        self.api.mutate(
            "CreateReturn", input={"orderId": current.id, "returnLineItems": lines, "exchangeLineItems": exchanges}
        )

    def _lines(self, current: ShopifyOrder) -> list[Json]:
        parcels = self.api.nodes("Returnable", first=10, id=current.id)
        returnable = [line for parcel in parcels for line in parcel["returnableFulfillmentLineItems"]]
        shipped = [(line["fulfillmentLineItem"], line["quantity"]) for line in returnable]
        # The schema calls the reason optional, but shops are reported to refuse a return without one.
        if not (reasons := self.api.query("ReturnReason")["returnReasonDefinitions"]["nodes"]):
            raise ShopRefused("Shopify offers no general return reason: open the return in Shopify")
        lines, reason = [], {"returnReasonDefinitionId": reasons[0]["id"], "returnReasonNote": write_note(self.key)}
        for sku, wanted in self.items.items():
            rooms = [(line, units) for line, units in shipped if current.skus[line["lineItem"]["id"]] == sku]
            for line, units in _spread(wanted, rooms, f"Shopify has too few of {sku} left to return"):
                lines.append({"fulfillmentLineItemId": line["id"], "quantity": units, **reason})
        return lines

    def _exchange(self, current: ShopifyOrder, sku: str) -> Json:
        name = next(line.name for line in current.order.lines if line.sku == sku)
        variant_id, wanted = self._variant(name, self.replacements[sku])
        if not wanted.has(self.items[sku]):
            raise ShopRefused(f"{wanted.title} is out of stock")
        exchange: Json = {"variantId": variant_id, "quantity": self.items[sku]}
        # The customer keeps their discount, or Shopify would bill them for it.
        if percent := current.discount_percent(sku):
            exchange["appliedDiscount"] = {"description": "Original discount", "value": {"percentage": float(percent)}}
        return exchange

    def _variant(self, name: str, sku: str) -> tuple[str, Product]:
        for variant_id, variant in self.catalogue.variants(name).items():
            if variant.sku == sku:
                return variant_id, variant
        raise ShopRefused(f"{sku} is not a variant of {name}")


class Cancel(Change):
    def made(self, current: ShopifyOrder) -> str | None:
        if key_in(current.cancellation_note) != self.key:
            return None
        order = current.order
        refund = next((refund for refund in order.refunds if refund.key == self.key), None)
        if order.status != "cancelled" or not (refund or sum(r.amount for r in order.refunds) >= order.total):
            raise Unavailable(f"Shopify has not finished cancelling and refunding order {order.id}")
        return refund.id if refund else number(current.id)

    def make(self, current: ShopifyOrder) -> None:
        _require_unshipped(current)
        note = write_note(self.key, f"Earlier refunds: {len(current.refunds)}")
        job = self.api.mutate("CancelOrder", id=current.id, note=note)["jobResult"]
        for pause in _JOB_PAUSES_SECONDS:
            if job and job["status"] == "STARTED":
                time.sleep(pause)
                job = self.api.query("CancelJob", id=job["id"])["node"]
        # A job can fail halfway, and that is no refusal.
        if job and job["status"] == "FAILED" and self.api.query("Order", id=current.id)["order"] == current.node:
            raise ShopRefused(f"Shopify could not cancel order {current.order.id}")


@dataclass
class Redirect(Change):
    address: str

    def made(self, current: ShopifyOrder) -> str | None:
        receipt = self.api.query("Receipt", id=current.id, namespace=_METAFIELDS, key=self.uuid)["order"]["metafield"]
        return number(receipt["id"]) if receipt else None

    def make(self, current: ShopifyOrder) -> None:
        _require_unshipped(current)
        address = redirected(current.node["shippingAddress"], self.address)
        # The order's one note belongs to staff, so this key goes in a metafield.
        receipt = {"namespace": _METAFIELDS, "key": self.uuid, "type": "boolean", "value": "true"}
        self.api.mutate("UpdateOrder", input={"id": current.id, "shippingAddress": address, "metafields": [receipt]})


def _require_unshipped(current: ShopifyOrder) -> None:
    if current.order.status != "processing":
        raise ShopRefused(f"Order {current.order.id} is already {current.order.status}")
    if current.fulfilment_begun:
        raise ShopRefused(f"Order {current.order.id} is already being fulfilled")


def _spread(wanted: Amount, rooms: Iterable[tuple[Json, Amount]], refusal: str) -> list[tuple[Json, Amount]]:
    """Takes from each in turn."""
    shares = []
    for source, room in rooms:
        if (share := min(wanted, room)) > 0:
            shares.append((source, share))
            wanted -= share
    if wanted:
        raise ShopRefused(refusal)
    return shares
