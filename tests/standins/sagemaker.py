import os
from contextlib import contextmanager
from functools import cache
from unittest import mock

from csr_core.aws import client
from email_categorizer.prepare import local_handler
from email_categorizer.server import create_app
from tests.standins.loopback import serve


@cache
def model():
    """The real one, loaded once for all tests."""
    return local_handler(None)


class Endpoint:
    """SageMaker's runtime API in front of the container's /invocations."""

    def __init__(self):
        self.container, self.calls, self.cold_calls = create_app(model()), 0, 0

    def __call__(self, environ, start_response):
        self.calls += 1
        if self.cold_calls:
            self.cold_calls -= 1
            start_response("429 Too Many Requests", [("x-amzn-ErrorType", "ModelNotReadyException")])
            return [b"{}"]
        return self.container(environ | {"PATH_INFO": "/invocations"}, start_response)


@contextmanager
def sagemaker_server():
    endpoint = Endpoint()
    with serve(endpoint) as url, mock.patch.dict(os.environ, AWS_ENDPOINT_URL_SAGEMAKER_RUNTIME=url):
        client.cache_clear()
        yield endpoint
