"""Which conversation a message belongs to, and how many automatic replies it has had."""

import hashlib
from datetime import date, datetime

from csr_agent.store.records import Record, Store
from csr_core.email import Email, Origin

LOOKED_UP_REFERENCES = 5


def digest(*parts: object) -> str:
    return hashlib.sha256(repr([str(part) for part in parts]).encode()).hexdigest()[:32]


class Thread(Record):
    """Anyone can join a thread, so each sender, verified or not, has a case of their own in it."""

    KIND = "thread"

    gmail_id: str = ""
    # By a digest of the sender.
    cases: dict[str, str] = {}
    our_messages: list[str] = []
    replies: int = 0
    last_reply_at: datetime | None = None


class Link(Record):
    """Leads from a Message-ID to its thread, for mail that Gmail has not threaded."""

    KIND = "link"
    thread: str = ""


class Sender(Record):
    KIND = "sender"

    day: date | None = None
    replies: int = 0
    last_case: str | None = None


class DailyReplies(Record):
    KIND = "daily-replies"
    replies: int = 0


def sender_id(scope: str, address: str) -> str:
    return digest(scope, address)


def thread_of(store: Store, email: Email) -> Thread:
    if email.origin == Origin.GMAIL:
        thread = store.get_or_new(Thread, gmail_thread(email.thread_id))
        thread.gmail_id = email.thread_id
        return thread
    if email.thread_id:
        return store.get_or_new(Thread, digest("trial", email.thread_id))
    references = dict.fromkeys([*reversed(email.references[-LOOKED_UP_REFERENCES:]), *email.references[:1]])
    link = next(filter(None, (store.get(Link, digest(reference)) for reference in references)), None)
    return store.get_or_new(Thread, link.thread if link else digest("message", email.id))


def gmail_thread(gmail_id: str) -> str:
    return digest("gmail", gmail_id)


def link_to(store: Store, message_id: str, thread_id: str) -> list[Record]:
    """The first message to use an id keeps it."""
    if not message_id or store.get(Link, digest(message_id)):
        return []
    return [Link(id=digest(message_id), thread=thread_id)]
