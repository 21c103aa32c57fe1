"""Removes a customer, or old cases. What stays is an anonymous money trail and the ids of their messages."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import get_args

from csr_agent.authority.audit import AuditEntry
from csr_agent.authority.operations import Parcel
from csr_agent.cases.case import FINISHED, Case, Scope, State
from csr_agent.cases.corrections import correction_key
from csr_agent.cases.figures import Unanswered, recount
from csr_agent.cases.files import cases_of, change_case, load_turn
from csr_agent.cases.threads import Sender, sender_id
from csr_agent.cases.turn import Outcome, Turn, outbox_key
from csr_agent.shop.mock import MockShop
from csr_agent.store.records import Record, Store, stamp
from csr_agent.store.table import Index
from csr_core.blobs import Blobs
from csr_core.clock import system_clock
from csr_core.email import downloads_folder
from csr_core.errors import NotFound
from email_poller.inbox import Inbox


def erase_customer(store: Store, blobs: Blobs, address: str) -> int:
    """Returns how many cases went. If it is interrupted, running it again finishes it."""
    address = address.strip().lower()
    cases = list(cases_of(store, address))
    for case in cases:
        erase_case(store, blobs, case.id)
    _anonymize(store, store.list(AuditEntry, Index.OWNER, address))
    MockShop(store, system_clock).forget(address)
    senders = [store.get(Sender, sender_id(scope, address)) for scope in get_args(Scope)]
    leftovers: list[Record | None] = [*store.list(Parcel, Index.OWNER, address), *senders]
    for record in filter(None, leftovers):
        store.commit(delete=[record])
    store.table.forget_deleted()
    return len(cases)


def expire_cases(store: Store, blobs: Blobs, before: datetime, has_time: Callable[[], bool]) -> None:
    for state in FINISHED:
        for case in takewhile(lambda _: has_time(), store.list(Case, Index.STATE, state, high=stamp(before))):
            # The listing may lag, and a return on its way back keeps its case open.
            current = store.get(Case, case.id)
            parcels = [parcel for parcel in store.list(Parcel, Index.OWNER, case.customer) if parcel.case == case.id]
            awaited = any(not parcel.received_at for parcel in parcels)
            if current and current.version == case.version and not current.queue and not awaited:
                _anonymize(store, (e for e in store.list(AuditEntry, Index.OWNER, case.customer) if e.case == case.id))
                for parcel in parcels:
                    store.commit(delete=[parcel])
                erase_case(store, blobs, case.id)


def erase_case(store: Store, blobs: Blobs, case_id: str) -> None:
    def stop(case: Case) -> None:
        case.queue, case.worker = [], None

    case = change_case(store, case_id, stop)
    for place, turn in enumerate((load_turn(store, turn_id) for turn_id in case.turns), 1):
        if turn.email and turn.kind == "bounce":
            # It quotes our reply, in a case of its own.
            with suppress(NotFound):
                erase_case(store, blobs, load_turn(store, turn.email.id).case)
        if turn.email:
            Inbox(blobs).erase(turn.email.id)
            for key in blobs.list(downloads_folder(turn.email.id)):
                blobs.delete(key)
        blobs.delete(outbox_key(f"{case.id}-{place}"))
        blobs.delete(correction_key(turn.id))
        question = store.get(Unanswered, turn.id)
        tombstone = Turn(id=turn.id, version=turn.version, outcome=Outcome.IGNORED, reason="Erased")
        store.commit(tombstone, delete=[question] if question else [])
    # It still counts in the figures, but no longer as waiting.
    case.state, case.hold = case.state if case.state in FINISHED else State.CLOSED, None
    store.commit(*recount(store, case), delete=[case])


def _anonymize(store: Store, entries: Iterable[AuditEntry]) -> None:
    for entry in list(entries):
        entry.anonymize()
        store.commit(entry)
