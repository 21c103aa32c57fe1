import pytest

from csr_core.email import Email, Machine, Origin
from email_poller.mime.author import Author, KnownSenders, identify
from email_poller.mime.parse import parse_mime
from tests.standins.gmail import mail

KNOWN = KnownSenders(
    own=frozenset({"support@shop.example"}),
    contact_forms=frozenset({"no-reply@forms.example"}),
    staff=frozenset({"@shop.example"}),
)
ADA = "Ada <ada@mail.example>"
VIA_GROUP = "Ada via Support <support@shop.example>"
GROUP = {
    "List-Id": "<support.shop.example>",
    "X-Original-From": ADA,
    "X-Original-Authentication-Results": "mx.google.com; dmarc=pass header.from=mail.example",
}
FORWARD = f"Yours\n\n---------- Forwarded message ---------\nFrom: {ADA}\nSubject: tee\n\nWhere is it?"


def author(sender, text="hi", *, above="", **details):
    raw = above.encode() + mail(sender, "tee", text, **details)
    return identify(parse_mime(raw, email_id="m1", origin=Origin.GMAIL), KNOWN)


def envelope(address):
    return f"Authentication-Results: mx.google.com; spf=pass smtp.mailfrom={address}\n"


def test_reply_to_never_redirects_a_direct_message():
    assert author(ADA, headers={"Reply-To": "eve@evil.example"}) == Author(
        "ada@mail.example", "Ada", True, "direct", None
    )


@pytest.mark.parametrize("form", ["mailer@shopify.com", "no-reply@forms.example"])
def test_a_contact_form_names_an_unverified_customer(form):
    found = author(form, headers={"Reply-To": ADA, "Auto-Submitted": "auto-generated"})
    assert found == Author("ada@mail.example", "Ada", False, "contact_form", None)


def test_a_forged_contact_form_gets_no_address():
    assert author("mailer@shopify.com", auth="fail", headers={"Reply-To": ADA}).address == ""


def test_a_form_cannot_make_the_shop_answer_itself():
    assert author("mailer@shopify.com", headers={"Reply-To": "support@shop.example"}).address == ""


def test_the_shops_group_passes_on_the_customer_whether_or_not_it_rewrites_from():
    expected = Author("ada@mail.example", "Ada", True, "group", None)
    assert author(VIA_GROUP, headers=GROUP) == expected
    assert author(ADA, above=envelope("support+bncBAAB@shop.example"), headers=GROUP) == expected


def test_an_auto_reply_through_the_group_is_still_machine_mail():
    assert author(VIA_GROUP, headers=GROUP | {"Auto-Submitted": "auto-replied"}).machine is Machine.AUTO_REPLY


@pytest.mark.parametrize(
    ("sender", "above", "auth"),
    [
        (VIA_GROUP, "", "fail"),
        ("eve@evil.example", "", "pass"),
        (ADA, envelope("support+caf_=inbox=shop.example@shop.example"), "fail"),
        (VIA_GROUP, f"X-Original-Authentication-Results: {GROUP['X-Original-Authentication-Results']}\n", "pass"),
    ],
)
def test_forged_group_headers_verify_nobody_else(sender, above, auth):
    found = author(sender, above=above, auth=auth, headers=GROUP)
    assert not (found.verified and found.address == "ada@mail.example")


def test_a_staff_forward_names_an_unverified_customer():
    assert author("sam@shop.example", FORWARD) == Author("ada@mail.example", "Ada", False, "staff_forward", None)


def test_only_verified_staff_can_forward_for_a_customer():
    assert author("sam@shop.example", FORWARD, auth="fail").via == "direct"
    assert author("eve@evil.example", FORWARD).address == "eve@evil.example"


def test_staff_and_our_own_mail_have_no_customer():
    assert author("sam@shop.example") == Author("", "", True, "staff", None)
    assert author("support@shop.example").machine is Machine.OWN


def test_a_form_that_writes_as_the_shop_is_not_ignored():
    found = author("support@shop.example", headers={"Reply-To": ADA})
    assert (found.address, found.machine) == ("", None)


@pytest.mark.parametrize("origin", Origin)
def test_a_json_sender_is_taken_as_given_only_in_a_trial(origin):
    assert identify(Email(id="1", sender=ADA, origin=origin), KNOWN).verified is (origin is not Origin.GMAIL)
