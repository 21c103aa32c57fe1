"""What the two Lambda handlers find around them, on whichever AWS stand-in is running."""

import json
import os
from contextlib import contextmanager
from unittest import mock

from auto_csr.home import create_home
from csr_agent.cases.desk import Desk
from csr_agent.config.bundle import PUSHED_KEY, Bundle
from csr_agent.config.controls import Mode
from csr_agent.deployment import Deployment
from csr_agent.shop.mock import MockShop
from csr_core.aws import client
from csr_core.secrets import GMAIL_TOKEN
from email_poller.gmail.client import Gmail
from email_poller.poll import start_now
from tests.standins.stores import create_table


class Context:
    def __init__(self, milliseconds=300_000):
        self.get_remaining_time_in_millis = lambda: milliseconds


def s3_event(key):
    return {"Records": [{"eventSource": "aws:s3", "s3": {"object": {"key": key}}}]}


def sqs_event(*bodies):
    return {"Records": [{"messageId": f"m{number}", "body": json.dumps(body)} for number, body in enumerate(bodies)]}


@contextmanager
def lambda_environment(home, gmail, seed, policy=None):
    client("s3").create_bucket(Bucket="inbound")
    variables = {
        "INBOUND_EMAIL_BUCKET": "inbound",
        "TABLE_NAME": create_table("cases"),
        "QUEUE_URL": client("sqs").create_queue(QueueName="agent")["QueueUrl"],
        "GMAIL_API_URL": gmail.url,
    }
    create_home(home, None, gmail.clock().date())
    bundle = Bundle.from_home(home)
    for old, new in (policy or {}).items():
        bundle.policy = bundle.policy.replace(old, new)
    with mock.patch.dict(os.environ, variables):
        deployment = Deployment()
        deployment.blobs.put(PUSHED_KEY, bundle.model_dump_json().encode())
        deployment.secrets.put(GMAIL_TOKEN, gmail.token)
        MockShop(deployment.store, gmail.clock).seed(seed)
        desk = Desk(deployment.store, bundle.parse().policy, gmail.clock, deployment.wake)
        desk.set_mode(Mode.SEND, [])
        desk.set_mailbox(gmail.address)
        start_now(Gmail.connect(deployment.secrets, api_url=gmail.url), deployment.blobs, gmail.clock)
        yield deployment
