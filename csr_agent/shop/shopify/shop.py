"""A shop on Shopify."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from zoneinfo import ZoneInfo

from csr_agent.shop.model import Customer, Items, Order, Product
from csr_agent.shop.port import RECENT_ORDERS, ShopRefused
from csr_agent.shop.shopify.api import Api, Json
from csr_agent.shop.shopify.catalogue import ShopifyCatalogue
from csr_agent.shop.shopify.changes import Cancel, Change, OpenReturn, PayRefund, Redirect
from csr_agent.shop.shopify.credentials import Credentials
from csr_agent.shop.shopify.orders import ShopifyOrder
from csr_agent.shop.shopify.records import customer_of, global_id
from csr_core.clock import Clock
from csr_core.errors import NotFound, Unavailable
from csr_core.secrets import Secret

_ORDERS_A_PAGE = 10
_CUSTOMER_ID = re.compile(r"[0-9]{1,18}")


@dataclass(frozen=True)
class Profile:
    name: str
    currency: str
    zone: ZoneInfo
    scopes: set[str]


class ShopifyShop:
    real = True

    def __init__(self, secret: Secret, clock: Clock) -> None:
        self.credentials = Credentials.read(secret)
        self.writable = self.credentials.writable
        self._api = Api(self.credentials, clock)
        self._catalogue = ShopifyCatalogue(self._api, clock)
        # An order keeps its name for good. A miss raises, so it is not remembered.
        self._id_of = lru_cache(maxsize=1000)(self._search)

    @cached_property
    def profile(self) -> Profile:
        answer = self._api.query("Profile")
        shop, granted = answer["shop"], {scope["handle"] for scope in answer["currentAppInstallation"]["accessScopes"]}
        implied = {scope.replace("write_", "read_") for scope in granted}
        return Profile(shop["name"], shop["currencyCode"], ZoneInfo(shop["ianaTimezone"]), granted | implied)

    def require_customer_data(self) -> None:
        self._api.query("ProtectedData")

    def customer(self, email_or_phone: str) -> Customer | None:
        if "@" in email_or_phone:
            found = self._customer(emailAddress=email_or_phone.lower())
            return found if found and found.email == email_or_phone.lower() else None
        phone = _international(email_or_phone)
        found = self._customer(phoneNumber=phone) if phone != "+" else None
        return found if found and found.phone == phone else None

    def customer_by_id(self, customer_id: str) -> Customer | None:
        return self._customer(id=global_id("Customer", customer_id)) if _CUSTOMER_ID.fullmatch(customer_id) else None

    def orders(self, customer_id: str) -> list[Order]:
        if not _CUSTOMER_ID.fullmatch(customer_id):
            return []
        nodes = self._api.nodes("CustomerOrders", _ORDERS_A_PAGE, id=global_id("Customer", customer_id))
        return [self._read(node).order for node in islice(nodes, RECENT_ORDERS)]

    def order(self, order_id: str) -> Order | None:
        found = self._find(order_id)
        return found.order if found else None

    def product_names(self) -> list[str]:
        return list(self._catalogue.ids_by_name())

    def variants(self, name: str) -> list[Product]:
        return list(self._catalogue.variants(name).values())

    def refund(self, order: Order, amount: Decimal, items: Items, reason: str, key: str) -> str:
        return self._once(order, PayRefund(self._api, key, amount, items, reason))

    def open_return(self, order: Order, items: Items, replacements: dict[str, str], key: str) -> str:
        return self._once(order, OpenReturn(self._api, key, items, replacements, self._catalogue))

    def cancel(self, order: Order, key: str) -> str:
        return self._once(order, Cancel(self._api, key))

    def change_address(self, order: Order, address: str, key: str) -> str:
        return self._once(order, Redirect(self._api, key, address))

    def update_customer(self, customer: Customer, changes: dict[str, str], key: str) -> str:
        fields = {"id": global_id("Customer", customer.id)}
        if "name" in changes:
            fields["firstName"], _, fields["lastName"] = changes["name"].partition(" ")
        if "email" in changes:
            fields["email"] = changes["email"]
        if "phone" in changes:
            # Shopify reads a number with no country code as one in the shop's country.
            fields["phone"] = _international(changes["phone"]) if "+" in changes["phone"] else changes["phone"]
        self._api.mutate("UpdateCustomer", input=fields)
        return customer.id

    def _once(self, order: Order, change: Change) -> str:
        """Looks before acting, and believes only what the order shows afterwards."""
        before = self._find(order.id)
        if before is None:
            raise Unavailable(f"Shopify no longer shows order {order.id}")
        if reference := change.made(before):
            return reference
        failure: Exception = Unavailable(f"Shopify does not show the change to order {order.id}")
        try:
            change.make(before)
        except ShopRefused as refusal:
            # The cause may be an earlier attempt that has landed since we looked.
            failure = refusal
        after = self._fetch(before.id)
        if after and (reference := change.made(after)):
            return reference
        raise failure

    def _customer(self, **identifier: str) -> Customer | None:
        node = self._api.query("FindCustomer", identifier=identifier)["customerByIdentifier"]
        return customer_of(node, self.profile.zone) if node else None

    def _find(self, order_id: str) -> ShopifyOrder | None:
        try:
            return self._fetch(self._id_of(_bare(order_id)))
        except NotFound:
            return None

    def _search(self, name: str) -> str:
        quoted = re.sub(r'["\\]', r"\\\g<0>", name)
        for match in self._api.nodes("FindOrder", search=f'name:"{quoted}" OR name:"#{quoted}"') if name else []:
            if _bare(match["name"]) == name:
                return str(match["id"])
        raise NotFound("No order has that name")

    def _fetch(self, global_order_id: str) -> ShopifyOrder | None:
        node = self._api.query("Order", id=global_order_id)["order"]
        return self._read(node) if node else None

    def _read(self, node: Json) -> ShopifyOrder:
        return ShopifyOrder(node, self.profile.zone, self.credentials.domain)


def _bare(order_id: str) -> str:
    return order_id.upper().removeprefix("#")


def _international(phone: str) -> str:
    return "+" + re.sub(r"\D", "", phone)
