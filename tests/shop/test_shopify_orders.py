"""How Shopify's richer records read, and change, as ours."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csr_agent.shop.port import ShopRefused
from csr_agent.shop.shopify.address import redirected
from csr_agent.shop.shopify.notes import key_in, write_note
from tests.shop.changes import CHANGES
from tests.standins.shopify_store import bag

DAY = date(2026, 11, 18)


@pytest.fixture
def shop(shopify_shop):
    return shopify_shop


@pytest.fixture
def store(shopify):
    return shopify.store


@pytest.mark.parametrize(("taxes_included", "price", "shipping"), [(False, "73.44", "5.40"), (True, "68.00", "5.00")])
def test_a_price_is_what_was_paid_after_discounts_and_tax(shop, store, taxes_included, price, shipping):
    node = store.orders["ORD-1003"]
    node |= {"taxesIncluded": taxes_included}
    node["shippingLine"] = {"discountedPriceSet": bag(5), "taxLines": [{"priceSet": bag("0.40")}]}
    node["lineItems"][0]["discountAllocations"] = [{"allocatedAmountSet": bag(10)}, {"allocatedAmountSet": bag(7)}]
    node["lineItems"][0]["taxLines"] = [{"priceSet": bag("5.44")}]
    order = shop.order("ORD-1003")
    assert [str(amount) for amount in (order.lines[0].price, order.lines[0].list_price, order.shipping)] == [
        price, "85.00", shipping,
    ]  # fmt: skip


def test_an_exchange_keeps_the_discount(shop, store):
    node = store.orders["ORD-1003"]
    node["lineItems"][0]["discountAllocations"] = [{"allocatedAmountSet": bag(17)}]
    assert shop.open_return(shop.order("ORD-1003"), {"SWT-GRE-M": 1}, {"SWT-GRE-M": "SWT-GRE-L"}, "k") == "ORD-1003-R1"
    (exchange,) = node["returns"][0]["exchanges"]
    assert exchange["variantId"] == store.variants["SWT-GRE-L"]["id"]
    assert exchange["appliedDiscount"]["value"] == {"percentage": 20}


def test_a_split_order_is_delivered_only_when_all_of_it_is(shop, store):
    node = store.orders["ORD-1020"]
    white, navy = node["lineItems"]
    node["fulfillments"][0]["status"], navy["unfulfilledQuantity"] = "CANCELLED", 1
    assert (shop.order("ORD-1020").status, shop.order("ORD-1020").shipments) == ("processing", [])

    store.ship(node, [white], DAY, carrier="UPS", tracking="A", delivered=DAY)
    assert shop.order("ORD-1020").status == "shipped"

    second = store.ship(node, [navy], DAY, carrier="DHL", tracking="B")
    second["trackingInfo"].append({"number": "C", "url": "https://track.example/C"})
    order = shop.order("ORD-1020")
    assert [(s.skus, s.tracking) for s in order.shipments] == [
        (["TEE-WHI-M"], "A"),
        (["TEE-NAV-M"], "B"),
        (["TEE-NAV-M"], "C"),
    ]
    assert (order.status, order.delivered_on("TEE-WHI-M"), order.delivered_on("TEE-NAV-M")) == ("shipped", DAY, None)

    second["displayStatus"] = "DELIVERED"
    order = shop.order("ORD-1020")
    assert (order.status, order.delivered_on("TEE-NAV-M")) == ("delivered", None)


def test_dates_are_the_shops_own(shop, store):
    store.shop["ianaTimezone"], store.orders["ORD-1001"]["processedAt"] = "America/Los_Angeles", "2026-11-03T02:00:00Z"
    assert shop.order("ORD-1001").placed == date(2026, 11, 2)


def test_a_guest_order_belongs_to_its_own_address(shop, store):
    store.orders["ORD-1001"] |= {
        "customer": None,
        "email": "Guest@Mail.example",
        "shippingAddress": None,
        "shippingLine": None,
    }
    order = shop.order("ORD-1001")
    assert (order.email, order.ship_to, order.shipping, shop.orders(order.customer_id)) == (
        "guest@mail.example",
        "",
        0,
        [],
    )
    assert order.link.startswith("https://harbor-goods.myshopify.com/admin/orders/7")


@pytest.mark.parametrize("sku", [None, " ", "TEE"])
def test_variants_with_a_blank_or_shared_sku_stay_apart_and_can_be_exchanged(shop, store, sku):
    node = store.orders["ORD-1020"]
    for labelled in (*store.products["Harbor Tee"]["variants"], *node["lineItems"]):
        labelled["sku"] = sku
    order, variants = shop.order("ORD-1020"), {variant.sku: variant for variant in shop.variants("Harbor Tee")}
    assert len(variants) == 6
    assert [variants[line.sku].options["color"] for line in order.lines] == ["white", "navy"]
    shop.open_return(order, {order.lines[1].sku: 1}, {order.lines[1].sku: next(iter(variants))}, "k")
    assert node["returns"][0]["returnLineItems"][0]["fulfillmentLineItem"]["lineItem"] is node["lineItems"][1]
    assert node["returns"][0]["exchanges"][0]["variantId"] == store.variants["TEE-NAV-S"]["id"]


def test_a_deleted_product_is_still_on_its_order(shop, store):
    store.orders["ORD-1003"]["lineItems"][0] |= {"variant": None, "product": None, "variantTitle": "M / green"}
    assert shop.order("ORD-1003").lines[0].title == "Lighthouse Sweater (M / green)"


def test_stock_is_never_negative_and_unknown_when_untracked(shop, store):
    store.variants["TOTE"]["inventoryQuantity"], store.variants["CAP"]["inventoryItem"]["tracked"] = -2, False
    store.products["Enamel Mug"]["status"] = "draft"
    assert (shop.variants("Canvas Tote")[0].stock, shop.variants("Regatta Cap")[0].stock) == (0, None)
    assert "Enamel Mug" not in shop.product_names()


def test_refunds_made_in_shopify_count_unless_their_payment_failed(shop, store):
    node = store.orders["ORD-1004"]
    store.refund(node, 16, [(node["lineItems"][0], 1)], note="Chipped, see auto-csr:key")
    store.refund(node, 5, status="SUCCESS")
    store.refund(node, 3, status="FAILURE")
    order = shop.order("ORD-1004")
    assert [(r.amount, r.key, r.itemized) for r in order.refunds] == [(16, None, True), (5, None, False)]
    assert order.lines[0].settled == 1


def test_a_return_made_in_shopify_settles_its_unit_once(shop, store):
    node = store.orders["ORD-1004"]
    shipped = node["fulfillments"][0]["fulfillmentLineItems"]
    store.open_return(node, [(shipped[1], 1)])["status"] = "DECLINED"
    theirs = store.open_return(node, [(shipped[0], 1)])
    assert shop.order("ORD-1004").lines[0].settled == 1
    store.refund(node, 16, [(node["lineItems"][0], 1)], of_return=theirs)
    assert shop.order("ORD-1004").lines[0].settled == 1


@pytest.mark.parametrize(("paid", "settled"), [(0, 0), (16, 1)])
def test_staff_settle_our_return_by_paying_for_it_not_by_restocking_it(shop, store, paid, settled):
    CHANGES["CreateReturn"](shop)
    node = store.orders["ORD-1004"]
    store.refund(node, paid, [(node["lineItems"][0], 1)], of_return=node["returns"][0])
    assert shop.order("ORD-1004").lines[0].settled == settled


def test_a_return_that_staff_have_restocked_can_still_be_refunded(shop, store):
    reference = shop.open_return(shop.order("ORD-1001"), {"MUG-BLU": 1}, {}, "back")
    node = store.orders["ORD-1001"]
    store.refund(node, 0, [(node["lineItems"][1], 1)], of_return=node["returns"][0])
    shop.refund(shop.order("ORD-1001"), Decimal(16), {"MUG-BLU": 1}, reference, "pay")
    assert [(refund.amount, refund.key) for refund in shop.order("ORD-1001").refunds] == [(16, "pay")]


def test_a_refund_goes_back_across_the_payments_that_were_made(shop, store):
    node = store.orders["ORD-1004"]
    store.pay(node, gift_card=10, shopify_payments=27)
    CHANGES["CreateRefund"](shop)
    assert [payment["left"] for payment in node["payments"]] == [0, 21]


def test_a_unit_that_staff_have_refunded_is_not_refunded_or_returned_again(shop, store, shopify):
    order, node = shop.order("ORD-1001"), store.orders["ORD-1001"]
    store.refund(node, 16, [(node["lineItems"][1], 1)])
    with pytest.raises(ShopRefused, match="too few"):
        shop.refund(order, Decimal(16), {"MUG-BLU": 1}, "Chipped", "pay")
    with pytest.raises(ShopRefused, match="too few"):
        shop.open_return(order, {"MUG-BLU": 1}, {}, "back")
    assert shopify.mutations == []


def test_an_order_paid_in_another_currency_is_refunded_by_staff(shop, store):
    store.orders["ORD-1004"]["presentmentCurrencyCode"] = "EUR"
    with pytest.raises(ShopRefused, match="another currency"):
        CHANGES["CreateRefund"](shop)


def test_cancelling_a_refunded_order_does_not_claim_the_refund(shop, store):
    store.refund(store.orders["ORD-1005"], 29)
    CHANGES["CancelOrder"](shop)
    order = shop.order("ORD-1005")
    assert (order.status, [(refund.amount, refund.key) for refund in order.refunds]) == ("cancelled", [(29, None)])


@pytest.mark.parametrize(("change", "number"), [("CancelOrder", "ORD-1005"), ("UpdateOrder", "ORD-1019")])
def test_an_order_that_the_warehouse_has_accepted_is_left_to_staff(shop, store, change, number):
    store.orders[number]["displayFulfillmentStatus"] = "IN_PROGRESS"
    with pytest.raises(ShopRefused, match="being fulfilled"):
        CHANGES[change](shop)


def going_to(country):
    return {"firstName": "Ada", "lastName": "Park", "phone": None, "company": "Old Employer", "countryCodeV2": country}


@pytest.mark.parametrize(
    ("country", "text", "fields"),
    [
        ("US", "7 Alder Dr #14, Reno nv 89509.", ("7 Alder Dr #14", "", "Reno", "NV", "89509")),
        ("US", "Ada Park\r\n8 Elm Rd, 3B\nSt. Paul, MN 55101\nUSA", ("8 Elm Rd", "3B", "St. Paul", "MN", "55101")),
        ("US", "PO Box 9, New York, NY, 10001", ("PO Box 9", "", "New York", "NY", "10001")),
        ("CA", "4 Rue Émile, Montréal, QC h2x 1y4", ("4 Rue Émile", "", "Montréal", "QC", "H2X 1Y4")),
        ("AU", "2/15 Bay St, Port Melbourne VIC 3207", ("2/15 Bay St", "", "Port Melbourne", "VIC", "3207")),
        ("GB", "Flat 2, 6 Mill Lane, Leeds, LS6 9HD, UK", ("Flat 2", "6 Mill Lane", "Leeds", None, "LS6 9HD")),
    ],
)  # fmt: skip
def test_a_plain_address_is_split_into_fields_for_the_same_recipient(country, text, fields):
    address = redirected(going_to(country), text)
    assert tuple(map(address.get, ("address1", "address2", "city", "provinceCode", "zip"))) == fields
    assert (address["lastName"], address["company"], address["countryCode"]) == ("Park", "", country)


@pytest.mark.parametrize(
    ("country", "text"),
    [
        ("US", "my office"),
        ("US", "7 Alder Dr Reno NV 89509"),
        ("US", "7 Alder Dr, Reno, NV"),
        ("US", "7 Alder Dr, Apt 3, NV 89509"),
        ("US", "Ben Okoro, 7 Alder Dr, Reno, NV 89509"),
        ("US", "send it to 7 Alder Dr, Reno, NV 89509"),
        ("US", "7 Alder Dr, Reno, NV 89509 or 9 Elm St, Salem, OR 97301"),
        ("US", "6 Mill Lane, Leeds LS6 9HD"),
        ("DE", "Hauptstraße 5, 10115 Berlin"),
    ],
)
def test_any_other_address_is_left_to_staff(country, text):
    with pytest.raises(ShopRefused):
        redirected(going_to(country), text)


@given(key=st.text(min_size=1), reason=st.text())
def test_a_note_gives_back_its_key_whatever_the_reason_says(key, reason):
    assert key_in(write_note(key, reason)) == key
