"""Turns records into the points of a reply, with dates and amounts written the shop's way."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from babel.dates import format_date, format_time

from csr_agent.cases.turn import Action
from csr_agent.config.settings import Settings
from csr_agent.shop.model import Items, Order, Product, Refund, Shipment
from csr_core.money import format_money
from email_writer.brief import Point, point
from email_writer.templates import translation


@dataclass(frozen=True)
class Wording:
    settings: Settings
    # The customer's. Dates are written in it where the templates are.
    language: str | None = None

    @property
    def _locale(self) -> str:
        return self.language if self.language and translation(self.language) else self.settings.locale

    def money(self, amount: Decimal) -> str:
        return format_money(amount, self.settings.currency, self.settings.locale)

    def day(self, day: date | None) -> str:
        return format_date(day, "long", self._locale) if day else ""

    def moment(self, moment: datetime) -> str:
        local = moment.astimezone(self.settings.time_zone)
        hour = " ".join(format_time(local, "short", locale=self._locale).split())
        at, day = f"{hour} {local.tzname()}", format_date(local, "full", self._locale)
        return f"{at} on {day}" if self._locale.startswith("en") else f"{day}, {at}"

    def status(self, order: Order) -> list[Point]:
        if order.status == "cancelled":
            return [point("order_cancelled", order_id=order.id, items=items_of(order))]
        sent = [shipment for shipment in order.shipments if shipment.shipped or shipment.delivered or shipment.tracking]
        points = [self._shipment(order, shipment) for shipment in sent]
        unsent = {line.sku: line.quantity for line in order.lines if not any(line.sku in s.skus for s in sent)}
        if order.status != "processing" and not sent:
            return [self._shipment(order, Shipment(skus=list(unsent)))]
        if unsent and order.status != "delivered":
            eta = next((shipment.eta for shipment in order.shipments if shipment not in sent), None)
            points.append(
                point("order_processing", order_id=order.id, items=items_of(order, unsent), eta=self.day(eta))
            )
        return points

    def details(self, order: Order) -> Point:
        address = order.ship_to if order.status != "cancelled" else ""
        return point("order_details", placed=self.day(order.placed), total=self.money(order.total), address=address)

    def refund(self, order: Order, refund: Refund) -> Point:
        return point("refund_made", order_id=order.id, amount=self.money(refund.amount), date=self.day(refund.date))

    def stock(self, product: Product) -> Point:
        kind = "in_stock" if product.has() else "out_of_stock"
        return point(kind, product=product.title, price=self.money(product.price))

    def action(self, action: Action) -> Point:
        amount = self.money(action.amount) if action.amount else ""
        return point(f"{action.tool}_{action.status}", **action.wording, amount=amount, reference=action.reference)

    def _shipment(self, order: Order, shipment: Shipment) -> Point:
        parcel = {
            "order_id": order.id,
            "items": items_of(order, {line.sku: line.quantity for line in order.lines if line.sku in shipment.skus}),
            "carrier": shipment.carrier or "",
            "tracking": shipment.tracking or "",
        }
        if shipment.delivered:
            return point("order_delivered", **parcel, delivered=self.day(shipment.delivered))
        dates = {"shipped": self.day(shipment.shipped), "eta": self.day(shipment.eta)}
        return point("order_shipped", **parcel, **dates, url=shipment.url or "")


def items_of(order: Order, items: Items | None = None) -> str:
    counts = items or {line.sku: line.quantity for line in order.lines}
    return " & ".join(counted(line.title, counts[line.sku]) for line in order.lines if line.sku in counts)


def counted(title: str, quantity: int) -> str:
    return title if quantity == 1 else f"{quantity} x {title}"
