from collections import defaultdict
from datetime import timedelta

from csr_agent.shop.model import Product
from csr_agent.shop.shopify.api import Api
from csr_agent.shop.shopify.records import products_of
from csr_core.clock import Clock

_NAMES_LAST = timedelta(minutes=10)


class ShopifyCatalogue:
    """Products on sale. Their names are remembered for a while; prices and stock never are."""

    def __init__(self, api: Api, clock: Clock) -> None:
        self._api, self._clock = api, clock
        self._ids: dict[str, list[str]] = {}
        self._expires = clock()

    def ids_by_name(self) -> dict[str, list[str]]:
        if self._clock() >= self._expires:
            ids = defaultdict(list)
            for product in self._api.nodes("ProductNames"):
                ids[product["title"]].append(product["id"])
            self._ids, self._expires = dict(ids), self._clock() + _NAMES_LAST
        return self._ids

    def variants(self, name: str) -> dict[str, Product]:
        """By the variant's id."""
        products = self.ids_by_name().get(name, [])
        return products_of([variant for product in products for variant in self._api.nodes("Variants", id=product)])
