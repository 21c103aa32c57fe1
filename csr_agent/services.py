"""What the agent is wired to. An entry point builds this once and passes it down."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from csr_agent.config.bundle import Config
from csr_agent.shop.mock import MockShop
from csr_agent.shop.port import Shop
from csr_agent.spend import Budget
from csr_agent.store.records import Store
from csr_core.blobs import Blobs
from csr_core.clock import Clock, system_clock
from csr_core.secrets import OPENAI_KEY, SHOPIFY, Secrets
from email_categorizer.client import Categorizer
from email_poller.gmail.client import Gmail
from email_poller.inbox import Inbox
from email_writer.client import Model
from email_writer.settings import OpenAiSettings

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
    # None without a key. It keeps its own hold on the store, so a dry run's spend still counts.
    model: Model | None = None

    @property
    def inbox(self) -> Inbox:
        return Inbox(self.blobs)

    @cached_property
    def gmail(self) -> Gmail:
        return Gmail.connect(self.secrets, api_url=self.gmail_api_url, clock=self.clock)


def connect_model(settings: OpenAiSettings, store: Store, secrets: Secrets, config: Config) -> Model | None:
    key = settings.api_key
    if key is None:
        key = str((secrets.get(OPENAI_KEY) or {}).get("OPENAI_API_KEY") or "").strip()
    # Real money, so a trial's clock does not apply.
    return Model(settings, key, Budget(store, config.settings.openai_monthly_cap, system_clock)) if key else None


def connect_shop(store: Store, secrets: Secrets, clock: Clock) -> Shop:
    secret = secrets.get(SHOPIFY)
    return _shopify(json.dumps(secret), clock) if secret else MockShop(store, clock)


@lru_cache(maxsize=1)
def _shopify(secret: str, clock: Clock) -> Shop:
    """Keeps its token and product names when the agent is wired again."""
    from csr_agent.shop.shopify.shop import ShopifyShop

    return ShopifyShop(json.loads(secret), clock)
