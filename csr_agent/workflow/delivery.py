"""Gets a reply to the customer exactly once.

Gmail has no idempotency key, but a draft can be sent only once. So the draft's id is stored first, and when the
send's answer is lost, the thread is searched for the reply's reference.
"""

import re
from dataclasses import dataclass
from datetime import timedelta

from csr_agent.cases.case import Case, Keeper
from csr_agent.cases.files import load_turn
from csr_agent.cases.threads import Thread
from csr_agent.cases.turn import Reply, Turn
from csr_agent.config.controls import Controls
from csr_agent.services import Services
from csr_agent.workflow.claim import Claim
from csr_core.errors import CsrError, MustWait, NotFound
from email_poller.gmail.client import ThreadMessage
from email_poller.mime.quotes import unquoted

REFERENCE = re.compile(r"\bc_[0-9a-f]+-\d+\b")
TIME_TO_POLL = timedelta(minutes=3)


class Overtaken(CsrError):
    """A person has the thread now."""


class Unsure(CsrError):
    """The reply may or may not have gone."""


class NewerMessage(MustWait):
    """The customer has written again, and one reply should answer both."""


def require_agents(case: Case) -> None:
    if case.keeper != Keeper.AGENT:
        raise Overtaken("A person has taken over")


def sent_text(services: Services, message_id: str) -> str:
    try:
        return unquoted(services.gmail.fetch(message_id)[0].body)
    except NotFound:
        return ""


@dataclass
class GmailDelivery:
    services: Services
    claim: Claim
    turn: Turn

    def __post_init__(self) -> None:
        self.thread = self.services.store.get_or_new(Thread, self.claim.case.thread)

    def require_last_word(self) -> None:
        case, turn = self.claim.case, self.turn
        messages = self.services.gmail.thread(self.thread.gmail_id)
        if any(self._by_staff(message) for message in messages):
            raise Overtaken("Staff have answered in Gmail")
        handled = {*case.turns} - {*case.queue} | {turn.id}
        theirs = [m for m in messages if m.sender == case.customer and not m.machine and m.id not in handled]
        if any(turn.at and m.received_at >= turn.at for m in theirs) and not (turn.under_way or turn.waited_for_newer):
            raise NewerMessage("A newer message is on its way", self.services.clock() + TIME_TO_POLL)

    def deliver(self, reply: Reply, mime: bytes, *, as_draft: bool) -> None:
        gmail, resumed = self.services.gmail, self.turn.reply is not None
        if reply.draft_id and (sent_id := gmail.find_sent(self.thread.gmail_id, reply.reference)):
            reply.sent_id = sent_id
            return
        if resumed and not reply.draft_id:
            reply.draft_id = gmail.find_draft(self.thread.gmail_id, reply.reference) or ""
        try:
            if self.turn.decision is None:
                self.require_last_word()
            self._keep(reply)
            if not reply.draft_id:
                reply.draft_id = gmail.create_draft(mime, self.thread.gmail_id)
                self._keep(reply)
        except Overtaken:
            if reply.draft_id:
                gmail.delete_draft(reply.draft_id)
            raise
        if not as_draft:
            Controls.load(self.services.store).require_running(self.services.clock())
            reply.sent_id = self._send(reply)

    def withdraw_earlier_draft(self) -> None:
        """A newer reply replaces it, and staff must not send both."""
        earlier = load_turn(self.services.store, self.claim.case.drafted).reply if self.claim.case.drafted else None
        if earlier:
            self.services.gmail.delete_draft(earlier.draft_id)

    def _keep(self, reply: Reply) -> None:
        self.turn.reply = reply
        self.claim.save(self.turn)
        if self.turn.decision is None:
            require_agents(self.claim.case)

    def _send(self, reply: Reply) -> str:
        try:
            return self.services.gmail.send_draft(reply.draft_id)
        except NotFound as error:
            if sent_id := self.services.gmail.find_sent(self.thread.gmail_id, reply.reference):
                return sent_id
            raise Unsure("The draft is gone but no sent reply was found: check the thread in Gmail") from error

    def _by_staff(self, message: ThreadMessage) -> bool:
        case = self.claim.case
        if not message.sent or message.id in self.thread.our_messages or message.id in case.turns:
            return False
        excused = case.handed_back_at is not None and message.received_at <= case.handed_back_at
        return not excused and not REFERENCE.search(sent_text(self.services, message.id))
