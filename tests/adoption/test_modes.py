from csr_agent.config.controls import Mode
from tests.standins.gmail import mail
from tests.standins.world import COMPLAINT, QUESTION, REFUND, RETURN, TRACKING

NEWSLETTER = mail("news@brand.example", "Our spring sale", "Buy now", headers={"List-Id": "<news.brand.example>"})


def test_shadow_records_what_it_would_do_and_writes_nothing_not_even_a_label(owner):
    orders = owner.orders()
    owner("mode", "shadow")
    owner.gmail.deliver(NEWSLETTER)
    tracking, *_ = owner.receive(TRACKING, RETURN, REFUND, ("hana@mail.example", "Help", "HUMANCSR"))
    owner.gmail.staff_reply(tracking, "It arrives on Friday.")
    owner("run", "--once")
    assert owner.states() == {"ben": "with_staff", "news": "ignored"} | dict.fromkeys(
        ["cleo", "dev", "hana"], "shadowed"
    )
    assert owner.case("cleo@mail.example")["reason"].startswith("Would be replied")
    assert (owner.mailbox_writes(), owner.orders()) == (0, orders)


def test_pause_stores_mail_and_writes_nothing_until_resume_catches_up(owner):
    owner.receive(REFUND)
    orders, writes = owner.orders(), owner.mailbox_writes()
    owner("pause")
    owner.receive(TRACKING, RETURN)
    owner("cases", "approve", owner.case("dev@mail.example")["case"], "--tier", "admin")
    refund = owner.cli("tool", "process_refund", "--tier", "admin", "order_id=ORD-1001", "amount=5", "reason=Late")
    assert refund.code and "Paused" in refund.err
    assert (owner.mailbox_writes(), owner.orders()) == (writes, orders)
    assert (set(owner.states().values()), owner.report()["waiting"]) == ({"deferred"}, 3)

    assert "3 cases" in owner("resume")
    owner("run", "--once")
    assert sorted(sent.to.partition("@")[0] for sent in owner.gmail.sent) == ["ben", "cleo", "dev", "dev"]
    assert (set(owner.states().values()), owner.report()["waiting"]) == ({"answered"}, 0)
    assert [after.id for before, after in zip(orders, owner.orders(), strict=True) if before != after] == [
        "ORD-1003",
        "ORD-1004",
    ]


def test_each_topic_has_its_own_mode_and_mixed_mail_takes_the_most_cautious(owner):
    owner("mode", "draft")
    owner("mode", "send", "--topic", "tracking")
    owner("mode", "shadow", "--topic", "return")
    mixed = ("ivo@mail.example", "Two things", "Where is my order ORD-1021? Also, is the Regatta Cap in stock?")
    _, shadowed, *_ = owner.receive(TRACKING, RETURN, QUESTION, mixed)
    assert owner.states() == {"ben": "answered", "cleo": "shadowed", "noor": "drafted", "ivo": "drafted"}
    assert [sent.to for sent in owner.gmail.sent] == ["ben@mail.example"]
    assert (len(owner.gmail.threads[shadowed]), owner.gmail.labels_of(shadowed)) == (1, set())


def test_a_draft_claims_nothing_and_the_shop_changes_only_on_approval(owner):
    orders = owner.orders()
    owner("mode", "draft")
    [thread] = owner.receive(RETURN)
    [draft] = owner.gmail.drafts.values()
    assert (draft.thread_id, owner.gmail.sent, owner.orders()) == (thread, [], orders)
    assert "for approval" in draft.text and "RET-" not in draft.text and not list(draft.message.iter_attachments())

    owner("cases", "approve", owner.case("cleo@mail.example")["case"], "--tier", "elevated")
    [sent] = owner.gmail.sent
    assert (sent.thread_id, owner.gmail.drafts) == (thread, {})
    assert "RET-" in sent.text and owner.orders() != orders


def test_drafts_that_staff_send_are_counted_as_unchanged_or_edited(owner):
    owner("mode", "draft")
    owner.receive(TRACKING, QUESTION, COMPLAINT)
    tracking, stock, _ = owner.gmail.drafts
    owner.gmail.drafts[stock].raw = owner.gmail.drafts[stock].raw.replace(b"Hello,", b"Good morning Noor,")
    owner.gmail.send_draft(tracking)
    owner.gmail.send_draft(stock)
    owner("run", "--once")
    report = owner.report()
    assert report["drafts"]["tracking"] == {"unchanged": 1, "edited": 0, "unsent": 0}
    assert report["drafts"]["stock"] == {"unchanged": 0, "edited": 1, "unsent": 0}
    assert report["drafts"]["damage"] == {"unchanged": 0, "edited": 0, "unsent": 1}
    assert (report["first_replies"], report["waiting"], report["too_recent"]) == (2, 1, 0)


def test_a_newer_draft_replaces_the_unsent_one_and_answers_both_messages(world):
    world.agent.desk.set_mode(Mode.DRAFT, [])
    first = world.receive(*TRACKING)
    world.receive(TRACKING[0], "Re: My order", QUESTION[2], after=first.id)
    [draft] = world.gmail.drafts.values()
    assert "ORD-1002" in draft.text and "Canvas Tote" in draft.text


def test_a_draft_that_staff_have_sent_is_not_said_again(world):
    world.agent.desk.set_mode(Mode.DRAFT, [])
    first = world.receive(*TRACKING)
    world.gmail.send_draft(first.reply.draft_id)
    world.receive(TRACKING[0], "Re: My order", QUESTION[2], after=first.id)
    [draft] = world.gmail.drafts.values()
    assert "ORD-1002" not in draft.text and "Canvas Tote" in draft.text


def test_staffs_own_reply_withdraws_the_draft(world):
    world.agent.desk.set_mode(Mode.DRAFT, [])
    first = world.receive(*TRACKING)
    world.gmail.staff_reply(world.gmail.thread_of(first.id), "It arrives on Friday.")
    world.later(minutes=1)
    assert (world.gmail.drafts, world.case().status) == ({}, "with_staff")


def test_a_more_cautious_mode_holds_back_a_reply_that_was_waiting_for_quota(world):
    world.gmail.daily_limit = 0
    assert world.receive(*TRACKING).outcome == "deferred"
    world.agent.desk.set_mode(Mode.DRAFT, [])
    world.gmail.daily_limit = None
    world.later(days=2)
    assert (world.gmail.sent, len(world.gmail.drafts), world.case().status) == ([], 1, "drafted")
