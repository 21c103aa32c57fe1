"""Where staff decide. The desk only stores a decision: the agent carries it out."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from csr_agent.authority import audit
from csr_agent.authority.audit import Caller, Verdict
from csr_agent.authority.operations import Parcel
from csr_agent.authority.rules import Denied, Refunded, require_room, require_tool
from csr_agent.authority.tools import parse_call
from csr_agent.cases.case import Case, Keeper, Proposal, State
from csr_agent.cases.files import cases_in, change_case, load_case, load_turn, new_case_id
from csr_agent.cases.threads import digest
from csr_agent.cases.turn import Choice, Decision, Outcome, Turn
from csr_agent.config.controls import Controls, Mode
from csr_agent.config.policy import Policy, Tool
from csr_agent.shop.model import Customer, Order
from csr_agent.store.records import Record, Store, until_committed
from csr_core.clock import Clock
from csr_core.email import Origin
from csr_core.errors import BadInput, CsrError, NotFound
from csr_core.money import in_units
from csr_core.vocabulary import Topic
from email_poller.mime.compose import can_write_to

LONGEST_TEXT = 20_000


class OutOfDate(CsrError):
    """Someone else decided first, or the case has moved on. Nothing changed."""


def require_seen(case: Case, seen: int | None) -> None:
    if seen not in (None, case.revision):
        raise OutOfDate("This case has changed since you opened it, so nothing was done. Look at it again")


@dataclass
class Desk:
    store: Store
    policy: Policy
    clock: Clock
    # Has the agent work on a case: at once on one machine, through the queue on AWS.
    wake: Callable[[str], None]

    def decide(self, case_id: str, decision: Decision, *, seen: int | None = None) -> Turn:
        """`seen` is the revision that the person was looking at. The turn has no outcome until it is carried out."""
        turn = self._turn(case_id, decision)

        def record(case: Case) -> list[Record]:
            require_seen(case, seen)
            dropped = self._make_way(case, decision)
            self._check(case, decision)
            case.enqueue(turn.id, self.clock())
            case.staff_touched = True
            return [turn, *dropped, self._entry(case, decision, "allowed", "")]

        try:
            change_case(self.store, case_id, record)
        except Denied as denial:
            self.store.commit(self._entry(load_case(self.store, case_id), decision, "denied", str(denial)))
            raise
        self.wake(case_id)
        return load_turn(self.store, turn.id)

    def receive(self, return_id: str, who: str, tier: str) -> Turn:
        """Marks a return's parcel as received, which proposes its refund."""
        parcel = Parcel.labelled(self.store, return_id)
        if parcel is None:
            raise NotFound(f"There is no return {return_id}")
        if parcel.received_at:
            raise OutOfDate(f"Return {parcel.id} has been received already")
        case = self.store.get(Case, parcel.case or "")
        if case is None:
            case = self._new_case(parcel.customer, f"Your return {parcel.id}")
            parcel.case = case.id
            self.store.commit(case, parcel)
        return self.decide(case.id, Decision(choice=Choice.RECEIVE, who=who, tier=tier, return_id=parcel.id))

    def note(self, order: Order, text: str, caller: Caller) -> Turn:
        """Puts an order in the queue, for someone with more authority to review."""
        case = self._new_case(order.email, f"Review order {order.id}")
        case.order_id, case.orders = order.id, [order]
        self.store.commit(case)
        return self.decide(case.id, Decision(choice=Choice.NOTE, who=caller.who, tier=caller.tier, text=text))

    def post(self, customer: Customer, subject: str, body: str, key: str, caller: Caller) -> str:
        """Starts a conversation with a customer, once for each key."""
        turn = self.store.get(Turn, digest(key))
        if turn is None:
            case = self._new_case(customer.email, subject)
            case.first_name = customer.name.partition(" ")[0]
            turn = self._turn(case.id, Decision(choice=Choice.REPLY, who=caller.who, tier=caller.tier, text=body))
            turn.id = digest(key)
            case.enqueue(turn.id, self.clock())
            self.store.commit(case, turn)
        self.wake(turn.case)
        return turn.case

    def retry(self, case_id: str) -> Turn:
        def release(case: Case) -> list[Record]:
            if not case.queue:
                raise OutOfDate(f"Case {case.id} is {case.status}: there is nothing to retry")
            if not case.hold:
                return []
            case.release_hold()
            turn = load_turn(self.store, case.queue[0])
            turn.outcome, turn.reason = None, ""
            return [turn]

        latest = change_case(self.store, case_id, release).queue[-1]
        self.wake(case_id)
        return load_turn(self.store, latest)

    def pause(self) -> None:
        self._control(lambda controls: setattr(controls, "paused", True))

    def resume(self) -> int:
        """Returns how many cases were waiting."""
        self._control(lambda controls: setattr(controls, "paused", False))
        deferred = [case.id for case in cases_in(self.store, State.DEFERRED)]
        for case_id in reversed(deferred):
            change_case(self.store, case_id, Case.release_hold)
            self.wake(case_id)
        return len(deferred)

    def set_mode(self, mode: Mode, topics: list[Topic]) -> None:
        """With no topics, sets the mode of them all."""

        def change(controls: Controls) -> None:
            controls.topic_modes = controls.topic_modes | dict.fromkeys(topics, mode) if topics else {}
            controls.mode = controls.mode if topics else mode

        self._control(change)

    def set_mailbox(self, address: str) -> None:
        self._control(lambda controls: setattr(controls, "mailbox", address))

    def _control(self, change: Callable[[Controls], None]) -> None:
        def attempt() -> None:
            change(controls := Controls.load(self.store))
            self.store.commit(controls)

        until_committed(attempt)

    def _make_way(self, case: Case, decision: Decision) -> list[Record]:
        """Staff can always take a case or close it, even one that is held up. Other decisions wait their turn."""
        if decision.choice not in (Choice.TAKE_OVER, Choice.CLOSE):
            if case.queue and decision.choice != Choice.RECEIVE:
                raise OutOfDate("A newer message or decision on this case is still being handled, so nothing was done")
            return []
        if decision.choice == Choice.TAKE_OVER and case.keeper == Keeper.AGENT:
            case.keeper = Keeper.STAFF
        dropped = [load_turn(self.store, turn_id) for turn_id in case.queue] if case.hold else []
        for turn in dropped:
            turn.outcome, turn.reason = Outcome.HANDED_OFF, f"Left to {decision.who}"
            case.queue.remove(turn.id)
            if turn.opts_out:
                case.keeper = Keeper.STAFF_FOR_GOOD
        return list(dropped)

    def _check(self, case: Case, decision: Decision) -> None:
        self.policy.tier(decision.tier)
        if len(decision.text or "") > LONGEST_TEXT:
            raise BadInput(f"A reply may have at most {LONGEST_TEXT:,} characters")
        if decision.choice in (Choice.APPROVE, Choice.REJECT, Choice.RENEW):
            if case.proposal is None:
                raise OutOfDate(f"Case {case.id} is {case.status} and has no proposal, so nothing was done")
            if decision.choice == Choice.APPROVE:
                self._check_approval(case.proposal, decision)
        if decision.choice in (Choice.APPROVE, Choice.REJECT, Choice.REPLY):
            require_tool(self.policy, decision.tier, Tool.SEND_CUSTOMER_EMAIL)
            if not can_write_to(case.customer):
                raise BadInput("This message has no address that a reply could go to")
        if decision.choice == Choice.REPLY and not (decision.text or "").strip():
            raise BadInput("Write the reply first")
        if decision.choice == Choice.HAND_BACK and case.keeper == Keeper.STAFF_FOR_GOOD:
            raise BadInput("This customer asked for a person, so the agent never takes the thread back")

    def _check_approval(self, proposal: Proposal, decision: Decision) -> None:
        """Denies at once what the gate is sure to deny. The gate has the last word."""
        if proposal.stale:
            raise OutOfDate(f"The proposal is stale: {proposal.stale}. Read the case, then renew or reject it")
        refunds = [action for action in proposal.actions if action.tool == Tool.PROCESS_REFUND]
        if decision.amount is not None:
            if len(refunds) != 1:
                raise BadInput("An amount can only be given when one refund is proposed")
            parse_call(
                Tool.PROCESS_REFUND, refunds[0].arguments | {"amount": in_units(decision.amount, refunds[0].currency)}
            )
        for action in proposal.actions:
            amount = decision.amount if decision.amount and action in refunds else action.amount
            try:
                require_tool(self.policy, decision.tier, action.tool)
                if amount:
                    require_room(self.policy, decision.tier, amount, action.currency, Refunded(action.refunded_before))
            except Denied as denial:
                denial.needs = action.needs_tier
                raise

    def _turn(self, case_id: str, decision: Decision) -> Turn:
        return Turn(id=f"d_{secrets.token_hex(16)}", case=case_id, kind="decision", at=self.clock(), decision=decision)

    def _new_case(self, address: str, subject: str) -> Case:
        case_id, now = new_case_id(), self.clock()
        return Case(
            id=case_id,
            origin=Origin.GMAIL if Controls.load(self.store).mailbox else Origin.FILE,
            thread=digest("case", case_id),
            customer=address,
            verified=True,
            via="outbound",
            subject=subject,
            opened_at=now,
            updated_at=now,
        )

    def _entry(self, case: Case, decision: Decision, verdict: Verdict, result: str) -> Record:
        caller = Caller(who=decision.who, tier=decision.tier, case=case.id)
        arguments = decision.model_dump(include={"amount", "return_id"}, exclude_none=True)
        return audit.entry(
            caller, f"case_{decision.choice}", arguments, verdict, result,
            at=self.clock(), policy=self.policy.version, customer=case.customer,
        )  # fmt: skip
