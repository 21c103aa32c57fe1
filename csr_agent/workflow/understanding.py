"""Screens, categorizes and reads a customer's message, and has it planned."""

from dataclasses import dataclass

from csr_agent.authority.audit import Caller
from csr_agent.authority.gate import Gate
from csr_agent.authority.rules import Denied, Missing
from csr_agent.cases.case import QUIET_PERIOD, Case, Keeper, State
from csr_agent.cases.files import load_turn
from csr_agent.cases.turn import Outcome, Plan, Turn, Understanding, silently
from csr_agent.config.controls import Controls, Mode
from csr_agent.config.policy import Tool
from csr_agent.planning.planner import Planner
from csr_agent.reading.reader import Reader
from csr_agent.reading.requests import Message
from csr_agent.services import Services
from csr_agent.shop.model import Order
from csr_core.vocabulary import Flag, Topic
from email_categorizer.labels import MAX_CHARACTERS, Labels
from email_poller.mime.compose import can_write_to, reply_subject
from email_writer.brief import point

REMEMBERED_TURNS = 6
ORDERS_SHOWN_TO_STAFF = 8


@dataclass
class Interpreter:
    services: Services
    gate: Gate
    reader: Reader
    case: Case
    turn: Turn
    controls: Controls

    def __post_init__(self) -> None:
        store, case, turn = self.services.store, self.case, self.turn
        if case.state == State.DRAFTED and case.drafted and case.drafted not in turn.merged:
            # This reply replaces a draft that was never sent, so it must answer that message too.
            turn.merged = [*load_turn(store, case.drafted).merged, case.drafted, *turn.merged]
            self.case = case.model_copy(update={"asked": [], "last_message": None})
        messages = [*(load_turn(store, turn_id) for turn_id in turn.merged), turn]
        self.emails = [message.email for message in messages if message.email]
        self.text = "\n\n".join(filter(None, (message.text for message in messages)))
        self.agent = agent_caller(self.services, self.case)

    def plan(self) -> Plan:
        if self.services.config.settings.never_answers(self.case.customer):
            return silently(Outcome.IGNORED, "The settings say never to answer this sender")
        try:
            first_name, orders = self._customer()
        except Denied as denial:
            return Plan(outcome=Outcome.HANDED_OFF, cause="outside_policy", reason=str(denial))
        plan = self._screen() or self._read(orders)
        plan.first_name = first_name
        if plan.outcome in (Outcome.HANDED_OFF, Outcome.AWAITING_APPROVAL):
            plan.orders = sorted(orders or [], key=lambda order: order.id != plan.order_id)[:ORDERS_SHOWN_TO_STAFF]
        return self._in_mode(self._for_sender(plan))

    def _customer(self) -> tuple[str, list[Order] | None]:
        if not self.case.customer:
            return "", None
        try:
            found = self.gate.call(self.agent, Tool.GET_CUSTOMER_HISTORY, {"customer_id": self.case.customer})
        except Missing:
            return "", None
        own = [order for order in found["orders"] if order.email == self.case.customer]
        return found["customer"].name.partition(" ")[0], own

    def _screen(self) -> Plan | None:
        """What needs no reading."""
        if self.case.keeper != Keeper.AGENT:
            return silently(Outcome.HANDED_OFF, "A person has this thread", "with_staff")
        if self.turn.opts_out:
            self._categorize(Flag.WANTS_HUMAN)
            return Plan(
                outcome=Outcome.HANDED_OFF, cause=Flag.WANTS_HUMAN, reason="The customer opted out of the agent"
            )
        if unreadable := next((email.unreadable for email in self.emails if email.unreadable), ""):
            return Plan(outcome=Outcome.HANDED_OFF, cause="unreadable", reason=unreadable)
        if len(self.text) > MAX_CHARACTERS:
            reason = f"Its new text is over {MAX_CHARACTERS:,} characters"
            return Plan(outcome=Outcome.HANDED_OFF, cause="unreadable", reason=reason)
        if not self.text and self._has_attachments():
            return Plan(outcome=Outcome.HANDED_OFF, cause="attachments", reason="It has attachments and no text")
        if not self.text and not self._subject():
            return silently(Outcome.HANDED_OFF, "It has no new text", "doubtful")
        return None

    def _read(self, orders: list[Order] | None) -> Plan:
        case, now = self.case, self.services.clock()
        labels = self._categorize()
        if case.state in (State.AWAITING_APPROVAL, State.HANDED_OFF) and case.cause != "doubtful":
            if labels.ignorable and not labels.flags and not self._has_attachments():
                return silently(Outcome.IGNORED, "Needs no response")
            reason = f"The customer wrote again. Before that: {case.reason.rpartition('Before that: ')[2]}"
            return Plan(outcome=Outcome.HANDED_OFF, reason=reason, points=[point("followed_up")])
        # A new request in an old thread owes nothing to what was said there.
        recent = case.last_reply_at is not None and now - case.last_reply_at < QUIET_PERIOD
        case = case if recent else case.model_copy(update={"asked": [], "order_id": None})
        message = Message(
            subject=self._subject(),
            text=self.text,
            quoted=self.turn.quoted,
            labels=labels,
            asked=case.asked,
            order_id=case.order_id,
            history=history(self.services, case) if recent else [],
        )
        today = self.services.config.settings.local_date(now)
        reading = self.reader.read(message, orders or [], today)
        self._remember(reading.labels, [request.topic for request in reading.requests], reading.language)
        may_act = self._mode() != Mode.DRAFT
        return Planner(self.gate, self.agent, case, reading, orders, today, self._has_attachments(), may_act).decide()

    def _categorize(self, *raised: Flag) -> Labels:
        labels = self.services.categorizer.categorize(self._subject(), self.text)
        self._remember(labels.model_copy(update={"flags": [*labels.flags, *raised]}), [], None)
        return labels

    def _remember(self, labels: Labels, topics: list[Topic], language: str | None) -> None:
        self.turn.understanding = Understanding(
            category=labels.category,
            confidence=round(labels.confidence, 4),
            topics=list(dict.fromkeys(topics or labels.topics)),
            flags=list(dict.fromkeys(labels.flags)),
            language=language,
        )

    def _subject(self) -> str:
        """A follow-up only repeats the subject, which would ask for the same thing again."""
        subject = self.emails[0].subject
        repeated = reply_subject(subject).lower() == reply_subject(self.case.subject).lower()
        return "" if self.case.last_message and repeated else subject

    def _has_attachments(self) -> bool:
        return any(email.attachments for email in self.emails)

    def _for_sender(self, plan: Plan) -> Plan:
        if plan.outcome == Outcome.IGNORED:
            return plan
        if not can_write_to(self.case.customer):
            return silently(
                Outcome.HANDED_OFF,
                self.emails[-1].unreadable or "It has no address that a reply can go to",
                "no_address",
            )
        if self.case.via == "staff_forward" and self.case.keeper == Keeper.AGENT:
            plan.suggested += [kept for kept in plan.points if kept.kind != "confirm_sender"]
            plan.points, plan.asked, plan.silent, plan.cause = [], [], True, "staff_forward"
            plan.outcome = Outcome.AWAITING_APPROVAL if plan.suggested else Outcome.HANDED_OFF
            plan.reason = f"Forwarded by staff, so the reply waits for approval. {plan.reason}"
        return plan

    def _mode(self) -> Mode:
        topics = self.turn.understanding.topics if self.turn.understanding else []
        return self.controls.mode_for(topics) if self.case.real else Mode.SEND

    def _in_mode(self, plan: Plan) -> Plan:
        if self._mode() == Mode.SHADOW and plan.outcome != Outcome.IGNORED:
            plan.reason = f"Would be {plan.outcome.replace('_', ' ')}: {plan.reason}"
            plan.suggested += plan.points
            for action in plan.having("planned"):
                action.status = "pending"
            plan.outcome, plan.silent, plan.cause, plan.asked = Outcome.SHADOWED, True, "", []
        plan.as_draft = self._mode() == Mode.DRAFT and not plan.silent
        if plan.as_draft and plan.having("pending"):
            # The reply that follows the approval replaces the draft.
            plan.suggested += plan.points
        return plan


def agent_caller(services: Services, case: Case) -> Caller:
    return Caller(who="agent", tier=services.config.policy.agent_tier, only=case.customer, case=case.id)


def history(services: Services, case: Case) -> list[str]:
    earlier = [turn_id for turn_id in case.turns if turn_id not in case.queue][-REMEMBERED_TURNS:]
    said = []
    for turn in (load_turn(services.store, turn_id) for turn_id in earlier):
        if turn.text and not turn.machine:
            said.append(f"{'Customer' if turn.kind == 'message' else 'Shop'}: {turn.text[:2000]}")
        if turn.reply and turn.reply.path and turn.outcome != Outcome.DRAFTED:
            said.append(f"Shop: {_without_addresses(turn.reply.text, turn.plan)[:2000]}")
    return said


def _without_addresses(reply: str, plan: Plan | None) -> str:
    """OpenAI is shown the history, and does not need to know where the customer lives."""
    for told in plan.points if plan else []:
        if address := told.values.get("address"):
            reply = reply.replace(str(address), "[address]")
    return reply
