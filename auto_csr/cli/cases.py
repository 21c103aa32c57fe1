"""The supervisor's queue."""

import time
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from auto_csr.cli.common import Json, Now, Stage, Tier, open_site, print_json, print_table, say, who
from auto_csr.cli.results import describe, field, print_result, quote
from csr_core.errors import BadInput
from csr_core.vocabulary import Category

if TYPE_CHECKING:
    from auto_csr.site import Site
    from csr_agent.cases.turn import Turn

WAIT_SECONDS = 90

CaseId = Annotated[str, typer.Argument(metavar="ID")]
Text = Annotated[str | None, typer.Option(help="Your own words for the customer.")]
Seen = Annotated[int | None, typer.Option(help="The revision that you read. Nothing is done if the case has moved on.")]

app = typer.Typer(help="See and decide cases.", no_args_is_help=True)


@app.command("list")
def list_cases(
    waiting: Annotated[
        bool, typer.Option("--waiting", help="Only those that need a person, most urgent first.")
    ] = False,
    state: Annotated[str | None, typer.Option(help="Only those in this state.")] = None,
    customer: Annotated[str | None, typer.Option(help="Only this address's.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="By default 50, or all with --json.")] = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """List cases: those that wait for a person first, then the rest from the newest."""
    from csr_agent.cases.files import find_cases

    found = find_cases(open_site(stage).store, waiting=waiting, state=state, customer=customer)
    cases = islice(found, limit or (None if as_json else 50))
    if as_json:
        for case in cases:
            print_json(case.overview())
        return
    rows = ((case.id, case.status, case.customer, case.subject[:40], case.hold_reason or case.reason) for case in cases)
    print_table(["Case", "State", "Customer", "Subject", "Reason"], rows, empty="No cases.")


@app.command()
def show(case_id: CaseId, stage: Stage = None, as_json: Json = False) -> None:
    """Show a case: its conversation, the customer's orders and history, and what is proposed."""
    from auto_csr.trials import result_of
    from csr_agent.cases.files import cases_of, load_case, load_turn

    store = open_site(stage).store
    case = load_case(store, case_id)
    turns = [load_turn(store, turn_id) for turn_id in case.turns]
    results = [result_of(turn, f"{turn.at:%Y-%m-%d %H:%M} {turn.kind}" if turn.at else "") for turn in turns]
    others = [other for other in islice(cases_of(store, case.customer), 11) if other.id != case.id]
    if as_json:
        history = [other.overview() for other in others]
        return print_json(
            case.overview() | {"draft": case.draft, "orders": case.orders, "history": history, "turns": results}
        )
    for result in results:
        print_result(result, as_json=False, command=None)
    say(f"{case.id}  {case.status}  revision {case.revision}", bold=True)
    field("summary", case.summary)
    field("reason", case.hold_reason or case.reason)
    if case.due_at:
        field("due", f"{case.due_at:%Y-%m-%d %H:%M %Z}")
    for order in case.orders:
        items = "; ".join(line.title for line in order.lines)
        field("order", f"{order.id}, {order.status}, {order.total} {order.currency}: {items} {order.link or ''}")
    for other in others:
        field("history", f"{other.id}, {other.opened_at:%Y-%m-%d}, {other.status}: {other.subject}")
    for action in case.proposal.actions if case.proposal else []:
        field("stale" if case.proposal and case.proposal.stale else "proposed", describe(action.summary()))
    if case.draft:
        field("draft", "")
        quote(case.draft)
    return None


@app.command()
def approve(
    case_id: CaseId,
    tier: Tier = None,
    amount: Annotated[str | None, typer.Option(help="Refund this instead of the proposed amount.")] = None,
    text: Text = None,
    seen: Seen = None,
    now: Now = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """Carry out the proposal under your tier, and tell the customer."""
    _decide(open_site(stage, now), case_id, "approve", tier, as_json, now, seen, text=text, amount=_amount(amount))


@app.command()
def reject(
    case_id: CaseId, tier: Tier = None, text: Text = None, seen: Seen = None,
    now: Now = None, stage: Stage = None, as_json: Json = False,
) -> None:  # fmt: skip
    """Turn the proposal down, and tell the customer."""
    _decide(open_site(stage, now), case_id, "reject", tier, as_json, now, seen, text=text)


@app.command()
def reply(case_id: CaseId, text: str, tier: Tier = None, stage: Stage = None, as_json: Json = False) -> None:
    """Send your own reply. The thread is then yours until you hand it back."""
    _decide(open_site(stage), case_id, "reply", tier, as_json, text=text)


def _add_plain_decision(choice: str, does: str) -> None:
    @app.command(choice.replace("_", "-"), help=does)
    def decide(case_id: CaseId, tier: Tier = None, stage: Stage = None, as_json: Json = False) -> None:
        _decide(open_site(stage), case_id, choice, tier, as_json)


_add_plain_decision("renew", "Check a stale proposal against the order again, so that it can be approved.")
_add_plain_decision("take_over", "Keep the agent out of this thread.")
_add_plain_decision("hand_back", "Let the agent answer the thread's next message.")
_add_plain_decision("close", "Take the case out of the queue, sending nothing.")


@app.command()
def receive(
    reference: Annotated[str, typer.Argument(help="The reference on the parcel's label.")],
    tier: Tier = None,
    stage: Stage = None,
    as_json: Json = False,
) -> None:
    """Mark a return as received, which proposes its refund."""
    site = open_site(stage)
    _report(site, site.desk.receive(reference, who(site), tier or site.environment.permission_tier), as_json)


@app.command()
def note(order_id: str, text: str, tier: Tier = None, stage: Stage = None, as_json: Json = False) -> None:
    """Put an order in the queue with a note for review, such as after a denial."""
    from csr_agent.authority.audit import Caller

    site = open_site(stage)
    caller = Caller(who=who(site), tier=tier or site.environment.permission_tier)
    order = site.agent.gate().call(caller, "lookup_order", {"order_id": order_id})["order"]
    _report(site, site.desk.note(order, text, caller), as_json)


@app.command()
def retry(case_id: CaseId, stage: Stage = None, as_json: Json = False) -> None:
    """Try a failed or deferred case again now."""
    site = open_site(stage)
    _report(site, site.desk.retry(case_id), as_json)


@app.command()
def correct(case_id: CaseId, category: Category, stage: Stage = None) -> None:
    """Correct a case's category, which saves a training example."""
    from csr_agent.cases.corrections import correct_category

    site = open_site(stage)
    correct_category(site.store, site.blobs, case_id, category)
    say(f"{case_id} is now {category}.")


@app.command()
def corrections(stage: Stage = None) -> None:
    """Print the corrected examples, as JSON Lines for `categorizer train`."""
    from csr_agent.cases.corrections import corrections

    for example in corrections(open_site(stage).blobs):
        print(example)


def _amount(text: str | None) -> Decimal | None:
    try:
        amount = None if text is None else Decimal(text)
    except InvalidOperation:
        raise BadInput(f"{text!r} is not an amount: write it like 12.50") from None
    if amount is not None and not amount.is_finite():
        raise BadInput("The amount must be a finite number")
    return amount


def _decide(
    site: "Site", case_id: str, choice: str, tier: str | None, as_json: bool,
    now: str | None = None, seen: int | None = None, **details: Any,
) -> None:  # fmt: skip
    from csr_agent.cases.files import load_case
    from csr_agent.cases.turn import Choice, Decision

    if now and load_case(site.store, case_id).real:
        raise BadInput("--now is only for trials, and this case came from Gmail")
    decision = Decision(choice=Choice(choice), who=who(site), tier=tier or site.environment.permission_tier, **details)
    _report(site, site.desk.decide(case_id, decision, seen=seen), as_json)


def _report(site: "Site", turn: "Turn", as_json: bool) -> None:
    from auto_csr.trials import result_of
    from csr_agent.cases.files import load_case, load_turn

    deadline = time.monotonic() + WAIT_SECONDS
    while turn.outcome is None and not load_case(site.store, turn.case).hold and time.monotonic() < deadline:
        time.sleep(0.5)
        turn = load_turn(site.store, turn.id)
    case, turn = load_case(site.store, turn.case), load_turn(site.store, turn.id)
    turn.reason = turn.reason or case.hold_reason or "Stored: the agent will carry it out"
    print_result(result_of(turn, case.id) | {"from": case.customer, "subject": case.subject}, as_json=as_json)
    if turn.outcome == "failed" or (turn.plan and (turn.plan.stale or turn.plan.having("denied"))):
        say(f"Error: {turn.reason}", err=True)
        raise typer.Exit(1)
