"""Builds a reply that threads in Gmail and that no customer's text can add a header to."""

from collections.abc import Sequence
from datetime import datetime
from email.charset import QP, Charset
from email.header import Header
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.policy import compat32
from email.utils import format_datetime, formataddr

from csr_core.email import Email
from csr_core.errors import BadInput
from email_poller.mime.headers import mailboxes, message_ids, one_line
from email_poller.mime.machine import OWN_HEADER
from email_poller.mime.text import clean

_KEPT_REFERENCES = 20
_WIRE = compat32.clone(linesep="\r\n")
_UTF8 = Charset("utf-8")
_UTF8.body_encoding = QP


def reply_subject(subject: str) -> str:
    subject = one_line(subject)
    return subject if subject.lower().startswith("re:") else f"Re: {subject}".strip()


def compose(
    *,
    parent: Email | None,
    sender: str,
    sender_name: str,
    to: str,
    subject: str,
    text: str,
    html: str,
    message_id: str,
    date: datetime,
    automatic: bool,
    attachments: Sequence[tuple[str, bytes]] = (),
) -> bytes:
    # Neither quoted-printable nor base64 can contain "=_", so fixed boundaries are safe.
    message = MIMEMultipart("alternative", "=_text", [_text_part(text, "plain"), _text_part(html, "html")])
    if attachments:
        message = MIMEMultipart("mixed", "=_parts", [message, *(_pdf(name, data) for name, data in attachments)])
    message["From"] = formataddr((one_line(sender_name), _address(sender, "sender")))
    message["To"] = _address(to, "recipient")
    message["Subject"] = _encoded(one_line(subject))
    message["Date"] = format_datetime(date)
    message["Message-ID"] = f"<{''.join(one_line(message_id).strip('<>').split())}>"
    if parent and (replied_to := message_ids(parent.message_id)[:1]):
        message["In-Reply-To"] = replied_to[0]
        message["References"] = " ".join(message_ids(" ".join(parent.references))[-_KEPT_REFERENCES:] + replied_to)
    if automatic:
        message["Auto-Submitted"] = "auto-replied" if parent else "auto-generated"
        message["X-Auto-Response-Suppress"] = "OOF, AutoReply"
        message[OWN_HEADER] = "1"
    return message.as_bytes(policy=_WIRE)


def can_write_to(address: str) -> bool:
    try:
        return bool(_address(address, "recipient"))
    except BadInput:
        return False


def _address(address: str, role: str) -> str:
    if [found.address for found in mailboxes(address)] != [address]:
        raise BadInput(f"The {role} is not one email address")
    local, _, domain = address.rpartition("@")
    try:
        return (local.encode("ascii") + b"@" + domain.encode("idna")).decode()
    except UnicodeError as error:
        raise BadInput(f"The {role}'s address has characters that mail cannot carry") from error


def _encoded(text: str) -> str:
    # Text that looks like an encoded word is encoded too, or the reader would decode it.
    plain = text.isascii() and "=?" not in text and len(text) < 900
    return text if plain else Header(text, "utf-8", header_name="Subject").encode()


def _text_part(text: str, subtype: str) -> Message:
    part = MIMENonMultipart("text", subtype)
    part.set_payload(clean(text), _UTF8)
    return part


def _pdf(name: str, data: bytes) -> Message:
    part = MIMEApplication(data, "pdf")
    part.add_header("Content-Disposition", "attachment", filename=one_line(name))
    return part
