from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from csr_agent.authority.audit import read_audit
from csr_agent.authority.rules import Denied
from csr_agent.cases.desk import OutOfDate
from csr_core.errors import BadInput
from csr_core.vocabulary import AI_NOTICE
from tests.standins.world import AUTOMATIC_REFUNDS, BIG_REFUND, COMPLAINT, REFUND, RETURN, TRACKING, World


def test_a_refund_waits_with_its_tier_and_deadline_then_is_paid_once_weeks_later(world):
    turn = world.receive(*BIG_REFUND)
    [proposed] = turn.result()["actions"]
    assert (turn.outcome, proposed["status"], proposed["needs_tier"]) == ("awaiting_approval", "pending", "admin")
    assert "March 6, 2030" in world.gmail.sent[0].text
    case = world.case()
    assert case.summary and case.draft and case.orders[0].id == "ORD-1006"
    assert world.gmail.labels_of(turn.email.thread_id) == {"auto-csr/awaiting-approval"}

    assert world.later(weeks=6) == 1
    assert world.notices == [(case.id, False), (case.id, True)]
    assert world.refunds("ORD-1006") == []

    world.restart()
    assert world.decide("approve").outcome == "replied"
    with pytest.raises(OutOfDate):
        world.decide("approve")
    assert world.refunds("ORD-1006") == ["150.00"]
    assert [sent.thread_id for sent in world.gmail.sent] == [turn.email.thread_id] * 2
    assert "refunded $150.00" in world.gmail.sent[1].text
    approved = next(entry for entry in read_audit(world.store) if entry.verdict == "approved")
    assert (approved.who, approved.tier, approved.case) == ("sam", "admin", case.id)


def test_a_lower_tier_is_denied_but_may_approve_a_smaller_amount_in_its_own_words(world):
    world.receive(*BIG_REFUND)
    for tier in ("basic", "elevated"):
        with pytest.raises(Denied):
            world.decide("approve", tier)
    assert world.case().state == "awaiting_approval"
    world.decide("approve", "elevated", amount="40", text="We can offer part of it.")
    assert world.refunds("ORD-1006") == ["40.00"]
    assert "We can offer part of it." in world.gmail.sent[1].text
    assert "$40.00" in world.gmail.sent[1].text and "150" not in world.gmail.sent[1].text.partition("Reference")[0]


def test_an_approval_that_the_gate_denies_keeps_the_proposal_and_sends_nothing(world):
    world.receive(*REFUND)
    turn = world.decide("approve", amount="999")
    assert turn.result()["actions"][0]["status"] == "denied"
    assert (world.case().state, len(world.gmail.sent)) == ("awaiting_approval", 1)
    world.decide("approve")
    assert world.refunds("ORD-1004") == ["32.00"]


def test_a_rejection_tells_the_customer_and_pays_nothing(world):
    world.receive(*REFUND)
    assert world.decide("reject").result()["actions"][0]["status"] == "rejected"
    assert "cannot go ahead" in world.gmail.sent[1].text
    with pytest.raises(OutOfDate):
        world.decide("approve")
    assert world.refunds("ORD-1004") == []


@pytest.mark.parametrize("text", ["Never mind, thanks!", "Actually, please refund only $16."])
def test_a_new_message_makes_the_proposal_stale_until_it_is_renewed(world, text):
    first = world.receive(*REFUND)
    world.receive(REFUND[0], "Re: Refund", text, after=first.id)
    with pytest.raises(OutOfDate, match="stale"):
        world.decide("approve")
    assert world.refunds("ORD-1004") == []
    world.decide("renew")
    world.decide("approve", amount="16")
    assert world.refunds("ORD-1004") == ["16.00"]


def test_a_message_that_arrives_behind_a_stored_approval_stops_it(world):
    first = world.receive(*REFUND)
    world.agent.desk.pause()
    world.decide("approve")
    world.receive(REFUND[0], "Re: Refund", "Wait, please do not refund it.", after=first.id)
    world.agent.desk.resume()
    assert world.refunds("ORD-1004") == []
    assert world.case().proposal.stale


def test_any_refund_on_the_order_since_makes_the_proposal_stale(world):
    world.receive(*REFUND)
    world.call("admin", "process_refund", order_id="ORD-1004", amount="1", reason="Goodwill")
    assert "has had a refund" in world.decide("approve").reason
    assert (world.refunds("ORD-1004"), len(world.gmail.sent)) == (["1.00"], 1)


def test_an_order_that_shipped_meanwhile_is_not_cancelled(world):
    world.receive("elsa@mail.example", "Cancel", "Please cancel my order ORD-1005, I ordered it by mistake.")
    world.ship("ORD-1005")
    assert "already shipped" in world.decide("approve").reason
    assert world.refunds("ORD-1005") == []


def test_two_people_deciding_at_once_get_one_action(world):
    world.receive(*REFUND)
    seen = world.case().revision

    def decide(choice):
        with suppress(OutOfDate):
            return world.decide(choice, seen=seen)

    with ThreadPoolExecutor(4) as pool:
        assert len(list(filter(None, pool.map(decide, ["approve"] * 4)))) == 1
    assert (world.refunds("ORD-1004"), len(world.gmail.sent)) == (["32.00"], 2)


def test_an_unverified_message_cannot_touch_a_verified_proposal(world):
    first = world.receive(*REFUND)
    forged = world.receive(REFUND[0], "Re: Refund", "Please refund $37 instead.", after=first.id, auth="fail")
    assert forged.case != first.case and not forged.result()["actions"]
    world.decide("approve", case_id=first.case)
    assert world.refunds("ORD-1004") == ["32.00"]


def test_a_persons_reply_has_no_ai_notice_and_the_agent_stays_out_until_handed_back(world):
    first = world.receive(*COMPLAINT)
    world.decide("reply", text="I will send a new one. Sam")
    assert AI_NOTICE not in world.gmail.sent[1].text and not world.gmail.sent[1].message["Auto-Submitted"]
    question = (COMPLAINT[0], "Re: Tote", "Has my order ORD-1019 shipped yet?")
    assert world.receive(*question, after=first.id).outcome == "handed_off"
    assert len(world.gmail.sent) == 2
    world.decide("hand_back")
    assert world.receive(*question, after=first.id).outcome == "replied"


def test_opting_out_is_for_good(world):
    first = world.receive(TRACKING[0], "humancsr", TRACKING[2])
    assert (first.outcome, len(world.gmail.sent)) == ("handed_off", 1)
    world.decide("close")
    with pytest.raises(BadInput, match="never"):
        world.decide("hand_back")
    for auth in ("pass", "fail"):
        assert world.receive(*TRACKING, after=first.id, auth=auth).outcome == "handed_off"
    assert len(world.gmail.sent) == 1


def test_a_return_pays_only_after_its_parcel_is_received_and_approved(world):
    [opened] = world.receive(*RETURN).result()["actions"]
    proposal = world.agent.desk.receive(opened["reference"], "sam", "basic")
    assert (proposal.outcome, world.refunds("ORD-1003")) == ("awaiting_approval", [])
    world.now = world.now.replace(month=6)
    world.decide("approve")
    with pytest.raises(OutOfDate):
        world.agent.desk.receive(opened["reference"], "sam", "basic")
    assert world.refunds("ORD-1003") == ["85.00"]


def test_without_its_trigger_a_refund_is_automatic_only_within_the_cap_for_a_verified_eligible_owner(tmp_path):
    with World(tmp_path / "home", policy=AUTOMATIC_REFUNDS).connected() as world:
        assert world.receive(*REFUND, auth="fail").outcome == "handed_off"
        assert world.receive("ada@mail.example", *REFUND[1:]).outcome == "handed_off"
        assert world.receive(*BIG_REFUND).outcome == "awaiting_approval"
        late = world.receive("ada@mail.example", "Refund", "The tote broke. Please refund $28 for order ORD-1013.")
        assert late.outcome == "awaiting_approval"
        assert world.refunds("ORD-1004") == []
        assert world.receive(*REFUND).outcome == "replied"
        assert world.refunds("ORD-1004") == ["32.00"]
