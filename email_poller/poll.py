"""Follows Gmail's history and stores each new message once."""

import logging
import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from csr_core.blobs import Blobs
from csr_core.clock import Clock
from csr_core.email import Email, Origin
from csr_core.errors import Conflict, CsrError, MustWait, NotFound, Unavailable
from email_poller.cursor import Cursor, CursorFile, Pending
from email_poller.gmail.client import Arrival, Gmail
from email_poller.inbox import Inbox

# An email costs 221 units from fetch to label, so a poll a minute leaves its replies room within Gmail's 6,000.
FETCHES_PER_POLL = 26
LONGEST_POLL = timedelta(minutes=2)
LEASE_MARGIN = timedelta(minutes=1)
RESYNC_OVERLAP = timedelta(days=1)
CLOCK_SKEW = timedelta(minutes=5)
# A message goes to a person only when it has failed this often and for this long, so an outage sends none.
MOST_ATTEMPTS = 10
LONGEST_FAILING = timedelta(minutes=30)
FAILURES_PER_POLL = 5

log = logging.getLogger(__name__)


class PollStatus(NamedTuple):
    address: str
    last_success: datetime | None
    last_error: str
    pending: int


def last_poll(blobs: Blobs) -> PollStatus | None:
    cursor = CursorFile(blobs).load()
    return PollStatus(cursor.address, cursor.last_success, cursor.last_error, len(cursor.pending)) if cursor else None


def start_now(gmail: Gmail, blobs: Blobs, clock: Clock, *, look_back: timedelta | None = None) -> None:
    """Leaves a new mailbox's backlog alone. Reconnecting the same mailbox keeps its cursor, to catch up."""
    file = CursorFile(blobs)
    cursor, fresh = file.load(), _fresh_cursor(gmail, clock)
    if look_back:
        fresh.history_id = None
        fresh.connected_at -= look_back
        fresh.listed_at = fresh.connected_at
    if cursor is None or cursor.address != fresh.address:
        # A poll that wrote first has started this mailbox itself, or the next one will.
        with suppress(Conflict):
            file.save(fresh)


def poll(
    gmail: Gmail, blobs: Blobs, clock: Clock, *, deadline: datetime | None = None, limit: int = FETCHES_PER_POLL
) -> list[str]:
    """Returns the ids that it stored, and none while another poll runs.

    A failure is recorded for `last_poll`, and raised only if nothing was stored, so that no new id goes unreported.
    """
    file = CursorFile(blobs)
    cursor = file.load() or _fresh_cursor(gmail, clock)
    if cursor.leased_until and cursor.leased_until > clock():
        return []
    run = _Poll(gmail, Inbox(blobs), file, cursor, clock, deadline or clock() + LONGEST_POLL)
    try:
        run.under_lease(limit)
    except Conflict:
        log.info("Another poll holds the lease")
    except CsrError as error:
        if not run.stored:
            raise
        log.warning("The poll stopped early: %s", error)
    return run.stored


def _fresh_cursor(gmail: Gmail, clock: Clock) -> Cursor:
    now = clock()
    address, history_id = gmail.profile()
    return Cursor(address=address, connected_at=now, history_id=history_id, listed_at=now)


class _Poll:
    def __init__(
        self, gmail: Gmail, inbox: Inbox, file: CursorFile, cursor: Cursor, clock: Clock, deadline: datetime
    ) -> None:
        self.gmail, self.inbox, self.file, self.cursor, self.clock = gmail, inbox, file, cursor, clock
        self.deadline = min(deadline, clock() + LONGEST_POLL)
        self.last_poll_died = cursor.leased_until is not None
        self.stored: list[str] = []
        self.failures: list[CsrError] = []

    def under_lease(self, limit: int) -> None:
        self.cursor.leased_until, self.cursor.lease_id = self.deadline + LEASE_MARGIN, uuid.uuid4().hex
        self.file.save(self.cursor)
        try:
            self._list()
            self._store_pending(limit)
        except CsrError as error:
            self.cursor.last_error = str(error)
            self._release()
            raise
        self.cursor.last_success = self.clock()
        self.cursor.last_error = str(self.failures[-1]) if self.failures else ""
        self._release()

    def _release(self) -> None:
        self.cursor.leased_until = None
        self.file.save(self.cursor)

    def _list(self) -> None:
        # Taken before listing, so that what arrives meanwhile is found next time.
        present = _fresh_cursor(self.gmail, self.clock)
        if present.address != self.cursor.address:
            self.cursor = present.model_copy(update={"leased_until": self.cursor.leased_until})
            return
        if self.cursor.history_id:
            with suppress(NotFound):
                for arrivals, history_id in self.gmail.history(self.cursor.history_id):
                    self._note(arrivals)
                    self.cursor.history_id = history_id
                    if self.clock() >= self.deadline:
                        return
                self.cursor.listed_at = present.listed_at
                return
            log.warning("Gmail's history has expired: searching by date")
        self._note(self.gmail.arrivals_since(max(self.cursor.listed_at - RESYNC_OVERLAP, self.cursor.connected_at)))
        self.cursor.history_id, self.cursor.listed_at = present.history_id, present.listed_at

    def _note(self, arrivals: list[Arrival]) -> None:
        for arrival in arrivals:
            self.cursor.pending.setdefault(arrival.id, Pending(thread_id=arrival.thread_id, sent=arrival.sent))

    def _store_pending(self, limit: int) -> None:
        # What has failed before goes last, and cannot block the rest.
        for email_id, pending in sorted(self.cursor.pending.items(), key=lambda entry: entry[1].attempts):
            if self.clock() >= self.deadline:
                return
            if pending.sent:
                self._add(self._stub(email_id, pending), None)
            elif limit <= 0:
                continue
            elif not self.inbox.has(email_id):
                limit -= 1
                if not self._fetch(email_id, pending):
                    continue
            del self.cursor.pending[email_id]

    def _fetch(self, email_id: str, pending: Pending) -> bool:
        """Whether the message is now dealt with."""
        pending.first_attempt = pending.first_attempt or self.clock()
        if pending.attempts >= MOST_ATTEMPTS and self.clock() - pending.first_attempt >= LONGEST_FAILING:
            self._add(self._stub(email_id, pending), None)
            return True
        pending.attempts += 1
        if self.last_poll_died:
            # This message may be what killed it, so the attempt is counted beforehand.
            self.file.save(self.cursor)
        try:
            email, raw = self.gmail.fetch(email_id)
        except NotFound:
            return True
        except MustWait:
            pending.attempts -= 1
            raise
        except CsrError as error:
            log.warning("Cannot fetch email %s: %s", email_id, error)
            self.failures.append(error)
            if len(self.failures) >= FAILURES_PER_POLL:
                raise Unavailable(str(error)) from error
            return False
        if email.sent:
            self._add(self._stub(email_id, Pending(thread_id=email.thread_id, sent=True)), None)
        # History also lists old mail that is imported, or taken out of the trash.
        elif not email.received_at or email.received_at >= self.cursor.connected_at - CLOCK_SKEW:
            self._add(email, raw)
        return True

    def _stub(self, email_id: str, pending: Pending) -> Email:
        email = Email(id=email_id, origin=Origin.GMAIL, thread_id=pending.thread_id, sender="", sent=pending.sent)
        if not pending.sent:
            email.verified, email.unreadable = False, "Gmail would not give this message: read it in the mailbox"
        return email

    def _add(self, email: Email, raw: bytes | None) -> None:
        if self.inbox.add(email, raw):
            self.stored.append(email.id)
