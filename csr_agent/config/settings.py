"""The shop's own settings: its name, voice, hours and senders."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, StringConstraints, field_validator

from csr_agent.config.policy import Strict

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
Address = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[^@\s]+@[^@\s]+$")]
AddressOrDomain = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[^@\s]*@[^@\s]+$")]


def _opening_hours(text: object) -> tuple[time, time]:
    opens, _, closes = str(text).partition("-")
    try:
        hours = time.fromisoformat(opens.strip().zfill(5)), time.fromisoformat(closes.strip().zfill(5))
    except ValueError:
        raise ValueError("write the hours like 09:00-17:00") from None
    if hours[0] >= hours[1]:
        raise ValueError("the closing time must be after the opening time")
    return hours


class Notice(Strict):
    text: str
    until: date


class Settings(Strict):
    format: Literal[1] = 1
    name: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
    address: Address
    currency: Annotated[str, Field(pattern=r"^[A-Z]{3}$")] = "USD"
    locale: str = "en_US"
    return_window_days: NonNegativeInt = 30
    return_address: str = ""

    tone: str = "warm, plain and brief"
    signature: str = ""
    notice: Notice | None = None

    time_zone: ZoneInfo = ZoneInfo("UTC")
    business_days: Annotated[list[Weekday], Field(min_length=1)] = ["mon", "tue", "wed", "thu", "fri"]
    business_hours: Annotated[tuple[time, time], BeforeValidator(_opening_hours)] = (time(9), time(17))
    response_hours: Annotated[int, Field(gt=0, le=200)] = 8

    aliases: list[Address] = []
    groups: list[Address] = []
    contact_forms: list[Address] = []
    staff: list[AddressOrDomain] = []
    never_answer: list[AddressOrDomain] = []

    retention_days: PositiveInt | None = None
    openai_monthly_cap: Annotated[Decimal, Field(ge=0)] = Decimal(25)

    @field_validator("locale")
    @classmethod
    def _known_locale(cls, locale: str) -> str:
        from babel.localedata import exists

        if not locale.startswith("en") or not exists(locale):
            raise ValueError("choose an English locale such as en_US, en_GB or en_AU")
        return locale

    def local_date(self, moment: datetime) -> date:
        return moment.astimezone(self.time_zone).date()

    def never_answers(self, address: str) -> bool:
        return address in self.never_answer or f"@{address.rpartition('@')[2]}" in self.never_answer

    def response_due(self, now: datetime) -> datetime:
        """When `response_hours` of business hours will have passed."""
        day, left = self.local_date(now), timedelta(hours=self.response_hours)
        while True:
            opens, closes = (datetime.combine(day, hour, self.time_zone) for hour in self.business_hours)
            start = max(opens, now.astimezone(self.time_zone))
            if get_args(Weekday)[day.weekday()] in self.business_days and start < closes:
                if start + left <= closes:
                    return start + left
                left -= closes - start
            day += timedelta(days=1)
