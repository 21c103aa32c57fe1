"""The shop's Gmail mailbox, in the few operations that the poller and the agent need."""

import base64
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.message import Message
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from csr_core.clock import Clock, system_clock
from csr_core.email import Email, Machine, Origin
from csr_core.errors import Conflict, MustWait, NotFound
from csr_core.secrets import Secrets
from email_poller.gmail.failures import Rejected, TokenRevoked
from email_poller.mime import machine
from email_poller.mime.headers import address_of
from email_poller.mime.parse import parse_mime
from email_poller.mime.quotes import unquoted

if TYPE_CHECKING:
    from email_poller.gmail.api import Api

__all__ = ["Arrival", "Gmail", "ThreadMessage", "TokenRevoked"]

Result = TypeVar("Result")

LABEL_PREFIX = "auto-csr/"
_NOT_MAIL = frozenset({"DRAFT", "SPAM", "TRASH", "CHAT"})
_THREAD_HEADERS = [*machine.HEADERS, "X-Original-Sender"]
_LONGEST_PAUSE = timedelta(minutes=5)


class ThreadMessage(NamedTuple):
    id: str
    sent: bool
    sender: str
    received_at: datetime
    machine: bool


class Arrival(NamedTuple):
    id: str
    thread_id: str
    sent: bool


class Gmail:
    def __init__(self, api: "Api") -> None:
        self._api = api
        self._address = ""

    @classmethod
    def connect(cls, secrets: Secrets, *, api_url: str | None = None, clock: Clock = system_clock) -> "Gmail":
        from email_poller.gmail.api import Api

        return cls(Api(secrets, api_url or None, clock))

    def address(self) -> str:
        return self._address or self.profile()[0]

    def profile(self) -> tuple[str, str]:
        """The mailbox's address and its present place in history."""
        profile = self._api.call("getProfile")
        self._address = profile["emailAddress"].lower()
        return self._address, str(profile["historyId"])

    def history(self, history_id: str) -> Iterator[tuple[list[Arrival], str]]:
        """Each page's arrivals and the place to carry on from. Raises NotFound when that history has expired."""
        types = ["messageAdded", "labelRemoved"]
        for page in self._api.pages("history.list", startHistoryId=history_id, historyTypes=types):
            records = page.get("history", [])
            if "nextPageToken" not in page:
                history_id = page["historyId"]
            elif records:
                history_id = records[-1]["id"]
            yield [arrival for record in records for arrival in _arrivals(record)], history_id

    def arrivals_since(self, since: datetime) -> list[Arrival]:
        query = f"after:{int(since.timestamp())} -in:drafts -in:chats"
        found = list(self._api.items("messages", q=query))
        sent = {message["id"] for message in self._api.items("messages", q=f"{query} in:sent -in:inbox")}
        # The list promises no order, and ids grow with time.
        found.sort(key=lambda message: (len(message["id"]), message["id"]))
        return [Arrival(message["id"], message["threadId"], message["id"] in sent) for message in found]

    def fetch(self, id: str) -> tuple[Email, bytes]:
        """Raises NotFound when the message was deleted, or is now in spam or trash."""
        message = self._api.call("messages.get", id=id, format="raw")
        if not _is_mail(message):
            raise NotFound(f"Message {id} is a draft, spam or trash")
        return _read(message)

    def thread(self, thread_id: str) -> list[ThreadMessage]:
        return [_summary(message) for message in self._thread(thread_id) if _is_mail(message)]

    def create_draft(self, raw: bytes, thread_id: str) -> str:
        message = {"raw": base64.urlsafe_b64encode(raw).decode()} | ({"threadId": thread_id} if thread_id else {})
        return str(self._api.call("drafts.create", body={"message": message})["id"])

    def send_draft(self, draft_id: str) -> str:
        try:
            return str(self._api.call("drafts.send", body={"id": draft_id})["id"])
        except Rejected:
            # A 400 means a bad draft or a used one. Only for a used one does this raise NotFound.
            self._require_unsent(draft_id)
            raise

    def delete_draft(self, draft_id: str) -> None:
        with suppress(NotFound):
            self._require_unsent(draft_id)
            self._api.call("drafts.delete", id=draft_id)

    def _require_unsent(self, draft_id: str) -> None:
        """A draft that was sent by hand can keep its id, which then names the sent message."""
        labels = _labels(self._api.call("drafts.get", id=draft_id, format="minimal")["message"])
        if "DRAFT" not in labels or "TRASH" in labels:
            raise NotFound(f"Draft {draft_id} was sent or discarded")

    def find_draft(self, thread_id: str, reference: str) -> str | None:
        for draft in self._api.items("drafts"):
            if not thread_id or draft["message"]["threadId"] == thread_id:
                with suppress(NotFound):
                    if _carries(self._api.call("drafts.get", id=draft["id"], format="raw")["message"], reference):
                        return str(draft["id"])
        return None

    def find_sent(self, thread_id: str, reference: str) -> str | None:
        """A reply that staff have since put in the trash was sent all the same."""
        if thread_id:
            candidates = [message for message in reversed(self._thread(thread_id)) if "SENT" in _labels(message)]
        else:
            candidates = list(self._api.items("messages", q=f'in:sent "{reference}"', includeSpamTrash=True))
        for message in candidates:
            with suppress(NotFound):
                if _carries(self._api.call("messages.get", id=message["id"], format="raw"), reference):
                    return str(message["id"])
        return None

    def label(self, thread_id: str, state: str) -> None:
        name, ours = LABEL_PREFIX + state, self._our_labels()
        if name not in ours:
            with suppress(Conflict):
                self._api.call("labels.create", body={"name": name})
            ours = self._our_labels()
        change = {"addLabelIds": [ours.pop(name)], "removeLabelIds": list(ours.values())}
        with suppress(NotFound):
            self._api.call("threads.modify", id=thread_id, body=change)

    def recent_threads(self, n: int, *, sleep: Callable[[float], None] = time.sleep) -> Iterator[list[Email]]:
        """Sent mail keeps its text here. A long run outspends the quota, so it waits out rate limits."""
        threads = self._patiently(lambda: list(islice(self._api.items("threads"), n)), sleep)
        for thread in threads:
            emails = []
            for message in self._patiently(partial(self.thread, thread["id"]), sleep):
                with suppress(NotFound):
                    emails.append(self._patiently(partial(self.fetch, message.id), sleep)[0])
            if emails:
                yield emails

    def _patiently(self, call: Callable[[], Result], sleep: Callable[[float], None]) -> Result:
        while True:
            try:
                return call()
            except MustWait as wait:
                pause = wait.until - self._api.clock()
                if pause > _LONGEST_PAUSE:
                    raise
                sleep(max(pause.total_seconds(), 1))

    def _thread(self, thread_id: str) -> list[dict[str, Any]]:
        try:
            thread = self._api.call("threads.get", id=thread_id, format="metadata", metadataHeaders=_THREAD_HEADERS)
        except NotFound:
            return []
        return sorted(thread.get("messages", []), key=_received_at)

    def _our_labels(self) -> dict[str, str]:
        """Not cached: listing costs one unit, and other workers and staff change the labels."""
        labels = self._api.call("labels.list").get("labels", [])
        return {
            label["name"].lower(): label["id"] for label in labels if label["name"].lower().startswith(LABEL_PREFIX)
        }


def _arrivals(record: dict[str, Any]) -> Iterator[Arrival]:
    rescued = [change for change in record.get("labelsRemoved", []) if _NOT_MAIL.intersection(change["labelIds"])]
    for change in record.get("messagesAdded", []) + rescued:
        message = change["message"]
        if _is_mail(message):
            yield Arrival(message["id"], message["threadId"], _is_sent(message))


def _labels(message: dict[str, Any]) -> set[str]:
    return set(message.get("labelIds", []))


def _is_mail(message: dict[str, Any]) -> bool:
    return not _labels(message) & _NOT_MAIL


def _is_sent(message: dict[str, Any]) -> bool:
    """What the mailbox sends to itself, as a web form using its account does, is received mail."""
    return _labels(message) & {"SENT", "INBOX"} == {"SENT"}


def _received_at(message: dict[str, Any]) -> datetime:
    return datetime.fromtimestamp(int(message["internalDate"]) / 1000, UTC)


def _read(message: dict[str, Any]) -> tuple[Email, bytes]:
    raw = base64.urlsafe_b64decode(message.get("raw", "") + "==")
    email = parse_mime(raw, email_id=message["id"], origin=Origin.GMAIL)
    email.thread_id, email.received_at, email.sent = message["threadId"], _received_at(message), _is_sent(message)
    return email, raw


def _summary(message: dict[str, Any]) -> ThreadMessage:
    head = Message()
    for header in message.get("payload", {}).get("headers", []):
        head[header["name"]] = header["value"]
    sender, kind = address_of(head.get("from", "")), machine.machine_of(head)
    # A group adds list headers to the customers' mail that it relays.
    automatic = kind is not None and not (kind is Machine.LIST and "x-original-sender" in head)
    return ThreadMessage(message["id"], "SENT" in _labels(message), sender, _received_at(message), automatic)


def _carries(message: dict[str, Any], reference: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(reference)}(?![\w-])", unquoted(_read(message)[0].body)))
