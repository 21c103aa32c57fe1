"""Files a message under its case, once. No model is called and nothing is sent."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Literal

from csr_agent.cases.case import Case, Keeper, State
from csr_agent.cases.figures import recount
from csr_agent.cases.files import new_case_id
from csr_agent.cases.threads import Thread, digest, link_to, thread_of
from csr_agent.cases.turn import Outcome, Turn
from csr_agent.config.controls import Controls
from csr_agent.services import Services
from csr_agent.store.records import until_committed
from csr_core.email import Email, Machine, Origin
from csr_core.vocabulary import OPT_OUT_WORD
from email_categorizer.labels import MAX_CHARACTERS
from email_poller.mime.author import Author, KnownSenders, identify
from email_poller.mime.quotes import split_quotes

OPT_OUT = re.compile(rf"\b{OPT_OUT_WORD}\b", re.IGNORECASE)
KEPT_QUOTE = 4000
KEPT_REFERENCES = 20
KEPT_ATTACHMENTS = 100


@dataclass
class Intake:
    services: Services

    def take(self, email: Email) -> list[str]:
        """Returns the cases that may have work to do."""
        if email.sent:
            return self._tell_thread(email, "sent") if email.origin == Origin.GMAIL else []
        author = identify(email, known_senders(self.services))
        bounced = self._tell_thread(email, "bounce") if author.machine == Machine.BOUNCE else []
        turn = until_committed(lambda: self._file(email, author))
        return bounced if turn.finished else [*bounced, turn.case]

    def _file(self, email: Email, author: Author) -> Turn:
        store = self.services.store
        if seen := store.get(Turn, email.id):
            return seen
        thread = thread_of(store, email)
        # Staff's forward is kept apart from anything that the customer sends themselves.
        party = digest(thread.id, author.address, author.verified, author.via == "staff_forward")
        case = store.get(Case, thread.cases[party]) if party in thread.cases else None
        case = case or self._open(email, author, thread)
        thread.cases[party] = case.id
        turn = self._turn(email, author, case)
        if author.machine:
            turn.outcome, turn.reason = Outcome.IGNORED, f"Machine mail: {author.machine.replace('_', '-')}"
            case.turns.append(turn.id)
            if case.state == State.NEW and not case.queue:
                case.state, case.reason = State.IGNORED, turn.reason
        else:
            case.enqueue(turn.id, self.services.clock())
        links = link_to(store, email.message_id, thread.id) if email.origin != Origin.GMAIL else []
        store.commit(turn, case, thread, *links, *recount(store, case))
        return turn

    def _open(self, email: Email, author: Author, thread: Thread) -> Case:
        now = self.services.clock()
        others = filter(None, (self.services.store.get(Case, case_id) for case_id in list(thread.cases.values())[-10:]))
        kept = (other.keeper for other in others if other.customer == author.address and other.keeper != Keeper.AGENT)
        return Case(
            id=new_case_id(),
            origin=email.origin,
            thread=thread.id,
            customer=author.address,
            verified=author.verified,
            via=author.via,
            subject=email.subject[:300],
            keeper=next(kept, Keeper.AGENT),
            opened_at=min(email.received_at or now, now) if email.origin == Origin.GMAIL else now,
            updated_at=now,
        )

    def _turn(self, email: Email, author: Author, case: Case) -> Turn:
        forwarded = email.forward if author.via == "staff_forward" else None
        text, quoted = split_quotes(forwarded.text if forwarded else email.body)
        kept = {"body": "", "snippet": "", "forward": None, "references": email.references[-KEPT_REFERENCES:]}
        # A record holds 400 KB. The original keeps them all.
        attachments = email.attachments[:KEPT_ATTACHMENTS]
        return Turn(
            id=email.id,
            case=case.id,
            kind="message",
            at=email.received_at if case.real and email.received_at else self.services.clock(),
            email=email.model_copy(update=kept | {"subject": email.subject[:1000], "attachments": attachments}),
            text=text[: MAX_CHARACTERS + 1],
            quoted=quoted[:KEPT_QUOTE],
            machine=author.machine is not None,
            opts_out=bool(OPT_OUT.search(f"{email.subject} {text}")),
        )

    def _tell_thread(self, email: Email, kind: Literal["sent", "bounce"]) -> list[str]:
        """Mail that left the mailbox, or a bounce, concerns every case in its thread."""
        store, now = self.services.store, self.services.clock()
        thread = thread_of(store, email)
        if email.id in thread.our_messages:
            return []

        def tell(case_id: str) -> bool:
            turn_id, case = digest(email.id, case_id), store.get(Case, case_id)
            if case is None or not (case.queue or (case.last_reply_at if kind == "bounce" else case.last_message)):
                return False
            if store.get(Turn, turn_id) is None:
                stub = Email(id=email.id, sender="", origin=email.origin)
                turn = Turn(id=turn_id, case=case_id, kind=kind, at=now, email=stub)
                case.enqueue(turn_id, now)
                store.commit(turn, case)
            return True

        return [case_id for case_id in thread.cases.values() if until_committed(partial(tell, case_id))]


def known_senders(services: Services) -> KnownSenders:
    settings = services.config.settings
    mailbox = Controls.load(services.store).mailbox
    return KnownSenders(
        own=frozenset(filter(None, [settings.address, mailbox, *settings.aliases])),
        contact_forms=frozenset(settings.contact_forms),
        groups=frozenset(settings.groups),
        staff=frozenset(settings.staff),
    )
