"""Gmail's REST API and Google's token endpoint on loopback, with their awkward behaviours.

    with gmail_server(clock=clock) as gmail:
        secrets.put(GMAIL_TOKEN, gmail.token)
        client = Gmail.connect(secrets, api_url=gmail.url, clock=clock)
        gmail.deliver(mail("Ada <ada@mail.example>", "my tee", "Where is it?"))

Any process can be a client. The mailbox is inspected and steered through the object, in the process that made it.
"""

import base64
import itertools
import random
import re
import socket
import threading
from collections import Counter, deque
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parseaddr
from functools import cached_property

from flask import Flask, request

from csr_core.clock import system_clock
from tests.standins.loopback import serve

# Each method's verb, path and cost in quota units.
METHODS = {
    "getProfile": ("GET", "profile", 1),
    "history.list": ("GET", "history", 2),
    "messages.list": ("GET", "messages", 5),
    "messages.get": ("GET", "messages/<id>", 20),
    "threads.list": ("GET", "threads", 10),
    "threads.get": ("GET", "threads/<id>", 40),
    "threads.modify": ("POST", "threads/<id>/modify", 10),
    "drafts.list": ("GET", "drafts", 5),
    "drafts.get": ("GET", "drafts/<id>", 20),
    "drafts.create": ("POST", "drafts", 10),
    "drafts.send": ("POST", "drafts/send", 100),
    "drafts.delete": ("DELETE", "drafts/<id>", 10),
    "labels.list": ("GET", "labels", 1),
    "labels.create": ("POST", "labels", 5),
}
# A 500 before the call takes effect, a 503 after it, and a connection closed unanswered before or after.
FAULTS = ("before", "after", "drop_before", "drop")
HISTORY_TYPES = {"messagesAdded": "messageAdded", "labelsAdded": "labelAdded", "labelsRemoved": "labelRemoved"}
_message_numbers = itertools.count(1)


def mail(sender, subject, text, *, to="support@shop.example", auth="pass", headers=None):
    """A customer's message as Gmail would store it, with the result of its sender check."""
    domain = parseaddr(sender)[1].rpartition("@")[2]
    message = EmailMessage()
    if auth:
        message["Authentication-Results"] = f"mx.google.com; dmarc={auth} header.from={domain}"
    message_id = f"<{next(_message_numbers)}@{domain}>"
    for name, value in (
        {"From": sender, "To": to, "Subject": subject, "Message-ID": message_id} | (headers or {})
    ).items():
        message[name] = value
    message.set_content(text)
    return message.as_bytes()


class Refusal(Exception):
    def __init__(self, status, reason, message=""):
        self.answer = {"error": {"code": status, "message": message or reason, "errors": [{"reason": reason}]}}, status


@dataclass
class Stored:
    id: str
    thread_id: str
    raw: bytes
    labels: set
    at: datetime

    @cached_property
    def message(self):
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def text(self):
        return self.message.get_body(("plain", "html")).get_content()

    @property
    def to(self):
        return parseaddr(self.message.get("To", ""))[1]

    @cached_property
    def topic(self):
        return re.sub(r"^(?:(?:re|fwd?):\s*)+", "", " ".join(self.message.get("Subject", "").lower().split()))

    def brief(self):
        return {"id": self.id, "threadId": self.thread_id, "labelIds": sorted(self.labels)}

    def shown(self):
        shown = self.brief() | {"internalDate": str(int(self.at.timestamp() * 1000))}
        if request.args.get("format") == "raw":
            shown["raw"] = base64.urlsafe_b64encode(self.raw).decode().rstrip("=")
        elif request.args.get("format") == "metadata":
            wanted = {name.lower() for name in request.args.getlist("metadataHeaders")}
            headers = [(name, value) for name, value in self.message.items() if name.lower() in wanted or not wanted]
            shown["payload"] = {"headers": [{"name": name, "value": str(value)} for name, value in headers]}
        return shown


class Mailbox:
    """What customers and staff do to the mailbox, and what a test can see of it."""

    def __init__(self, address, clock):
        self.address, self.clock = address, clock
        self.lock = threading.RLock()
        self.messages, self.threads, self.drafts, self.labels = {}, {}, {}, {}
        # What left through the API, in order. Staff's own mail is not here.
        self.sent = []
        # The id of a draft that was sent goes on naming its message.
        self.used = {}
        self.history, self.history_id, self.oldest_history = [], 1000, 0
        self._ids = itertools.count(0x19A0000000000000, 7)
        self._by_message_id = {}

    def deliver(self, raw, *, labels=("INBOX", "UNREAD"), thread_id=None, at=None):
        """Joins the given thread, or else threads by references and subject as Gmail does."""
        with self.lock:
            stored = self._new(raw, labels, at)
            parent = None if thread_id else self._parent(stored)
            return self._keep(stored, thread_id or (parent and parent.thread_id)).id

    def staff_reply(self, thread_id, text):
        with self.lock:
            last = self.threads[thread_id][-1].message
            raw = mail(
                self.address, f"Re: {last['Subject']}", text, to=self.threads[thread_id][0].message["From"], auth=None
            )
            return self.deliver(raw, labels=["SENT"], thread_id=thread_id)

    def send_draft(self, draft_id):
        """Consumes the draft. The sent message has a new id, and a new Message-ID."""
        with self.lock:
            draft = self.drafts.pop(draft_id)
            self.delete(draft.id)
            head, gap, body = re.split(rb"(\r?\n\r?\n)", draft.raw, maxsplit=1)
            head = re.sub(rb"(?im)^(?:Message-ID|X-[\w-]+):.*\n?(?:[ \t].*\n?)*", b"", head).rstrip()
            raw = f"Message-ID: <{draft.id}@mail.gmail.com>\r\n".encode() + head + gap + body
            self.sent.append(self._keep(self._new(raw, ["SENT"]), draft.thread_id))
            self.used[draft_id] = self.sent[-1]
            return self.sent[-1]

    def relabel(self, message_id, *, add=(), remove=()):
        with self.lock:
            stored = self.messages[message_id]
            changes = {"labelsAdded": set(add) - stored.labels, "labelsRemoved": set(remove) & stored.labels}
            stored.labels = (stored.labels | set(add)) - set(remove)
            for kind, labels in changes.items():
                if labels:
                    self._record(kind, stored, labelIds=sorted(labels))

    def delete(self, message_id):
        with self.lock:
            stored = self.messages.pop(message_id)
            self.threads[stored.thread_id].remove(stored)

    def expire_history(self):
        with self.lock:
            self.history_id += 1
            self.history, self.oldest_history = [], self.history_id

    def thread_of(self, message_id):
        return self.messages[message_id].thread_id

    def labels_of(self, thread_id):
        """The names of the user's labels on a thread."""
        return {
            self.labels[label] for stored in self.threads[thread_id] for label in stored.labels & self.labels.keys()
        }

    def _new(self, raw, labels, at=None):
        return Stored(f"{next(self._ids):x}", "", raw, set(labels), at or self.clock())

    def _parent(self, stored):
        named = re.findall(r"<[^<>]+>", f"{stored.message['In-Reply-To']} {stored.message['References']}")
        parents = filter(None, map(self._by_message_id.get, named))
        return next((parent for parent in parents if parent.topic == stored.topic), None)

    def _keep(self, stored, thread_id):
        stored.thread_id = thread_id or stored.id
        self.messages[stored.id] = stored
        self.threads.setdefault(stored.thread_id, []).append(stored)
        if "DRAFT" not in stored.labels and (found := re.search(rb"(?im)^Message-ID:\s*(<[!-~]+>)", stored.raw)):
            self._by_message_id[found[1].decode()] = stored
        self._record("messagesAdded", stored)
        return stored

    def _record(self, kind, stored, **details):
        self.history_id += 3
        self.history.append({"id": str(self.history_id), kind: [{"message": stored.brief(), **details}]})


class GmailStandIn(Mailbox):
    """The API. Every setting is an attribute that a test may change at any time."""

    def __init__(self, address, clock, *, quota, daily_limit, page_size, fault_rate, seed):
        super().__init__(address, clock)
        self.quota, self.daily_limit, self.page_size, self.fault_rate = quota, daily_limit, page_size, fault_rate
        self.url = ""
        self.calls, self.units = Counter(), 0
        # Messages that always answer 500.
        self.broken = set()
        self._random = random.Random(seed)
        self._planned, self._charges = {}, deque()
        self._grant, self._revoked = 1, False

    @property
    def token(self):
        client = {"client_id": "client", "client_secret": "secret", "token_uri": f"{self.url}/token"}
        return client | {"refresh_token": f"refresh-{self._grant}"}

    def revoke(self):
        self._revoked = True

    def reconnect(self):
        """The owner consents again. Returns the new token; the old one stays dead."""
        self._grant, self._revoked = self._grant + 1, False
        return self.token

    def fail(self, method, how="before", times=1):
        """Makes the next calls of a method fail: one of FAULTS, or 403 or 429 for a rate limit."""
        self._planned.setdefault(method, []).extend([how] * times)

    def app(self):
        app = Flask(__name__)
        app.add_url_rule("/token", "token", self._token, methods=["POST"])
        for method, (verb, path, _) in METHODS.items():
            app.add_url_rule(f"/gmail/v1/users/me/{path}", method, self._serve, methods=[verb])
        return app

    def _token(self):
        self.calls["token"] += 1
        if request.form.get("code") != "approved" and (
            self._revoked or request.form.get("refresh_token") != self.token["refresh_token"]
        ):
            return {"error": "invalid_grant", "error_description": "Token has been expired or revoked."}, 400
        return {"access_token": f"access-{self._grant}", "expires_in": 3599, "refresh_token": f"refresh-{self._grant}"}

    def _serve(self, **path):
        method = request.endpoint
        request.get_data()
        with self.lock:
            self.calls[method] += 1
            fault = self._fault(method)
            try:
                self._admit(method, fault)
                answer = getattr(self, f"_{method.replace('.', '_').lower()}")(**path)
            except Refusal as refusal:
                answer = refusal.answer
        if fault in ("drop", "drop_before"):
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return Refusal(503, "backendError").answer if fault == "after" else answer

    def _fault(self, method):
        if self._planned.get(method):
            return self._planned[method].pop(0)
        return self._random.choice(FAULTS) if self._random.random() < self.fault_rate else None

    def _admit(self, method, fault):
        if self._revoked or request.headers.get("Authorization") != f"Bearer access-{self._grant}":
            raise Refusal(401, "authError")
        if fault in ("before", "drop_before"):
            raise Refusal(500, "backendError")
        cost, now = METHODS[method][2], self.clock()
        if method.endswith(".get") and request.args.get("format", "full") in ("raw", "full"):
            cost *= 3
        while self._charges and self._charges[0][0] <= now - timedelta(minutes=1):
            self._charges.popleft()
        if fault in (403, 429) or (self.quota and sum(units for _, units in self._charges) + cost > self.quota):
            raise Refusal(fault if fault in (403, 429) else self._random.choice((403, 429)), "rateLimitExceeded")
        self._charges.append((now, cost))
        self.units += cost

    def _page(self, name, items):
        start = int(request.args.get("pageToken", 0))
        end = start + min(int(request.args.get("maxResults", 100)), self.page_size)
        # Gmail leaves out a list that is empty.
        page = {name: items[start:end]} if items[start:end] else {}
        return page | ({"nextPageToken": str(end)} if end < len(items) else {})

    def _getprofile(self):
        return {"emailAddress": self.address, "historyId": str(self.history_id)}

    def _history_list(self):
        start, types = int(request.args["startHistoryId"]), request.args.getlist("historyTypes")
        if start < self.oldest_history:
            raise Refusal(404, "notFound")
        kinds = {kind for kind, name in HISTORY_TYPES.items() if name in types or not types}
        records = [record for record in self.history if int(record["id"]) > start and kinds & record.keys()]
        return self._page("history", records) | {"historyId": str(self.history_id)}

    def _messages_list(self):
        found = [{"id": stored.id, "threadId": stored.thread_id} for stored in self._search()]
        random.Random(0).shuffle(found)
        return self._page("messages", found)

    def _search(self):
        def matches(stored, term):
            if term.startswith("-"):
                return not matches(stored, term[1:])
            if term.startswith("after:"):
                return stored.at.timestamp() >= int(term.removeprefix("after:"))
            if term.startswith("in:"):
                return term.removeprefix("in:").removesuffix("s").upper() in stored.labels
            return term.strip('"') in stored.text

        terms = request.args.get("q", "").split()
        if request.args.get("includeSpamTrash") != "true":
            terms += ["-in:spam", "-in:trash"]
        return [stored for stored in self.messages.values() if all(matches(stored, term) for term in terms)]

    def _messages_get(self, id):
        if id in self.broken:
            raise Refusal(500, "backendError")
        return _found(self.messages, id).shown()

    def _threads_list(self):
        newest_first = dict.fromkeys(stored.thread_id for stored in reversed(self._search()))
        return self._page("threads", [{"id": thread_id} for thread_id in newest_first])

    def _threads_get(self, id):
        return {"id": id, "messages": [stored.shown() for stored in _found(self.threads, id)]}

    def _threads_modify(self, id):
        add, remove = request.json.get("addLabelIds", []), request.json.get("removeLabelIds", [])
        if any(label.startswith("Label_") and label not in self.labels for label in add + remove):
            raise Refusal(400, "invalidArgument", "Invalid label")
        for stored in _found(self.threads, id):
            if "DRAFT" not in stored.labels:
                self.relabel(stored.id, add=add, remove=remove)
        return {"id": id}

    def _drafts_list(self):
        return self._page("drafts", [{"id": id, "message": draft.brief()} for id, draft in self.drafts.items()])

    def _drafts_get(self, id):
        return {"id": id, "message": _found(self.drafts | self.used, id).shown()}

    def _drafts_create(self):
        given = request.json["message"]
        if thread_id := given.get("threadId"):
            _found(self.threads, thread_id)
        draft = self._new(base64.urlsafe_b64decode(given["raw"]), ["DRAFT"])
        # Without the thread's id, a real parent and a matching subject, a reply starts a thread of its own.
        parent = self._parent(draft)
        self.drafts[f"r-{draft.id}"] = self._keep(
            draft, thread_id if parent and parent.thread_id == thread_id else None
        )
        return {"id": f"r-{draft.id}", "message": draft.brief()}

    def _drafts_send(self):
        draft = self.drafts.get(request.json["id"])
        if draft is None:
            raise self._random.choice([Refusal(404, "notFound"), Refusal(400, "invalidArgument", "Invalid draft")])
        if "@" not in draft.to:
            raise Refusal(400, "invalidArgument", "Invalid To header")
        today = [sent.at for sent in self.sent if sent.at > self.clock() - timedelta(days=1)]
        if self.daily_limit is not None and len(today) >= self.daily_limit:
            until = min(today, default=self.clock()) + timedelta(days=1, seconds=1)
            notice = f"User-rate limit exceeded.  Retry after {until:%Y-%m-%dT%H:%M:%S}.000Z (Mail sending)"
            raise Refusal(429, "rateLimitExceeded", notice)
        return self.send_draft(request.json["id"]).brief()

    def _drafts_delete(self, id):
        self.delete(_found(self.drafts | self.used, id).id)
        self.drafts.pop(id, None)
        return "", 204

    def _labels_list(self):
        return {"labels": [{"id": id, "name": name} for id, name in ({"INBOX": "INBOX"} | self.labels).items()]}

    def _labels_create(self):
        if request.json["name"] in self.labels.values():
            raise Refusal(409, "aborted", "Label name exists or conflicts")
        id = f"Label_{next(self._ids)}"
        self.labels[id] = request.json["name"]
        return {"id": id, "name": self.labels[id]}


def _found(collection, id):
    if not collection.get(id):
        raise Refusal(404, "notFound")
    return collection[id]


@contextmanager
def gmail_server(
    *,
    clock=system_clock,
    address="support@shop.example",
    quota=None,
    daily_limit=None,
    page_size=100,
    fault_rate=0,
    seed=0,
):
    """`quota` is units a minute on the given clock (Gmail's is 6000). `fault_rate` is the share of calls that fail."""
    gmail = GmailStandIn(
        address, clock, quota=quota, daily_limit=daily_limit, page_size=page_size, fault_rate=fault_rate, seed=seed
    )
    with serve(gmail.app()) as gmail.url:
        yield gmail
