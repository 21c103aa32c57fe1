"""The audit log, newest first."""

from collections.abc import Iterator
from typing import get_args

from flask import Blueprint, render_template, request

from auto_csr.console.backend import backend
from auto_csr.console.paging import MOST_READ, page_of
from csr_agent.authority.audit import AuditEntry, Verdict, read_audit
from csr_agent.cases.case import Case
from csr_agent.store.table import Index

FILTERS = ("who", "verdict", "order_id", "case")
VERDICTS = [verdict for group in get_args(Verdict) for verdict in get_args(group)]

routes = Blueprint("audit", __name__)


@routes.get("/audit")
def show() -> str:
    wanted = {name: request.args.get(name, "").strip() for name in FILTERS}
    page = page_of(*_listing(wanted["case"], request.args.get("after", "")), lambda entry: entry.matches(wanted))
    return render_template("audit.html", page=page, wanted=wanted, verdicts=VERDICTS, most_read=MOST_READ)


def _listing(case_id: str, after: str) -> tuple[Iterator[AuditEntry], Index]:
    """A case's entries are among its customer's, however old they are."""
    store = backend().store
    case = store.get(Case, case_id) if case_id else None
    if case and case.customer:
        return store.list(AuditEntry, Index.OWNER, case.customer, after=after, descending=True), Index.OWNER
    return read_audit(store, after=after), Index.TIME
