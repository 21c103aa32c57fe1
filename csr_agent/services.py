"""What the agent is wired to. An entry point builds this once and passes it down."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from csr_agent.config.bundle import Config
from csr_agent.shop.mock import MockShop
from csr_agent.shop.port import Shop
from csr_agent.store.records import Store
from csr_core.blobs import Blobs
from csr_core.clock import Clock, system_clock
from csr_core.secrets import SHOPIFY, Secrets
from email_categorizer.client import Categorizer
from email_poller.gmail.client import Gmail
from email_poller.inbox import Inbox

if TYPE_CHECKING:
    from csr_agent.cases.case import Case

# Tells staff that a case is waiting or, with True, overdue.
Notify = Callable[["Case", bool], None]


@dataclass
class Services:
    store: Store
    blobs: Blobs
    secrets: Secrets
    config: Config
    shop: Shop
    categorizer: Categorizer
    clock: Clock = system_clock
    gmail_api_url: str | None = None
    notify: Notify | None = None
    # Changes to the shop are only pretended, even to the mock.
    dry_run: bool = False

    @property
    def inbox(self) -> Inbox:
        return Inbox(self.blobs)

    @cached_property
    def gmail(self) -> Gmail:
        return Gmail.connect(self.secrets, api_url=self.gmail_api_url, clock=self.clock)


def connect_shop(store: Store, secrets: Secrets, clock: Clock) -> Shop:
    secret = secrets.get(SHOPIFY)
    return _shopify(json.dumps(secret), clock) if secret else MockShop(store, clock)


@lru_cache(maxsize=1)
def _shopify(secret: str, clock: Clock) -> Shop:
    """Keeps its token and product names when the agent is wired again."""
    from csr_agent.shop.shopify.shop import ShopifyShop

    return ShopifyShop(json.loads(secret), clock)
