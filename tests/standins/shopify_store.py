"""The records behind the Shopify stand-in, as dicts with Shopify's field names, and what staff can do to them."""

import itertools
import re
from decimal import Decimal

ADDRESS = re.compile(
    r"(?P<address1>.+?), (?P<city>[^,]+?),? ((?P<provinceCode>[A-Z]{2}) )?(?P<zip>\d{5}|\w+ \d\w\w), (?P<country>\w+)"
)


class UserError(Exception):
    def __init__(self, field, message, code="INVALID"):
        self.shown = {"field": field and field.split("."), "message": message, "code": code}


def bag(amount):
    """Shopify drops trailing zeros."""
    return {"shopMoney": {"amount": str(float(amount))}}


def amount_of(money):
    return Decimal(money["shopMoney"]["amount"])


def noon(day):
    return day and f"{day}T12:00:00Z"


class Store:
    def __init__(self, seed, clock):
        self.clock = clock
        self.shop = {"name": seed.name, "currencyCode": seed.currency, "ianaTimezone": "UTC"}
        self.nodes, self._numbers = {}, itertools.count(7_000_000_001)
        # By name, SKU, the seed's id and name.
        self.products, self.variants, self.customers, self.orders = {}, {}, {}, {}
        for product in seed.products:
            self.add_variant(product)
        for customer in seed.customers:
            self.add_customer(customer)
        for order in seed.orders:
            self.add_order(order)

    def new(self, kind, **fields):
        node = {"__typename": kind, "id": f"gid://shopify/{kind}/{next(self._numbers)}", **fields}
        self.nodes[node["id"]] = node
        return node

    def add_variant(self, product):
        if product.name not in self.products:
            tags = ["summer", "Final Sale"] if product.final_sale else ["summer"]
            self.products[product.name] = self.new(
                "Product", title=product.name, tags=tags, variants=[], status="active"
            )
        options = product.options or {"title": "Default Title"}
        self.variants[product.sku] = variant = self.new(
            "ProductVariant",
            sku=product.sku,
            price=str(product.price),
            inventoryQuantity=product.stock or 0,
            inventoryItem={"tracked": product.stock is not None},
            selectedOptions=[{"name": name.title(), "value": value} for name, value in options.items()],
            product=self.products[product.name],
        )
        variant["product"]["variants"].append(variant)

    def add_customer(self, customer):
        first, _, last = customer.name.partition(" ")
        self.customers[customer.id] = self.new(
            "Customer",
            firstName=first or None,
            lastName=last or None,
            createdAt=noon(customer.since or self.clock().date()),
            defaultEmailAddress={"emailAddress": customer.email},
            defaultPhoneNumber=customer.phone and {"phoneNumber": "+" + re.sub(r"\D", "", customer.phone)},
            orders=[],
        )

    def add_order(self, seeded):
        customer, currency = self.customers[seeded.customer_id], self.shop["currencyCode"]
        found = ADDRESS.fullmatch(seeded.ship_to)
        address = found.groupdict() if found else {"address1": seeded.ship_to, "country": None}
        address["countryCodeV2"] = {"UK": "GB"}.get(address["country"], address["country"])
        self.orders[seeded.id] = order = self.new(
            "Order",
            name=seeded.id,
            email=customer["defaultEmailAddress"]["emailAddress"],
            customer=customer,
            processedAt=noon(seeded.placed),
            cancelledAt=noon(seeded.placed) if seeded.status == "cancelled" else None,
            displayFulfillmentStatus="UNFULFILLED",
            shippingAddress=address | {name: customer[name] for name in ("firstName", "lastName")},
            currencyCode=currency,
            presentmentCurrencyCode=currency,
            taxesIncluded=False,
            shippingLine={"discountedPriceSet": bag(seeded.shipping), "taxLines": []},
            lineItems=[self._line_item(item) for item in seeded.items],
            **{name: [] for name in ("fulfillments", "refunds", "returns", "metafields")},
        )
        customer["orders"].append(order)
        self.pay(order, shopify_payments=seeded.total)
        if seeded.status in ("shipped", "delivered"):
            progress = seeded.model_dump(include={"carrier", "tracking", "eta", "delivered"})
            self.ship(order, order["lineItems"], seeded.shipped or seeded.placed, **progress)
        for refund in seeded.refunds:
            self.refund(order, refund.amount)["processedAt"] = noon(refund.date)
        return order

    def _line_item(self, item):
        variant = self.variants[item.sku]
        return self.new(
            "LineItem",
            sku=variant["sku"],
            title=variant["product"]["title"],
            variant=variant,
            product=variant["product"],
            requiresShipping=True,
            originalUnitPriceSet=bag(item.price),
            discountAllocations=[],
            taxLines=[],
            **dict.fromkeys(("quantity", "refundableQuantity", "unfulfilledQuantity"), item.quantity),
        )

    def pay(self, order, **by_gateway):
        order["payments"] = [self.new("OrderTransaction", gateway=g, left=Decimal(a)) for g, a in by_gateway.items()]
        order["totalReceivedSet"] = bag(sum(payment["left"] for payment in order["payments"]))

    def ship(self, order, items, day, *, carrier=None, tracking=None, eta=None, delivered=None):
        lines = [self.new("FulfillmentLineItem", lineItem=item, returnable=item["quantity"]) for item in items]
        for item in items:
            item["unfulfilledQuantity"] = 0
        parcel = self.new(
            "Fulfillment",
            status="SUCCESS",
            displayStatus="DELIVERED" if delivered else "IN_TRANSIT",
            requiresShipping=all(item["requiresShipping"] for item in items),
            createdAt=noon(day),
            estimatedDeliveryAt=noon(eta),
            deliveredAt=noon(delivered),
            trackingInfo=[{"company": carrier, "number": tracking}] if carrier or tracking else [],
            fulfillmentLineItems=lines,
        )
        order["fulfillments"].append(parcel)
        return parcel

    def refund(self, order, amount=0, units=(), *, shares=None, note=None, of_return=None, status="PENDING"):
        """`units` pairs line items with quantities, and `shares` payments with amounts."""
        if shares is None:
            shares = [(order["payments"][0], Decimal(amount))] if amount else []
        if any(share > payment["left"] for payment, share in shares):
            raise UserError("transactions", "The amount is greater than the net payment received")
        if any(quantity > item["refundableQuantity"] for item, quantity in units):
            raise UserError("refundLineItems.0.quantity", "Cannot refund more items than were purchased")
        for payment, share in shares:
            payment["left"] -= 0 if status == "FAILURE" else share
        for item, quantity in units:
            item["refundableQuantity"] -= quantity
        refund = self.new(
            "Refund",
            note=note,
            processedAt=self.clock().isoformat(),
            refundLineItems=[{"lineItem": item, "quantity": quantity} for item, quantity in units],
            transactions=[{"kind": "REFUND", "status": status, "amountSet": bag(share)} for _, share in shares],
            **{"return": of_return},
        )
        order["refunds"].append(refund)
        return refund

    def open_return(self, order, units, *, note="", exchanges=()):
        """`units` pairs fulfillment line items with quantities."""
        if any(quantity > line["returnable"] for line, quantity in units):
            raise UserError("returnInput.returnLineItems.0.quantity", "Return line item has an invalid quantity")
        for line, quantity in units:
            line["returnable"] -= quantity
        lines = [self.new("ReturnLineItem", fulfillmentLineItem=a, quantity=b, returnReasonNote=note) for a, b in units]
        name = f"{order['name']}-R{len(order['returns']) + 1}"
        order["returns"].append(
            self.new("Return", name=name, status="OPEN", returnLineItems=lines, exchanges=exchanges)
        )
        return order["returns"][-1]

    def cancel(self, order, note=None, *, refund=True):
        order["cancelledAt"], order["cancellation"] = self.clock().isoformat(), {"staffNote": note}
        shares = [(payment, payment["left"]) for payment in order["payments"] if payment["left"] and refund]
        self.refund(order, units=[(item, item["refundableQuantity"]) for item in order["lineItems"]], shares=shares)

    def snapshot(self):
        """Equal before and after only if nothing changed."""

        def flat(value):
            if isinstance(value, dict):
                return value.get("id") or {name: flat(field) for name, field in value.items()}
            return [flat(item) for item in value] if isinstance(value, list | tuple) else value

        return {key: {name: flat(field) for name, field in node.items()} for key, node in self.nodes.items()}
