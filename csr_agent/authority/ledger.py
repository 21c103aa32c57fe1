"""What has been paid and reserved. These records change in the same commit as the intent to act."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from pydantic import BaseModel

from csr_agent.config.policy import Tool
from csr_agent.shop.model import Items, Order, Refund
from csr_agent.store.records import Record
from csr_agent.store.table import Index, Place

ZERO = Decimal(0)


class Entry(BaseModel):
    tool: Tool
    day: date
    amount: Decimal = ZERO
    items: Items = {}
    # The return that this refund settles.
    return_id: str | None = None
    # The shop's own, once it has answered.
    reference: str | None = None


class OrderLedger(Record):
    """By idempotency key."""

    KIND = "ledger"
    entries: dict[str, Entry] = {}


class CustomerLedger(Record):
    """A customer's recent refunds, by idempotency key."""

    KIND = "customer-ledger"
    entries: dict[str, Entry] = {}


class DayLedger(Record):
    """Its id is the books' name and the day."""

    KIND = "day-ledger"
    by_tier: dict[str, Decimal] = {}
    refunds: int = 0

    def places(self) -> dict[Index, Place]:
        books, _, day = self.id.partition(" ")
        return {Index.TIME: Place(books, day)}

    def add(self, tier: str, amount: Decimal) -> None:
        self.by_tier[tier] = self.by_tier.get(tier, ZERO) + amount
        self.refunds += 1 if amount > 0 else -1


@dataclass
class Standing:
    """An order together with all that we have done, or begun to do, to it."""

    order: Order
    ledger: OrderLedger

    @property
    def outside_refunds(self) -> list[Refund]:
        return [refund for refund in self.order.refunds if refund.key not in self.ledger.entries]

    @property
    def refunded(self) -> Decimal:
        ours = sum((entry.amount for entry in self.ledger.entries.values()), ZERO)
        return ours + sum(refund.amount for refund in self.outside_refunds)

    @property
    def refundable(self) -> Decimal:
        return max(self.order.total - self.refunded, ZERO)

    @property
    def open_returns(self) -> dict[str, Entry]:
        """Returns not yet refunded, by reference."""
        entries = self.ledger.entries.values()
        settled = {entry.return_id for entry in entries}
        return {
            e.reference: e
            for e in entries
            if e.tool == Tool.CREATE_RETURN and e.reference not in settled and e.reference
        }

    def returned_in(self, return_id: str | None) -> Items:
        return next((e.items for e in self.ledger.entries.values() if return_id and e.reference == return_id), {})

    @cached_property
    def free(self) -> Counter[str]:
        """Units that nothing has claimed. Below zero, a unit on its way back has been refunded some other way."""
        free = Counter({line.sku: line.quantity - line.settled for line in self.order.lines})
        bare = [refund.amount for refund in self.outside_refunds if not refund.itemized]
        for entry in self.ledger.entries.values():
            free.subtract(entry.items)
            if not entry.items and not entry.return_id:
                bare.append(entry.amount)
        free.subtract(self._covered_by(bare))
        return free

    def _covered_by(self, amounts: list[Decimal]) -> Counter[str]:
        """A refund that names no items is taken to have paid for those that it could have."""
        covered: Counter[str] = Counter()
        rest = ZERO
        lines = sorted((line for line in self.order.lines if line.price), key=lambda line: -line.price)
        for amount in amounts:
            for line in lines:
                units, remainder = divmod(amount, line.price)
                if not remainder and 0 < units <= line.quantity - covered[line.sku]:
                    covered[line.sku] += int(units)
                    break
            else:
                rest += amount
        for line in lines:
            fitting = min(int(rest // line.price), line.quantity - covered[line.sku])
            covered[line.sku] += fitting
            rest -= fitting * line.price
        return covered
