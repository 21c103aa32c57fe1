import json

import pytest

from csr_agent.cases.corrections import corrections
from csr_agent.cases.files import change_case
from csr_core.errors import CsrError
from email_categorizer.client import Categorizer
from tests.standins.world import BIG_REFUND, COMPLAINT, REFUND, RETURN


def last_reply(world):
    return world.turn(world.case().turns[-1]).reply.text


def test_the_customer_gets_the_edited_draft_and_the_sentence_that_was_shown_under_it(world, open_case):
    screen = open_case(REFUND)
    done = screen.press("Approve", text="So sorry.\r\nWe pack them better now.")
    assert f"So sorry.\nWe pack them better now.\n\n{screen.texts('.added')[0]}" in last_reply(world)
    assert world.refunds("ORD-1004") == ["32.00"]
    assert "Approved by sam" in done.texts("[role=status]")[0]


def test_two_people_deciding_at_once_get_one_action_and_a_clear_message(world, staff):
    path = f"/cases/{world.receive(*REFUND).case}"
    first, second = staff(who="sam").open(path), staff(who="kim").open(path)
    first.press("Approve")
    late = second.press("Reject")
    assert late.status == 409
    assert "nothing was done" in late.texts("[role=alert]")[0]
    assert "Approved by sam" in late.text
    assert (world.refunds("ORD-1004"), world.case().revision) == (["32.00"], 2)


def test_a_refused_reply_keeps_what_was_typed(world, open_case):
    screen = open_case(COMPLAINT)
    world.decide("take_over")
    assert screen.press("Send reply", text="A long, kind letter").texts("details[open] textarea") == [
        "A long, kind letter"
    ]


def test_every_form_on_a_case_names_its_revision_and_is_refused_without_it(world, open_case):
    screen = open_case(RETURN)
    assert {form.select_one("[name=seen]")["value"] for form in screen.html.select("main form")} == {"1"}
    for button in ("Mark received", "Correct", "Take over"):
        assert [screen.press(button, seen=seen).status for seen in (None, "0")] == [400, 409]
    assert world.case().revision == 1


def test_a_denial_offers_the_partial_refund_that_the_tier_may_make(world, open_case):
    denied = open_case(BIG_REFUND, tier="elevated").press("Approve", text="Our apologies.")
    assert (denied.status, world.refunds("ORD-1006")) == (403, [])
    assert "Leave it for the admin tier" in denied.texts("[role=alert]")[0]
    denied.press("Refund $50.00 instead")
    assert world.refunds("ORD-1006") == ["50.00"]
    assert "Our apologies." in last_reply(world)


def test_a_form_cannot_raise_its_senders_tier(world, open_case):
    screen = open_case(REFUND, tier="basic")
    assert screen.press("Approve", tier="admin", who="the owner").status == 403
    assert screen.press("Reject").texts("[role=alert]") == ["The basic tier may not use send_customer_email."]
    assert world.refunds("ORD-1004") == []


def test_a_denial_by_the_gate_after_the_decision_was_stored_is_shown(world, open_case):
    after = open_case(REFUND).press("Approve", amount="500")
    assert "Denied: Only $37.00 of what was paid is left" in after.text
    assert (world.refunds("ORD-1004"), "Approve and send" in after.text) == ([], True)


def test_a_wrong_amount_is_refused_and_never_becomes_the_full_one(world, open_case):
    screen = open_case(REFUND)
    assert {screen.press("Approve", amount=typed).status for typed in ("", "ten", "0", "-5", "NaN", "1.005")} == {400}
    assert world.refunds("ORD-1004") == []


def test_a_stale_proposal_is_renewed_before_it_can_be_approved(world, staff):
    first = world.receive(*REFUND)
    world.receive(REFUND[0], "Re: Refund", "One more thing: the box was crushed too.", after=first.id)
    screen = staff().open(f"/cases/{first.case}")
    assert "the customer has written again" in screen.text
    assert "Approve and send" not in screen.text
    screen.press("Renew").press("Approve")
    assert world.refunds("ORD-1004") == ["32.00"]


def test_a_stored_decision_shows_as_such_and_offers_no_second_one(world, open_case):
    woken = []
    stored = open_case(REFUND, wake=woken.append).press("Approve")
    assert "Decision stored: approve" in stored.texts("[data-refresh]")[0]
    assert (stored.html.select(".decision form"), world.refunds("ORD-1004")) == ([], [])
    world.agent.work(*woken)
    assert "Approved by sam" in stored.follow("Refresh").text


def test_replying_takes_the_thread_until_it_is_handed_back(world, open_case):
    replied = open_case(COMPLAINT).press("Send reply", text="A new tote is on its way.")
    assert ("A new tote is on its way." in last_reply(world), world.case().keeper) == (True, "staff")
    replied.press("Hand back")
    assert world.case().keeper == "agent"


def test_a_failed_case_can_be_retried(world, staff):
    def broken(_request):
        raise CsrError("The model is missing")

    world.restart(categorizer=Categorizer(broken))
    case_id = world.receive(*REFUND).case
    world.restart()
    screen = staff().open(f"/cases/{case_id}")
    assert "The model is missing" in screen.text
    assert "Approve and send" in screen.press("Retry").text


def test_correcting_a_category_saves_a_training_example(world, open_case):
    screen = open_case(COMPLAINT)
    assert screen.press("Correct", category="nonsense").status == 400
    assert "saved as a training example" in screen.press("Correct", category="help with return").text
    [example] = map(json.loads, corrections(world.blobs))
    assert (example["body"], example["category"]) == (COMPLAINT[2], "help with return")


@pytest.mark.parametrize("way", ["case", "list", "label"])
def test_a_received_return_proposes_its_refund_once(world, staff, way):
    turn, sam = world.receive(*RETURN), staff()
    reference, returns = turn.plan.actions[0].reference, sam.open("/returns")
    if way == "label":
        proposed = returns.press("Receive", reference=f" {reference.lower()} ")
    else:
        proposed = (returns if way == "list" else sam.open(f"/cases/{turn.case}")).press("Mark received")
    proposed.press("Approve")
    assert world.refunds("ORD-1003") == ["85.00"]
    assert "Nothing on its way" in sam.open("/returns").text
    assert returns.press("Receive", reference=reference).status == 409


def test_an_unknown_label_is_named(staff):
    screen = staff().open("/returns").press("Receive", reference="RET-1")
    assert (screen.status, screen.texts("[role=alert]")) == (404, ["There is no return RET-1."])


@pytest.mark.parametrize(("link", "shown"), [("https://shop.example/orders/4", True), ("javascript:go()", False)])
def test_an_order_links_to_the_shop_only_over_https(world, staff, link, shown):
    case_id = world.receive(*REFUND).case
    change_case(world.store, case_id, lambda case: setattr(case.orders[0], "link", link))
    assert bool(staff().open(f"/cases/{case_id}").html.find("a", href=link)) == shown


def test_a_long_conversation_is_paged(world, staff):
    case_id = world.receive(*COMPLAINT).case
    for _ in range(30):
        world.decide("take_over")
    screen = staff().open(f"/cases/{case_id}")
    assert screen.texts(".conversation .message") == []
    assert COMPLAINT[2] in screen.follow("Earlier messages").texts(".conversation .message")[0]
