"""A change is recorded as intended before the shop is asked, and kept for good under its idempotency key."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from csr_agent.authority.audit import Answer, Caller
from csr_agent.authority.ledger import ZERO, CustomerLedger, DayLedger, Entry, OrderLedger
from csr_agent.authority.tools import Call, parse_call
from csr_agent.config.policy import Tool
from csr_agent.shop.model import Items
from csr_agent.store.records import Record, Store, stamp
from csr_agent.store.table import Index, Place

CUSTOMER_PERIOD = timedelta(days=30)
LONGEST_CALL = timedelta(seconds=20)
STALLED_AFTER = timedelta(minutes=10)

# Each has its own ledgers, so a trial never uses up a real shop's caps.
Books = Literal["real", "mock", "trial"]


class Operation(Record):
    KIND = "operation"

    books: Books
    at: datetime
    caller: Caller
    tool: Tool
    arguments: dict[str, Any]
    customer_id: str
    customer: str
    order_id: str | None = None
    amount: Decimal = ZERO
    day: date
    status: Literal["intended", "done", "refused"] = "intended"
    # The shop's reference, or its reason for refusing.
    answer: str = ""
    # The shop did not answer, so whoever asked was told to try again.
    stalled: bool = False

    def places(self) -> dict[Index, Place]:
        return {Index.DUE: Place("", stamp(self.at + STALLED_AFTER))} if self.status == "intended" else {}

    def abandoned(self, now: datetime) -> bool:
        return self.stalled or now - self.at > LONGEST_CALL

    def repeats(self, call: Call) -> bool:
        intended = parse_call(self.tool, self.arguments)
        ignored = {"order_id", "reason"}
        return call.tool == self.tool and call.model_dump(exclude=ignored) == intended.model_dump(exclude=ignored)

    def reserve(self, ledger: OrderLedger, entry: Entry, counters: "Counters") -> list[Record]:
        self.amount = entry.amount
        ledger.entries[self.id] = entry
        if not entry.amount:
            return [ledger]
        counters.customer.entries[self.id] = entry
        counters.day.add(self.caller.tier, entry.amount)
        return [ledger, counters.customer, counters.day]

    def settle(self, store: Store, status: Answer, answer: str) -> list[Record]:
        """Confirms or releases what was reserved. What stays is a money trail with no personal details."""
        changed: list[Record] = [self]
        if self.order_id:
            ledger = store.get_or_new(OrderLedger, f"{self.books} {self.order_id}")
            changed.append(ledger)
            if status == "refused":
                del ledger.entries[self.id]
            else:
                ledger.entries[self.id].reference = answer
                changed += self._parcel(ledger.entries[self.id].items, answer)
        if self.amount and status == "refused":
            counters = Counters(store, self.books, self.customer_id, self.day)
            counters.customer.entries.pop(self.id, None)
            counters.day.add(self.caller.tier, -self.amount)
            changed += [counters.customer, counters.day]
        self.status, self.answer = status, answer
        self.arguments, self.customer, self.caller = {}, "", self.caller.model_copy(update={"only": None})
        return changed

    def _parcel(self, items: Items, reference: str) -> list[Record]:
        if self.tool not in (Tool.CREATE_RETURN, Tool.CREATE_EXCHANGE) or not self.order_id:
            return []
        return [
            Parcel(
                id=reference,
                order_id=self.order_id,
                items=items,
                exchange=self.tool == Tool.CREATE_EXCHANGE,
                case=self.caller.case,
                customer=self.customer,
                opened_at=self.at,
            )
        ]


class Parcel(Record):
    """A return or exchange on its way back, under the reference on its label."""

    KIND = "parcel"

    order_id: str
    items: Items
    exchange: bool
    case: str | None
    customer: str
    opened_at: datetime | None = None
    received_at: datetime | None = None

    @classmethod
    def labelled(cls, store: Store, reference: str) -> "Parcel | None":
        return store.get(cls, reference) or store.get(cls, reference.upper())

    def places(self) -> dict[Index, Place]:
        awaited = {Index.STATE: Place("awaited", stamp(self.opened_at))} if self.opened_at else {}
        return {Index.OWNER: Place(self.customer, ""), **({} if self.received_at else awaited)}


def awaited_parcels(store: Store, *, after: str = "") -> Iterator[Parcel]:
    """Newest first."""
    return store.list(Parcel, Index.STATE, "awaited", after=after, descending=True)


class Counters:
    def __init__(self, store: Store, books: Books, customer_id: str, day: date) -> None:
        self.since = day - CUSTOMER_PERIOD
        self.day = store.get_or_new(DayLedger, f"{books} {day}")
        self.customer = store.get_or_new(CustomerLedger, f"{books} {customer_id}")
        self.customer.entries = {key: e for key, e in self.customer.entries.items() if e.day >= self.since}
