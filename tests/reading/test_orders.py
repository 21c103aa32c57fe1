from decimal import Decimal

import pytest

from csr_agent.reading.numbers import amount_in
from csr_agent.reading.requests import Gap
from tests.reading.bench import order, read

MUG, TORCH = "Camp Mug/red", "Head Torch"


def ids(requests):
    return [request.order_id for request in requests]


@pytest.mark.parametrize(
    ("own", "other", "typed"),
    [
        ("WEB-2027-0412", "WEB-2027-0413", "web 2027 412"),
        ("WEB-2027-0412", "WEB-2027-0413", "order 412."),
        ("#1042", "#1043", "1042"),
        ("SO/27/00331", "SO/27/00332", "so27-331"),
        ("A7K29QX", "B7K30QX", "a7k29qx"),
        ("KT48211", "KT48212", "no. 48211"),
        ("300-51177", "300-51178", "30051177"),
        ("#31482", "#31483", "31 482"),
        ("PX5518204", "PX5518205", "PX 551 8204"),
        ("PX5518204", "PX5518205", "px5518 204"),
        ("100234-UK", "100235-UK", "100234"),
    ],
)
def test_an_order_is_found_from_a_loose_number_even_unmarked(own, other, typed):
    orders = order(other, MUG, status="shipped"), order(own, MUG, status="shipped")
    assert ids(read("tracking", f"Where is {typed}", *orders)) == [own]


@pytest.mark.parametrize("text", ["I paid $412", "I paid 412.50", "call 555-412", "since 2027"])
def test_a_price_a_telephone_number_or_a_year_is_no_order_number(text):
    orders = order("WEB-2027-412", MUG, status="processing"), order("WEB-2027-413", TORCH, status="processing")
    assert read("cancellation", f"Cancel it. {text}", *orders)[0].gap is Gap.ORDER


@pytest.mark.parametrize("typed", ["[order|WEB-2027-999]", "WEB-2027-999", "[order|WEB-2026-412]", "[order|999]"])
def test_someone_elses_number_never_falls_back_to_the_senders_own_order(typed):
    [request] = read("return", f"Return {typed} please", order("WEB-2027-412", MUG))
    assert (request.gap, request.order_id) == (Gap.NOT_THEIRS, None)


def test_an_order_is_found_from_its_last_digits_but_not_from_part_of_another_whole_number():
    orders = order("PX5518204", MUG, status="shipped"), order("PX5519377", MUG, status="shipped")
    assert ids(read("tracking", "News of the one ending [order|8204]?", *orders)) == ["PX5518204"]
    assert read("tracking", "News of [order|PX6618204]?", *orders)[0].gap is Gap.NOT_THEIRS


def test_a_flat_number_that_looks_a_little_like_an_order_number_is_not_a_strangers_order():
    text = "I am in [order 0.6|402], so send it to [address|Flat 402, 9 Quay Road, Hull]"
    assert ids(read("address_change", text, order("PX-5518", MUG, status="processing"))) == ["PX-5518"]


def test_tracking_follows_the_item_when_the_number_is_another_orders():
    orders = order("#1042", MUG), order("#1043", TORCH, status="shipped")
    assert "#1043" in ids(read("tracking", "[order|1042] came. When is the [item|torch] due?", *orders))


def test_the_senders_own_tracking_number_is_not_a_strangers_order():
    assert ids(read("tracking", "Any news of [order|JD0146000778812]?", order("#1", MUG, status="shipped"))) == ["#1"]


def test_a_sender_without_orders_has_none_to_ask_about():
    assert read("tracking", "Where is my parcel?")[0].gap is Gap.NOT_THEIRS


def test_tracking_without_a_hint_covers_every_open_order_and_no_old_one():
    orders = order("#3", MUG, status="processing"), order("#2", TORCH, status="shipped"), order("#1", MUG, days_ago=90)
    assert ids(read("tracking", "Where are my things?", *orders)) == ["#3", "#2"]
    assert ids(read("tracking", "Where is the [item|torch]?", *orders)) == ["#2"]


@pytest.mark.parametrize("hint", [{"quoted": "> Thanks for order #1043"}, {"order_id": "#1043"}])
def test_quoted_text_or_the_conversation_gives_the_order(hint):
    orders = order("#1042", MUG, status="processing"), order("#1043", TORCH, status="processing")
    assert ids(read("cancellation", "Please stop this", *orders, **hint)) == ["#1043"]


def test_the_order_to_keep_is_not_cancelled():
    orders = order("#1042", MUG, status="processing"), order("#1043", MUG, status="processing")
    assert ids(read("cancellation", "Leave [keep|1042], drop the other", *orders)) == ["#1043"]


def test_cancelling_part_of_an_order_names_the_part():
    waiting = order("#1", MUG, TORCH, status="processing")
    assert read("cancellation", "Cancel the [item|mug], not the [keep|torch]", waiting)[0].items == {MUG: 1}


def test_money_back_with_a_cancellation_is_one_request():
    requests = read("refund cancellation", "Cancel and refund me", order("#1", MUG, status="processing"))
    assert [request.topic for request in requests] == ["cancellation"]


def test_a_missing_address_is_asked_for_and_a_ragged_one_is_joined():
    waiting = order("#1", MUG, status="processing")
    asked = read("address_change", "I have moved", waiting)
    assert asked[0].gap is Gap.ADDRESS
    [request] = read("", "[address|4 Mill Lane]\nFlat B\n[address|Leeds LS1 4AB]", waiting, asked=asked)
    assert (request.gap, request.address) == (None, "4 Mill Lane, Flat B, Leeds LS1 4AB")


@pytest.mark.parametrize(
    ("typed", "amount"),
    [("$1,250.50", "1250.5"), ("1.250,50 €", "1250.5"), ("₹1,20,000", "120000"), ("£8.5", "8.5"), ("half", None)],
)
def test_sums_are_read_in_any_countrys_notation(typed, amount):
    assert amount_in(typed) == (amount and Decimal(amount))


@pytest.mark.parametrize(("item", "meant"), [("torch", "#1043"), ("mug", "#1042")])
def test_a_reply_to_an_old_mail_is_about_the_order_that_holds_the_item(item, meant):
    orders = order("#1042", MUG, status="processing"), order("#1043", TORCH, status="processing")
    [request] = read("cancellation", f"Please cancel the [item|{item}]", *orders, subject="Re: Order [order|#1042]")
    assert (request.order_id, request.tentative) == (meant, meant == "#1043")


@pytest.mark.parametrize(("kept", "count"), [("two", 1), ("2", 1), ("the other two", 1), ("one of them", 2)])
def test_units_that_are_kept_do_not_go_back(kept, count):
    [request] = read("return", f"I got [back|3 mugs] and am keeping [keep|{kept}]", order("#1", MUG, MUG, MUG))
    assert (request.items, request.tentative) == ({MUG: count}, True)


def test_a_count_of_another_product_keeps_no_units():
    [request] = read("return", "Return the [back|mugs], not the [keep|two torches]", order("#1", *3 * [MUG, TORCH]))
    assert (request.items, request.tentative) == ({MUG: 3}, False)
