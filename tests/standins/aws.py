import os
import threading
from contextlib import contextmanager
from unittest import mock

import requests
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app

from csr_core.aws import client
from tests.standins.loopback import serve


@contextmanager
def moto_server():
    """An empty moto on loopback that this process and its children use as AWS."""
    moto, lock = DomainDispatcherApplication(create_backend_app), threading.Lock()

    def one_at_a_time(environ, start_response):
        # moto's conditional writes are not atomic under threads.
        with lock:
            return list(moto(environ, start_response))

    with serve(one_at_a_time) as url, mock.patch.dict(os.environ, AWS_ENDPOINT_URL=url):
        requests.post(f"{url}/moto-api/reset", timeout=10)
        client.cache_clear()
        yield url
    client.cache_clear()
