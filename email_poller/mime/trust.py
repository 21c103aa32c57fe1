"""What Gmail's own check proves about who sent a message."""

import re
from email.message import Message
from typing import Any

import authres

from csr_core.email import Relay
from email_poller.mime.headers import LONGEST_VALUE, address_of, domain_of, mailboxes, readable_addresses

GMAIL = "mx.google.com"
# Only a group uses this tag. A mailbox that merely forwards passes on whatever headers the sender forged.
_GROUP_ENVELOPE = re.compile(r"([^+@]+)\+bnc\w*(@[^@]+)")
_CHECKED_IDENTITY = {"dmarc": ("from",), "dkim": ("d", "i"), "spf": ("mailfrom",)}


def is_verified(message: Message) -> bool:
    return _vouches_for(message.get("authentication-results", ""), message.get_all("from", []))


def relay_of(message: Message) -> Relay | None:
    """Anyone can write a group's headers, so they are kept with the proof of who passed them on."""
    originals = message.get_all("x-original-from") or message.get_all("x-original-sender")
    if not originals or not any(name in message for name in ("list-id", "mailing-list", "x-google-group-id")):
        return None
    results = _results(message.get("authentication-results", ""))
    through = [found[1] + found[2] for found in map(_GROUP_ENVELOPE.fullmatch, _passed(results, "spf")) if found]
    sender = message.get("from", "")
    if is_verified(message):
        through.append(address_of(sender))
    # A group rewrites From only for senders whose domain has a strict DMARC policy.
    senders = originals if address_of(sender) in through else [sender]
    checks = message.get_all("x-original-authentication-results", [])
    verified = len(checks) == 1 and _vouches_for(checks[0], senders)
    return Relay(through=through, sender=readable_addresses(", ".join(senders)), verified=verified)


def _vouches_for(header: str, senders: list[str]) -> bool:
    if len(senders) != 1 or len(senders[0]) > LONGEST_VALUE or len(mailboxes(senders[0])) != 1:
        return False
    domain, results = domain_of(address_of(senders[0])), _results(header)
    proven = {domain_of(identity) for method in _CHECKED_IDENTITY for identity in _passed(results, method)}
    if any(result.method == "dmarc" and result.result == "fail" for result in results):
        # Gmail knows where one organisation's domains end, and found none of the related ones aligned.
        return domain in proven
    return any(f".{domain}".endswith(f".{other}") or other.endswith(f".{domain}") for other in proven if "." in other)


def _results(header: str) -> list[Any]:
    try:
        parsed = authres.parse_value(header[:LONGEST_VALUE])
    except (authres.AuthResError, RecursionError):
        return []
    return list(parsed.results) if parsed.authserv_id == GMAIL and len(header) <= LONGEST_VALUE else []


def _passed(results: list[Any], method: str) -> list[str]:
    return [
        checked.value.lower()
        for result in results
        if result.method == method and result.result == "pass"
        for checked in result.properties
        if checked.name in _CHECKED_IDENTITY[method] and checked.value
    ]
