"""The audit log, newest first."""

from typing import get_args

from flask import Blueprint, render_template, request

from auto_csr.console.backend import backend
from auto_csr.console.paging import MOST_READ, page_of
from csr_agent.authority.audit import Verdict, read_audit
from csr_agent.store.table import Index

FILTERS = ("who", "verdict", "order_id", "case")
VERDICTS = [verdict for group in get_args(Verdict) for verdict in get_args(group)]

routes = Blueprint("audit", __name__)


@routes.get("/audit")
def show() -> str:
    wanted = {name: request.args.get(name, "").strip() for name in FILTERS}
    entries = read_audit(backend().store, after=request.args.get("after", ""))
    page = page_of(entries, Index.TIME, lambda entry: entry.matches(wanted))
    return render_template("audit.html", page=page, wanted=wanted, verdicts=VERDICTS, most_read=MOST_READ)
