from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from csr_core.email import Email, Machine, Origin
from csr_core.errors import BadInput
from email_poller.mime.compose import compose, reply_subject
from email_poller.mime.headers import one_line
from email_poller.mime.parse import attachment, parse_mime

PARENT = Email(id="1", sender="ada@mail.example", message_id="<2@mail>", references=["<1@mail>"])


def reply(**changes):
    details = {
        "parent": PARENT,
        "sender": "support@shop.example",
        "sender_name": "Café, Support",
        "to": "ada@mail.example",
        "subject": "Re: tee",
        "text": "Größe M",
        "html": "<p>Größe M</p>",
        "message_id": "<3@shop>",
        "date": datetime(2026, 5, 4, tzinfo=UTC),
        "automatic": True,
    }
    return compose(**details | changes)


def standard(raw):
    return message_from_bytes(raw, policy=policy.default)


def test_a_reply_is_threaded_marked_automatic_and_carries_its_pdf():
    raw = reply(attachments=[("étiquette.pdf", b"%PDF")])
    message = standard(raw)
    assert (message["In-Reply-To"], message["References"]) == ("<2@mail>", "<1@mail> <2@mail>")
    assert (message["Auto-Submitted"], message["From"].addresses[0].display_name) == ("auto-replied", "Café, Support")
    assert [message.get_body([kind]).get_content().strip() for kind in ("plain", "html")] == [
        "Größe M",
        "<p>Größe M</p>",
    ]
    assert (attachment(raw, 0)[0].name, attachment(raw, 0)[1]) == ("étiquette.pdf", b"%PDF")
    assert parse_mime(raw, email_id="3", origin=Origin.FILE).machine is Machine.OWN


def test_a_persons_fresh_mail_is_neither_threaded_nor_automatic():
    assert not {"In-Reply-To", "Auto-Submitted"} & set(standard(reply(parent=None, automatic=False)))


@given(st.text())
@example("x\r\nBcc: eve@evil.example")
@example("=?utf-8?q?x=0ABcc:_eve?=")
@example("é" * 500)
def test_no_text_can_add_a_header(text):
    parent = PARENT.model_copy(update={"references": [text]})
    message = standard(reply(subject=text, sender_name=text, text=text, parent=parent))
    assert message.keys() == standard(reply()).keys()
    assert message["Subject"] == one_line(text)


@pytest.mark.parametrize("to", ["", "a@b.example, eve@evil.example", "a@b.example\nBcc: eve@evil.example"])
def test_a_reply_goes_to_exactly_one_address(to):
    with pytest.raises(BadInput):
        reply(to=to)


def test_re_is_added_once():
    assert [reply_subject(subject) for subject in ("tee", "RE: tee")] == ["Re: tee", "RE: tee"]
