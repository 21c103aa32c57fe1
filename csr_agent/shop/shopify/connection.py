"""What must hold before a Shopify shop is connected."""

from csr_agent.shop.shopify.shop import ShopifyShop
from csr_agent.store.records import Record, Store
from csr_core.errors import BadInput
from csr_core.secrets import SHOPIFY, Secrets

READ_SCOPES = ["read_customers", "read_orders", "read_products", "read_returns"]
WRITE_SCOPES = ["write_orders", "write_returns"]


class ChangedShop(Record):
    """The one shop that the ledger is about. Order numbers repeat from shop to shop."""

    KIND = "changed-shop"
    domain: str | None = None


def save_connection(shop: ShopifyShop, currency: str, store: Store, secrets: Secrets) -> None:
    changed = store.get_or_new(ChangedShop, "only")
    if changed.domain not in (None, shop.credentials.domain):
        raise BadInput(f"The refunds and returns on record are those of {changed.domain}: use a new home or stage")
    _check(shop, currency)
    if shop.writable:
        changed.domain = shop.credentials.domain
        store.commit(changed)
    secrets.put(SHOPIFY, shop.credentials.model_dump(exclude_none=True))


def _check(shop: ShopifyShop, currency: str) -> None:
    needed = READ_SCOPES + WRITE_SCOPES if shop.writable else READ_SCOPES
    if missing := [scope for scope in needed if scope not in shop.profile.scopes]:
        raise BadInput(f"The app lacks {', '.join(missing)}: add them in Shopify's Dev Dashboard and install it again")
    if (theirs := shop.profile.currency) != currency:
        raise BadInput(
            f"The shop sells in {theirs}, not {currency}: "
            f"set `currency: {theirs}` in settings.yaml and check the caps in policy.yaml"
        )
    shop.require_customer_data()
