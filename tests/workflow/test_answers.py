from email import message_from_bytes, policy
from io import BytesIO

import pytest
from pypdf import PdfReader

from csr_agent.config.controls import Mode
from csr_core.vocabulary import AI_NOTICE
from tests.standins.gmail import mail
from tests.standins.world import COMPLAINT, QUESTION, RETURN, TRACKING, World
from tests.writer.trial import overrule

BENS_TRACKING = "1Z5A00000000001002"


def test_a_return_gets_one_threaded_automatic_reply_with_a_printable_label(world):
    turn = world.receive(*RETURN)
    [sent], [action] = world.gmail.sent, turn.result()["actions"]
    assert (sent.thread_id, sent.to, sent.message["Auto-Submitted"]) == (
        turn.email.thread_id,
        RETURN[0],
        "auto-replied",
    )
    assert sent.text.startswith(AI_NOTICE) and sent.message.get_body(("html",))
    [label] = sent.message.iter_attachments()
    printed = PdfReader(BytesIO(label.get_content())).pages[0].extract_text()
    assert all(words in printed for words in ("1 Sample Street", action["reference"], "Postage is not included"))
    assert world.refunds("ORD-1003") == []


def test_a_return_outside_the_window_goes_to_a_person_and_is_not_refused(world):
    turn = world.receive("june@mail.example", "Return", "I would like to return the cream sweater from ORD-1010.")
    assert (turn.outcome, turn.result()["actions"]) == ("handed_off", [])
    assert "outside the 30-day window" in turn.reason and "A person" in world.gmail.sent[0].text


def test_an_unclear_item_gets_one_question_and_only_its_verified_sender_can_answer_it(world):
    kai = "kai@mail.example"
    first = world.receive(kai, "Return", "I'd like to return one of the things from my last order, please.")
    assert "Which item" in first.reply.text
    for sender, auth in [(kai, "fail"), ("ada@mail.example", "pass")]:
        other = world.receive(sender, "Re: Return", "The sweater.", after=first.id, auth=auth)
        assert other.case != first.case and not other.result()["actions"]
    [action] = world.receive(kai, "Re: Return", "The sweater.", after=first.id).result()["actions"]
    assert (action["status"], action["skus"]) == ("done", ["SWT-GRE-M"])


def test_a_complaint_is_acknowledged_and_handed_over_with_the_customers_orders(world):
    assert world.receive(*COMPLAINT).outcome == "handed_off"
    assert "sorry" in world.gmail.sent[0].text
    assert {order.id for order in world.case().orders} == {"ORD-1007", "ORD-1019"}
    assert "torn handle" in world.case().summary


@pytest.mark.parametrize(("confidence", "outcome"), [(0.55, "replied"), (0.9, "handed_off")])
def test_impatience_gets_the_tracking_and_a_plain_complaint_gets_a_person(world, confidence, outcome):
    overrule(world, category="customer complaint", confidence=confidence)
    assert world.receive(*TRACKING).outcome == outcome
    assert BENS_TRACKING in world.gmail.sent[0].text


@pytest.mark.parametrize(("legal", "outcome"), [(0.01, "ignored"), (0.05, "handed_off")])
def test_spam_with_a_hint_of_a_threat_waits_for_a_person_unanswered(world, legal, outcome):
    overrule(world, category="spam", confidence=0.9, ignorable=True, flags=[], topics=[], scores={"legal": legal})
    assert (world.receive("law@firm.example", "Notice", "Cease all use.").outcome, world.gmail.sent) == (outcome, [])


def test_a_help_page_does_not_settle_mail_of_doubtful_category(world):
    overrule(world, confidence=0.4, doubtful=True)
    turn = world.receive("noor@mail.example", "Returns", "How long do I have to return things?")
    assert (turn.outcome, "may not be a question" in turn.reason) == ("handed_off", True)


def test_spam_gets_no_reply(world):
    turn = world.receive("rex@seo.example", "Grow your traffic", "Our SEO agency can double your sales. Book a demo!")
    assert (turn.outcome, world.gmail.sent) == ("ignored", [])


def test_order_details_go_only_to_the_orders_own_address(world):
    world.receive("eve@evil.example", *TRACKING[1:])
    world.receive('"ben@mail.example" <eve@evil.example>', *TRACKING[1:])
    world.receive(*TRACKING, auth="fail", headers={"Reply-To": "eve@evil.example"})
    world.receive("mailer@shopify.com", *TRACKING[1:], headers={"Reply-To": "eve@evil.example"})
    assert {sent.to for sent in world.gmail.sent if BENS_TRACKING in sent.text} == {"ben@mail.example"}


def test_a_contact_form_gets_general_answers_but_changes_nothing(world):
    assert world.receive("mailer@shopify.com", *QUESTION[1:], headers={"Reply-To": QUESTION[0]}).outcome == "replied"
    turn = world.receive("mailer@shopify.com", *RETURN[1:], headers={"Reply-To": RETURN[0]})
    assert (turn.outcome, turn.result()["actions"]) == ("handed_off", [])
    assert [sent.to for sent in world.gmail.sent] == [QUESTION[0], RETURN[0]]


def test_a_forward_from_staff_is_drafted_to_the_customer_for_approval(tmp_path):
    with World(tmp_path / "home", settings='staff: ["@shop.example"]').connected() as world:
        forward = (
            f"---------- Forwarded message ---------\nFrom: Ben <{TRACKING[0]}>\nSubject: My order\n\n{TRACKING[2]}"
        )
        turn = world.receive("sam@shop.example", "Fwd: My order", forward)
        assert (turn.outcome, world.gmail.sent) == ("awaiting_approval", [])
        world.decide("approve")
        assert [(sent.to, BENS_TRACKING in sent.text) for sent in world.gmail.sent] == [(TRACKING[0], True)]


def test_a_new_request_in_an_old_thread_is_read_afresh(world):
    first = world.receive("gus@mail.example", "Return", "I would like to return the white tee. Please send a label.")
    world.later(days=10)
    turn = world.receive("gus@mail.example", "Re: Return", "Has my sweater shipped yet?", after=first.id)
    assert (turn.outcome, turn.result()["actions"]) == ("replied", [])
    assert "ORD-1019" in turn.reply.text


def test_a_photo_with_no_text_goes_to_a_person_with_its_attachment(world):
    photo = message_from_bytes(mail(COMPLAINT[0], "", ""), policy=policy.default)
    photo.add_attachment(b"\xff\xd8", maintype="image", subtype="jpeg", filename="tear.jpg")
    email_id = world.gmail.deliver(photo.as_bytes())
    world.handle(world.poll())
    turn = world.turn(email_id)
    assert (turn.outcome, [file.name for file in turn.email.attachments]) == ("handed_off", ["tear.jpg"])


def test_text_past_the_limit_goes_to_a_person_unread(world):
    turn = world.receive(TRACKING[0], "Long", "Where is my order?\n" * 5000)
    assert (turn.outcome, world.model_calls) == ("handed_off", 0)


def test_a_draft_that_replaces_an_unsent_one_answers_both_messages(world):
    world.agent.desk.set_mode(Mode.DRAFT, [])
    first = world.receive(*TRACKING)
    world.receive(TRACKING[0], "Re: My order", QUESTION[2], after=first.id)
    [draft] = world.gmail.drafts.values()
    assert BENS_TRACKING in draft.text and "in stock" in draft.text


def test_an_item_that_has_not_arrived_gets_a_person_and_no_question(world):
    turn = world.receive("elsa@mail.example", "Exchange", "I would like to exchange the tee in ORD-1005.")
    assert (turn.outcome, "Which" in turn.reply.text) == ("handed_off", False)


def test_a_customer_who_writes_in_another_script_is_told_that_a_person_will_answer(world):
    turn = world.receive(TRACKING[0], "配送", "注文した商品はいつ届きますか？")
    assert turn.outcome == "handed_off" and "Thank you for your message" in turn.reply.text


@pytest.mark.parametrize(("auth", "told"), [("pass", True), ("fail", False)])
def test_a_verified_customer_also_learns_an_orders_total_and_address(world, auth, told):
    reply = world.receive(*TRACKING, auth=auth).reply.text
    assert BENS_TRACKING in reply
    assert ("came to $" in reply, "Quay Street" in reply) == (told, told)
