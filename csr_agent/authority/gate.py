"""The one way to read or change the shop, whoever asks."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from csr_agent.authority import audit, tools
from csr_agent.authority.audit import Caller, Verdict
from csr_agent.authority.ledger import ZERO, Entry, OrderLedger, Standing
from csr_agent.authority.operations import Books, Counters, Operation
from csr_agent.authority.rules import Denied, Missing, OrderRules, Refunded, Stale, require_room, require_tool
from csr_agent.config.bundle import Config
from csr_agent.config.controls import Controls
from csr_agent.shop.model import Customer, Order
from csr_agent.shop.port import Shop, ShopRefused
from csr_agent.store.records import Record, Store, until_committed
from csr_core.clock import Clock
from csr_core.errors import BadInput, CsrError, Unavailable

Result = dict[str, Any]
# Queues a mail (customer, subject, body, key, caller) and returns its case.
Post = Callable[[Customer, str, str, str, Caller], str]


@dataclass
class Gate:
    store: Store
    shop: Shop
    books: Books
    config: Config
    clock: Clock
    post: Post
    # A trial goes on while real work is paused.
    trial: bool = False

    def call(
        self, caller: Caller, tool: str, arguments: Mapping[str, object], *,
        key: str | None = None, refunded_before: Decimal | None = None,
        before_change: Callable[[tools.Call], None] | None = None,
    ) -> Result:  # fmt: skip
        """Raises Denied, with the choices. A change with a key that was used before returns its first result.

        `refunded_before` makes the change stale if the order's refunds no longer come to that.
        `before_change` is given a change that would be allowed, and may raise to stop it.
        """
        try:
            call = tools.parse_call(tool, arguments)
            if not call.changes:
                return self._read(caller, call, arguments)
            require_tool(self.config.policy, caller.tier, call.tool)
            key = key or self._unfinished(call) or secrets.token_hex(16)
            if before_change:
                if self.store.get(Operation, key) is None:
                    self.check(caller, call)
                before_change(call)
            operation = until_committed(lambda: self._intend(caller, call, key, refunded_before))
        except (Denied, BadInput) as refusal:
            if isinstance(refusal, Denied) and not isinstance(refusal, Stale):
                with suppress(Denied):
                    refusal.needs = self.tier_needed(caller, call)
            self.store.commit(self._entry(caller, tool, arguments, "denied", str(refusal), self._about(arguments)))
            raise
        return self.finish(operation)

    def tier_needed(self, caller: Caller, call: tools.Call) -> str:
        """The lowest tier that may make the call. If none may, raises the highest one's denial."""
        *lower, highest = self.config.policy.tiers
        for tier in lower:
            with suppress(Denied):
                self.check(caller.model_copy(update={"tier": tier}), call)
                return tier
        self.check(caller.model_copy(update={"tier": highest}), call)
        return highest

    def check(self, caller: Caller, call: tools.Call) -> None:
        """Raises Denied as `call` would, and records nothing."""
        self._authorize(caller, call, "", None)

    def standing(self, order: Order) -> Standing:
        return Standing(order, self.store.get_or_new(OrderLedger, f"{self.books} {order.id}"))

    def finish(self, operation: Operation) -> Result:
        """Asks the shop, again if need be, and records its answer."""
        if operation.status == "intended":
            self._require_running()
            try:
                operation = self._settle(operation, "done", self._perform(operation))
            except (ShopRefused, Missing) as refusal:
                operation = self._settle(operation, "refused", str(refusal))
            except Unavailable:
                operation.stalled = True
                with suppress(CsrError):
                    self.store.commit(operation)
                raise
        if operation.status == "refused":
            raise Denied(f"The shop refused: {operation.answer}")
        paid = {"amount": str(operation.amount)} if operation.amount else {}
        about = {"order_id": operation.order_id} if operation.order_id else {"customer_id": operation.customer_id}
        return {"tool": operation.tool, "status": "done", "reference": operation.answer, **about, **paid}

    def _read(self, caller: Caller, call: tools.Call, arguments: Mapping[str, object]) -> Result:
        require_tool(self.config.policy, caller.tier, call.tool)
        result: Result
        if isinstance(call, tools.OrderCall):
            order = self._order(caller, call.order_id)
            owner, result = order.email, self._describe(caller, call, order)
        elif isinstance(call, tools.LookupCustomer):
            customer = self._owned(caller, self.shop.customer(call.email_or_phone))
            owner, result = customer.email, {"customer": customer}
        else:
            assert isinstance(call, tools.CustomerCall)
            customer = self._customer(caller, call.customer_id)
            owner, result = customer.email, {"customer": customer, "orders": self.shop.orders(customer.id)}
        self.store.commit(self._entry(caller, call.tool, arguments, "allowed", "found", owner))
        return result

    def _describe(self, caller: Caller, call: tools.OrderCall, order: Order) -> Result:
        if isinstance(call, tools.GetOrderStatus):
            return {"order_id": order.id, "status": order.status, "shipments": order.shipments}
        left = self.standing(order).refundable
        if not isinstance(call, tools.CheckRefundEligibility):
            return {"order": order, "refundable": left}
        result: Result = {"order_id": order.id, "refundable": left, "currency": order.currency, "eligible": False}
        if not left:
            return result | {"reason": "Nothing is left to refund"}
        refund = tools.ProcessRefund(order_id=order.id, amount=call.amount or left, reason="Checking")
        try:
            self.check(caller, refund)
        except Denied as denial:
            with suppress(Denied):
                denial.needs = self.tier_needed(caller, refund)
            return result | {"reason": str(denial), "choices": denial.choices}
        return result | {"eligible": True}

    def _intend(self, caller: Caller, call: tools.Call, key: str, refunded_before: Decimal | None) -> Operation:
        if earlier := self.store.get(Operation, key):
            return earlier
        self._require_running()
        try:
            operation, reserved = self._authorize(caller, call, key, refunded_before)
        except Denied:
            # A racing repeat of this very call may be what used up the room.
            if earlier := self.store.get(Operation, key):
                return earlier
            raise
        verdict: Verdict = "approved" if caller.approving else "allowed"
        entry = self._entry(caller, call.tool, operation.arguments, verdict, "", operation.customer)
        self.store.commit(operation, entry, *reserved)
        return operation

    def _authorize(
        self, caller: Caller, call: tools.Call, key: str, refunded_before: Decimal | None
    ) -> tuple[Operation, list[Record]]:
        require_tool(self.config.policy, caller.tier, call.tool)
        if isinstance(call, tools.CustomerCall):
            customer = self._customer(caller, call.customer_id)
            if isinstance(call, tools.UpdateCustomerAccount):
                self._require_writable(None)
            return self._operation(caller, call, key, customer.id, customer.email), []
        if not isinstance(call, tools.OrderChange):
            return self._operation(caller, call, key, "", ""), []

        standing = self.standing(order := self._order(caller, call.order_id))
        self._require_writable(order.link)
        if refunded_before is not None and standing.refunded != refunded_before:
            raise Stale(f"Order {order.id} has had a refund since this was proposed")
        may_override = self.config.policy.tier(caller.tier).constraints.override_return_rules
        rules = OrderRules(standing, self.shop, self._today(), self.config.settings.return_window_days, may_override)
        entry = rules.entry_for(call)
        counters = Counters(self.store, self.books, order.customer_id, entry.day)
        if entry.amount:
            refunded = self._refunded(caller.tier, standing, counters)
            require_room(self.config.policy, caller.tier, entry.amount, order.currency, refunded)
        operation = self._operation(caller, call, key, order.customer_id, order.email)
        operation.order_id = order.id
        return operation, operation.reserve(standing.ledger, entry, counters)

    def _refunded(self, tier: str, standing: Standing, counters: Counters) -> Refunded:
        ours = counters.customer.entries
        orders = self.shop.orders(standing.order.customer_id)
        theirs = [r for order in orders for r in order.refunds if r.date >= counters.since and r.key not in ours]
        to_customer = sum([entry.amount for entry in ours.values()] + [refund.amount for refund in theirs], ZERO)
        return Refunded(standing.refunded, to_customer, counters.day.by_tier.get(tier, ZERO))

    def _operation(self, caller: Caller, call: tools.Call, key: str, customer_id: str, address: str) -> Operation:
        return Operation(
            id=key,
            books=self.books,
            at=self.clock(),
            day=self._today(),
            caller=caller,
            tool=call.tool,
            arguments=call.model_dump(mode="json", exclude_defaults=True),
            customer_id=customer_id,
            customer=address,
        )

    def _perform(self, operation: Operation) -> str:
        call, key = tools.parse_call(operation.tool, operation.arguments), operation.id
        if isinstance(call, tools.CustomerCall):
            customer = self._customer(operation.caller, operation.customer_id)
            if isinstance(call, tools.SendCustomerEmail):
                return self.post(customer, call.subject, call.body, key, operation.caller)
            assert isinstance(call, tools.UpdateCustomerAccount)
            return self.shop.update_customer(customer, call.fields, key)
        order = self._order(operation.caller, operation.order_id or "")
        match call:
            case tools.ProcessRefund():
                returned = self.standing(order).returned_in(call.return_id)
                return self.shop.refund(order, operation.amount, returned or call.items, call.reason, key)
            case tools.CreateReturn():
                return self.shop.open_return(order, call.items, call.replacements, key)
            case tools.ChangeShippingAddress():
                return self.shop.change_address(order, call.address, key)
        return self.shop.cancel(order, key)

    def _settle(self, intended: Operation, status: audit.Answer, answer: str) -> Operation:
        def attempt() -> Operation:
            operation = self.store.get(Operation, intended.id) or intended
            if operation.status == "intended":
                entry = self._entry(
                    intended.caller, intended.tool, intended.arguments, status, answer, intended.customer
                )
                self.store.commit(entry, *operation.settle(self.store, status, answer))
            return operation

        return until_committed(attempt)

    def _unfinished(self, call: tools.Call) -> str | None:
        """Someone who repeats a call that timed out means that same change, not a second one."""
        order = self.shop.order(call.order_id) if isinstance(call, tools.OrderChange) else None
        entries: dict[str, Entry] = self.standing(order).ledger.entries if order else {}
        for key in (key for key, entry in entries.items() if entry.reference is None):
            earlier = self.store.get(Operation, key)
            if earlier and earlier.abandoned(self.clock()) and earlier.repeats(call):
                return key
        return None

    def _order(self, caller: Caller, order_id: str) -> Order:
        order = self.shop.order(order_id)
        # Someone else's order looks just like one that does not exist.
        if order is None or caller.only not in (None, order.email):
            raise Missing(f"No order {order_id} was found")
        return order

    def _customer(self, caller: Caller, id_or_address: str) -> Customer:
        find = self.shop.customer if "@" in id_or_address else self.shop.customer_by_id
        return self._owned(caller, find(id_or_address))

    def _owned(self, caller: Caller, customer: Customer | None) -> Customer:
        if customer is None or caller.only not in (None, customer.email):
            raise Missing("No such customer was found")
        return customer

    def _about(self, arguments: Mapping[str, object]) -> str:
        """Whose details a denied call holds, so that erasing them finds it."""
        named = str(arguments.get("email_or_phone") or arguments.get("customer_id") or "").strip()
        if "@" in named:
            return named.lower()[:254]
        with suppress(CsrError):
            if order := "order_id" in arguments and self.shop.order(str(arguments["order_id"])):
                return order.email
            if customer := named and (self.shop.customer_by_id(named) or self.shop.customer(named)):
                return customer.email
        return ""

    def _require_writable(self, link: str | None) -> None:
        if not self.shop.writable:
            raise Denied(f"The shop connection is read-only: make this change in the shop itself {link or ''}".strip())

    def _require_running(self) -> None:
        if not self.trial:
            Controls.load(self.store).require_running(self.clock())

    def _today(self) -> date:
        return self.config.settings.local_date(self.clock())

    def _entry(
        self, caller: Caller, tool: str, arguments: Mapping[str, object], verdict: Verdict, result: str, customer: str
    ) -> Record:
        policy = self.config.policy.version
        return audit.entry(caller, tool, arguments, verdict, result, at=self.clock(), policy=policy, customer=customer)
