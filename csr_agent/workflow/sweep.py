"""Runs on a schedule: picks up what stalled, and reminds staff of what is overdue. A deadline never approves."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from itertools import takewhile

from csr_agent.authority.operations import Operation
from csr_agent.cases.case import Case
from csr_agent.cases.erasure import expire_cases
from csr_agent.cases.files import change_case
from csr_agent.store.records import stamp
from csr_agent.store.table import Index
from csr_agent.workflow.agent import Agent
from csr_core.errors import CsrError

REMIND_EVERY = timedelta(days=1)

log = logging.getLogger(__name__)


def sweep(agent: Agent, has_time: Callable[[], bool] = lambda: True) -> int:
    """Returns how many overdue cases staff were reminded of."""
    services = agent.services
    store, now, reminded = services.store, services.clock(), 0
    due = f"{stamp(now)}~"
    for case in takewhile(lambda _: has_time(), store.list(Case, Index.DUE, high=due)):
        try:
            if case.remind_at and case.wake_at == case.remind_at:
                reminded += case.real
                _remind(agent, case)
            else:
                agent.work(case.id)
        except CsrError as error:
            log.warning("The sweep left case %s after %s", case.id, type(error).__name__)
    for operation in takewhile(lambda _: has_time(), store.list(Operation, Index.DUE, high=due)):
        gate = agent.gate(trial=operation.books == "trial")
        # A change meant for a shop that is no longer connected must not reach another.
        if gate.books == operation.books:
            with suppress(CsrError):
                gate.finish(operation)
    if days := services.config.settings.retention_days:
        expire_cases(store, services.blobs, now - timedelta(days=days), has_time)
    return reminded


def _remind(agent: Agent, case: Case) -> None:
    services = agent.services
    if services.notify:
        services.notify(case, True)
    change_case(services.store, case.id, lambda case: setattr(case, "remind_at", services.clock() + REMIND_EVERY))
