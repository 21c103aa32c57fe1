"""Tokens, limits and outages."""

from decimal import Decimal

import pytest

from csr_agent.shop.port import ShopRefused
from csr_agent.shop.shopify.shop import ShopifyShop
from csr_core.errors import BadInput, CsrError, MustWait, Unavailable
from tests.shop.changes import CHANGES
from tests.standins.shopify import LATE_FAULTS, REFUSALS, shopify_server
from tests.standins.shopify_store import UserError


@pytest.fixture
def shop(shopify_shop):
    return shopify_shop


@pytest.mark.parametrize("fault", [*REFUSALS, *LATE_FAULTS])
def test_an_outage_is_never_a_missing_record(shop, shopify, fault):
    reads = {
        "FindOrder": lambda: shop.order("ORD-1001"),
        "Order": lambda: shop.order("ORD-1001"),
        "FindCustomer": lambda: shop.customer("ada@mail.example"),
        "CustomerOrders": lambda: shop.orders(shop.customer("ada@mail.example").id),
        "ProductNames": shop.product_names,
        "Variants": lambda: shop.variants("Canvas Tote"),
    }
    for operation, read in reads.items():
        shopify.fail(operation, fault)
        with pytest.raises(Unavailable):
            read()
        assert read()


@pytest.mark.parametrize("fault", ["before", *LATE_FAULTS])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_that_timed_out_is_made_once_by_its_repeat(shop, shopify, seed, clock, change, fault):
    shopify.fail(change, fault)
    with pytest.raises(Unavailable):
        CHANGES[change](shop)
    shopify.api.finish_jobs()
    # Another process, which remembers nothing.
    reference = CHANGES[change](ShopifyShop(shopify.secret(writable=True), clock))
    with shopify_server(seed, clock=clock) as faultless:
        assert CHANGES[change](ShopifyShop(faultless.secret(writable=True), clock)) == reference
        assert shopify.store.snapshot() == faultless.store.snapshot()


def test_a_refund_that_lands_after_its_repeat_has_looked_is_paid_once(shop, shopify):
    shopify.fail("CreateRefund", "slow")
    order = shop.order("ORD-1004")
    with pytest.raises(Unavailable):
        shop.refund(order, Decimal(5), {}, "Late", "key")
    reference = shop.refund(order, Decimal(5), {}, "Late", "key")
    assert [refund.id for refund in shop.order(order.id).refunds] == [reference]
    assert shopify.mutations == ["CreateRefund"] * 2


def test_a_repeat_that_overtakes_its_cancellation_refunds_once(shop, shopify):
    shopify.fail("CancelOrder", "drop")
    with pytest.raises(Unavailable):
        CHANGES["CancelOrder"](shop)
    reference = CHANGES["CancelOrder"](shop)
    assert [(refund.id, refund.amount) for refund in shop.order("ORD-1005").refunds] == [(reference, 29)]


def test_a_refusal_caused_by_our_own_earlier_attempt_is_a_success(shop, shopify):
    shopify.fail("CancelOrder", "drop", shopify.api.finish_jobs)
    with pytest.raises(Unavailable):
        CHANGES["CancelOrder"](shop)
    assert CHANGES["CancelOrder"](shop) == shop.order("ORD-1005").refunds[0].id


def test_a_cancellation_is_polled_until_it_ends(shop, shopify):
    shopify.api.job_polls = 2
    CHANGES["CancelOrder"](shop)
    assert (shopify.calls.count("CancelJob"), shop.order("ORD-1005").status) == (2, "cancelled")


def test_a_failed_cancellation_is_a_refusal_only_if_nothing_changed(shop, shopify):
    shopify.api.job_status = "FAILED"
    with pytest.raises(ShopRefused):
        CHANGES["CancelOrder"](shop)
    shopify.fail("CancelJob", lambda: shopify.store.refund(shopify.store.orders["ORD-1005"], 29))
    with pytest.raises(Unavailable):
        CHANGES["CancelOrder"](shop)


def test_a_refund_whose_payment_failed_is_neither_done_nor_refused_nor_sent_again(shop, shopify):
    shopify.api.refund_status = "FAILURE"
    for _ in range(2):
        with pytest.raises(CsrError, match="payment failed") as failure:
            CHANGES["CreateRefund"](shop)
        assert not isinstance(failure.value, ShopRefused)
    assert shopify.mutations == ["CreateRefund"]


@pytest.mark.parametrize("change", CHANGES)
def test_a_user_error_is_a_refusal_unless_it_leaves_the_outcome_open(shop, shopify, change):
    shopify.api.objections = [
        UserError("input.zip", "5 Dock Road is wrong"),
        UserError(None, "This request is in progress"),
    ]
    with pytest.raises(ShopRefused, match=r"objecting to input\.zip$"):
        CHANGES[change](shop)
    with pytest.raises(Unavailable):
        CHANGES[change](shop)


@pytest.mark.parametrize("change", CHANGES)
def test_a_read_only_connection_sends_no_mutation(shopify, clock, change):
    with pytest.raises(ShopRefused, match="read-only"):
        CHANGES[change](ShopifyShop(shopify.secret(), clock))
    assert shopify.mutations == []


def test_a_missing_scope_refuses_a_change_and_makes_a_read_wait(shop, shopify):
    shopify.api.scopes.remove("write_orders")
    with pytest.raises(ShopRefused, match="scopes"):
        CHANGES["CreateRefund"](shop)
    shopify.api.protected_data = False
    with pytest.raises(MustWait, match="protected customer data"):
        shop.customer("ada@mail.example")


def test_a_token_is_kept_until_it_expires_or_is_revoked(shop, shopify, clock):
    for hours, tokens in [(0, 1), (23, 1), (1, 2)]:
        clock.advance(hours=hours)
        assert shop.order("ORD-1001") and len(shopify.tokens) == tokens
    shopify.tokens.clear()
    assert shop.order("ORD-1001")


def test_a_wrong_secret_makes_mail_wait_and_names_the_fix(shop, shopify):
    shopify.client_secret = "rotated"
    with pytest.raises(MustWait, match="auto-csr shop connect"):
        shop.order("ORD-1001")


@pytest.mark.parametrize("domain", ["shop.example", "shop.myshopify.com.example", "shop.example/.myshopify.com", ""])
def test_the_secret_is_only_ever_for_shopify(shopify, clock, domain):
    with pytest.raises(BadInput, match=r"your-shop\.myshopify\.com"):
        ShopifyShop(shopify.secret() | {"domain": domain}, clock)


def test_short_throttling_is_waited_out_and_long_throttling_defers(shop, shopify):
    def drain(restore_rate):
        shopify.available, shopify.restore_rate = -100, restore_rate

    shopify.fail("Order", lambda: drain(1000))
    assert shop.order("ORD-1001")
    shopify.fail("Order", lambda: drain(1))
    with pytest.raises(MustWait, match="rate limit"):
        shop.order("ORD-1001")


def test_pages_shrink_to_fit_the_cost_limit(shop, shopify):
    ada = shop.customer("ada@mail.example").id
    expected = shop.orders(ada), shop.variants("Harbor Tee")
    shopify.weigh = lambda size: size
    assert (shop.orders(ada), shop.variants("Harbor Tee")) == expected
    assert shopify.calls.count("CustomerOrders") > 2


def test_an_email_costs_few_calls(shop, shopify, clock):
    def email():
        shopify.requests.clear()
        shop.orders(shop.customer("ada@mail.example").id)
        shop.order("ORD-1001")
        shop.variants(shop.product_names()[0])
        return shopify.calls

    email()
    assert email() == ["FindCustomer", "CustomerOrders", "Order", "Variants"]
    clock.advance(minutes=11)
    assert email().count("ProductNames") == 1
