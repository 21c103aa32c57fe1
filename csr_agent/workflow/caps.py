"""Counts automatic replies before they are made, which ends a loop that no header gives away."""

from csr_agent.cases.case import QUIET_PERIOD, Case
from csr_agent.cases.threads import DailyReplies, Sender, Thread, sender_id
from csr_agent.services import Services
from csr_agent.store.records import Record
from csr_core.errors import CsrError


class CapReached(CsrError):
    pass


def count_reply(services: Services, case: Case) -> list[Record]:
    store, now, caps = services.store, services.clock(), services.config.policy.reply_caps
    today = services.config.settings.local_date(now)
    thread = store.get_or_new(Thread, case.thread)
    if thread.last_reply_at and now - thread.last_reply_at > QUIET_PERIOD:
        thread.replies = 0
    sender = store.get_or_new(Sender, sender_id(case.scope, case.customer))
    if sender.day != today:
        sender.day, sender.replies = today, 0
    counters: list[tuple[Thread | Sender | DailyReplies, int, str]] = [
        (thread, caps.per_thread, "in one thread"),
        (sender, caps.per_sender, "to one sender in a day"),
    ]
    if case.real:
        counters.append((store.get_or_new(DailyReplies, str(today)), caps.per_day, "in a day"))
    for counter, cap, where in counters:
        if counter.replies >= cap:
            raise CapReached(f"The cap of {cap} automatic replies {where} is reached")
        counter.replies += 1
    thread.last_reply_at = now
    return [counter for counter, _, _ in counters]
