import pytest

from csr_agent.config.controls import Mode
from tests.standins.world import QUESTION, RETURN, TRACKING, World


@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        (TRACKING[0], {"Auto-Submitted": "auto-replied"}),
        (TRACKING[0], {"List-Id": "<news.example>", "Precedence": "list"}),
        ("MAILER-DAEMON@mail.example", {}),
        ("support@shop.example", {}),
    ],
)
def test_machine_mail_costs_no_model_call_and_gets_no_reply(world, sender, headers):
    turn = world.receive(sender, *TRACKING[1:], headers=headers)
    assert (turn.machine, turn.outcome, world.model_calls, world.gmail.sent) == (True, "ignored", 0, [])


def test_a_responder_that_changes_its_address_is_stopped_by_the_threads_cap(world):
    first = world.receive(*QUESTION)
    turns = [world.receive(f"bot{number}@loop.example", *QUESTION[1:], after=first.id) for number in range(8)]
    assert len(world.gmail.sent) == 6
    assert (turns[-1].outcome, "cap" in turns[-1].reason) == ("handed_off", True)


@pytest.mark.parametrize(
    ("cap", "sender"), [("per_sender: 10", "bot@loop.example"), ("per_day: 1800", "{}@loop.example")]
)
def test_new_threads_are_capped_per_sender_and_per_day(tmp_path, cap, sender):
    with World(tmp_path / "home", policy={cap: f"{cap.split()[0]} 2"}).connected() as world:
        outcomes = [world.receive(sender.format(number), *QUESTION[1:]).outcome for number in range(3)]
        assert outcomes == ["replied", "replied", "handed_off"]
        world.later(days=1)
        assert world.receive(sender.format(3), *QUESTION[1:]).outcome == "replied"


def test_a_bounce_of_our_reply_reopens_the_case(world):
    first = world.receive(*TRACKING)
    world.receive("mailer-daemon@googlemail.com", "Delivery Status Notification", "Not found", after=first.id)
    case = world.case(TRACKING[0])
    assert (case.state, case.reason, len(world.gmail.sent)) == ("handed_off", "Our reply bounced", 1)


def test_our_own_reply_is_not_taken_for_staff_but_theirs_keeps_the_agent_out(world):
    first = world.receive(*TRACKING)
    assert world.receive(*TRACKING, after=first.id).outcome == "replied"
    world.gmail.staff_reply(first.email.thread_id, "I am on it.")
    world.later(minutes=1)
    assert world.case().state == "with_staff"
    assert world.receive(*TRACKING, after=first.id).outcome == "handed_off"
    assert len(world.gmail.sent) == 2


def test_a_staff_reply_that_has_not_been_polled_stops_both_the_action_and_the_reply(world):
    email_id = world.deliver(*RETURN)
    polled = world.poll()
    world.gmail.staff_reply(world.gmail.thread_of(email_id), "I will sort this out.")
    world.handle(polled)
    assert (world.gmail.sent, world.gmail.drafts) == ([], {})
    assert not world.turn(email_id).plan.having("done")


@pytest.mark.parametrize("arrival", ["together", "reversed", "one at a time", "not yet polled"])
def test_three_quick_messages_get_one_answer(world, arrival):
    ids = [world.deliver(*TRACKING)]
    polled = world.poll()
    ids += [world.deliver(TRACKING[0], "Re: My order", text, after=ids[0]) for text in ("Any news?", "Tracking please")]
    if arrival == "not yet polled":
        world.handle(polled)
    world.poll()
    for batch in {"reversed": [ids[::-1]], "one at a time": [[one] for one in ids]}.get(arrival, [ids]):
        world.handle(batch)
    assert [world.turn(email_id).outcome for email_id in ids] == ["merged", "merged", "replied"]
    assert len(world.gmail.sent) == 1


def test_a_newer_message_that_never_comes_only_delays_the_answer(world):
    first = world.deliver(*TRACKING)
    polled = world.poll()
    second = world.deliver(*TRACKING, after=first)
    world.handle(polled)
    world.gmail.relabel(second, add=["TRASH"])
    world.later(minutes=4)
    assert (world.turn(first).outcome, len(world.gmail.sent)) == ("replied", 1)


def test_withdrawing_a_draft_never_deletes_it_once_staff_have_sent_it(world):
    world.agent.desk.set_mode(Mode.DRAFT, [])
    draft_id = world.receive(*TRACKING).reply.draft_id
    sent = world.gmail.send_draft(draft_id)
    world.agent.services.gmail.delete_draft(draft_id)
    assert sent.id in world.gmail.messages
