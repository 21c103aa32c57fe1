"""What OpenAI has cost, by day (UTC), and the monthly cap on it."""

from dataclasses import dataclass
from datetime import UTC, date
from decimal import Decimal

from pydantic import BaseModel

from csr_agent.store.records import Record, Store, until_committed
from csr_core.clock import Clock


class Use(BaseModel):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: Decimal = Decimal(0)


class MonthlySpend(Record):
    """Its id is the month, such as 2030-01."""

    KIND = "spend"

    days: dict[date, Use] = {}


@dataclass
class Budget:
    store: Store
    monthly_cap: Decimal
    clock: Clock

    def has_room(self) -> bool:
        return sum(use.dollars for use in self._month(self._today()).days.values()) < self.monthly_cap

    def charge(self, input_tokens: int, output_tokens: int, dollars: Decimal) -> None:
        today = self._today()

        def add() -> None:
            month = self._month(today)
            use = month.days.setdefault(today, Use())
            use.calls += 1
            use.input_tokens += input_tokens
            use.output_tokens += output_tokens
            use.dollars += dollars
            self.store.commit(month)

        until_committed(add)

    def _month(self, day: date) -> MonthlySpend:
        return self.store.get_or_new(MonthlySpend, f"{day:%Y-%m}")

    def _today(self) -> date:
        return self.clock().astimezone(UTC).date()


def spend_between(store: Store, first: date, last: date) -> Decimal:
    """US dollars, counting both days."""
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    records = (store.get_or_new(MonthlySpend, f"{month // 12}-{month % 12 + 1:02}") for month in months)
    return sum((use.dollars for each in records for day, use in each.days.items() if first <= day <= last), Decimal(0))
