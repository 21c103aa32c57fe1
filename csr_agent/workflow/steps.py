"""Takes one turn through its steps: plan, act, reply, conclude.

Each step stores its intent before its effect and skips what is stored as done, so a turn can die anywhere and be
run again.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass

from csr_agent.authority.audit import Caller
from csr_agent.authority.gate import Gate
from csr_agent.authority.operations import Parcel
from csr_agent.authority.rules import Denied, Stale
from csr_agent.cases.case import WAITING, Case, Keeper
from csr_agent.cases.figures import Unanswered, note_contact
from csr_agent.cases.files import load_turn
from csr_agent.cases.threads import Thread, digest, link_to
from csr_agent.cases.turn import Outcome, Plan, Turn, outbox_key, silently
from csr_agent.config.controls import Controls, Mode
from csr_agent.planning.decisions import plan_decision
from csr_agent.reading.reader import Reader
from csr_agent.services import Services
from csr_agent.store.records import Record
from csr_agent.workflow.caps import CapReached, count_reply
from csr_agent.workflow.claim import Claim
from csr_agent.workflow.delivery import REFERENCE, GmailDelivery, Overtaken, Unsure, require_agents, sent_text
from csr_agent.workflow.replies import Replies, message_id
from csr_agent.workflow.transitions import advance
from csr_agent.workflow.understanding import Interpreter, agent_caller
from csr_core.errors import BadInput, CsrError
from email_categorizer.labels import MAX_CHARACTERS

log = logging.getLogger(__name__)


@dataclass
class Steps:
    services: Services
    gate: Gate
    reader: Reader
    replies: Replies
    claim: Claim
    turn: Turn

    @property
    def case(self) -> Case:
        return self.claim.case

    def run(self) -> None:
        self.controls = Controls.load(self.services.store) if self.case.real else Controls(id="trial")
        self.controls.require_running(self.services.clock())
        plan = self.turn.plan or self._plan()
        try:
            if self.turn.plan is None:
                self._commit_to(plan)
            self._act(plan)
            if not plan.silent:
                self._reply(plan)
            elif self.turn.kind == "sent" and plan.cause == "with_staff" and not self._shadowed(plan):
                GmailDelivery(self.services, self.claim, self.turn).withdraw_earlier_draft()
        except (CapReached, Overtaken, Unsure) as obstacle:
            self._leave_to_staff(plan, obstacle)
        self._conclude(plan)

    def _plan(self) -> Plan:
        turn = self.turn
        if turn.decision:
            return plan_decision(turn.decision, self.case, self.gate)
        if turn.kind == "bounce":
            return silently(Outcome.HANDED_OFF, "Our reply bounced", "bounce")
        if turn.kind == "sent":
            return self._recognize_sent()
        return Interpreter(self.services, self.gate, self.reader, self.case, turn, self.controls).plan()

    def _recognize_sent(self) -> Plan:
        assert self.turn.email
        plan, store = silently(Outcome.IGNORED, "Our own reply"), self.services.store
        if self.turn.email.id in store.get_or_new(Thread, self.case.thread).our_messages:
            return plan
        text = sent_text(self.services, self.turn.email.id)[:MAX_CHARACTERS]
        draft = load_turn(store, self.case.drafted).reply if self.case.drafted else None
        references = REFERENCE.findall(text)
        if draft and draft.reference in references:
            plan.draft_fate = "unchanged" if text.split() == draft.text.split() else "edited"
            plan.reason, self.turn.text = f"Staff sent the draft {plan.draft_fate}", text
        elif not references:
            plan.reason, plan.cause, self.turn.text = "Staff have answered in Gmail", "with_staff", text
        return plan

    def _commit_to(self, plan: Plan) -> None:
        automatic = self.turn.decision is None and not plan.silent
        if automatic and self.case.real and plan.having("planned"):
            GmailDelivery(self.services, self.claim, self.turn).require_last_word()
        self.turn.plan = plan
        if automatic or plan.having("planned"):
            self.claim.commit(lambda case: [self.turn, *(count_reply(self.services, case) if automatic else [])])

    def _act(self, plan: Plan) -> None:
        decision, caller = self.turn.decision, agent_caller(self.services, self.case)
        if decision:
            caller = Caller(who=decision.who, tier=decision.tier, only=caller.only, case=caller.case, approving=True)
        elif plan.having("planned"):
            require_agents(self.case)
        touched = set()
        for place, action in enumerate(plan.actions):
            order_id = action.arguments["order_id"]
            # Our own first change to an order is no reason to find its second stale.
            before = None if order_id in touched else action.refunded_before
            touched.add(order_id)
            if action.status != "planned":
                continue
            try:
                key = digest(self.turn.id, place)
                result = self.gate.call(caller, action.tool, action.arguments, key=key, refunded_before=before)
                action.status, action.reference = "done", result["reference"]
            except (Denied, BadInput) as denial:
                action.status, action.reason, plan.stale = "denied", str(denial), isinstance(denial, Stale)
                action.needs_tier = denial.needs if isinstance(denial, Denied) else None
                plan.hand_over("outside_policy", str(denial))
        if decision and plan.having("denied") and not plan.having("done"):
            plan.outcome, plan.silent = Outcome.HANDED_OFF if plan.stale else Outcome.AWAITING_APPROVAL, True

    def _reply(self, plan: Plan) -> None:
        case, turn, services = self.case, self.turn, self.services
        if plan.outcome != Outcome.REPLIED and plan.due_at is None:
            promised = case.due_at if case.due_at and case.due_at > services.clock() else None
            plan.due_at = promised or services.config.settings.response_due(services.clock())
        reply = turn.reply or self.replies.write(case, turn, plan)
        sender = self.controls.mailbox or services.config.settings.address
        mime = self.replies.mime(case, turn, plan, reply, sender)
        if case.real:
            delivery = GmailDelivery(services, self.claim, turn)
            delivery.withdraw_earlier_draft()
            # The owner may have turned sending off while this reply waited.
            held = turn.understanding is not None and self.controls.mode_for(turn.understanding.topics) != Mode.SEND
            delivery.deliver(reply, mime, as_draft=plan.as_draft or held)
            plan.as_draft = not reply.sent_id
        services.blobs.put(outbox_key(reply.reference), mime)
        reply.path, turn.reply = outbox_key(reply.reference), reply

    def _leave_to_staff(self, plan: Plan, obstacle: CsrError) -> None:
        self.turn.plan = plan
        for action in plan.having("planned"):
            action.status, action.needs_tier = "pending", self.services.config.policy.agent_tier
        cause = {CapReached: "reply_cap", Overtaken: "with_staff", Unsure: "unsure_if_sent"}[type(obstacle)]
        done = "".join(f"; {action.tool} was done ({action.reference})" for action in plan.having("done"))
        plan.hand_over(cause, f"{obstacle}{done}")
        plan.outcome = Outcome.AWAITING_APPROVAL if plan.having("pending") else Outcome.HANDED_OFF
        plan.suggested, plan.silent = [*plan.suggested, *plan.points], True

    def _conclude(self, plan: Plan) -> None:
        turn, now = self.turn, self.services.clock()
        drafted = plan.as_draft and not plan.silent
        turn.plan, turn.outcome, turn.reason = plan, Outcome.DRAFTED if drafted else plan.outcome, plan.reason
        suggestion, due_at = self.replies.suggestion(plan), self.services.config.settings.response_due(now)

        def conclude(case: Case) -> list[Record]:
            advance(case, turn, plan, suggestion, due_at, now)
            if plan.cause == "with_staff" and case.keeper == Keeper.AGENT:
                case.keeper = Keeper.STAFF
            case.queue.remove(turn.id)
            case.attempts = 1 if case.queue else 0
            if not case.queue:
                case.worker = case.not_before = None
            return [turn, *self._side_records(case, plan)]

        before = self.case
        self.claim.commit(conclude)
        log.info("Case %s turn %s: %s", self.case.id, turn.id, turn.outcome)
        self._announce(before, plan)

    def _side_records(self, case: Case, plan: Plan) -> list[Record]:
        store, turn, records = self.services.store, self.turn, list[Record]()
        if turn.reply and turn.reply.sent_id:
            thread = store.get_or_new(Thread, case.thread)
            thread.our_messages.append(turn.reply.sent_id)
            records.append(thread)
        elif turn.reply and not case.real:
            records += link_to(store, message_id(turn.reply), case.thread)
        if turn.kind == "message" and plan.outcome != Outcome.IGNORED:
            records += note_contact(store, case, turn.at or case.updated_at)
        if plan.unanswered:
            records.append(Unanswered(id=turn.id, scope=case.scope, at=case.updated_at, questions=plan.unanswered))
        if turn.decision and turn.decision.return_id and (parcel := store.get(Parcel, turn.decision.return_id)):
            parcel.received_at = case.updated_at
            records.append(parcel)
        return records

    def _shadowed(self, plan: Plan) -> bool:
        return plan.outcome == Outcome.SHADOWED or self.controls.mode_for(self.case.topics) == Mode.SHADOW

    def _announce(self, before: Case, plan: Plan) -> None:
        """Best effort: the queue and the deadline's reminder do not depend on it."""
        case, services = self.case, self.services
        if case.real and case.state != before.state and not self._shadowed(plan):
            with suppress(CsrError):
                if gmail_id := services.store.get_or_new(Thread, case.thread).gmail_id:
                    services.gmail.label(gmail_id, case.state.replace("_", "-"))
        from_customer = self.turn.kind in ("message", "bounce") and plan.outcome != Outcome.IGNORED
        if services.notify and case.state in WAITING and (from_customer or before.state not in WAITING):
            services.notify(case, False)
