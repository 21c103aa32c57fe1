"""`auto-csr shop`, against the stand-in."""

import json

import pytest
from typer.testing import CliRunner

from auto_csr.cli import app
from auto_csr.site import Environment, Site
from csr_agent.shop.mock import MockShop
from csr_core.errors import CsrError, Unavailable
from csr_core.secrets import SHOPIFY


def run(*arguments, typed=None):
    return CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False).stdout


def connect(*options):
    return run("shop", "connect", "https://Harbor-Goods.myshopify.com/", *options, typed="test-client\nshpss_test\n")


def add_customer(address):
    return [json.loads(line) for line in run("shop", "add-customer", address, "--json").splitlines()]


@pytest.fixture
def site(tmp_path, monkeypatch, shopify):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AUTO_CSR_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SHOPIFY_BASE_URL", shopify.url)
    for name in ("SHOPIFY_CLIENT_ID", "SHOPIFY_CLIENT_SECRET"):
        monkeypatch.delenv(name, raising=False)
    run("init")
    return Site(Environment.read())


def test_a_connection_is_read_only_unless_writes_are_asked_for(site, shopify):
    shown = connect()
    assert "read-only" in shown and shopify.client_secret not in shown
    assert site.secrets.get(SHOPIFY) == shopify.secret() | {"format": 1}
    connect("--writes")
    assert site.secrets.get(SHOPIFY)["writable"]


def test_the_credentials_may_come_from_a_dotenv_file(site, shopify, tmp_path):
    (tmp_path / ".env").write_text("SHOPIFY_CLIENT_ID=test-client\nSHOPIFY_CLIENT_SECRET=shpss_test\n")
    shopify.api.scopes.remove("read_all_orders")
    assert "older than 60 days" in run("shop", "connect", "harbor-goods")


@pytest.mark.parametrize(
    ("spoil", "fix"),
    [
        (lambda shopify: setattr(shopify, "client_secret", "other"), "client id and secret"),
        (lambda shopify: shopify.api.scopes.remove("write_returns"), "lacks write_returns"),
        (lambda shopify: setattr(shopify.api, "protected_data", False), "protected customer data"),
        (lambda shopify: shopify.store.shop.update(currencyCode="EUR"), "`currency: EUR` in settings.yaml"),
    ],
)
def test_a_connection_that_would_not_work_is_not_stored(site, shopify, spoil, fix):
    spoil(shopify)
    with pytest.raises(CsrError, match=fix):
        connect("--writes")
    assert not site.secrets.get(SHOPIFY)


def test_a_home_that_could_change_one_shop_refuses_another(site):
    connect("--writes")
    run("shop", "disconnect")
    with pytest.raises(CsrError, match="new home"):
        run("shop", "connect", "another-shop", typed="test-client\nshpss_test\n")
    assert "with writes" in connect("--writes")


def test_the_gate_pays_through_shopify_once_and_only_with_writes(site, shopify):
    refund = ("tool", "process_refund", "--tier", "admin", "order_id=ord-1004", "amount=16", "reason=Chipped")
    connect()
    with pytest.raises(CsrError, match=r"read-only.*myshopify\.com/admin/orders/"):
        run(*refund)
    connect("--writes")
    shopify.fail("CreateRefund", "drop")
    with pytest.raises(Unavailable):
        run(*refund)
    assert "16.00" in run(*refund)
    assert (shopify.mutations, len(shopify.store.orders["ORD-1004"]["refunds"])) == (["CreateRefund"], 1)


def test_the_caps_count_refunds_made_in_shopify(site, shopify):
    connect("--writes")
    shopify.store.refund(shopify.store.orders["ORD-1002"], 45)
    with pytest.raises(CsrError, match=r"\$45\.00 is used"):
        run("tool", "process_refund", "--tier", "elevated", "order_id=ORD-1002", "amount=10", "reason=Late")


def test_customers_are_added_only_to_the_mock_shop(site):
    connect()
    with pytest.raises(CsrError, match="only for the mock"):
        add_customer("me@mail.example")
    run("shop", "disconnect")
    assert not site.secrets.get(SHOPIFY)
    assert [order["status"] for order in add_customer("me@mail.example")] == ["processing", "shipped", "delivered"]


def test_adding_a_customer_again_adds_nothing_unless_they_were_erased(site):
    first = add_customer(" Me@Mail.example")
    assert add_customer("me@mail.example") == first
    MockShop(site.store, site.clock).forget("me@mail.example")
    assert [order["email"] for order in add_customer("me@mail.example")] == ["me@mail.example"] * 3
    with pytest.raises(CsrError, match="not an email address"):
        add_customer("me")
