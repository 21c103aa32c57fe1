"""What the stored secret holds."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from csr_core.errors import BadInput, explain
from csr_core.secrets import Secret


class Credentials(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    format: Literal[1] = 1
    domain: str
    client_id: Annotated[str, Field(min_length=1)]
    client_secret: Annotated[str, Field(min_length=1, repr=False)]
    writable: bool = False
    # Replaces the domain's URL, for a stand-in.
    base_url: str | None = None

    @classmethod
    def read(cls, secret: Secret) -> Self:
        try:
            return cls.model_validate(secret)
        except ValidationError as error:
            raise BadInput(f"The Shopify connection is wrong: {explain(error)}") from None

    @field_validator("domain")
    @classmethod
    def _at_shopify(cls, domain: str) -> str:
        """The client secret is sent to this host."""
        handle = domain.lower().removeprefix("https://").removesuffix("/").removesuffix(".myshopify.com")
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", handle):
            raise ValueError("give the shop's own address at Shopify, like your-shop.myshopify.com")
        return f"{handle}.myshopify.com"

    @property
    def url(self) -> str:
        return self.base_url or f"https://{self.domain}"
