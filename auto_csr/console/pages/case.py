"""One case, and the forms that decide it."""

from collections.abc import Callable
from functools import wraps
from itertools import islice

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from auto_csr.console.backend import backend, staff
from auto_csr.console.display import status_of
from auto_csr.console.letter import letter_for
from csr_agent.authority.operations import Parcel
from csr_agent.authority.rules import Denied
from csr_agent.cases.case import WAITING, Case
from csr_agent.cases.corrections import correct_category
from csr_agent.cases.desk import LONGEST_TEXT, require_seen
from csr_agent.cases.files import cases_of, load_case, load_turn
from csr_agent.cases.turn import Action, Choice, Decision
from csr_agent.config.policy import Tool
from csr_agent.store.table import Index
from csr_core.errors import BadInput, CsrError, explain
from csr_core.vocabulary import Category

TURNS_SHOWN = 30
HISTORY_SHOWN = 8

routes = Blueprint("case", __name__, url_prefix="/cases/<case_id>")


@routes.get("")
def show(case_id: str, error: CsrError | None = None) -> str:
    store = backend().store
    case = load_case(store, case_id)
    until = max(min(request.args.get("until", case.revision, int), case.revision), 1)
    numbered = list(enumerate(case.turns[:until], 1))[-TURNS_SHOWN:]
    turns = {number: load_turn(store, turn_id) for number, turn_id in numbered}
    others = islice(cases_of(store, case.customer), HISTORY_SHOWN + 1) if case.customer else ()
    parcels = store.list(Parcel, Index.OWNER, case.customer) if case.customer else ()
    return render_template(
        "case.html",
        case=case,
        waiting=case.status in WAITING,
        turns=turns,
        latest=turns.get(case.revision),
        read=load_turn(store, case.last_message) if case.last_message else None,
        history=[other for other in others if other.id != case.id],
        parcels=[parcel for parcel in parcels if parcel.case == case.id],
        refund=_only_refund(case),
        letter=letter_for(case, backend().config),
        categories=Category,
        longest_text=LONGEST_TEXT,
        error=error,
        denial=error if isinstance(error, Denied) else None,
    )


def _form(submit: Callable[[Case, int], None]) -> Callable[[str], ResponseReturnValue]:
    """A refusal shows the case as it now stands, with what the person typed."""

    @wraps(submit)
    def view(case_id: str) -> ResponseReturnValue:
        case, seen = load_case(backend().store, case_id), request.form.get("seen", type=int)
        try:
            if seen is None:
                raise BadInput("The form does not say which revision of the case you saw")
            require_seen(case, seen)
            submit(case, seen)
        except CsrError as error:
            return show(case_id, error), status_of(error)
        return redirect(url_for("case.show", case_id=case_id), 303)

    return view


@routes.post("/decide")
@_form
def decide(case: Case, seen: int) -> None:
    form = request.form
    text = form["text"].replace("\r\n", "\n").strip() if "text" in form else None
    fields = {"choice": form.get("choice"), "text": text, "amount": form.get("instead", form.get("amount"))}
    try:
        decision = Decision.model_validate(fields | staff()._asdict())
    except ValidationError as error:
        raise BadInput(f"The form is wrong ({explain(error)})") from error
    if decision.choice == Choice.RECEIVE:
        raise BadInput("A return is received by its reference")
    if (refund := _only_refund(case)) and decision.amount == refund.amount:
        decision.amount = None
    backend().desk.decide(case.id, decision, seen=seen)


@routes.post("/receive")
@_form
def receive(_case: Case, _seen: int) -> None:
    backend().desk.receive(request.form["reference"], *staff())


@routes.post("/retry")
@_form
def retry(case: Case, _seen: int) -> None:
    backend().desk.retry(case.id)


@routes.post("/category")
@_form
def correct(case: Case, _seen: int) -> None:
    category = request.form.get("category", type=Category)
    if category is None:
        raise BadInput(f"Choose a category from: {', '.join(Category)}")
    correct_category(backend().store, backend().blobs, case.id, category)
    flash("The category is corrected, and saved as a training example.")


def _only_refund(case: Case) -> Action | None:
    """The refund whose amount staff may change."""
    proposed = case.proposal.actions if case.proposal else []
    refunds = [action for action in proposed if action.tool == Tool.PROCESS_REFUND]
    return refunds[0] if len(refunds) == 1 else None
