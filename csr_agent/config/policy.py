"""Who may do what. Whatever the policy does not allow is denied."""

import hashlib
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, model_validator

from csr_core.errors import BadInput
from csr_core.vocabulary import Flag, Topic


class Tool(StrEnum):
    LOOKUP_CUSTOMER = "lookup_customer"
    GET_CUSTOMER_HISTORY = "get_customer_history"
    LOOKUP_ORDER = "lookup_order"
    GET_ORDER_STATUS = "get_order_status"
    CHECK_REFUND_ELIGIBILITY = "check_refund_eligibility"
    PROCESS_REFUND = "process_refund"
    SEND_CUSTOMER_EMAIL = "send_customer_email"
    UPDATE_CUSTOMER_ACCOUNT = "update_customer_account"
    CREATE_RETURN = "create_return"
    CREATE_EXCHANGE = "create_exchange"
    CANCEL_ORDER = "cancel_order"
    CHANGE_SHIPPING_ADDRESS = "change_shipping_address"


TRIGGERS = {*Flag, Topic.RETURN, Topic.EXCHANGE, Topic.CANCELLATION, Topic.ADDRESS_CHANGE}


def _one_of(names: set[str], what: str) -> BeforeValidator:
    def check(name: object) -> object:
        if str(name) not in names:
            raise ValueError(f"unknown {what} {name!r} (choose from {', '.join(sorted(names))})")
        return name

    return BeforeValidator(check)


Cap = Annotated[Decimal, Field(ge=0)] | Literal["unlimited"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Constraints(Strict):
    refund_per_order: Cap = Decimal(0)
    refund_per_customer: Cap = Decimal(0)
    refund_per_day: Cap = Decimal(0)
    override_return_rules: bool = False


class Tier(Strict):
    inherits: str | None = None
    tools: list[Annotated[Tool, _one_of(set(Tool), "tool")]] = []
    constraints: Constraints = Constraints()


class ReplyCaps(Strict):
    per_thread: PositiveInt = 6
    per_sender: PositiveInt = 10
    per_day: PositiveInt = 1800


class Policy(Strict):
    format: Literal[1] = 1
    agent_tier: str
    tiers: dict[str, Tier]
    triggers: list[Annotated[str, _one_of(set(TRIGGERS), "trigger")]]
    reply_caps: ReplyCaps = ReplyCaps()

    @model_validator(mode="after")
    def _inherit(self) -> Self:
        self.tiers = {name: self._resolved(name, []) for name in self.tiers}
        if self.agent_tier not in self.tiers:
            raise ValueError(f"agent_tier: unknown tier {self.agent_tier!r}")
        return self

    def _resolved(self, name: str, heirs: list[str]) -> Tier:
        if name in heirs:
            raise ValueError(f"inherits forms a cycle: {' -> '.join([*heirs, name])}")
        if name not in self.tiers:
            raise ValueError(f"tiers.{heirs[-1]}.inherits: unknown tier {name!r}")
        tier = self.tiers[name]
        if tier.inherits is None:
            return tier
        parent = self._resolved(tier.inherits, [*heirs, name])
        constraints = parent.constraints.model_copy(update=tier.constraints.model_dump(exclude_unset=True))
        return Tier(tools=parent.tools + tier.tools, constraints=constraints)

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    def tier(self, name: str) -> Tier:
        if name not in self.tiers:
            raise BadInput(f"Unknown tier {name!r}: the policy has {', '.join(self.tiers)}")
        return self.tiers[name]
