"""One event in a conversation, and how far its handling has come."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel

from csr_agent.config.policy import Tool
from csr_agent.reading.requests import Request
from csr_agent.shop.model import Order
from csr_agent.store.records import Record
from csr_core.email import Email
from csr_core.vocabulary import Category, Flag, Topic
from email_writer.brief import Point


class Outcome(StrEnum):
    REPLIED = "replied"
    AWAITING_APPROVAL = "awaiting_approval"
    HANDED_OFF = "handed_off"
    IGNORED = "ignored"
    DRAFTED = "drafted"
    SHADOWED = "shadowed"
    MERGED = "merged"
    DEFERRED = "deferred"
    FAILED = "failed"


class Choice(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    REPLY = "reply"
    RENEW = "renew"
    RECEIVE = "receive"
    NOTE = "note"
    TAKE_OVER = "take_over"
    HAND_BACK = "hand_back"
    CLOSE = "close"


class Decision(BaseModel):
    choice: Choice
    who: str
    tier: str
    # The supervisor's own words for the customer.
    text: str | None = None
    amount: Decimal | None = None
    return_id: str | None = None


class Action(BaseModel):
    tool: Tool
    arguments: dict[str, Any]
    status: Literal["planned", "done", "pending", "denied", "rejected"]
    # The values for the sentences that tell the customer of it.
    wording: dict[str, str]
    amount: Decimal | None = None
    currency: str
    # The order's refunds when this was proposed. Any other total makes it stale.
    refunded_before: Decimal
    needs_tier: str | None = None
    reason: str = ""
    reference: str = ""

    def summary(self) -> dict[str, Any]:
        told = self.model_dump(mode="json", include={"amount", "needs_tier", "reason", "reference"})
        return {"tool": self.tool, **self.arguments, "status": self.status, **{k: v for k, v in told.items() if v}}


class Understanding(BaseModel):
    category: Category
    confidence: float
    topics: list[Topic]
    flags: list[Flag]
    language: str | None = "en"


class Plan(BaseModel):
    """All that is decided before anything is done."""

    outcome: Outcome
    reason: str
    # Why a person is needed, in a word that the report can count.
    cause: str = ""
    actions: list[Action] = []
    points: list[Point] = []
    silent: bool = False
    as_draft: bool = False
    # The case's proposal can no longer be approved as it stands.
    stale: bool = False
    due_at: datetime | None = None
    # Staff sent the draft that was left for them.
    draft_fate: Literal["unchanged", "edited"] | None = None
    # What staff could say.
    suggested: list[Point] = []
    asked: list[Request] = []
    order_id: str | None = None
    orders: list[Order] = []
    first_name: str = ""
    sources: list[str] = []
    unanswered: list[str] = []

    def having(self, status: str) -> list[Action]:
        return [action for action in self.actions if action.status == status]

    def hand_over(self, cause: str, reason: str) -> None:
        if self.outcome not in (Outcome.HANDED_OFF, Outcome.AWAITING_APPROVAL):
            self.outcome = Outcome.HANDED_OFF
        self.cause, self.reason, self.asked = cause, reason, []


def silently(outcome: Outcome, reason: str, cause: str = "") -> Plan:
    return Plan(outcome=outcome, reason=reason, cause=cause, silent=True)


def outbox_key(reference: str) -> str:
    return f"outbox/{reference}.eml"


class Reply(BaseModel):
    reference: str
    to: str
    subject: str
    text: str
    html: str
    automatic: bool
    by_model: bool = False
    draft_id: str = ""
    sent_id: str = ""
    # Set once it has been saved, sent or left as a draft.
    path: str = ""


class Turn(Record):
    """Its id is the message's own. An erased turn keeps only its id, so that the message is never answered again."""

    KIND = "turn"

    case: str = ""
    kind: Literal["message", "sent", "bounce", "decision", "erased"] = "erased"
    at: datetime | None = None
    # The headers and attachment list. The whole text stays in the inbox.
    email: Email | None = None
    text: str = ""
    quoted: str = ""
    machine: bool = False
    opts_out: bool = False
    decision: Decision | None = None

    # Earlier messages that this one's reply also answers.
    merged: list[str] = []
    waited_for_newer: bool = False
    understanding: Understanding | None = None
    plan: Plan | None = None
    reply: Reply | None = None
    outcome: Outcome | None = None
    reason: str = ""

    @property
    def finished(self) -> bool:
        return self.kind == "erased" or self.outcome not in (None, Outcome.DEFERRED, Outcome.FAILED)

    @property
    def under_way(self) -> bool:
        """Something outside may already have happened because of it."""
        return bool(self.reply or (self.plan and (self.plan.having("planned") or self.plan.having("done"))))

    def result(self) -> dict[str, Any]:
        unread: dict[str, Any] = {"category": None, "confidence": None, "topics": [], "flags": []}
        delivered = [self.reply] if self.reply and self.reply.path else []
        actions = [action for action in self.plan.actions if action.status != "planned"] if self.plan else []
        return {
            "case": self.case,
            "machine": self.machine,
            **(self.understanding.model_dump(mode="json") if self.understanding else unread),
            "outcome": self.outcome or Outcome.DEFERRED,
            "reason": self.reason,
            "actions": [action.summary() for action in actions],
            "replies": [reply.model_dump(include={"to", "subject", "text", "path", "by_model"}) for reply in delivered],
            "sources": self.plan.sources if self.plan else [],
            "unanswered": self.plan.unanswered if self.plan else [],
            **({"decision": self.decision.model_dump(mode="json", exclude_none=True)} if self.decision else {}),
        }
