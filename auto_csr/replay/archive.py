"""Puts past mail into threads, and pairs each customer's message with what staff sent next.

An export is in no order and can be larger than memory, so it is sorted in a temporary database on disk.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from csr_core.email import Email, Machine
from email_poller.mime.author import KnownSenders, address_of, identify

SCHEMA = """
CREATE TABLE mail (id TEXT UNIQUE, at REAL, email TEXT);
CREATE INDEX mail_by_time ON mail (at);
-- `customer` is who wrote a received message, or whom a reply answers when that is known.
CREATE TABLE placed (mail INTEGER, thread TEXT, message_id TEXT, customer TEXT, role TEXT);
CREATE INDEX placed_by_thread ON placed (thread, role);
CREATE INDEX placed_by_message_id ON placed (message_id);
"""
RECEIVED = """
WITH latest AS (
    SELECT thread, max(rowid) AS place FROM placed WHERE role = 'received' GROUP BY thread ORDER BY place DESC LIMIT ?
)
SELECT {} FROM latest JOIN placed USING (thread) WHERE role = 'received'
"""
NEXT_REPLY = """
SELECT mail FROM placed WHERE thread = ? AND role = 'reply' AND rowid > ? AND customer IN (?, '') ORDER BY rowid LIMIT 1
"""


class Pair(NamedTuple):
    thread: str
    customer: str
    email: Email
    staff_reply: Email | None


class Archive:
    def __init__(self, known: KnownSenders, now: datetime) -> None:
        # With no name, SQLite makes a private file that goes when the connection or the process does.
        self._database = sqlite3.connect("")
        self._database.executescript(SCHEMA)
        self._known, self._now = known, now

    def close(self) -> None:
        self._database.close()

    def add(self, email: Email, delivered_to: str = "") -> None:
        """The mail shows which addresses are the mailbox's own, even when the settings do not."""
        own = address_of(email.sender if email.sent else delivered_to)
        if own and own not in self._known.own:
            self._known = replace(self._known, own=self._known.own | {own})
        row = (email.id, (email.received_at or self._now).timestamp(), email.model_dump_json())
        self._database.execute("INSERT OR IGNORE INTO mail VALUES (?, ?, ?)", row)

    def sort(self) -> None:
        """Goes in order of time, so that a reply finds its parent placed."""
        for number, stored in self._database.execute("SELECT rowid, email FROM mail ORDER BY at, rowid"):
            email = Email.model_validate_json(stored)
            thread, answered = self._parent(email)
            role, writer = self._role(email)
            row = (number, email.thread_id or thread, email.message_id, writer or answered, role)
            self._database.execute("INSERT INTO placed VALUES (?, ?, ?, ?, ?)", row)

    def count(self, threads: int | None) -> int:
        return int(self._database.execute(RECEIVED.format("count(*)"), [threads or -1]).fetchone()[0])

    def pairs(self, threads: int | None) -> Iterator[Pair]:
        """The latest threads first, each from its start."""
        query = RECEIVED.format("placed.rowid, mail, thread, customer") + "ORDER BY place DESC, placed.rowid"
        for place, number, thread, customer in self._database.execute(query, [threads or -1]):
            reply = self._database.execute(NEXT_REPLY, (thread, place, customer)).fetchone()
            yield Pair(thread, customer, self._email(number), self._email(reply[0]) if reply else None)

    def _parent(self, email: Email) -> tuple[str, str]:
        for reference in reversed(email.references):
            query = "SELECT thread, customer FROM placed WHERE message_id = ?"
            if found := self._database.execute(query, [reference]).fetchone():
                return found[0], found[1]
        return next(iter(email.references), email.message_id or email.id), ""

    def _role(self, email: Email) -> tuple[str, str]:
        author = identify(email, self._known)
        # What staff send has passed no sender check, so it is known by its From alone.
        staff = {author.address, f"@{author.address.rpartition('@')[2]}"} & self._known.staff
        ours = author.machine == Machine.OWN or author.via == "staff" or (author.via == "direct" and staff)
        if not (email.sent or ours):
            return "received", author.address
        # An automatic reply, or a forward to a colleague, is not what staff told the customer.
        return "aside" if email.machine or email.forward else "reply", ""

    def _email(self, number: int) -> Email:
        stored = self._database.execute("SELECT email FROM mail WHERE rowid = ?", [number]).fetchone()[0]
        return Email.model_validate_json(stored)
