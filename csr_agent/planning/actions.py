"""Turns a request for a change into the call that would make it."""

from collections import Counter

from csr_agent.authority.gate import Gate
from csr_agent.authority.ledger import Standing
from csr_agent.authority.rules import Denied
from csr_agent.authority.tools import (
    CancelOrder,
    ChangeShippingAddress,
    CreateExchange,
    CreateReturn,
    OrderChange,
    ProcessRefund,
)
from csr_agent.cases.turn import Action
from csr_agent.planning.wording import counted, items_of
from csr_agent.reading.requests import Request
from csr_core.money import in_units
from csr_core.vocabulary import Topic

ASKED_BY_EMAIL = "The customer asked by email"


def call_for(request: Request, standing: Standing) -> OrderChange:
    order, skus = standing.order, list(Counter(request.items).elements())
    match request.topic:
        case Topic.RETURN:
            return CreateReturn(order_id=order.id, skus=skus)
        case Topic.EXCHANGE:
            return CreateExchange(order_id=order.id, skus=skus, new_skus=[request.replacements[sku] for sku in skus])
        case Topic.ADDRESS_CHANGE:
            return ChangeShippingAddress(order_id=order.id, address=request.address)
    if request.items and request.items != {line.sku: line.quantity for line in order.lines}:
        if request.topic == Topic.CANCELLATION or order.status == "processing":
            raise Denied(f"Only part of order {order.id} is to be cancelled, which staff must do in the shop")
    elif request.topic == Topic.CANCELLATION or (order.status == "processing" and not request.amount):
        # A refund alone would leave the order to ship.
        return CancelOrder(order_id=order.id)
    if not standing.refundable:
        raise Denied(f"Order {order.id} has been refunded in full")
    value = min(order.value(request.items) or standing.refundable, standing.refundable)
    amount = in_units(request.amount, order.currency) if request.amount else value
    # A partial refund leaves the item with the customer, still returnable.
    return ProcessRefund(order_id=order.id, amount=amount, reason=ASKED_BY_EMAIL, skus=skus if amount >= value else [])


def action_for(call: OrderChange, standing: Standing, gate: Gate) -> Action:
    order = standing.order
    action = Action(
        tool=call.tool,
        arguments=call.model_dump(mode="json", exclude_defaults=True),
        status="pending",
        wording={"order_id": order.id},
        currency=order.currency,
        refunded_before=standing.refunded,
    )
    if isinstance(call, ProcessRefund | CancelOrder):
        action.amount = call.amount if isinstance(call, ProcessRefund) else standing.refundable
    elif isinstance(call, ChangeShippingAddress):
        action.wording["address"] = " ".join(call.address.replace("\n", ", ").split())
    elif isinstance(call, CreateReturn):
        names = {line.name for line in order.lines if line.sku in call.replacements}
        titles = {variant.sku: variant.title for name in names for variant in gate.shop.variants(name)}
        wanted = [counted(titles.get(new, new), call.items[old]) for old, new in call.replacements.items()]
        action.wording |= {"items": items_of(order, call.items), "new_items": " & ".join(wanted)}
    return action
