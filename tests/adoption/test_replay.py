import stat
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from auto_csr.replay.archive import Archive
from csr_core.email import Email
from email_poller.mime.author import KnownSenders
from tests.standins.gmail import mail
from tests.standins.world import QUESTION, REFUND, RETURN, TRACKING

NOW = datetime.now(UTC)
SHOP = "support@harborgoods.example"


def past(sender, subject, text, *, hours=1, thread=None, auth="pass", **headers):
    headers |= {"Date": format_datetime(NOW - timedelta(hours=hours))} | ({"X-GM-THRID": str(thread)} if thread else {})
    return mail(sender, subject, text, auth=auth, headers={name.replace("_", "-"): v for name, v in headers.items()})


def replay(cli, messages, *options):
    (cli.home.parent / "past.mbox").write_bytes(
        b"".join(b"From 1@xxx Mon Jan 01 00:00:00 2024\n" + m for m in messages)
    )
    [figures] = cli.json("replay", "past.mbox", "--out", "report.html", *options)
    return figures, page_of(cli)


def page_of(cli):
    return BeautifulSoup((cli.home.parent / "report.html").read_text(), "lxml")


def sides(page):
    """The customer's words, the agent's and staff's."""
    return [[side.p.text for side in article.select("section")] for article in page.select("article")]


def test_replaying_gmail_shows_both_answers_and_writes_nothing_anywhere(owner):
    for minutes, message in enumerate((QUESTION, REFUND, RETURN, TRACKING), -4):
        thread = owner.gmail.deliver(mail(*message), at=owner.gmail.clock() + timedelta(minutes=minutes))
    owner.gmail.staff_reply(thread, "It arrives on Friday.")
    orders = owner.orders()
    [figures] = owner.cli.json("replay", "--threads", 3, "--out", "report.html")
    assert (figures["conversations"], figures["settled"], figures["awaiting_approval"]) == (3, 2, 1)
    assert (figures["topics"]["return"]["settled_share"], figures["topics"]["refund"]["settled_share"]) == (1, 0)
    wrote, agent, staff = sides(page_of(owner.cli))[0]
    assert (wrote, staff) == (TRACKING[2], "It arrives on Friday.") and "ORD-1002" in agent
    assert (owner.mailbox_writes(), owner.orders(), owner.states(), owner.cli.json("audit")) == (0, orders, {}, [])
    assert not (owner.cli.home / "outbox").exists()


def test_a_takeout_in_no_order_is_paired_with_what_staff_really_sent_next(cli):
    mailbox = "help@old-name.example"
    messages = [
        past(mailbox, "Re: My order", "We have twenty.\n\n> Do you have the tote?", hours=1, thread=7, auth=None),
        past(TRACKING[0], "Re: My order", QUESTION[2], hours=2, thread=7, Delivered_To=mailbox),
        past(SHOP, "Re: My order", "It arrives on Friday.", hours=3, thread=7, auth=None),
        past(SHOP, "Re: My order", "We are away.", hours=4, thread=7, Auto_Submitted="auto-replied"),
        past(SHOP, "Re: My order", "Half a thought", hours=4, thread=7, X_Gmail_Labels="Drafts"),
        past(*TRACKING, hours=5, thread=7),
        past(*REFUND, hours=9, thread=8),
    ]
    figures, page = replay(cli, [*messages, messages[-1]])
    assert [(wrote, staff) for wrote, _, staff in sides(page)] == [
        (TRACKING[2], "It arrives on Friday."),
        (QUESTION[2], "We have twenty."),
        (REFUND[2], "No reply was found."),
    ]
    assert (figures["messages"], figures["conversations"], figures["settled_share"]) == (3, 2, 0.5)


@given(st.permutations(range(6)))
def test_replies_find_their_customers_by_references_in_any_order(order):
    # Two visitors' mail in one thread, with replies that name only their parent.
    written = [("a", None), ("b", 0), ("shop", 1), ("shop", 0), ("a", 3), ("shop", 4)]
    with closing(Archive(KnownSenders(own=frozenset({"shop@x.example"})), NOW)) as archive:
        for number in order:
            name, parent = written[number]
            references = [] if parent is None else [f"<{parent}>"]
            at = NOW + timedelta(minutes=number)
            archive.add(
                Email(
                    id=number,
                    sender=f"{name}@x.example",
                    message_id=f"<{number}>",
                    references=references,
                    received_at=at,
                )
            )
        archive.sort()
        assert [(pair.email.id, pair.staff_reply.id) for pair in archive.pairs(1)] == [
            ("0", "3"),
            ("1", "2"),
            ("4", "5"),
        ]


def test_neither_caps_nor_pretended_returns_build_up_but_sender_checks_apply(cli):
    messages = [past(*RETURN, thread=number + 1) for number in range(12)]
    figures, _ = replay(cli, [*messages, past(*RETURN, auth="fail")])
    assert figures["verdicts"] == {"settled": 12, "handed_off": 1}


def test_mail_is_judged_on_its_own_date_unless_a_time_is_given(cli):
    # Delivered 65 days ago.
    messages = [past("june@mail.example", "Return", "I would like to return the sweater from ORD-1010.", hours=24 * 60)]
    figures, page = replay(cli, messages)
    assert figures["settled"] == 1 and "as they are today" in page.text
    figures, page = replay(cli, messages, "--now", NOW.isoformat())
    assert figures["settled"] == 0 and "outside the 30-day window" in page.text


def test_the_report_is_private_self_contained_and_keeps_mail_as_text(cli):
    markup = '<script>alert(1)</script><img src="cat.png"> {{ 7 * 7 }}'
    messages = [
        past("noor@mail.example", markup, markup, hours=3, thread=1),
        past(SHOP, "Re", markup, hours=2, thread=1),
        past("ivy@mail.example", "Shipping", "How much does express shipping cost?", hours=9),
    ]
    figures, page = replay(cli, messages)
    assert not page.select("script, img, link, a, [src]")
    assert (page.article.h3.text, sides(page)[0][0], sides(page)[0][2]) == (markup, markup, markup)
    assert stat.S_IMODE((cli.home.parent / "report.html").stat().st_mode) == 0o600
    # The sample pages would have answered it.
    assert any("express shipping" in question["text"] for question in figures["unanswered"])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("missing.mbox --out report.html", "Cannot read missing.mbox"),
        ("notes.mbox --out report.html", "is not an mbox"),
        ("notes.mbox --out notes.mbox", "cannot replace"),
        ("notes.mbox --out home", "cannot replace"),
        ("notes.mbox --out notes.mbox/report.html", "Cannot write"),
        ("--out report.html", "Gmail is not connected"),
        ("--out report.html --now 2030-01-01", "only for trials"),
    ],
)
def test_bad_input_is_named_and_leaves_every_file_as_it_was(cli, tmp_path, arguments, complaint):
    files = {"notes.mbox": "Not mail", "report.html": "An earlier report"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    ran = cli("replay", *arguments.split())
    assert ran.code == 1 and complaint in ran.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()} == files


def test_a_replay_that_keeps_failing_stops_and_says_so(cli):
    (cli.home / "heads.safetensors").write_text("broken")
    (cli.home.parent / "past.mbox").write_bytes(
        b"".join(b"From 1@xxx Mon Jan 01 00:00:00 2024\n" + past(*TRACKING) for _ in range(12))
    )
    ran = cli("replay", "past.mbox", "--out", "report.html", "--json")
    [figures] = ran.records
    assert (ran.code, figures["failed"], figures["not_reached"], figures["conversations"]) == (1, 10, 2, 0)
    assert "10 messages failed" in page_of(cli).text
