"""Works out who really wrote a message, behind a group, a contact form or a colleague's forward."""

from dataclasses import dataclass, replace
from typing import Literal

from csr_core.email import Email, Machine, Origin
from email_poller.mime.headers import address_of, domain_of, mailbox_of
from email_poller.mime.machine import robot_of

__all__ = ["Author", "KnownSenders", "address_of", "identify"]

SHOPIFY_FORM = "mailer@shopify.com"

Via = Literal["direct", "contact_form", "group", "staff_forward", "staff"]


@dataclass(frozen=True)
class KnownSenders:
    own: frozenset[str] = frozenset()
    contact_forms: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()
    # Addresses, or `@domain` for everyone there.
    staff: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Author:
    # The customer, and the only address that a reply may go to. Empty when there is no usable one.
    address: str
    name: str
    verified: bool
    via: Via
    machine: Machine | None


def identify(email: Email, known: KnownSenders) -> Author:
    sender = _sender(email, known)
    if sender.machine in (Machine.OWN, Machine.BOUNCE):
        return sender
    if _is_form(sender.address, known):
        visitor = _named(email.reply_to if sender.verified else "", "contact_form", known)
        # With no visitor in Reply-To, this is the form's service writing on its own account.
        return visitor if email.reply_to and sender.verified else replace(visitor, machine=sender.machine)
    if _listed(sender.address, known.own | known.groups):
        # A web form that the owner has not listed often writes as the shop: a person should see it.
        unlisted_form = _named(email.reply_to, "direct", known).address
        return replace(sender, address="", verified=False, machine=sender.machine if unlisted_form else Machine.OWN)
    if sender.verified and _listed(sender.address, known.staff):
        customer = _named(email.forward.sender if email.forward else "", "staff_forward", known)
        if customer.address and not sender.machine and not _listed(customer.address, known.staff):
            return customer
        return replace(sender, address="", via="staff")
    return sender


def _sender(email: Email, known: KnownSenders) -> Author:
    relay = email.relay
    if relay and any(_listed(group, known.own | known.groups) for group in relay.through):
        name, address = mailbox_of(relay.sender)
        # The list headers are the group's own, so they say nothing about the writer.
        machine = robot_of(address.lower()) if email.machine is Machine.LIST else email.machine
        return Author(address.lower(), name, relay.verified, "group", machine)
    name, address = mailbox_of(email.sender)
    verified = email.origin is not Origin.GMAIL if email.verified is None else email.verified
    return Author(address.lower(), name, verified and bool(address), "direct", email.machine)


def _named(header: str, via: Via, known: KnownSenders) -> Author:
    """Someone whom the sender merely names, and who is therefore never verified."""
    name, address = mailbox_of(header)[0], address_of(header)
    unusable = _listed(address, known.own | known.groups) or _is_form(address, known) or robot_of(address)
    return Author("" if unusable else address, name, False, via, None)


def _is_form(address: str, known: KnownSenders) -> bool:
    return _listed(address, known.contact_forms | {SHOPIFY_FORM})


def _listed(address: str, entries: frozenset[str]) -> bool:
    return bool(address) and any(entry.strip().lower() in (address, f"@{domain_of(address)}") for entry in entries)
