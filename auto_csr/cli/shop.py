"""Commands that choose the shop: the mock, or Shopify."""

from typing import Annotated

import typer

from auto_csr.cli.common import Json, Stage, open_site, parse_address, print_json, print_table, say
from csr_core.errors import BadInput

app = typer.Typer(help="Connect Shopify, or add to the mock shop.", no_args_is_help=True)


@app.command()
def connect(
    domain: Annotated[str, typer.Argument(help="Such as your-shop.myshopify.com.")],
    client_id: Annotated[str | None, typer.Option(help="The app's. By default SHOPIFY_CLIENT_ID, or asked.")] = None,
    writes: Annotated[bool, typer.Option("--writes", help="Allow changes to orders and customers.")] = False,
    stage: Stage = None,
) -> None:
    """Use a Shopify shop, read-only by default. The client secret is SHOPIFY_CLIENT_SECRET, or asked."""
    from csr_agent.shop.shopify.connection import save_connection
    from csr_agent.shop.shopify.shop import ShopifyShop

    site = open_site(stage)
    settings, environment = site.config.settings, site.environment
    secret = {
        "domain": domain,
        "client_id": client_id or environment.shopify_client_id or typer.prompt("Client id"),
        "client_secret": environment.shopify_client_secret or typer.prompt("Client secret", hide_input=True),
        "writable": writes,
        "base_url": environment.shopify_base_url,
    }
    shop = ShopifyShop(secret, site.clock)
    save_connection(shop, settings.currency, site.store, site.secrets)
    access = "with writes" if writes else "read-only: changes go to staff until you connect with --writes"
    say(f"Connected {shop.profile.name} ({shop.credentials.domain}), {access}.")
    if "read_all_orders" not in shop.profile.scopes:
        say("Without the scope read_all_orders, orders older than 60 days will not be found.")
    if writes and "write_customers" not in shop.profile.scopes:
        say("Without the scope write_customers, accounts cannot be updated.")
    if writes and not settings.return_address:
        say("Returns go to staff until settings.yaml has a return_address.")


@app.command()
def disconnect(stage: Stage = None) -> None:
    """Forget Shopify's credentials and go back to the mock shop."""
    from csr_core.secrets import SHOPIFY

    site = open_site(stage)
    if not site.secrets.get(SHOPIFY):
        say("Shopify is not connected.")
        return
    site.secrets.put(SHOPIFY, {})
    say("Disconnected: the agent uses the mock shop again. Uninstall the app in Shopify to revoke its access.")


@app.command()
def add_customer(address: str, stage: Stage = None, as_json: Json = False) -> None:
    """Give an email address three orders in the mock shop, to try the agent from that mailbox."""
    from csr_agent.services import connect_shop
    from csr_agent.shop.mock import MockShop
    from csr_agent.shop.samples import add_sample_customer

    address = parse_address(address)
    site = open_site(stage)
    shop, settings = connect_shop(site.store, site.secrets, site.clock), site.config.settings
    if not isinstance(shop, MockShop):
        raise BadInput("add-customer is only for the mock shop: run `auto-csr shop disconnect` first")
    orders = add_sample_customer(shop, address, settings.currency, settings.local_date(site.clock()))
    if as_json:
        for order in orders:
            print_json(order)
    else:
        rows = [(order.id, order.status, ", ".join(line.title for line in order.lines)) for order in orders]
        print_table(["Order", "Status", "Items"], rows, empty="The orders are not listed yet: run this again.")
