"""What every shop must do. To test another, add its fixture to `shop`."""

from datetime import timedelta
from decimal import Decimal

import pytest

from csr_agent.shop.port import RECENT_ORDERS, ShopRefused
from csr_agent.shop.seed import SeedItem
from tests.shop.changes import CHANGES, NEW_ADDRESS


@pytest.fixture(params=["mock_shop", "shopify_shop"])
def shop(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def seed(seed):
    tees = [
        SeedItem(sku="TEE-NAV-M", quantity=1, price=Decimal("24.00")),
        SeedItem(sku="TEE-NAV-M", quantity=2, price=Decimal("11.00")),
    ]
    first = seed.orders[0]
    seed.orders.append(first.model_copy(update={"id": "#2001", "items": tees, "total": Decimal("51.00")}))
    seed.orders += [
        first.model_copy(
            update={"id": f"#2001{age}", "customer_id": "CUST-012", "placed": first.placed - timedelta(age)}
        )
        for age in range(RECENT_ORDERS)
    ]
    return seed


def test_a_customer_is_found_by_address_phone_or_id(shop, seed):
    ada = shop.customer("Ada@Mail.example")
    assert (ada.name, ada.email, ada.since) == ("Ada Park", "ada@mail.example", seed.customers[0].since)
    assert shop.customer("+1 (555) 0101") == shop.customer_by_id(ada.id) == ada


@pytest.mark.parametrize("contact", ["ada@mail.exampl", "da@mail.example", "*@mail.example", "ada", "5550101", ""])
def test_only_an_exact_contact_finds_a_customer(shop, contact):
    assert shop.customer(contact) is None


def test_an_unknown_id_has_no_customer_and_no_orders(shop):
    for unknown in ("404", "no such/id"):
        assert (shop.customer_by_id(unknown), shop.orders(unknown)) == (None, [])


def test_orders_read_as_they_were_placed(shop, seed):
    customers, products = {c.id: c for c in seed.customers}, {p.sku: p for p in seed.products}
    own = {"customer_id": True, "link": True, "refunds": {"__all__": {"id"}}}
    for seeded in seed.orders[:26]:
        expected, found = seeded.order(customers[seeded.customer_id], products, "USD"), shop.order(seeded.id)
        assert found.model_dump(mode="json", exclude=own) == expected.model_dump(mode="json", exclude=own)


def test_an_order_is_found_with_or_without_its_hash_and_in_any_case(shop):
    found = [shop.order(typed).id for typed in ("2001", "#2001", "ord-1001", "#ORD-1001")]
    assert found == ["#2001", "#2001", "ORD-1001", "ORD-1001"]


@pytest.mark.parametrize("typed", ["1001", "ORD-100", "200", "*", "#", 'x" OR name:"ORD-1001', "ORD-1001\\"])
def test_only_an_exact_number_finds_an_order(shop, typed):
    assert shop.order(typed) is None


def test_a_customer_has_only_their_own_latest_orders_newest_first(shop):
    lena = shop.customer("lena@mail.example")
    orders = shop.orders(lena.id)
    assert (len(orders), orders[0].id) == (RECENT_ORDERS, "ORD-1024")
    assert [order.placed for order in orders] == sorted((order.placed for order in orders), reverse=True)
    assert {(order.customer_id, order.email) for order in orders} == {(lena.id, lena.email)}


def test_one_sku_on_two_lines_is_one_line_at_the_mean_price_rounded_down(shop):
    order = shop.order("2001")
    assert [(line.sku, line.quantity, line.price) for line in order.lines] == [("TEE-NAV-M", 3, Decimal("15.33"))]
    assert shop.open_return(order, {"TEE-NAV-M": 3}, {}, "back")
    assert shop.refund(order, Decimal("45.99"), {"TEE-NAV-M": 3}, "Returned", "paid")


def test_the_catalogue_gives_variants_with_their_stock(shop, seed):
    assert [variant for name in shop.product_names() for variant in shop.variants(name)] == seed.products
    assert shop.variants("Harbor") == []


@pytest.mark.parametrize("change", CHANGES)
def test_a_repeat_gives_the_same_reference_and_changes_nothing_more(shop, clock, change):
    reference = CHANGES[change](shop)
    orders = [shop.order(number) for number in ("ORD-1004", "ORD-1005", "ORD-1019")]
    clock.advance(days=3)
    assert reference and CHANGES[change](shop) == reference
    assert [shop.order(order.id) for order in orders] == orders


def test_our_refund_carries_its_key_and_settles_nothing(shop, clock):
    reference = CHANGES["CreateRefund"](shop)
    order = shop.order("ORD-1004")
    (refund,) = order.refunds
    assert (refund.id, refund.amount, refund.date, refund.key) == (reference, 16, clock().date(), "key 1")
    assert (order.total, order.lines[0].settled, refund.itemized) == (37, 0, False)


def test_no_more_is_refunded_than_was_paid(shop):
    order = shop.order("ORD-1004")
    shop.refund(order, Decimal(30), {}, "Late", "first")
    with pytest.raises(ShopRefused):
        shop.refund(order, Decimal("7.01"), {}, "Late", "second")
    assert [refund.amount for refund in shop.order(order.id).refunds] == [30]


def test_our_return_moves_no_money_and_settles_nothing(shop):
    before = shop.order("ORD-1004")
    first, second = (shop.open_return(before, {"MUG-BLU": 1}, {}, key) for key in ("first", "second"))
    assert first != second
    assert shop.order(before.id) == before


def test_an_exchange_needs_a_variant_in_stock(shop):
    order = shop.order("ORD-1008")
    for unavailable in ("JKT-RED-M", "TOTE"):
        with pytest.raises(ShopRefused):
            shop.open_return(order, {"JKT-RED-S": 1}, {"JKT-RED-S": unavailable}, unavailable)
    assert shop.open_return(order, {"JKT-RED-S": 1}, {"JKT-RED-S": "JKT-RED-L"}, "large")


def test_a_cancellation_refunds_what_is_left_under_its_key(shop):
    shop.refund(shop.order("ORD-1005"), Decimal(5), {}, "Shipping", "earlier")
    reference = shop.cancel(shop.order("ORD-1005"), "cancel")
    order = shop.order("ORD-1005")
    assert (order.status, order.refunds[-1].id, order.lines[0].settled) == ("cancelled", reference, 0)
    assert [(refund.amount, refund.key) for refund in order.refunds] == [(5, "earlier"), (24, "cancel")]


@pytest.mark.parametrize("number", ["ORD-1001", "ORD-1002", "ORD-1011"])
def test_only_an_unshipped_order_is_cancelled_or_redirected(shop, number):
    order = shop.order(number)
    stale = order.model_copy(update={"status": "processing"})
    with pytest.raises(ShopRefused):
        shop.cancel(stale, "cancel")
    with pytest.raises(ShopRefused):
        shop.change_address(stale, NEW_ADDRESS, "move")
    assert shop.order(number) == order


def test_a_late_repeat_does_not_undo_a_newer_address(shop):
    order, newer = shop.order("ORD-1005"), "9 Pier Lane, Bath, ME 04530, US"
    shop.change_address(order, NEW_ADDRESS, "first")
    assert shop.order(order.id).ship_to == NEW_ADDRESS
    shop.change_address(order, newer, "second")
    shop.change_address(order, NEW_ADDRESS, "first")
    assert shop.order(order.id).ship_to == newer


def test_orders_follow_a_customer_to_their_new_address(shop):
    ada = shop.customer("ada@mail.example")
    shop.update_customer(ada, {"name": "Ada van Lee", "email": "lee@mail.example", "phone": "+1-555-0199"}, "moved")
    assert shop.customer("ada@mail.example") is None
    assert shop.customer("lee@mail.example").name == shop.customer("+15550199").name == "Ada van Lee"
    assert shop.order("ORD-1001").email == "lee@mail.example"


def test_nobody_takes_another_customers_address(shop):
    ada = shop.customer("ada@mail.example")
    with pytest.raises(ShopRefused) as refusal:
        shop.update_customer(ada, {"name": "Ben", "email": "ben@mail.example"}, "taken")
    assert shop.customer_by_id(ada.id) == ada
    assert "ben@" not in str(refusal.value)
