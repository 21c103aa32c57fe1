"""One worker at a time handles a case. Every commit checks the claim, so a worker that lost it does nothing more."""

import logging
import secrets
from dataclasses import dataclass
from datetime import timedelta

from csr_agent.cases.case import Case, State
from csr_agent.cases.files import Change, change_case, load_turn
from csr_agent.cases.turn import Outcome, Turn
from csr_agent.store.records import Record, Store
from csr_core.clock import Clock
from csr_core.errors import CsrError, MustWait, Unavailable

# Longer than the agent's Lambda may run.
LEASE = timedelta(minutes=6)
MOST_ATTEMPTS = 8
LONGEST_BACKOFF = timedelta(minutes=30)

log = logging.getLogger(__name__)


class NotOurs(Exception):
    """The case has nothing to do yet, or another worker has it."""


@dataclass
class Claim:
    store: Store
    clock: Clock
    case: Case
    worker: str

    @classmethod
    def take(cls, store: Store, clock: Clock, case_id: str, *, force: bool) -> "Claim":
        worker = secrets.token_hex(8)

        def take(case: Case) -> None:
            held = case.hold == State.FAILED or (case.not_before and case.not_before > clock())
            if not case.queue or (held and not force):
                raise NotOurs
            case.release_hold()
            # Counted first, so that a message that kills its worker still runs out of attempts.
            case.attempts += 1
            case.worker, case.not_before = worker, clock() + LEASE

        return cls(store, clock, change_case(store, case_id, take), worker)

    def commit(self, change: Change) -> None:
        def checked(case: Case) -> list[Record]:
            if case.worker != self.worker:
                raise NotOurs
            case.not_before = self.clock() + LEASE
            return list(change(case) or ())

        self.case = change_case(self.store, self.case.id, checked)

    def save(self, *turns: Turn) -> None:
        self.commit(lambda _: turns)

    def hold(self, error: Exception) -> None:
        """Stores the wait or the failure on the case, so that nothing depends on the queue's message any more."""
        now, attempts = self.clock(), self.case.attempts
        reason = str(error) if isinstance(error, CsrError) else f"An unexpected {type(error).__name__}"
        waits = isinstance(error, MustWait) or (isinstance(error, Unavailable) and attempts < MOST_ATTEMPTS)
        backoff = min(timedelta(seconds=15 * 2**attempts), LONGEST_BACKOFF)

        def hold(case: Case) -> list[Record]:
            # What the attempt changed in memory may never have been committed.
            turn = load_turn(self.store, case.queue[0])
            turn.outcome, turn.reason = Outcome.DEFERRED if waits else Outcome.FAILED, reason
            case.hold, case.hold_reason, case.worker = State.DEFERRED if waits else State.FAILED, reason, None
            case.not_before = error.until if isinstance(error, MustWait) else now + backoff
            case.attempts -= isinstance(error, MustWait)
            return [turn]

        self.commit(hold)
        log.warning("Case %s is %s after %s", self.case.id, self.case.hold, type(error).__name__)
