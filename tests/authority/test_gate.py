import multiprocessing
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from csr_agent.authority.audit import Caller, read_audit
from csr_agent.authority.rules import Denied
from csr_agent.config.policy import Tool
from csr_agent.store.dynamo import DynamoTable
from csr_core.errors import BadInput, CsrError
from tests.standins.racers import race_refund
from tests.standins.world import World

CALLS = {
    "lookup_customer": {"email_or_phone": "+1 555 0101"},
    "get_customer_history": {"customer_id": "CUST-001"},
    "lookup_order": {"order_id": "ORD-1001"},
    "get_order_status": {"order_id": "ord-1002"},
    "check_refund_eligibility": {"order_id": "ORD-1001"},
    "process_refund": {"order_id": "ORD-1001", "amount": "5", "reason": "Late"},
    "send_customer_email": {"customer_id": "CUST-001", "subject": "Hello", "body": "Sorry for the delay."},
    "create_return": {"order_id": "ORD-1003", "skus": "SWT-GRE-M"},
    "create_exchange": {"order_id": "ORD-1006", "skus": "JKT-BLA-L", "new_skus": "JKT-BLA-M"},
    "change_shipping_address": {"order_id": "ORD-1005", "address": "2 New Road, Leeds"},
    "cancel_order": {"order_id": "ORD-1005"},
    "update_customer_account": {"customer_id": "CUST-002", "phone": "+1-555-0999"},
}
ALLOWED = {"basic": list(CALLS)[:4], "elevated": list(CALLS)[:-1], "admin": list(CALLS)}


@pytest.fixture
def shop(tmp_path):
    return World(tmp_path / "home")


def refund(world, tier, order_id, amount, **more):
    return world.call(tier, "process_refund", order_id=order_id, amount=amount, reason="Goodwill", **more)


@pytest.mark.parametrize("tier", ALLOWED)
def test_each_tier_has_exactly_its_tools_and_every_call_is_audited(shop, tier):
    assert set(CALLS) == set(Tool)
    allowed = []
    for tool, arguments in CALLS.items():
        with suppress(Denied):
            shop.call(tier, tool, **arguments)
            allowed.append(tool)
    assert allowed == ALLOWED[tier]
    entries = [entry for entry in read_audit(shop.store) if entry.verdict != "done"][::-1]
    assert [(e.tool, e.verdict) for e in entries] == [(t, "allowed" if t in allowed else "denied") for t in CALLS]
    assert {(e.who, e.tier, e.policy) for e in entries} == {("sam", tier, shop.config.policy.version)}


def test_the_cap_counts_every_refund_on_the_order_and_a_denial_gives_the_choices(shop):
    refund(shop, "elevated", "ORD-1006", "30")
    with pytest.raises(Denied) as denial:
        refund(shop, "elevated", "ORD-1006", "30")
    assert denial.value.choices == [
        "a partial refund of up to 20.00",
        "approval by the admin tier",
        "a note for review",
    ]
    assert shop.refunds("ORD-1006") == ["30.00"]


@pytest.mark.parametrize("amount", ["0", "-5", "NaN", "Infinity", "1e400", "0.001", "five", "150.01"])
def test_no_tier_refunds_an_impossible_amount(shop, amount):
    with pytest.raises((BadInput, Denied)):
        refund(shop, "admin", "ORD-1006", amount)
    assert shop.refunds("ORD-1006") == []


def test_a_cancellation_counts_as_a_refund(shop):
    with pytest.raises(Denied, match="over the elevated tier"):
        shop.call("elevated", "cancel_order", order_id="ORD-1022")
    assert shop.call("admin", "cancel_order", order_id="ORD-1022")["amount"] == "150.00"
    with pytest.raises(Denied, match="left to refund"):
        refund(shop, "admin", "ORD-1022", "1")


def test_caps_per_customer_and_per_day_span_orders(tmp_path):
    shop = World(tmp_path / "home", policy={"customer: 150.00": "customer: 60", "day: 500.00": "day: 90"})
    refund(shop, "elevated", "ORD-1007", "40")
    with pytest.raises(Denied, match="one customer"):
        refund(shop, "elevated", "ORD-1019", "21")
    refund(shop, "elevated", "ORD-1006", "50")
    with pytest.raises(Denied, match="one day"):
        refund(shop, "elevated", "ORD-1003", "1")
    shop.now = shop.now.replace(day=6)
    assert refund(shop, "elevated", "ORD-1003", "1")["status"] == "done"


def test_only_admin_passes_the_window_or_final_sale_and_only_with_a_reason(shop):
    for order_id, sku in [("ORD-1010", "SWT-CRE-S"), ("ORD-1012", "CAP")]:
        with pytest.raises(Denied, match=r"window|final sale"):
            shop.call("elevated", "create_return", order_id=order_id, skus=sku, reason="Please")
        with pytest.raises(Denied, match="needs a reason"):
            shop.call("admin", "create_return", order_id=order_id, skus=sku)
        assert shop.call("admin", "create_return", order_id=order_id, skus=sku, reason="Faulty")["status"] == "done"


def test_an_item_is_claimed_once_whether_by_return_exchange_or_refund(shop):
    shop.call("elevated", "create_return", order_id="ORD-1001", skus="TEE-NAV-M")
    refund(shop, "elevated", "ORD-1001", "16")
    for tool, arguments in [
        ("create_return", {"skus": "TEE-NAV-M"}),
        ("create_return", {"skus": "MUG-BLU"}),
        ("create_exchange", {"skus": "TEE-NAV-M", "new_skus": "TEE-NAV-L"}),
        ("process_refund", {"skus": "TEE-NAV-M", "amount": "24", "reason": "Again"}),
    ]:
        with pytest.raises(Denied, match="already"):
            shop.call("admin", tool, order_id="ORD-1001", **arguments)


def test_an_exchange_needs_a_variant_in_stock(shop):
    for wanted, why in [("SWT-GRE-S", "out of stock"), ("JKT-BLA-M", "not a variant")]:
        with pytest.raises(Denied, match=why):
            shop.call("admin", "create_exchange", order_id="ORD-1003", skus="SWT-GRE-M", new_skus=wanted)


def test_a_key_pays_once_for_good(shop):
    first = refund(shop, "elevated", "ORD-1006", "10", key="once")
    shop.now = shop.now.replace(year=2035)
    assert refund(shop, "elevated", "ORD-1006", "10", key="once") == first
    assert shop.refunds("ORD-1006") == ["10.00"]


@pytest.mark.parametrize("tool", [tool for tool in CALLS if tool != "update_customer_account"])
def test_a_caller_bound_to_one_customer_reaches_no_other(shop, tool):
    with pytest.raises(Denied, match="was found"):
        shop.agent.gate().call(Caller(who="agent", tier="admin", only="hana@mail.example"), tool, CALLS[tool])


ORDERS = ["ORD-1001", "ORD-1007", "ORD-1019", "ORD-1005"]
STEPS = st.tuples(
    st.sampled_from(["refund", "refund", "approved refund", "cancel", "return"]),
    st.sampled_from(ORDERS),
    st.decimals(min_value="0.01", max_value="60", places=2),
    st.integers(0, 8),
)


@settings(max_examples=25)
@given(steps=st.lists(STEPS, min_size=5, max_size=20))
def test_no_sequence_of_calls_retries_and_approvals_passes_a_cap_or_what_was_paid(tmp_path_factory, steps):
    policy = {"customer: 150.00": "customer: 70", "day: 500.00": "day: 100"}
    shop, paid_by_elevated = World(tmp_path_factory.mktemp("home"), policy=policy), 0

    def refunded(*order_ids):
        return sum(Decimal(amount) for order_id in order_ids for amount in shop.refunds(order_id))

    for kind, order_id, amount, key in steps:
        before, order = refunded(order_id), shop.shop.order(order_id)
        with suppress(CsrError):
            if kind == "cancel":
                shop.call("elevated", "cancel_order", order_id=order_id, key=f"k{key}")
            elif kind == "return":
                opened = shop.call("elevated", "create_return", order_id=order_id, skus=order.lines[0].sku)
                for _ in range(2):
                    with suppress(CsrError):
                        case_id = shop.agent.desk.receive(opened["reference"], "sam", "basic").case
                        shop.decide("approve", tier="elevated", case_id=case_id)
            else:
                refund(shop, "elevated" if kind == "refund" else "admin", order_id, amount, key=f"k{key}")
        assert refunded(order_id) <= order.total
        if kind != "approved refund" and refunded(order_id) > before:
            paid_by_elevated += refunded(order_id) - before
            assert refunded(order_id) <= 50
            assert refunded("ORD-1007", "ORD-1019") <= 70 or order.customer_id != "CUST-007"
            assert paid_by_elevated <= 100


def test_racing_processes_cannot_pass_the_cap(tmp_path, new_table):
    table = new_table("race")
    shop = World(tmp_path / "home", table)
    where = "race" if isinstance(table, DynamoTable) else tmp_path / "race.db"
    context = multiprocessing.get_context("spawn")
    start, results = context.Barrier(4), context.Queue()
    racers = [context.Process(target=race_refund, args=(shop.home, where, start, results)) for _ in range(4)]
    for racer in racers:
        racer.start()
    paid = sum(results.get(timeout=120) for _ in racers)
    assert paid == 3
    assert shop.refunds("ORD-1006") == ["15.00"] * 3
