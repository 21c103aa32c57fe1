"""Asks the categorizer, behind its SageMaker endpoint or in this process. Importing this loads no model."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Self

from tenacity import retry, retry_if_exception_type, stop_after_attempt, stop_after_delay, wait_exponential

from csr_core import aws
from csr_core.errors import Unavailable
from email_categorizer.labels import MAX_CHARACTERS, Hit, Labels, Ranking, Search, passage


class Categorizer:
    def __init__(self, invoke: Callable[[str], str]) -> None:
        """`invoke` takes the JSON body of an `/invocations` request and gives that of the response."""
        self._invoke = invoke

    @classmethod
    def endpoint(cls, name: str) -> Self:
        return cls(partial(_invoke_endpoint, name))

    @classmethod
    def in_process(cls, heads: Path | None = None) -> Self:
        """Loads the model on the first call, with a shop's own heads if they are given."""

        @cache
        def load() -> Callable[[str], str]:
            from email_categorizer.prepare import local_handler

            return local_handler(heads).answer

        return cls(lambda request: load()(request))

    def categorize(self, subject: str, text: str) -> Labels:
        # One character past the limit tells the model that it has not seen everything.
        inputs = passage(subject, text)[: MAX_CHARACTERS + 1]
        return Labels.model_validate_json(self._invoke(json.dumps({"inputs": inputs})))

    def rank(self, searches: list[Search]) -> list[list[Hit]]:
        request = json.dumps({"rank": [search.model_dump() for search in searches]})
        return Ranking.model_validate_json(self._invoke(request)).hits


# botocore does not retry a serverless endpoint that is still starting.
@retry(
    retry=retry_if_exception_type(Unavailable),
    wait=wait_exponential(multiplier=0.5),
    stop=stop_after_attempt(4) | stop_after_delay(30),
    reraise=True,
)
def _invoke_endpoint(name: str, request: str) -> str:
    with aws.aws_errors(f"call the endpoint {name}"):
        response = aws.client("sagemaker-runtime").invoke_endpoint(
            EndpointName=name, ContentType="application/json", Accept="application/json", Body=request
        )
        return str(response["Body"].read(), "utf-8")
