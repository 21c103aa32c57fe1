"""Calls OpenAI, or a compatible server, within a budget. Every failure is an `Unavailable` that quotes no text."""

import json
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from csr_core.errors import Unavailable
from email_writer.settings import OpenAiSettings

if TYPE_CHECKING:
    from openai import OpenAI

Answer = TypeVar("Answer", bound=BaseModel)
Message = dict[str, Any]

MOST_OUTPUT_TOKENS = 2000
FIRST_REST_SECONDS = 60
LONGEST_REST_SECONDS = 900

log = logging.getLogger(__name__)


class Outage(Unavailable):
    """The call itself failed, which the owner should hear of."""


class Unusable(Unavailable):
    """The server is up, but this one answer is of no use."""


class Meter(Protocol):
    def has_room(self) -> bool: ...

    def charge(self, input_tokens: int, output_tokens: int, dollars: Decimal) -> None: ...


class Function(BaseModel):
    name: str
    arguments: str


class ToolCall(BaseModel):
    id: str
    type: str = "function"
    function: Function


class Said(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(BaseModel):
    finish_reason: str | None = None
    message: Said


class _Usage(BaseModel):
    prompt_tokens: int
    completion_tokens: int


class _Completion(BaseModel):
    """The SDK passes on whatever a server sends, unchecked."""

    choices: tuple[_Choice]
    usage: _Usage | None = None


@dataclass
class _Connection:
    sdk: "OpenAI"
    rest_seconds: float = 0
    resting_until: float = 0


@dataclass
class Model:
    settings: OpenAiSettings
    key: str = field(repr=False)
    meter: Meter | None = None

    def ask(self, shape: type[Answer], instructions: str, data: Mapping[str, object]) -> Answer:
        """After an outage it fails at once for a while, so that mail does not queue behind timeouts."""
        from openai import pydantic_function_tool

        if time.monotonic() < self._connection.resting_until:
            raise Unavailable("OpenAI failed a moment ago")
        schema = pydantic_function_tool(shape)["function"]["parameters"]
        said = self.complete(
            [
                {"role": "system", "content": instructions},
                # As JSON, nothing in an email can pass for the end of the email.
                {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": shape.__name__, "schema": schema, "strict": True},
            },
        )
        try:
            return shape.model_validate_json(said.content or "")
        except ValidationError:
            raise Unusable("OpenAI's answer does not fit the schema") from None

    def complete(self, messages: list[Message], **options: Any) -> Said:
        if self.meter and not self.meter.has_room():
            raise Unavailable("This month's OpenAI spend has reached openai_monthly_cap in settings.yaml")
        body = self._post(messages=messages, **options, **self.settings.sampling)
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            raise Unusable("OpenAI's answer is not a chat completion") from None
        # A token is about four characters, should a server not count them.
        usage = completion.usage or _Usage(prompt_tokens=len(str(messages)) // 4, completion_tokens=len(body) // 4)
        if self.meter:
            tokens = usage.prompt_tokens, usage.completion_tokens
            self.meter.charge(*tokens, self.settings.cost(*tokens))
        (choice,) = completion.choices
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Unusable("OpenAI refused to answer")
        if choice.finish_reason == "length":
            raise Unusable("OpenAI's answer was cut off")
        return choice.message

    def _post(self, **request: Any) -> str:
        import openai

        connection = self._connection
        try:
            response = connection.sdk.chat.completions.with_raw_response.create(
                model=self.settings.model, store=False, max_completion_tokens=MOST_OUTPUT_TOKENS, **request
            )
        except openai.BadRequestError:
            # It may be this one email, so the others are still tried.
            raise Outage("OpenAI rejected the request: check OPENAI_MODEL") from None
        except openai.OpenAIError as error:
            connection.rest_seconds = min(2 * connection.rest_seconds or FIRST_REST_SECONDS, LONGEST_REST_SECONDS)
            connection.resting_until = time.monotonic() + connection.rest_seconds
            raise Outage(_cause(error)) from None
        connection.rest_seconds = connection.resting_until = 0
        return str(response.text)

    @property
    def _connection(self) -> _Connection:
        return _connect(self.key, str(self.settings.base_url), self.settings.timeout)


def log_fallback(error: Unavailable) -> None:
    log.log(logging.ERROR if isinstance(error, Outage) else logging.INFO, "%s. Going on without it", error)


# Outlives the agent, which is wired afresh every minute.
@lru_cache(maxsize=4)
def _connect(key: str, base_url: str, timeout: float) -> _Connection:
    from openai import OpenAI

    return _Connection(OpenAI(api_key=key, base_url=base_url, timeout=timeout, max_retries=0))


def _cause(error: Exception) -> str:
    """In our own words: the server's may quote the key or the mail."""
    import openai

    match error:
        case openai.AuthenticationError() | openai.PermissionDeniedError():
            return "OpenAI does not accept the key: check OPENAI_API_KEY"
        case openai.NotFoundError():
            return "OpenAI does not know the model: check OPENAI_MODEL and OPENAI_BASE_URL"
        case openai.RateLimitError(type="insufficient_quota") | openai.RateLimitError(code="insufficient_quota"):
            return "The OpenAI account is out of credit, or at its spend limit"
        case openai.APITimeoutError():
            return "OpenAI did not answer within OPENAI_TIMEOUT"
        case openai.APIStatusError():
            return f"OpenAI answered with status {error.status_code}"
    return "OpenAI cannot be reached"
