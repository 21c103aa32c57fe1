"""The waiting cases, the others, and search."""

import re
from collections.abc import Iterator

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from auto_csr.console.backend import backend, staff
from auto_csr.console.paging import MOST_READ, page_of
from csr_agent.authority.operations import Parcel
from csr_agent.cases.case import Case, State
from csr_agent.cases.files import cases_in, cases_of, latest_cases, waiting_cases
from csr_agent.config.controls import Controls
from csr_agent.store.table import Index
from csr_core.errors import BadInput
from csr_core.vocabulary import Flag, Topic

# A reply's reference is its case's id and a number.
CASE_ID = re.compile(r"(c_[0-9a-f]+)(-\d+)?")
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")

routes = Blueprint("queue", __name__)


@routes.get("/")
def show() -> str | Response:
    search, about, mail = (request.args.get(name, "").strip() for name in ("q", "about", "mail"))
    view = request.args.get("view") or ("all" if search else "waiting")
    if case_id := _case_named(search):
        return redirect(url_for("case.show", case_id=case_id))
    customer = search if view == "all" and ADDRESS.fullmatch(search) else ""
    words = [] if customer else [word.lstrip("#") for word in search.casefold().split()]

    def wanted(case: Case) -> bool:
        marks = ("", *case.topics, *case.flags)
        return mail in ("", case.scope) and about in marks and all(word in _searched(case) for word in words)

    page = page_of(*_listing(view, customer, request.args.get("after", "")), wanted)
    return render_template(
        "queue.html",
        page=page,
        view=view,
        search=search,
        filtered=bool(search or about or mail),
        paused=Controls.load(backend().store).paused,
        choices={"states": State, "flags": Flag, "topics": Topic},
        most_read=MOST_READ,
    )


@routes.get("/next")
def next_case() -> Response:
    """The most urgent case that does not need a higher tier. The listing may lag, so the last one is named."""
    tiers = list(backend().config.policy.tiers)
    higher = tiers[tiers.index(staff().tier) + 1 :]

    def ready(case: Case) -> bool:
        needs_higher = case.proposal and any(action.needs_tier in higher for action in case.proposal.actions)
        return case.id != request.args.get("done") and not needs_higher and bool(case.hold or not case.queue)

    found = page_of(waiting_cases(backend().store), Index.STATE, ready).records
    return redirect(url_for("case.show", case_id=found[0].id) if found else url_for("queue.show"))


def _case_named(search: str) -> str | None:
    store = backend().store
    if named := CASE_ID.fullmatch(search.lower()):
        return named[1] if store.get(Case, named[1]) else None
    parcel = Parcel.labelled(store, search) if search else None
    return parcel.case if parcel else None


def _listing(view: str, customer: str, after: str) -> tuple[Iterator[Case], Index]:
    store = backend().store
    if customer:
        return cases_of(store, customer, after=after), Index.OWNER
    if view == "all":
        return latest_cases(store, after=after), Index.TIME
    if view == "waiting":
        return waiting_cases(store, after=after), Index.STATE
    if view not in list(State):
        raise BadInput("There is no such list of cases")
    return cases_in(store, State(view), after=after), Index.STATE


def _searched(case: Case) -> str:
    parts = (case.id, case.customer, case.first_name, case.subject, case.summary, case.reason, case.order_id or "")
    return " ".join(parts).casefold()
