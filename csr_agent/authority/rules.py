"""Whether a change to an order is allowed. Pure: the gate supplies the records."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from csr_agent.authority.ledger import ZERO, Entry, Standing
from csr_agent.authority.tools import CancelOrder, CreateReturn, OrderChange, ProcessRefund
from csr_agent.config.policy import Cap, Policy, Tool
from csr_agent.shop.model import Items, Order
from csr_agent.shop.port import Catalogue
from csr_core.errors import CsrError
from csr_core.money import format_money, in_units, smallest_unit


class Denied(CsrError):
    """`room` is the refund that would still have been allowed, and `needs` the tier that may do it all."""

    def __init__(self, reason: str, *, room: Decimal = ZERO) -> None:
        super().__init__(reason)
        self.room = room
        self.needs: str | None = None

    @property
    def choices(self) -> list[str]:
        partial = [f"a partial refund of up to {self.room}"] if self.room > 0 else []
        approval = [f"approval by the {self.needs} tier"] if self.needs else []
        return [*partial, *approval, "a note for review"]


class Missing(Denied):
    """No such record is open to this caller."""

    @property
    def choices(self) -> list[str]:
        return []


class Stale(Denied):
    """The order has changed since this was proposed."""


@dataclass(frozen=True)
class Refunded:
    """What each cap has already been used for."""

    on_order: Decimal
    to_customer: Decimal = ZERO
    today: Decimal = ZERO


def require_tool(policy: Policy, tier: str, tool: Tool) -> None:
    if tool not in policy.tier(tier).tools:
        raise Denied(f"The {tier} tier may not use {tool}")


def require_room(policy: Policy, tier: str, amount: Decimal, currency: str, refunded: Refunded) -> None:
    caps = policy.tier(tier).constraints
    limits: list[tuple[Cap, Decimal, str]] = [
        (caps.refund_per_order, refunded.on_order, "on one order"),
        (caps.refund_per_customer, refunded.to_customer, "to one customer in 30 days"),
        (caps.refund_per_day, refunded.today, "in one day"),
    ]
    rooms = [(cap - used, cap, used, scope) for cap, used, scope in limits if cap != "unlimited"]
    if amount and rooms and amount > min(rooms)[0]:
        room, cap, used, scope = min(rooms)
        reason = f"{format_money(amount, currency)} is over the {tier} tier's {format_money(cap, currency)} {scope}"
        used_up = f", of which {format_money(used, currency)} is used" if used else ""
        raise Denied(reason + used_up, room=max(room, ZERO).quantize(smallest_unit(currency), "ROUND_DOWN"))


@dataclass(frozen=True)
class OrderRules:
    standing: Standing
    catalogue: Catalogue
    today: date
    window_days: int
    may_override: bool

    @property
    def order(self) -> Order:
        return self.standing.order

    def entry_for(self, call: OrderChange) -> Entry:
        """What the call would pay and reserve. Raises Denied if the order does not allow it."""
        entry = Entry(tool=call.tool, day=self.today)
        if isinstance(call, ProcessRefund):
            entry.amount, entry.return_id = in_units(call.amount, self.order.currency), call.return_id
            self._refund(call)
            # The return has reserved its items already.
            entry.items = {} if call.return_id else call.items
        elif isinstance(call, CreateReturn):
            self._return(call)
            entry.items = call.items
        else:
            self._unshipped()
            entry.amount = self.standing.refundable if isinstance(call, CancelOrder) else ZERO
        return entry

    def _refund(self, call: ProcessRefund) -> None:
        currency, left = self.order.currency, self.standing.refundable
        if call.amount > left:
            raise Denied(f"Only {format_money(left, currency)} of what was paid is left to refund", room=left)
        if call.return_id:
            self._settle(call.return_id, call.amount)
        else:
            self._unclaimed(call.items)
            self._within_rules(call.items, call.reason)

    def _settle(self, return_id: str, amount: Decimal) -> None:
        opened = self.standing.open_returns.get(return_id)
        if opened is None or any(self.standing.free[sku] < 0 for sku in opened.items):
            raise Denied(f"Return {return_id} is not open, or its items have been refunded already")
        if amount > (most := self.order.value(opened.items) + self.order.shipping):
            raise Denied(f"That is more than was paid for the items of return {return_id}", room=most)

    def _return(self, call: CreateReturn) -> None:
        self._unclaimed(call.items)
        if self.order.total and not self.standing.refundable:
            raise Denied(f"Order {self.order.id} has been refunded in full")
        for line in (line for line in self.order.lines if line.sku in call.items):
            if self.order.delivered_on(line.sku) is None:
                raise Denied(f"{line.title} is not recorded as delivered")
            if new_sku := call.replacements.get(line.sku):
                wanted = next((v for v in self.catalogue.variants(line.name) if v.sku == new_sku), None)
                if wanted is None:
                    raise Denied(f"{new_sku} is not a variant of {line.name}")
                if not wanted.has(call.items[line.sku]):
                    raise Denied(f"{wanted.title} is out of stock")
                if wanted.price != (line.list_price or line.price):
                    raise Denied(f"{wanted.title} has a different price")
        self._within_rules(call.items, call.reason)

    def _unshipped(self) -> None:
        if self.order.status != "processing":
            raise Denied(f"Order {self.order.id} is already {self.order.status}")
        if any(entry.tool == Tool.CANCEL_ORDER for entry in self.standing.ledger.entries.values()):
            raise Denied(f"Order {self.order.id} is already cancelled")

    def _unclaimed(self, items: Items) -> None:
        for sku, quantity in items.items():
            line = self.order.line(sku)
            if line is None or quantity > line.quantity:
                raise Denied(f"Order {self.order.id} does not hold {quantity} of {sku}")
            if quantity > self.standing.free[sku]:
                raise Denied(f"{line.title} has already been returned, exchanged or refunded")

    def _within_rules(self, items: Items, reason: str) -> None:
        # A refund that names no items needs only one line that could still be returned.
        faults = [self._fault(sku) for sku in items or [line.sku for line in self.order.lines]]
        if not (any(faults) if items else faults and all(faults)):
            return
        if not self.may_override:
            raise Denied(_first(faults))
        if not reason:
            raise Denied(f"{_first(faults)}, and overriding that needs a reason")

    def _fault(self, sku: str) -> str:
        line, delivered = self.order.line(sku), self.order.delivered_on(sku)
        if delivered and (age := (self.today - delivered).days) > self.window_days:
            return f"Delivered {age} days ago, outside the {self.window_days}-day window"
        return f"{line.title} is final sale" if line and line.final_sale and delivered else ""


def _first(faults: Iterable[str]) -> str:
    return next(fault for fault in faults if fault)
