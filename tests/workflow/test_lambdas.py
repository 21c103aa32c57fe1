"""The two real handlers, with the real client libraries."""

import json
import os
from datetime import timedelta
from email import message_from_bytes, policy
from unittest import mock

import pytest
import time_machine

from csr_agent.cases.files import latest_cases
from csr_agent.handler import handler as agent
from csr_agent.shop.samples import sample_shop
from csr_core.aws import client
from csr_core.clock import system_clock
from csr_core.secrets import OPENAI_KEY
from csr_core.vocabulary import AI_NOTICE
from email_poller.handler import handler as poller
from tests.standins.gmail import gmail_server, mail
from tests.standins.lambdas import Context, lambda_environment, s3_event, sqs_event
from tests.standins.openai import COURTESY, KEY, openai_server
from tests.standins.sagemaker import sagemaker_server
from tests.standins.world import RETURN, TRACKING

UPLOAD = {"id": "1", "from": TRACKING[0], "subject": TRACKING[1], "snippet": TRACKING[2]}


@pytest.fixture
def gmail():
    with gmail_server() as server:
        yield server


@pytest.fixture
def endpoint(aws):
    with sagemaker_server() as server:
        yield server


@pytest.fixture
def deployment(aws, endpoint, gmail, tmp_path):
    with lambda_environment(tmp_path / "home", gmail, sample_shop(system_clock().date())) as resources:
        queue = client("sqs").get_queue_attributes(QueueUrl=resources.queue_url, AttributeNames=["QueueArn"])
        notification = {
            "QueueArn": queue["Attributes"]["QueueArn"],
            "Events": ["s3:ObjectCreated:*"],
            "Filter": {"Key": {"FilterRules": [{"Name": "prefix", "Value": "emails/"}]}},
        }
        client("s3").put_bucket_notification_configuration(
            Bucket=resources.inbound_email_bucket, NotificationConfiguration={"QueueConfigurations": [notification]}
        )
        yield resources


def run_queue(deployment):
    received = client("sqs").receive_message(QueueUrl=deployment.queue_url, MaxNumberOfMessages=10)["Messages"]
    return agent({"Records": [{"messageId": m["MessageId"], "body": m["Body"]} for m in received]}, Context())


def test_an_email_goes_from_gmail_to_one_threaded_reply_with_its_label(deployment, gmail, endpoint, caplog):
    text = f"{RETURN[2]} Also, do you have the Canvas Tote in stock?"
    email_id = gmail.deliver(mail(RETURN[0], RETURN[1], text))
    deployment.secrets.put(OPENAI_KEY, {"OPENAI_API_KEY": KEY})
    endpoint.cold_calls = 1
    with openai_server() as openai, mock.patch.dict(os.environ, OPENAI_BASE_URL=openai.url, LOG_LEVEL="DEBUG"):
        del os.environ["OPENAI_API_KEY"]
        for _ in range(2):
            poller({}, Context())
            assert run_queue(deployment) == {"batchItemFailures": []}
        agent(s3_event(f"emails/{email_id}.json"), Context())

    [reply] = gmail.sent
    assert (reply.thread_id, reply.to) == (gmail.thread_of(email_id), RETURN[0])
    assert reply.text.startswith(AI_NOTICE) and COURTESY in reply.text and "Your return of" in reply.text
    assert [part.get_content()[:5] for part in reply.message.iter_attachments()] == [b"%PDF-"]
    assert openai.kinds == ["Opinion", "Rewording"] and endpoint.calls <= 3
    logged = str([vars(record) for record in caplog.records])
    assert email_id in logged and not any(private in logged for private in ("cleo", "sweater", KEY, "refresh-"))


def test_an_upload_is_a_trial_whose_reply_is_stored_and_never_sent(deployment, gmail):
    deployment.blobs.put("emails/my test+é.json", json.dumps(UPLOAD).encode())
    agent(s3_event("emails/my+test%2B%C3%A9.json"), Context())
    [case] = latest_cases(deployment.store)
    assert (case.origin, case.state, gmail.sent) == ("upload", "answered", [])
    assert list(deployment.blobs.list("outbox/")) == [f"outbox/{case.id}-1.eml"]


def test_poison_fails_alone_and_a_broken_upload_is_shown_to_staff(deployment):
    deployment.blobs.put("emails/broken.json", b"{")
    deployment.blobs.put("emails/1.json", json.dumps(UPLOAD).encode())
    event = sqs_event({"Records": [{}]}, s3_event("emails/broken.json"), s3_event("emails/1.json"))
    assert agent(event, Context()) == {"batchItemFailures": [{"itemIdentifier": "m0"}]}
    answered, broken = latest_cases(deployment.store)
    assert (answered.state, broken.state) == ("answered", "handed_off") and "Invalid JSON" in broken.reason


def test_a_lambda_out_of_time_files_its_mail_for_the_sweep(deployment):
    deployment.blobs.put("emails/1.json", json.dumps(UPLOAD).encode())
    assert agent(sqs_event(s3_event("emails/1.json")), Context(milliseconds=5000)) == {"batchItemFailures": []}
    [case] = latest_cases(deployment.store)
    assert case.state == "new"
    with time_machine.travel(case.wake_at + timedelta(seconds=1)):
        agent({"sweep": True}, Context())
    assert next(latest_cases(deployment.store)).state == "answered"


def test_absurd_addresses_and_attachment_lists_still_fit_in_the_table(deployment, gmail):
    crowded = message_from_bytes(mail(*TRACKING), policy=policy.default)
    for number in range(150):
        crowded.add_attachment(b"x", maintype="image", subtype="x" * 2800, filename=f"{number}.png")
    for raw in (
        crowded.as_bytes(policy=policy.default.clone(max_line_length=0)),
        mail(f"a@{'b.' * 1500}c", "Hi", "Hi"),
    ):
        gmail.deliver(raw)
    poller({}, Context())
    assert run_queue(deployment) == {"batchItemFailures": []}
    cases = list(latest_cases(deployment.store))
    assert len(cases) == 2 and all(len(case.customer) <= 254 and not case.hold for case in cases)
