"""Decides what to say and do about a message, from its requests, the records and the policy. It changes nothing."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import ValidationError

from csr_agent.authority.audit import Caller
from csr_agent.authority.gate import Gate
from csr_agent.authority.rules import Denied
from csr_agent.authority.tools import CreateReturn, OrderChange, ProcessRefund
from csr_agent.cases.case import Case
from csr_agent.cases.turn import Action, Outcome, Plan, silently
from csr_agent.planning.actions import action_for, call_for
from csr_agent.planning.wording import Wording
from csr_agent.reading.requests import Gap, Reading, Request
from csr_agent.shop.model import Order
from csr_core.errors import BadInput
from csr_core.vocabulary import Category, Flag, Topic
from email_writer.brief import point

CHANGES = {Topic.RETURN, Topic.EXCHANGE, Topic.REFUND, Topic.CANCELLATION, Topic.ADDRESS_CHANGE}
QUESTIONS = {Topic.PRODUCT_QUESTION, Topic.POLICY_QUESTION}
ASKABLE = {Gap.ORDER, Gap.ITEM, Gap.VARIANT, Gap.ADDRESS}
# Cold sales mail asks for a call and talks of refunds, so from a stranger these do not outweigh being spam.
SALES_TALK = {Flag.WANTS_HUMAN, Flag.REFUND_REQUEST}
PLAIN_COMPLAINT = 0.65
# Too little for a flag, but a lawyer's letter reads much like a scam, so a person glances at it.
FAINT_THREAT = 0.03
BLATANT_SPAM = 0.99
CRITICAL = {
    Flag.SAFETY: "A safety matter",
    Flag.LEGAL: "A legal threat",
    Flag.PRIVACY: "A privacy request",
    Flag.ANGER: "The customer is angry",
    Flag.WANTS_HUMAN: "The customer asked for a person",
}


@dataclass
class Planner:
    gate: Gate
    agent: Caller
    case: Case
    reading: Reading
    # The sender's own, and None for a stranger.
    orders: list[Order] | None
    today: date
    has_attachments: bool
    # False while a person must approve every change.
    may_act: bool
    plan: Plan = field(default_factory=lambda: Plan(outcome=Outcome.REPLIED, reason=""))

    def __post_init__(self) -> None:
        self.labels, self.triggers = self.reading.labels, self.gate.config.policy.triggers
        self.wording = Wording(self.gate.config.settings, self.reading.language)
        self.requests = [request for request in self.reading.requests if request.topic != Topic.THANKS]
        self.critical = next((flag for flag in CRITICAL if flag in self.labels.flags and flag in self.triggers), None)
        self.reasons: list[str] = []

    def decide(self) -> Plan:
        if silence := self._silence():
            return silence
        for request in self.requests:
            self._serve(request)
        self._hand_over_what_is_left()
        self._ask_once()
        plan = self.plan
        if self.critical:
            # Someone who is upset or hurt wants a person, not a bot's answers.
            plan.suggested, plan.unanswered = plan.points, []
            plan.points = [point("sorry")] if self.critical in (Flag.ANGER, Flag.SAFETY) else []
            self._hand_over(self.critical, CRITICAL[self.critical], first=True)
        if plan.having("pending"):
            plan.outcome, plan.cause = Outcome.AWAITING_APPROVAL, plan.cause or "approval"
        if plan.outcome == Outcome.REPLIED and plan.sources and not plan.asked:
            plan.points.append(point("from_help"))
        plan.reason = "; ".join(dict.fromkeys(self.reasons))
        return plan

    def _silence(self) -> Plan | None:
        labels, stranger = self.labels, self.orders is None
        flags = set(labels.flags) - SALES_TALK if stranger and labels.ignorable else set(labels.flags)
        answers_us = self.case.asked and any(request.gap is None for request in self.requests)
        if answers_us or (flags and not (stranger and labels.ignorable)):
            return None
        threat = max(labels.scores.get(flag, 0) for flag in (Flag.LEGAL, Flag.SAFETY))
        if labels.ignorable and not flags and (threat < FAINT_THREAT or labels.confidence >= BLATANT_SPAM):
            if self.has_attachments and not stranger:
                return Plan(outcome=Outcome.HANDED_OFF, cause="attachments", reason="The attachments need a look")
            return silently(Outcome.IGNORED, "Needs no response")
        if not (labels.english or stranger):
            return None
        understood = any(request.order_id for request in self.requests)
        asks_nothing = not self.requests and (labels.doubtful or (stranger and labels.english))
        if (labels.category == Category.SPAM and not understood) or asks_nothing:
            return silently(Outcome.HANDED_OFF, "It may be spam, so it waits unanswered", "doubtful")
        return None

    def _serve(self, request: Request) -> None:
        order = next((order for order in self.orders or [] if order.id == request.order_id), None)
        self.plan.order_id = order.id if order else self.plan.order_id
        if request.topic in (Topic.DAMAGE, Topic.OTHER):
            return
        if request.gap == Gap.NOT_THEIRS:
            self.plan.points.append(point("order_not_found"))
            self._hand_over("order_not_found", "No such order belongs to this sender")
        elif request.topic in CHANGES and not self.case.verified:
            self.plan.points.append(point("confirm_sender"))
            self._hand_over("unverified", "The sender is not verified, so nothing may change")
        elif request.gap in ASKABLE:
            self._clarify(request, order)
        elif request.topic in QUESTIONS:
            self._quote(request)
        elif request.topic == Topic.STOCK and request.products:
            self.plan.points += map(self.wording.stock, request.products)
            self.reasons.append("Answered from the stock")
        elif request.gap or order is None:
            self._hand_over("not_understood", f"The {request.topic.replace('_', ' ')} request matches no record")
        elif request.topic == Topic.TRACKING:
            self._status(order)
        elif request.topic == Topic.REFUND_STATUS:
            self._refund_status(request, order)
        else:
            self._change(request, order)

    def _status(self, order: Order) -> None:
        self.plan.points += self.wording.status(order)
        # The topic also covers "what did I pay?" and "which address?". A reply on anything more has no room for them.
        if self.case.verified and len(self.requests) == 1:
            self.plan.points.append(self.wording.details(order))
        self.reasons.append(f"Order {order.id} is {order.status}")

    def _clarify(self, request: Request, order: Order | None) -> None:
        if order and request.gap in (Gap.ITEM, Gap.VARIANT) and not any(sent.delivered for sent in order.shipments):
            self._hand_over("outside_policy", f"Order {order.id} is not delivered, so nothing can be sent back yet")
        else:
            self.plan.asked.append(request)

    def _quote(self, request: Request) -> None:
        for passage in request.passages:
            if (quote := point("help", text=passage.text)) not in self.plan.points:
                self.plan.points.append(quote)
            self.plan.sources.append(passage.source)
            self.reasons.append(f"Answered from {passage.source}")
        if not request.passages:
            self.plan.points.append(point("no_answer"))
            self.plan.unanswered.append(request.question[:300])
            self._hand_over("no_answer", "No help page answers the question")

    def _refund_status(self, request: Request, order: Order) -> None:
        self.plan.points += [self.wording.refund(order, refund) for refund in order.refunds]
        # Beside a new request to send it back, this only asks how long that refund will take.
        ahead = any(self._asks(topic, order) for topic in (Topic.RETURN, Topic.REFUND, Topic.CANCELLATION))
        if not (order.refunds or ahead):
            self.plan.points.append(point("no_refund_yet", order_id=order.id))
        if not (order.refunds or ahead) or self.gate.standing(order).open_returns:
            self._hand_over("refund_due", f"The customer expects a refund that order {order.id} has not had")
        elif order.refunds:
            self.reasons.append(f"Order {order.id} has had its refund")
        if request.passages:
            self._quote(request)

    def _change(self, request: Request, order: Order) -> None:
        standing = self.gate.standing(order)
        try:
            if request.topic == Topic.RETURN and self._asks(Topic.REFUND, order):
                return
            call = call_for(request, standing)
            self._require_return_address(call)
            needs_tier = self.gate.tier_needed(self.agent, call)
        except (Denied, BadInput, ValidationError) as refusal:
            reason = str(refusal) if isinstance(refusal, Denied) else "The request could not be read"
            self._hand_over("outside_policy", reason)
            return
        action = action_for(call, standing, self.gate)
        if any(self._clashes(action, other) for other in self.plan.actions):
            return
        self.plan.actions.append(action)
        if obstacle := self._obstacle(request, call, order):
            action.needs_tier = needs_tier
            self.reasons.append(f"{obstacle}: needs the {needs_tier} tier")
        else:
            action.status = "planned"
            self.reasons.append(self._grounds(call, order))

    def _obstacle(self, request: Request, call: OrderChange, order: Order) -> str:
        """Why the agent may not make this change alone."""
        try:
            self.gate.check(self.agent, call)
        except Denied as denial:
            return str(denial)
        refund = request.topic == Topic.REFUND
        kinds = {Flag.REFUND_REQUEST if refund else request.topic}
        if refund and not isinstance(call, ProcessRefund):
            kinds.add(Topic.CANCELLATION)
        if kinds & set(self.triggers) or self.critical or not self.may_act:
            return f"This {request.topic.replace('_', ' ')} waits for approval"
        # A bare answer to our question fits no category well, and need not.
        if request.tentative or (self.labels.doubtful and not self.case.asked):
            return "The request is not certain"
        if isinstance(call, ProcessRefund) and order.status != "delivered":
            return f"Order {order.id} has not been delivered"
        return ""

    def _grounds(self, call: OrderChange, order: Order) -> str:
        delivered = order.delivered_on(call.skus[0]) if isinstance(call, CreateReturn) else None
        if delivered is None:
            return f"Within the {self.agent.tier} tier's authority"
        window = self.gate.config.settings.return_window_days
        return f"Delivered {(self.today - delivered).days} days ago, inside the {window}-day window"

    def _require_return_address(self, call: OrderChange) -> None:
        if isinstance(call, CreateReturn) and self.gate.shop.real and not self.gate.config.settings.return_address:
            raise Denied("settings.yaml has no return_address for the label")

    def _asks(self, topic: Topic, order: Order) -> bool:
        return any(request.topic == topic and request.order_id == order.id for request in self.requests)

    @staticmethod
    def _clashes(action: Action, other: Action) -> bool:
        """A refund asked for along with a cancellation is the same money."""
        return action.wording["order_id"] == other.wording["order_id"] and bool(action.amount and other.amount)

    def _hand_over_what_is_left(self) -> None:
        topics = {request.topic for request in self.requests}
        only_impatient = topics == {Topic.TRACKING} and self.labels.confidence < PLAIN_COMPLAINT
        complains = self.labels.category == Category.COMPLAINT and not only_impatient
        if self.reading.language is None:
            self._hand_over("language", "It is not in English")
        elif (complains or Topic.DAMAGE in topics) and not topics & CHANGES:
            self.plan.points.insert(0, point("sorry"))
            self._hand_over("complaint", "A complaint", first=True)
        elif Topic.OTHER in topics or not topics:
            self._hand_over("not_understood", "It asks for something that only a person can do")
        elif Flag.REFUND_REQUEST in self.labels.flags and not topics & {Topic.REFUND, Topic.CANCELLATION}:
            self._hand_over(Flag.REFUND_REQUEST, "It may ask for a refund")
        elif self.labels.doubtful and topics <= QUESTIONS:
            self._hand_over("not_understood", "It may not be a question at all")

    def _ask_once(self) -> None:
        plan = self.plan
        if not plan.asked:
            return
        question = plan.asked[0]
        if self.case.asked or plan.having("pending"):
            self._hand_over("not_understood", f"The {question.gap} is still unclear")
        else:
            plan.points.append(point(f"ask_{question.gap}", choices=question.choices))
            self.reasons.append(f"Asked which {question.gap} is meant")
        if plan.outcome != Outcome.REPLIED or self.critical:
            plan.points = [kept for kept in plan.points if not kept.kind.startswith("ask_")]
            plan.asked = []

    def _hand_over(self, cause: str, reason: str, *, first: bool = False) -> None:
        self.plan.outcome = Outcome.HANDED_OFF
        self.plan.cause = cause if first else self.plan.cause or cause
        self.reasons.insert(0 if first else len(self.reasons), reason)
