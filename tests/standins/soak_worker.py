"""A Lambda worker in its own process, whose AWS calls sometimes fail, before or after they take effect."""

import os
import random
import sys
import time
from datetime import UTC, datetime

import boto3
import googleapiclient.discovery  # noqa: F401  Loaded once, before the workers are forked.
import time_machine
from botocore.exceptions import ConnectionClosedError
from botocore.httpsession import URLLib3Session

from csr_agent.handler import handler as agent
from email_poller.handler import handler as poller
from tests.standins.lambdas import Context


def work(pipe, environment, seed, fault_rate):
    os.environ.update(environment)
    sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115
    chance, http, sleep = random.Random(seed), URLLib3Session(), time.sleep
    # The SDKs' own back-offs would only make the soak longer.
    time.sleep = lambda seconds: sleep(seconds / 20)

    def maybe_fail(request, **_):
        if chance.random() < fault_rate:
            if chance.random() < 0.5:
                http.send(request)
            raise ConnectionClosedError(endpoint_url=request.url)

    boto3.setup_default_session()
    boto3.DEFAULT_SESSION.events.register("before-send", maybe_fail)
    while True:
        event, ahead = pipe.recv()
        with time_machine.travel(datetime.now(UTC) + ahead):
            try:
                answer = poller({}, Context()) if event == "poll" else agent(event, Context())
            except Exception:
                answer = {"batchItemFailures": "all"}
        pipe.send(not answer.get("batchItemFailures"))
