"""Turns a MIME message, or a minimal JSON one, into an Email."""

import logging
import re
from email.message import Message

from csr_core import files
from csr_core.email import Attachment, Email, Forward, Machine, Origin
from csr_core.errors import BadInput, NotFound
from email_poller.mime.headers import address_of, date_of, decoded, message_ids, one_line, readable_addresses
from email_poller.mime.html import html_to_text
from email_poller.mime.limits import Limit
from email_poller.mime.machine import machine_of, robot_of
from email_poller.mime.quotes import forward_in
from email_poller.mime.text import clean, decode
from email_poller.mime.tree import children, content, leaves, parse_head, parse_tree
from email_poller.mime.trust import is_verified, relay_of

MAX_REFERENCES = 50
SNIPPET = 200

_INLINE_IMAGE = re.compile(rb";base64,[A-Za-z0-9+/=\r\n]+")
_BOUNCED_ID = re.compile(rb"^[ >]{0,8}(?:X-)?(?:Original-)?Message-ID:\s{0,20}(<[!-;=?-~]{1,900}>)", re.I | re.M)

log = logging.getLogger(__name__)


class _JsonEmail(Email):
    """Written by a person or another program, so any id will do and a text may be null."""

    id: str
    subject: str | None = None  # type: ignore[assignment]
    body: str | None = None  # type: ignore[assignment]


def parse_mime(raw: bytes, *, email_id: str, origin: Origin) -> Email:
    """Never raises: what cannot be read comes back with `unreadable` set, for a person."""
    email = Email(id=email_id, origin=origin, sender="", verified=False)
    try:
        _read(email, raw)
    except BadInput as error:
        email.unreadable = str(error)
    except Exception as error:  # Mail is written by anyone, and no fault in a parser may lose it.
        log.warning("Cannot parse email %s: %s", email_id, type(error).__name__)
        email.unreadable = "The message is malformed"
    return email


def parse_json(text: str, name: str, *, origin: Origin | None) -> Email:
    """The origin given here overrules the text's own. None keeps that, for mail read back from the store."""
    given = files.parse_json(_JsonEmail, text.removeprefix("\ufeff"), name)
    tidied = {
        "id": re.sub(r"^\.|^$|[^\w.@+=-]", "_", given.id.strip()[:128]),
        "origin": origin or given.origin,
        "subject": one_line(given.subject or ""),
        "body": clean(given.body or "").strip() or clean(given.snippet).strip(),
    }
    email = Email.model_validate(dict(given) | tidied)
    try:
        _check_text(email.body)
    except BadInput as error:
        email.body, email.unreadable = "", str(error)
    email.forward = email.forward or forward_in(email.body, email.subject)
    email.machine = email.machine or robot_of(address_of(email.sender))
    return email


def attachment(raw: bytes, index: int) -> tuple[Attachment, bytes]:
    parts = _attached(parse_tree(raw))
    if not 0 <= index < len(parts):
        raise NotFound(f"The message has no attachment {index}")
    return _describe(parts[index], index), content(parts[index])


def _read(email: Email, raw: bytes) -> None:
    try:
        message = parse_tree(raw)
    except BadInput:
        _read_headers(email, parse_head(raw))
        raise
    _read_headers(email, message)
    if email.machine is Machine.BOUNCE:
        bounced = [found.decode() for found in _BOUNCED_ID.findall(raw[: Limit.TEXT_BYTES.most])[:MAX_REFERENCES]]
        email.references += [
            found for found in dict.fromkeys(bounced) if found not in (email.message_id, *email.references)
        ]
    attached = _attached(message)
    email.attachments = [_describe(part, index) for index, part in enumerate(attached)]
    email.body = _text(message)
    email.forward = forward_in(email.body, email.subject) or _attached_forward(attached)
    if email.forward and not email.body:
        email.body = email.forward.text
    email.snippet = one_line(email.body[: SNIPPET * 4])[:SNIPPET]


def _read_headers(email: Email, message: Message) -> None:
    email.sender = readable_addresses(", ".join(message.get_all("from", [])))
    email.reply_to = readable_addresses(message.get("reply-to", ""))
    email.subject = decoded(message.get("subject", ""))
    email.message_id = next(iter(message_ids(message.get("message-id", ""))), "")
    parents = message_ids(f"{message.get('references', '')} {message.get('in-reply-to', '')}")
    email.references = list(dict.fromkeys(parents))[-MAX_REFERENCES:]
    email.received_at = date_of(message.get("date", ""))
    email.machine = machine_of(message)
    email.verified = is_verified(message)
    email.relay = relay_of(message)


def _is_text(part: Message) -> bool:
    # A multipart with no parts has lost its boundary, and its text is all that there is.
    readable = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return readable and part.get_content_disposition() != "attachment"


def _attached(message: Message) -> list[Message]:
    return [part for part in leaves(message) if not _is_text(part)]


def _describe(part: Message, index: int) -> Attachment:
    name = re.split(r"[/\\]", decoded(part.get_filename() or ""))[-1] or f"attachment-{index + 1}"
    return Attachment(name=name[-150:], content_type=one_line(part.get_content_type())[:100], size=len(content(part)))


def _attached_forward(attached: list[Message]) -> Forward | None:
    for part in attached:
        if part.get_content_type() == "message/rfc822" and (inner := next(iter(children(part)), None)):
            sender, subject = readable_addresses(inner.get("from", "")), decoded(inner.get("subject", ""))
            return Forward(sender=sender, subject=subject, text=_text(inner))
    return None


def _text(message: Message) -> str:
    sources = [(part, _INLINE_IMAGE.sub(b"", content(part))) for part in _shown(message)]
    Limit.TEXT_BYTES.check(sum(len(data) for _, data in sources))
    text = "\n\n".join(filter(None, (_part_text(part, data).strip() for part, data in sources)))
    _check_text(text)
    return text


def _shown(part: Message) -> list[Message]:
    """The text parts that a mail client would show, with plain text preferred among alternatives."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return [part] if _is_text(part) and content(part).strip() else []
    groups = [shown for child in children(part) if (shown := _shown(child))]
    if part.get_content_subtype() == "alternative":
        return min(groups, key=lambda shown: shown[0].get_content_type() != "text/plain", default=[])
    return [leaf for shown in groups for leaf in shown]


def _part_text(part: Message, data: bytes) -> str:
    text = decode(data, part.get_content_charset())
    return html_to_text(text) if part.get_content_type() == "text/html" else text


def _check_text(text: str) -> None:
    Limit.TEXT_BYTES.check(len(text))
    Limit.TEXT_LINES.check(text.count("\n"))
