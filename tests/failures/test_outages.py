from datetime import timedelta

import pytest

from csr_agent.shop.mock import MockShop
from csr_core.errors import Unavailable
from csr_core.secrets import GMAIL_TOKEN
from email_categorizer.client import Categorizer
from tests.failures.test_crashes import Killed
from tests.standins.gmail import FAULTS, mail
from tests.standins.world import QUESTION, REFUND, TRACKING, World


def failing(error):
    def invoke(_):
        raise error

    return Categorizer(invoke)


class SlowToAnswer(MockShop):
    def refund(self, *arguments):
        super().refund(*arguments)
        raise Unavailable("Timed out")


class Down(MockShop):
    def customer(self, _):
        raise Unavailable("The shop is down")


@pytest.mark.parametrize("fault", [*FAULTS, 403, 429])
@pytest.mark.parametrize("method", ["threads.get", "drafts.create", "drafts.send"])
def test_a_gmail_call_that_fails_before_or_after_its_effect_still_gives_one_reply(world, method, fault):
    world.gmail.fail(method, fault)
    world.receive(*TRACKING)
    world.later(minutes=5)
    assert (len(world.gmail.sent), world.gmail.drafts, world.case().status) == (1, {}, "answered")


def test_a_draft_that_vanished_unsent_is_left_to_a_person(world):
    world.gmail.fail("drafts.send")
    world.receive(*TRACKING)
    world.agent.services.gmail.delete_draft(next(iter(world.gmail.drafts)))
    world.later(minutes=5)
    assert (world.gmail.sent, world.case().cause) == ([], "unsure_if_sent")


def test_the_daily_send_limit_is_waited_out_however_long(world):
    world.gmail.daily_limit = 1
    world.receive(*QUESTION)
    turn = world.receive(*TRACKING)
    for _ in range(11):
        assert world.turn(turn.id).outcome == "deferred"
        world.later(hours=2)
    world.later(hours=3)
    assert (world.turn(turn.id).outcome, len(world.gmail.sent)) == ("replied", 2)


def test_a_revoked_token_defers_mail_until_it_is_replaced(world):
    email_id = world.deliver(*TRACKING)
    polled = world.poll()
    world.gmail.revoke()
    world.handle(polled)
    assert world.turn(email_id).outcome == "deferred"
    world.secrets.put(GMAIL_TOKEN, world.gmail.reconnect())
    world.later(hours=1)
    assert len(world.gmail.sent) == 1


def test_an_approved_refund_that_times_out_after_it_was_paid_is_paid_once(world):
    world.receive(*REFUND)
    world.restart(shop=SlowToAnswer(world.store, world.clock))
    assert world.decide("approve").outcome == "deferred"
    world.restart()
    world.later(minutes=5)
    assert (world.refunds("ORD-1004"), len(world.gmail.sent)) == (["32.00"], 2)


@pytest.mark.parametrize("finisher", ["staff", "sweep"])
def test_a_staff_refund_that_timed_out_is_finished_not_repeated(world, finisher):
    refund = {"order_id": "ORD-1006", "amount": "10", "reason": "Late"}
    world.restart(shop=SlowToAnswer(world.store, world.clock))
    with pytest.raises(Unavailable):
        world.call("elevated", "process_refund", **refund)
    world.restart()
    world.call("elevated", "process_refund", **refund) if finisher == "staff" else world.later(minutes=11)
    ledger = world.agent.gate().standing(world.shop.order("ORD-1006")).ledger
    assert [bool(entry.reference) for entry in ledger.entries.values()] == [True]
    assert world.refunds("ORD-1006") == ["10.00"]


def test_a_shop_outage_is_never_told_to_the_customer_as_no_such_order(world):
    world.restart(shop=Down(world.store, world.clock))
    assert (world.receive(*TRACKING).outcome, world.gmail.sent) == ("deferred", [])


@pytest.mark.parametrize("error", [Unavailable("The endpoint is down"), KeyError("ben@mail.example")])
def test_what_cannot_succeed_ends_failed_and_visible_and_can_be_retried(world, error, caplog):
    world.restart(categorizer=failing(error))
    world.receive(*TRACKING)
    for _ in range(9):
        world.later(minutes=31)
    case = world.case()
    assert (case.status, world.notices[0]) == ("failed", (case.id, False))
    assert "ben@" not in caplog.text + case.hold_reason
    world.restart()
    assert world.agent.desk.retry(case.id).outcome == "replied"


def test_a_message_that_kills_every_worker_runs_out_of_attempts(world):
    world.restart(categorizer=failing(Killed()))
    with pytest.raises(Killed):
        world.receive(*TRACKING)
    for _ in range(7):
        with pytest.raises(Killed):
            world.later(minutes=7)
    world.later(minutes=7)
    assert world.case().status == "failed"
    world.decide("close")
    assert world.case().status == "closed"


def test_duplicate_events_change_nothing(world):
    turn = world.receive(*REFUND)
    world.handle([turn.id, turn.id])
    assert (len(world.gmail.sent), world.case().revision) == (1, 1)


def drain(world, emails):
    """Returns the replies a minute, on a clock that charges Gmail's quota."""
    start = world.now
    for number in range(emails):
        world.gmail.deliver(mail(f"buyer{number}@mail.example", *QUESTION[1:]))
    while len(world.gmail.sent) < emails and world.now - start < timedelta(hours=2):
        world.later(minutes=1)
    return len(world.gmail.sent) / ((world.now - start) / timedelta(minutes=1))


@pytest.mark.slow
def test_a_burst_of_500_drains_at_the_pace_of_gmails_quota(tmp_path):
    with World(tmp_path / "home").connected(quota=6000) as world:
        rate = drain(world, 500)
        print(f"{rate:.1f} replies a minute")
        assert len({sent.to for sent in world.gmail.sent}) == len(world.gmail.sent) == 500
        assert rate >= 24
