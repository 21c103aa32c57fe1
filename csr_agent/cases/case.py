"""A case is one sender's conversation in one thread."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from csr_agent.cases.turn import Action
from csr_agent.reading.requests import Request
from csr_agent.shop.model import Order
from csr_agent.store.records import Record, stamp
from csr_agent.store.table import Index, Place
from csr_core.email import Origin
from csr_core.vocabulary import Category, Flag, Topic

# Real mail and trials are counted apart.
Scope = Literal["real", "trial"]

QUIET_PERIOD = timedelta(days=7)
UNCLAIMED_AFTER = timedelta(minutes=2)


class State(StrEnum):
    NEW = "new"
    ANSWERED = "answered"
    AWAITING_APPROVAL = "awaiting_approval"
    HANDED_OFF = "handed_off"
    DRAFTED = "drafted"
    WITH_STAFF = "with_staff"
    SHADOWED = "shadowed"
    IGNORED = "ignored"
    CLOSED = "closed"
    # These two hold up a case's next turn, whatever its state.
    DEFERRED = "deferred"
    FAILED = "failed"


WAITING = frozenset({State.AWAITING_APPROVAL, State.HANDED_OFF, State.DRAFTED, State.FAILED})
FINISHED = frozenset({State.ANSWERED, State.WITH_STAFF, State.SHADOWED, State.IGNORED, State.CLOSED})


class Keeper(StrEnum):
    AGENT = "agent"
    STAFF = "staff"
    # The customer opted out, so the case is never handed back.
    STAFF_FOR_GOOD = "staff_for_good"


class Proposal(BaseModel):
    actions: list[Action]
    # Why it can no longer be approved as it stands.
    stale: str = ""


class Case(Record):
    KIND = "case"

    origin: Origin
    thread: str
    customer: str
    verified: bool
    via: str = "direct"
    first_name: str = ""
    subject: str
    opened_at: datetime
    updated_at: datetime

    state: State = State.NEW
    keeper: Keeper = Keeper.AGENT
    reason: str = ""
    cause: str = ""
    category: Category | None = None
    topics: list[Topic] = []
    flags: list[Flag] = []
    asked: list[Request] = []
    order_id: str | None = None

    # For the person who picks it up.
    summary: str = ""
    orders: list[Order] = []
    proposal: Proposal | None = None
    draft: str = ""
    due_at: datetime | None = None
    remind_at: datetime | None = None
    handed_back_at: datetime | None = None

    turns: list[str] = []
    # The latest of the customer's messages, which a reply is threaded under.
    last_message: str | None = None
    # The turn whose reply waits as a Gmail draft.
    drafted: str | None = None

    # Turns still to be handled, and who is handling them.
    queue: list[str] = []
    worker: str | None = None
    not_before: datetime | None = None
    attempts: int = 0
    hold: Literal[State.DEFERRED, State.FAILED] | None = None
    hold_reason: str = ""

    # For the report.
    first_reply_at: datetime | None = None
    last_reply_at: datetime | None = None
    staff_touched: bool = False
    wrote_again: bool = False
    draft_fate: Literal["left", "unchanged", "edited"] | None = None
    counted: dict[str, int] = {}

    @property
    def real(self) -> bool:
        return self.origin == Origin.GMAIL

    @property
    def scope(self) -> Scope:
        return "real" if self.real else "trial"

    @property
    def status(self) -> State:
        return self.hold or self.state

    @property
    def revision(self) -> int:
        """A decision names the revision that its maker saw."""
        return len(self.turns)

    @property
    def urgency(self) -> int:
        """Lowest first. An unshipped order can only be changed for a short while."""
        if {Flag.SAFETY, Flag.LEGAL} & set(self.flags):
            return 1
        pressing = {Flag.ANGER, Flag.PRIVACY, Topic.CANCELLATION, Topic.ADDRESS_CHANGE}
        return 2 if pressing & {*self.flags, *self.topics} or self.hold == State.FAILED else 3

    @property
    def wake_at(self) -> datetime | None:
        """When the sweep must look at it."""
        if self.queue and self.hold != State.FAILED:
            return self.not_before or self.updated_at + UNCLAIMED_AFTER
        return self.remind_at if self.status in WAITING else None

    def places(self) -> dict[Index, Place]:
        if self.status in WAITING:
            by_state = Place("waiting", f"{self.urgency} {stamp(self.due_at or self.updated_at)}")
        else:
            by_state = Place(self.status, stamp(self.updated_at))
        return {
            Index.STATE: by_state,
            Index.TIME: Place("", stamp(self.opened_at)),
            **({Index.OWNER: Place(self.customer, stamp(self.opened_at))} if self.customer else {}),
            **({Index.DUE: Place("", stamp(self.wake_at))} if self.wake_at else {}),
        }

    def enqueue(self, turn_id: str, now: datetime) -> None:
        self.turns.append(turn_id)
        self.queue.append(turn_id)
        self.updated_at = now
        self.release_hold()

    def release_hold(self) -> None:
        if self.hold == State.FAILED:
            self.attempts = 0
        if self.hold:
            self.hold, self.hold_reason, self.not_before = None, "", None

    def overview(self) -> dict[str, object]:
        shown = {"id", "origin", "customer", "subject", "category", "topics", "flags", "opened_at", "due_at", "summary"}
        return self.model_dump(mode="json", include=shown) | {
            "case": self.id,
            "state": self.status,
            "reason": self.hold_reason or self.reason,
            "revision": self.revision,
            "actions": [action.summary() for action in self.proposal.actions] if self.proposal else [],
            "stale": self.proposal.stale if self.proposal else "",
        }
