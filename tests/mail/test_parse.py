import base64
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csr_core.email import Email, Machine, Origin
from csr_core.errors import BadInput, NotFound
from email_poller.mime.author import address_of
from email_poller.mime.parse import attachment, parse_json, parse_mime
from email_poller.mime.quotes import split_quotes

ADA = "From: Ada <ada@mail.example>\n"


def read(raw):
    return parse_mime(raw if isinstance(raw, bytes) else raw.encode(), email_id="m1", origin=Origin.FILE)


def with_photo(text, photo=b"\xff\xd8photo"):
    message = EmailMessage()
    message["From"] = "ada@mail.example"
    message.set_content(text)
    message.add_alternative(f"<p>{text}</p>", subtype="html")
    message.add_attachment(photo, "image", "jpeg", filename="../déchiré.jpg")
    return message.as_bytes()


@pytest.mark.parametrize(
    ("text", "real", "label"),
    [
        ("Größe “M” für 20 €", "cp1252", "iso-8859-1"),
        ("Größe M", "utf-8", "iso-8859-1"),
        ("Größe M", "latin-1", "utf-8"),
        ("Größe M", "utf-8", "no-such-charset"),
        ("plain-text", "ascii", "punycode"),
        ("Где мой заказ?", "koi8-r", "koi8-r"),
        ("返品したいです", "iso-2022-jp", "us-ascii"),
        ("返品したいです", "shift_jis", "Shift_JIS"),
        ("반품하고 싶어요", "euc-kr", "ks_c_5601-1987"),
    ],
)
def test_legacy_and_mislabelled_charsets_are_read(text, real, label):
    assert read(f"{ADA}Content-Type: text/plain; charset={label}\n\n".encode() + text.encode(real)).body == text


def test_encoded_and_raw_headers_are_decoded():
    email = read(
        "From: =?utf-8?q?Park=2C_Zo=C3=AB?= <Zoe@Mail.example>\nSubject: Größe =?utf-8?b?w6k=?=\n =?utf-8?q?t?=\n\n"
    )
    assert (email.sender, email.subject) == ('"Park, Zoë" <Zoe@Mail.example>', "Größe ét")


@pytest.mark.parametrize(
    "name", ['"ada@mail.example"', "=?utf-8?q?=3Cada=40mail.example=3E=2C?=", "(ada@mail.example)", "ada@mail.example"]
)
def test_a_display_name_cannot_pose_as_the_address(name):
    assert address_of(read(f"From: {name} <eve@evil.example>\n\nhi").sender) == "eve@evil.example"


def test_html_keeps_visible_text_and_marks_quotes():
    html = (
        "<html><head><style>p{}</style></head><body><table><tr><td>Order</td><td>1001</td></tr></table>"
        '<p style="display: none">hidden</p><blockquote>Which size?</blockquote>Medium &amp; blue</body></html>'
    )
    parts = split_quotes(read(f"{ADA}Content-Type: text/html\n\n{html}").body)
    assert parts.new.split() == ["Order", "1001", "Medium", "&", "blue"]
    assert parts.quoted == "> Which size?"


def test_a_photo_with_no_text_keeps_its_attachment():
    raw = with_photo("")
    described, data = attachment(raw, 0)
    assert (read(raw).body, read(raw).attachments) == ("", [described])
    assert (described.name, data) == ("déchiré.jpg", b"\xff\xd8photo")
    with pytest.raises(NotFound):
        attachment(raw, 1)


def test_an_attached_message_with_no_note_gives_its_text():
    email = read(f"From: sam@shop.example\nContent-Type: message/rfc822\n\n{ADA}Subject: tee\n\nWhere is it?")
    assert (email.forward.sender, email.body) == ("Ada <ada@mail.example>", "Where is it?")


def test_a_25_megabyte_attachment_is_read():
    head = f"{ADA}Content-Type: multipart/mixed; boundary=b\n\n--b\n\nTorn\n--b\nContent-Type: image/png\n"
    email = read(f"{head}Content-Transfer-Encoding: base64\n\n".encode() + base64.encodebytes(bytes(25_000_000)))
    assert (email.body, email.attachments[0].size) == ("Torn", 25_000_000)


@pytest.mark.parametrize(
    ("limit", "rest"),
    [
        ("parts", "Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\nx\n" * 1001),
        ("nesting", "Content-Type: message/rfc822\n\n" * 5000),
        ("headers", "X-Pad: padding padding\n" * 30_000),
        ("lines", "\n" * 2_000_001),
        ("lines of text", "\n" + "x\n" * 50_002),
        ("HTML tags", "Content-Type: text/html\n\n" + "<br>" * 50_001),
        ("levels of HTML", "Content-Type: text/html\n\n" + "<div>" * 400),
        ("text", "\n" + "x" * 2_000_001),
    ],
    ids=lambda value: value[:8],
)
def test_mail_past_a_limit_is_unreadable_and_keeps_its_sender(limit, rest):
    email = read(ADA + rest)
    assert limit in email.unreadable
    assert email.sender == "Ada <ada@mail.example>"


@pytest.mark.parametrize(
    ("results", "verified"),
    [
        ("mx.google.com; dmarc=pass (p=NONE) header.from=mail.example", True),
        ("mx.google.com; dkim=pass header.i=@mail.example header.s=s1 header.b=Ab/c+d1; arc=pass (i=1)", True),
        ("mx.google.com; spf=pass (google.com: ok) smtp.mailfrom=b+1=x@bounce.mail.example", True),
        ('mx.google.com; spf=pass smtp.mailfrom="SRS0=a=b@mail.example"', True),
        ("mx.google.com; dmarc=pass header.from=evil.example", False),
        ("mx.google.com; dkim=pass header.i=@notmail.example", False),
        ("mx.google.com; dkim=pass header.i=@evil.mail.example; dmarc=fail header.from=mail.example", False),
        ("mx.google.com; spf=fail (; dmarc=pass header.from=mail.example) smtp.mailfrom=a@evil.example", False),
        ('mx.google.com; spf=pass smtp.mailfrom="; dmarc=pass header.from=mail.example"@evil.example', False),
        ('mx.google.com; spf=pass smtp.mailfrom="a@mail.example"@evil.example', False),
        ("mx.google.com; spf=none\nAuthentication-Results: mx.google.com; dmarc=pass header.from=mail.example", False),
        ("mx.evil.example; dmarc=pass header.from=mail.example", False),
        ("mx.google.com; dmarc=pass header.from=mail.example\nFrom: bob@mail.example", False),
        ("", False),
    ],
)
def test_only_gmails_topmost_aligned_pass_verifies(results, verified):
    assert read(f"Authentication-Results: {results}\n{ADA}\nhi").verified is verified


@pytest.mark.parametrize(
    ("headers", "machine"),
    [
        ("From: MAILER-DAEMON <>", Machine.BOUNCE),
        (f"{ADA}Content-Type: multipart/report; report-type=delivery-status", Machine.BOUNCE),
        (f"{ADA}Content-Type: multipart/report; report-type=disposition-notification", Machine.AUTO_REPLY),
        (f"{ADA}Auto-Submitted: auto-replied (vacation)", Machine.AUTO_REPLY),
        (f"{ADA}Subject: Automatic reply: your order", Machine.AUTO_REPLY),
        (f"{ADA}List-Unsubscribe: <mailto:x@mail.example>", Machine.LIST),
        ("From: no-reply@carrier.example", Machine.LIST),
        (f"{ADA}X-Auto-CSR: 1", Machine.OWN),
        (f"{ADA}Auto-Submitted: no", None),
        (f"{ADA}Subject: Out of office next week, can you hold my parcel?", None),
        (f"{ADA}Subject: Re: Automatic reply: your order", None),
        ("From: bruno.reply@mail.example", None),
    ],
)
def test_machine_mail_is_known_by_its_headers(headers, machine):
    assert read(f"{headers}\n\nhi").machine is machine


def test_a_bounce_names_the_message_that_bounced():
    bounce = read("From: mailer-daemon@mx.example\nMessage-ID: <b@mx>\n\nNo such user\n\nMessage-ID: <ours@shop>\n")
    assert bounce.references == ["<ours@shop>"]


def test_a_json_email_falls_back_to_its_snippet_and_cannot_choose_its_origin():
    text = '\ufeff{"id": "a b", "from": "a@b.c", "subject": " é ", "snippet": "hi", "body": null, "origin": "gmail"}'
    email = parse_json(text, "a.json", origin=Origin.FILE)
    assert (email.subject, email.body, email.origin, email.verified) == ("é", "hi", Origin.FILE, None)


@pytest.mark.parametrize("text", ["{", "[]", '{"id": "1"}'])
def test_wrong_json_names_its_file(text):
    with pytest.raises(BadInput, match=r"a\.json"):
        parse_json(text, "a.json", origin=Origin.FILE)


@given(st.lists(st.tuples(st.integers(0, 900), st.binary(max_size=8)), max_size=8))
def test_damaged_mail_is_still_read_and_can_be_stored(damage):
    raw = bytearray(with_photo("Größe M"))
    for place, junk in damage:
        raw[place : place + 2] = junk
    email = read(bytes(raw))
    assert not email.unreadable
    assert Email.model_validate_json(email.model_dump_json()) == email


@given(
    st.lists(
        st.sampled_from(["<blockquote>", "</blockquote>", "<o:p>", "<td>", "<li>", "</html>", "<!--", "&#1;", "x"])
    )
)
def test_any_html_is_read(pieces):
    assert not read(f"{ADA}Content-Type: text/html\n\n{''.join(pieces)}").unreadable
