"""Every call at the gate. Entries are only ever added, and erasing a customer only blanks their details."""

import secrets
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from csr_agent.store.records import Record, Store, stamp
from csr_agent.store.table import Index, Place

Answer = Literal["done", "refused"]
Verdict = Literal["allowed", "approved", "denied"] | Answer
ANONYMOUS_ARGUMENTS = {"order_id", "amount", "skus", "new_skus", "return_id"}


class Caller(BaseModel, frozen=True):
    who: str
    tier: str
    # The address of the one customer whose records this caller may touch. Staff have None.
    only: str | None = None
    case: str | None = None
    approving: bool = False


class AuditEntry(Record):
    """A change has two: `allowed` or `approved` with its intent, then `done` or `refused` with the shop's answer."""

    KIND = "audit"

    at: datetime
    who: str
    tier: str
    case: str | None
    tool: str
    arguments: dict[str, str]
    policy: str
    verdict: Verdict
    result: str
    customer: str = ""

    def places(self) -> dict[Index, Place]:
        owned = {Index.OWNER: Place(self.customer, stamp(self.at))} if self.customer else {}
        return {Index.TIME: Place("", stamp(self.at)), **owned}

    def matches(self, wanted: Mapping[str, str | None]) -> bool:
        """Each wanted value, where one is given, is that of a field or an argument."""
        return all(getattr(self, name, self.arguments.get(name)) == value for name, value in wanted.items() if value)

    def anonymize(self) -> None:
        self.customer = ""
        self.arguments = {name: value for name, value in self.arguments.items() if name in ANONYMOUS_ARGUMENTS}
        if self.verdict != "done":
            self.result = ""


def entry(
    caller: Caller, tool: str, arguments: Mapping[str, object], verdict: Verdict, result: str, *,
    at: datetime, policy: str, customer: str,
) -> AuditEntry:  # fmt: skip
    return AuditEntry(
        # The id orders entries that share a time, as they do under a trial's clock.
        id=f"{time.time_ns():x}{secrets.token_hex(3)}",
        at=at,
        **caller.model_dump(include={"who", "tier", "case"}),
        tool=tool[:100],
        arguments={name: _text(value)[:1000] for name, value in arguments.items()},
        policy=policy,
        verdict=verdict,
        result=result,
        customer=customer or caller.only or "",
    )


def read_audit(store: Store, *, since: datetime | None = None, after: str = "") -> Iterator[AuditEntry]:
    """Newest first."""
    return store.list(AuditEntry, Index.TIME, low=stamp(since) if since else " ", after=after, descending=True)


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
