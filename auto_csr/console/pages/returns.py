"""Parcels on their way back."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from auto_csr.console.backend import backend, staff
from auto_csr.console.display import status_of
from auto_csr.console.paging import page_of
from csr_agent.authority.operations import awaited_parcels
from csr_agent.store.table import Index
from csr_core.errors import BadInput, CsrError

LONGEST_REFERENCE = 100

routes = Blueprint("returns", __name__, url_prefix="/returns")


@routes.get("")
def show(error: CsrError | None = None) -> str:
    page = page_of(awaited_parcels(backend().store, after=request.args.get("after", "")), Index.STATE)
    return render_template("returns.html", page=page, error=error, longest=LONGEST_REFERENCE)


@routes.post("")
def receive() -> ResponseReturnValue:
    reference = request.form.get("reference", "").strip()
    try:
        if not 0 < len(reference) <= LONGEST_REFERENCE:
            raise BadInput("Type the reference that is under the label's barcode")
        turn = backend().desk.receive(reference, *staff())
    except CsrError as error:
        return show(error), status_of(error)
    return redirect(url_for("case.show", case_id=turn.case), 303)
