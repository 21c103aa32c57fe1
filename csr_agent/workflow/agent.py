"""The agent: takes mail in, and works through each case's turns in order."""

import logging
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from csr_agent.authority.gate import Gate
from csr_agent.cases.case import Case, State
from csr_agent.cases.desk import Desk
from csr_agent.cases.files import load_turn
from csr_agent.cases.turn import Outcome, Turn
from csr_agent.reading.assisted import AssistedReader
from csr_agent.reading.reader import Reader
from csr_agent.services import Services
from csr_agent.shop.rehearsal import Rehearsal
from csr_agent.store.records import Record
from csr_agent.workflow.claim import MOST_ATTEMPTS, Claim, NotOurs
from csr_agent.workflow.delivery import NewerMessage
from csr_agent.workflow.intake import Intake
from csr_agent.workflow.replies import Replies
from csr_agent.workflow.steps import Steps
from csr_core.email import Email
from csr_core.errors import BadInput, CsrError, NotFound
from email_writer.brief import Voice
from email_writer.drafting import writer_for

MOST_MERGED = 20

log = logging.getLogger(__name__)


@dataclass
class Agent:
    services: Services
    # Who works on a case that staff have decided. By default this agent does, at once.
    wake: Callable[[str], None] | None = None

    def take_in(self, email: Email) -> list[str]:
        """Returns the cases to work on."""
        return Intake(self.services).take(email)

    def take_in_stored(self, email_id: str) -> list[str]:
        try:
            email = self.services.inbox.get(email_id)
        except BadInput as error:
            email = Email(id=email_id, sender="", unreadable=str(error))
        return self.take_in(email) if email else []

    def work(self, case_id: str, *, force: bool = False) -> None:
        """Does nothing if the case is held or claimed, unless forced. A failure is stored on the case."""
        with suppress(NotOurs, NotFound):
            claim = Claim.take(self.services.store, self.services.clock, case_id, force=force)
            try:
                if claim.case.attempts > MOST_ATTEMPTS:
                    raise CsrError(f"The agent stopped {MOST_ATTEMPTS} times while handling it")
                while claim.case.queue:
                    self._take_turn(claim)
            except NotOurs:
                raise
            except Exception as error:
                if not isinstance(error, CsrError):
                    # The frames alone: an exception's own text can hold a customer's.
                    log.error(
                        "Case %s: %s\n%s", case_id, type(error), "".join(traceback.format_tb(error.__traceback__))
                    )
                claim.hold(error)
                if claim.case.hold == State.FAILED and self.services.notify:
                    self.services.notify(claim.case, False)

    @cached_property
    def desk(self) -> Desk:
        return Desk(self.services.store, self.services.config.policy, self.services.clock, self.wake or self.work)

    def gate(self, *, trial: bool = False) -> Gate:
        services = self.services
        rehearsed = services.dry_run or (trial and services.shop.real)
        return Gate(
            store=services.store,
            shop=Rehearsal(services.shop) if rehearsed else services.shop,
            books="trial" if rehearsed else "real" if services.shop.real else "mock",
            config=services.config,
            clock=services.clock,
            post=self.desk.post,
            trial=trial,
        )

    def _take_turn(self, claim: Claim) -> None:
        turn, case = self._next_turn(claim), claim.case
        reader = self._real_reader if case.real else self._trial_reader
        try:
            Steps(self.services, self.gate(trial=not case.real), reader, self._replies, claim, turn).run()
        except NewerMessage:
            turn = load_turn(self.services.store, turn.id)
            turn.waited_for_newer = True
            claim.save(turn)
            if len(claim.case.queue) == 1:
                raise

    def _next_turn(self, claim: Claim) -> Turn:
        """Messages that wait together get one answer, under the latest."""
        queued = [load_turn(self.services.store, turn_id) for turn_id in claim.case.queue[:MOST_MERGED]]
        messages = list(takewhile(lambda turn: turn.kind == "message" and not turn.under_way, queued))
        if len(messages) < 2:
            return queued[0]
        *earlier, latest = sorted(messages, key=lambda turn: turn.at or claim.case.opened_at)
        latest.merged = [turn_id for turn in earlier for turn_id in (*turn.merged, turn.id)] + latest.merged
        latest.plan, latest.opts_out = None, any(turn.opts_out for turn in messages)
        for turn in earlier:
            turn.plan, turn.outcome, turn.reason = None, Outcome.MERGED, "Answered with a later message"

        def merge(case: Case) -> list[Record]:
            case.queue = [turn_id for turn_id in case.queue if turn_id not in latest.merged]
            return list(messages)

        claim.commit(merge)
        return latest

    @cached_property
    def _trial_reader(self) -> Reader:
        return self._reader(self.services.config.pages)

    @cached_property
    def _real_reader(self) -> Reader:
        return self._reader(self.services.config.own_pages())

    def _reader(self, pages: dict[str, str]) -> Reader:
        services = self.services
        parts = services.shop, pages, services.categorizer, services.config.settings.return_window_days
        return AssistedReader(services.model, *parts) if services.model else Reader(*parts)

    @cached_property
    def _replies(self) -> Replies:
        settings = self.services.config.settings
        voice = Voice(settings.name, settings.tone, settings.signature)
        return Replies(self.services, writer_for(self.services.config.templates, voice, self.services.model))
