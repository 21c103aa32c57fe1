"""Which model to call, and what it costs."""

import re
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import Field, HttpUrl, PositiveFloat, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from csr_core.errors import BadInput, explain

# US dollars for a million tokens in, and a million out.
PRICES = {"gpt-6-luna": (Decimal("0.10"), Decimal("0.50")), "gpt-6-sol": (Decimal(2), Decimal(10))}
# Dear, so that the cap comes early and not late.
UNKNOWN_PRICES = (Decimal(5), Decimal(25))
HOW_TO_SET_A_KEY = "set OPENAI_API_KEY in the environment or in .env"

Price = Annotated[Decimal, Field(ge=0)]


class OpenAiSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="OPENAI_", env_file=".env", env_file_encoding="utf-8-sig", extra="ignore", str_strip_whitespace=True
    )

    # None leaves it to the stored secret. An empty one turns OpenAI off.
    api_key: Annotated[str | None, Field(repr=False, pattern=r"^[!-~]*$")] = None
    base_url: HttpUrl = HttpUrl("https://api.openai.com/v1")
    model: str = "gpt-6-luna"
    # Three calls must fit in the time that a Lambda keeps for a case.
    timeout: PositiveFloat = 20
    input_price: Price | None = None
    output_price: Price | None = None

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise BadInput(f"An OPENAI_ setting in the environment or .env is wrong: {explain(error)}") from None

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if str(value).strip() or name == "api_key"}

    @property
    def sampling(self) -> dict[str, object]:
        """A model that is reasoning is slow, and refuses a temperature. Not all of OpenAI's can be told to stop."""
        if self.model in PRICES:
            return {"reasoning_effort": "none", "temperature": 0}
        if self.model.startswith("gpt-5.6"):
            return {"reasoning_effort": "none"}  # Otherwise it refuses function tools.
        return {} if re.search(r"gpt|\bo\d", self.model) else {"temperature": 0}

    def cost(self, input_tokens: int, output_tokens: int) -> Decimal:
        listed_input, listed_output = PRICES.get(self.model, UNKNOWN_PRICES)
        input_price = listed_input if self.input_price is None else self.input_price
        output_price = listed_output if self.output_price is None else self.output_price
        return (input_tokens * input_price + output_tokens * output_price) / 1_000_000
