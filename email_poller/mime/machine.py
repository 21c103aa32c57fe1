"""Tells from its headers whether a machine sent a message."""

import re
from email.message import Message

from csr_core.email import Machine
from email_poller.mime.headers import address_of, decoded

OWN_HEADER = "X-Auto-CSR"

_BOUNCE_HEADERS = ("x-failed-recipients",)
_AUTO_REPLY_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-autoreply-from", "x-vacation")
_LIST_HEADERS = ("list-id", "list-unsubscribe", "list-post", "list-help", "mailing-list", "x-mlserver")
HEADERS = [
    *("From", "Subject", "Return-Path", "Content-Type", "Auto-Submitted", "Precedence", "X-Apple-Action", OWN_HEADER),
    *_BOUNCE_HEADERS,
    *_AUTO_REPLY_HEADERS,
    *_LIST_HEADERS,
]

_DAEMON = re.compile(r"<?(?:mailer?[._ -]?daemon|post[._-]?master|mail[._ -]delivery[._ -]\w+)(?:@|>|\s*<|$)", re.I)
_NO_REPLY = re.compile(r"(?:^|[._+-])(?:no[._-]?reply|do[._-]?not[._-]?reply)(?:[._+-][^@]*|\d*)@|^bounces?[@+-]")
# Prefixes that mail servers put on a subject. Each ends in a colon, which a customer's own words would not.
_AUTO_REPLY_SUBJECT = re.compile(
    r"(?:auto(?:matic|mated)?[ -]?(?:reply|response)|out of (?:the )?office(?: auto ?reply| reply)?"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|risposta automatica"
    r"|resposta automática|automatisch antwoord|automatiskt svar|autosvar"
    r"|автоматический ответ|自動応答|自动回复) ?[:：]",
    re.I,
)


def machine_of(message: Message) -> Machine | None:
    def has(names: tuple[str, ...]) -> bool:
        return any(name in present for name in names)

    def word(name: str) -> str:
        return re.split(r"[\s;(]", message.get(name, "").lower(), maxsplit=1)[0]

    present = {name.lower() for name in message}
    sender = address_of(message.get("from", ""))
    report = message.get_content_type() == "multipart/report"
    # A read receipt is a report too, but must not reopen a case as a bounce does.
    receipt = report and "disposition-notification" in message.get("content-type", "").lower()

    if OWN_HEADER.lower() in present:
        return Machine.OWN
    if (report and not receipt) or has(_BOUNCE_HEADERS) or _DAEMON.match(sender or message.get("from", "")):
        return Machine.BOUNCE
    if (
        receipt
        or has(_AUTO_REPLY_HEADERS)
        # Outlook.com marks its abuse reports only on the message that they enclose.
        or any("x-hmxmroriginalrecipient" in part for part in message.walk())
        or word("auto-submitted") not in ("", "no")
        or word("precedence") == "auto_reply"
        or word("x-apple-action") == "vacation"
        or word("return-path") == "<>"
        or _DAEMON.match(message.get("return-path", ""))
        or _AUTO_REPLY_SUBJECT.match(decoded(message.get("subject", "")))
    ):
        return Machine.AUTO_REPLY
    if has(_LIST_HEADERS) or word("precedence") in ("bulk", "list", "junk"):
        return Machine.LIST
    return robot_of(sender)


def robot_of(address: str) -> Machine | None:
    """What an address alone gives away."""
    if _DAEMON.match(address):
        return Machine.BOUNCE
    return Machine.LIST if _NO_REPLY.search(address) else None
