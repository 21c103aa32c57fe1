"""The governed tools' arguments. A docstring here is what the staff assistant's model reads."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from csr_agent.config.policy import Tool
from csr_agent.config.settings import Address
from csr_agent.shop.model import Items
from csr_core.errors import BadInput, explain

Id = Annotated[str, Field(min_length=1, max_length=254)]
Reason = Annotated[str, Field(max_length=1000)]
Amount = Annotated[Decimal, Field(gt=0, lt=10**12, description="In the shop's currency")]
Skus = Annotated[
    list[Id],
    BeforeValidator(lambda skus: skus.split(",") if isinstance(skus, str) else skus),
    Field(max_length=500, description="One SKU for each unit"),
]


class Call(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)

    tool: ClassVar[Tool]
    changes: ClassVar[bool] = False


class CustomerCall(Call):
    customer_id: Annotated[Id, Field(description="The customer's id or email address")]


class OrderCall(Call):
    order_id: Id


class OrderChange(OrderCall):
    changes = True
    reason: Reason = ""


class ItemChange(OrderChange):
    skus: Skus = []

    @property
    def items(self) -> Items:
        return dict(Counter(self.skus))


class LookupCustomer(Call):
    """Find a customer by email address or phone number."""

    tool = Tool.LOOKUP_CUSTOMER
    email_or_phone: Id


class GetCustomerHistory(CustomerCall):
    """A customer with their recent orders and refunds."""

    tool = Tool.GET_CUSTOMER_HISTORY


class LookupOrder(OrderCall):
    """An order's items, prices, address, shipments and refunds."""

    tool = Tool.LOOKUP_ORDER


class GetOrderStatus(OrderCall):
    """An order's status and tracking."""

    tool = Tool.GET_ORDER_STATUS


class CheckRefundEligibility(OrderCall):
    """Whether you may refund an order, by default all that is left of it. Changes nothing."""

    tool = Tool.CHECK_REFUND_ELIGIBILITY
    amount: Amount | None = None


class ProcessRefund(ItemChange):
    """Refund money on an order. Name the items that it pays for, or the return that it settles, if any."""

    tool = Tool.PROCESS_REFUND
    amount: Amount
    reason: Annotated[Reason, Field(min_length=1)]
    return_id: Id | None = None


class CreateReturn(ItemChange):
    """Open a return. No money moves until the parcel is received."""

    tool = Tool.CREATE_RETURN
    skus: Annotated[Skus, Field(min_length=1)]

    @property
    def replacements(self) -> dict[str, str]:
        return {}


class CreateExchange(CreateReturn):
    """Exchange items for other variants of the same product: each of `skus` for the matching one of `new_skus`."""

    tool = Tool.CREATE_EXCHANGE
    new_skus: Skus

    @property
    def replacements(self) -> dict[str, str]:
        return dict(zip(self.skus, self.new_skus, strict=False))

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if [self.replacements.get(sku) for sku in self.skus] != self.new_skus:
            raise ValueError("give one of new_skus for each of skus, and the same one for units of the same SKU")
        return self


class CancelOrder(OrderChange):
    """Cancel an order that has not shipped, and refund it."""

    tool = Tool.CANCEL_ORDER


class ChangeShippingAddress(OrderChange):
    """Send an order that has not shipped to another address."""

    tool = Tool.CHANGE_SHIPPING_ADDRESS
    address: Annotated[str, Field(min_length=5, max_length=500)]


class SendCustomerEmail(CustomerCall):
    """Email a customer at their address on record. Give the body without a greeting or signature."""

    tool = Tool.SEND_CUSTOMER_EMAIL
    changes = True
    subject: Id
    body: Annotated[str, Field(min_length=1, max_length=20_000)]


class UpdateCustomerAccount(CustomerCall):
    """Change a customer's name, email address or phone number."""

    tool = Tool.UPDATE_CUSTOMER_ACCOUNT
    changes = True
    name: Id | None = None
    email: Address | None = None
    phone: Id | None = None

    @property
    def fields(self) -> dict[str, str]:
        return self.model_dump(exclude={"customer_id"}, exclude_none=True)

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.fields:
            raise ValueError("give name, email or phone")
        return self


_CALLS: list[type[Call]] = [
    LookupCustomer, GetCustomerHistory, LookupOrder, GetOrderStatus, CheckRefundEligibility, ProcessRefund,
    CreateReturn, CreateExchange, CancelOrder, ChangeShippingAddress, SendCustomerEmail, UpdateCustomerAccount,
]  # fmt: skip
CALLS: dict[str, type[Call]] = {call.tool: call for call in _CALLS}


def parse_call(tool: str, arguments: Mapping[str, object]) -> Call:
    if tool not in CALLS:
        raise BadInput(f"Unknown tool {tool!r}: choose from {', '.join(CALLS)}")
    try:
        return CALLS[tool].model_validate(arguments)
    except ValidationError as error:
        raise BadInput(f"{tool}: {explain(error)}") from error
