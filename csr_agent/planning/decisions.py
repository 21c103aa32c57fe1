"""Plans what a supervisor decided."""

from csr_agent.authority.audit import Caller
from csr_agent.authority.gate import Gate
from csr_agent.authority.operations import Parcel
from csr_agent.authority.rules import Denied
from csr_agent.authority.tools import OrderChange, ProcessRefund, parse_call
from csr_agent.cases.case import Case
from csr_agent.cases.files import load_turn
from csr_agent.cases.turn import Action, Choice, Decision, Outcome, Plan, silently
from csr_agent.config.policy import Tool
from csr_agent.planning.actions import action_for
from csr_core.money import in_units
from email_writer.brief import point
from email_writer.templates import VERBATIM


def plan_decision(decision: Decision, case: Case, gate: Gate) -> Plan:
    proposed = [action.model_copy(deep=True) for action in case.proposal.actions] if case.proposal else []
    caller = Caller(who=decision.who, tier=decision.tier, only=case.customer, case=case.id)
    match decision.choice:
        case Choice.APPROVE:
            return _approve(decision, case, proposed, gate)
        case Choice.REJECT:
            for action in proposed:
                action.status = "rejected"
            words = point(VERBATIM, text=decision.text) if decision.text else point("rejected")
            return Plan(outcome=Outcome.REPLIED, reason=f"Rejected by {decision.who}", actions=proposed, points=[words])
        case Choice.REPLY:
            words = point(VERBATIM, text=decision.text or "")
            return Plan(outcome=Outcome.REPLIED, reason=f"Answered by {decision.who}", points=[words])
        case Choice.RENEW:
            calls = [parse_call(action.tool, action.arguments) for action in proposed]
            changes = [call for call in calls if isinstance(call, OrderChange)]
            return _propose(changes, f"Renewed by {decision.who}", caller, gate)
        case Choice.RECEIVE:
            return _receive(decision, proposed, caller, gate)
        case Choice.NOTE:
            return silently(Outcome.HANDED_OFF, f"A note from {decision.who}: {decision.text}", "note")
        case Choice.TAKE_OVER:
            return silently(Outcome.HANDED_OFF, f"Taken over by {decision.who}", "taken_over")
        case Choice.HAND_BACK | Choice.CLOSE:
            ended = "Closed" if decision.choice == Choice.CLOSE else "Handed back to the agent"
            return silently(Outcome.IGNORED, f"{ended} by {decision.who}")


def _approve(decision: Decision, case: Case, actions: list[Action], gate: Gate) -> Plan:
    if any(load_turn(gate.store, turn_id).kind == "message" for turn_id in case.queue):
        return _stale("The customer has written again")
    for action in actions:
        order = gate.shop.order(action.arguments["order_id"])
        if order and gate.standing(order).refunded != action.refunded_before:
            return _stale(f"Order {order.id} has had a refund since this was proposed")
        action.status = "planned"
        if decision.amount and action.tool == Tool.PROCESS_REFUND:
            action.amount = in_units(decision.amount, action.currency)
            action.arguments["amount"] = str(action.amount)
            if order and decision.amount < order.value(ProcessRefund(**action.arguments).items):
                action.arguments.pop("skus", None)
        action.arguments["reason"] = f"Approved by {decision.who} in case {case.id}"
    words = point(VERBATIM, text=case.draft if decision.text is None else decision.text)
    return Plan(outcome=Outcome.REPLIED, reason=f"Approved by {decision.who}", actions=actions, points=[words])


def _stale(reason: str) -> Plan:
    return Plan(outcome=Outcome.HANDED_OFF, reason=reason, silent=True, stale=True)


def _receive(decision: Decision, proposed: list[Action], caller: Caller, gate: Gate) -> Plan:
    parcel = gate.store.get(Parcel, decision.return_id or "")
    order = gate.shop.order(parcel.order_id) if parcel else None
    if parcel is None or order is None:
        return silently(Outcome.HANDED_OFF, f"Return {decision.return_id} has no order", "outside_policy")
    if parcel.exchange:
        return silently(Outcome.HANDED_OFF, f"Exchange {parcel.id} was received: ship the replacement", "exchange")
    amount = min(order.value(parcel.items), gate.standing(order).refundable)
    if not amount:
        return silently(Outcome.HANDED_OFF, f"Nothing is left to refund for return {parcel.id}", "outside_policy")
    refund = ProcessRefund(order_id=order.id, amount=amount, reason="The return was received", return_id=parcel.id)
    plan = _propose([refund], f"Return {parcel.id} was received", caller, gate)
    plan.actions += [action for action in proposed if action.arguments.get("return_id") != parcel.id]
    return plan


def _propose(calls: list[OrderChange], reason: str, caller: Caller, gate: Gate) -> Plan:
    plan = silently(Outcome.AWAITING_APPROVAL, reason, "approval")
    for call in calls:
        try:
            needs_tier = gate.tier_needed(caller, call)
        except Denied as denial:
            return silently(Outcome.HANDED_OFF, f"{reason}, but: {denial}", "outside_policy")
        order = gate.shop.order(call.order_id)
        assert order
        plan.actions.append(action_for(call, gate.standing(order), gate))
        plan.actions[-1].needs_tier = needs_tier
    return plan
