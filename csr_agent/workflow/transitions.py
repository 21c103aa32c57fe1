"""How a finished turn moves its case."""

from datetime import datetime

from csr_agent.cases.case import QUIET_PERIOD, WAITING, Case, Keeper, Proposal, State
from csr_agent.cases.turn import Choice, Decision, Outcome, Plan, Turn

STATES = {
    Outcome.REPLIED: State.ANSWERED,
    Outcome.AWAITING_APPROVAL: State.AWAITING_APPROVAL,
    Outcome.HANDED_OFF: State.HANDED_OFF,
    Outcome.SHADOWED: State.SHADOWED,
}
SUMMARY_LENGTH = 280


def advance(case: Case, turn: Turn, plan: Plan, suggestion: str, due_at: datetime, now: datetime) -> None:
    was_waiting = case.state in WAITING
    if turn.kind == "message":
        _note_message(case, turn, plan, now)
    if turn.kind == "sent":
        _note_sent(case, turn, plan, turn.at or now)
    elif plan.outcome in STATES:
        _follow(case, turn, plan, suggestion)
    elif case.state == State.NEW:
        case.state, case.reason = State.IGNORED, plan.reason
    if turn.decision:
        _note_decision(case, turn.decision, plan, now)
    if turn.reply and turn.reply.path:
        _note_reply(case, turn, plan, now)
    if case.state not in WAITING:
        case.due_at = case.remind_at = None
    elif not was_waiting or case.due_at is None:
        case.due_at = case.remind_at = plan.due_at or due_at
    case.updated_at = now


def _note_message(case: Case, turn: Turn, plan: Plan, now: datetime) -> None:
    if case.proposal:
        case.proposal.stale, case.state = "the customer has written again", State.HANDED_OFF
    if plan.outcome == Outcome.IGNORED and case.state != State.NEW:
        return
    if case.last_reply_at and not case.asked and (turn.at or now) - case.last_reply_at <= QUIET_PERIOD:
        case.wrote_again = True
    case.last_message, case.first_name = turn.id, plan.first_name or case.first_name
    case.asked, case.order_id = plan.asked, plan.order_id or case.order_id
    if turn.opts_out:
        case.keeper = Keeper.STAFF_FOR_GOOD
    if understood := turn.understanding:
        earlier_flags = case.flags if case.state in WAITING else []
        case.category, case.flags = understood.category, list(dict.fromkeys([*earlier_flags, *understood.flags]))
        case.topics = list(dict.fromkeys([*case.topics, *understood.topics]))
    case.summary = _summary(turn, plan)


def _follow(case: Case, turn: Turn, plan: Plan, suggestion: str) -> None:
    case.state, case.reason = STATES[plan.outcome], plan.reason
    if plan.cause and case.cause in ("", "doubtful"):
        case.cause = plan.cause
    case.orders, case.draft = plan.orders or case.orders, suggestion or case.draft
    choice = turn.decision.choice if turn.decision else None
    if plan.outcome == Outcome.AWAITING_APPROVAL and choice != Choice.APPROVE:
        # A received parcel joins the proposal, and only renewing makes a stale one fresh.
        stale = case.proposal.stale if case.proposal and choice == Choice.RECEIVE else ""
        case.proposal = Proposal(actions=plan.having("pending"), stale=stale)
    elif plan.stale and case.proposal:
        case.proposal.stale = plan.reason
    elif plan.having("done") or (plan.outcome == Outcome.REPLIED and choice != Choice.REPLY):
        case.proposal, case.draft = None, ""
    if case.proposal:
        case.state = State.HANDED_OFF if case.proposal.stale else State.AWAITING_APPROVAL


def _note_sent(case: Case, turn: Turn, plan: Plan, now: datetime) -> None:
    if plan.cause == "with_staff":
        case.keeper = Keeper.STAFF if case.keeper == Keeper.AGENT else case.keeper
        case.state, case.reason = case.state if case.proposal else State.WITH_STAFF, plan.reason
        case.asked, case.drafted = [], None
    elif plan.draft_fate:
        case.draft_fate, case.drafted = plan.draft_fate, None
        case.state = State.ANSWERED if case.state == State.DRAFTED else case.state
    else:
        return
    case.staff_touched, case.first_reply_at, case.last_reply_at = True, case.first_reply_at or now, now


def _note_decision(case: Case, decision: Decision, plan: Plan, now: datetime) -> None:
    if decision.choice == Choice.REPLY and case.via != "outbound" and case.keeper == Keeper.AGENT:
        case.keeper = Keeper.STAFF
    if decision.choice == Choice.HAND_BACK:
        case.keeper, case.handed_back_at = Keeper.AGENT, now
    if decision.choice in (Choice.HAND_BACK, Choice.CLOSE):
        case.state, case.reason, case.proposal, case.draft, case.asked = State.CLOSED, plan.reason, None, "", []


def _note_reply(case: Case, turn: Turn, plan: Plan, now: datetime) -> None:
    if plan.as_draft:
        case.drafted, case.draft_fate = turn.id, "left"
        case.state = State.DRAFTED if case.state == State.ANSWERED else case.state
    else:
        case.drafted, case.first_reply_at, case.last_reply_at = None, case.first_reply_at or now, now


def _summary(turn: Turn, plan: Plan) -> str:
    understood = turn.understanding
    about = (
        ", ".join(topic.replace("_", " ") for topic in understood.topics) or understood.category if understood else ""
    )
    words = " ".join(turn.text[: SUMMARY_LENGTH * 2].split())
    quote = f"“{words[:SUMMARY_LENGTH]}{'…' if len(words) > SUMMARY_LENGTH else ''}”" if words else ""
    files = f"{len(turn.email.attachments)} attached" if turn.email and turn.email.attachments else ""
    return ". ".join(filter(None, [about.capitalize(), plan.order_id and f"Order {plan.order_id}", files, quote]))
