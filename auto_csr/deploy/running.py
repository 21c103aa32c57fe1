"""Looks into a running deployment, and feeds it."""

import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from auto_csr.deploy.stacks import ROOT, Stage, explained
from csr_agent.cases.case import State
from csr_agent.cases.files import cases_in, load_turn, waiting_cases
from csr_agent.cases.turn import Turn
from csr_agent.config.controls import Controls
from csr_core.aws import client
from csr_core.clock import system_clock
from csr_core.email import Origin
from csr_core.errors import BadInput, NotFound, Unavailable
from email_poller.files import BadFile, read_mail
from email_poller.inbox import Inbox
from email_poller.poll import last_poll

LogLine = tuple[datetime, str]

TEST_EMAIL = ROOT / "csr_agent" / "test-email.json"
# Long enough for the agent and the endpoint both to start cold.
PATIENCE_SECONDS = 240
# A log event can be delivered this long after a later one.
LOG_LAG = timedelta(seconds=30)


def status(stage: Stage) -> dict[str, Any]:
    store, now = stage.deployment.store, system_clock()
    controls, poll, waiting = Controls.load(store), last_poll(stage.deployment.blobs), list(waiting_cases(store))
    return {
        "stage": stage.name,
        "console": stage.outputs("console").get("ConsoleUrl"),
        "mailbox": controls.mailbox or None,
        "mode": controls.mode,
        "paused": controls.paused,
        "last_poll": poll and poll.last_success,
        "poll_error": (poll and poll.last_error) or None,
        "unfetched": poll.pending if poll else 0,
        "queued": depth(stage.data["QueueUrl"]),
        "dead_letters": depth(stage.data["DeadLettersUrl"]),
        "waiting": len(waiting),
        "overdue": sum(case.due_at is not None and case.due_at < now for case in waiting),
        "deferred": sum(1 for _ in cases_in(store, State.DEFERRED)),
        "alarms": ringing_alarms(stage),
    }


def depth(queue_url: str) -> int:
    names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    with explained("read the queue"):
        counts = client("sqs").get_queue_attributes(QueueUrl=queue_url, AttributeNames=names)["Attributes"]
    return sum(int(counts[name]) for name in names)


def ringing_alarms(stage: Stage) -> list[str]:
    with explained("read the alarms"):
        alarms = client("cloudwatch").describe_alarms(AlarmNamePrefix=stage.named(""), StateValue="ALARM")
    return [alarm["AlarmName"].removeprefix(stage.named("")) for alarm in alarms["MetricAlarms"]]


def redrive(stage: Stage) -> int:
    """A message is deleted only once it is queued again, and the agent takes a repeat as the same mail."""
    dead, moved = {"QueueUrl": stage.data["DeadLettersUrl"]}, 0
    with explained("move the dead letters"):
        sqs = client("sqs")
        while messages := sqs.receive_message(**dead, MaxNumberOfMessages=10, WaitTimeSeconds=1).get("Messages"):
            for message in messages:
                sqs.send_message(QueueUrl=stage.data["QueueUrl"], MessageBody=message["Body"])
                sqs.delete_message(**dead, ReceiptHandle=message["ReceiptHandle"])
            moved += len(messages)
    return moved


def read_logs(stage: Stage, part: str, since: datetime, *, follow: bool) -> Iterator[LogLine]:
    is_endpoint = part == "categorizer"
    group = f"/aws/sagemaker/Endpoints/{stage.endpoint}" if is_endpoint else f"/aws/lambda/{stage.named(part)}"
    shown: list[LogLine] = []
    while True:
        asked, earlier, shown = system_clock(), set(shown), _log_lines(group, since)
        yield from (line for line in shown if line not in earlier)
        if not follow:
            return
        since = max(since, asked - LOG_LAG)
        time.sleep(2)


def _log_lines(group: str, since: datetime) -> list[LogLine]:
    with explained("read the logs"):
        logs, start = client("logs"), int(since.timestamp() * 1000)
        events = logs.get_paginator("filter_log_events").paginate(logGroupName=group, startTime=start).search("events")
        try:
            return [(datetime.fromtimestamp(e["timestamp"] / 1000, UTC), e["message"].rstrip()) for e in events]
        except logs.exceptions.ResourceNotFoundException:
            raise NotFound(f"There is no log {group}: run `auto-csr deploy`") from None


def post_email(stage: Stage, path: Path) -> Turn:
    """Uploads it as a trial, whatever it says of itself, and waits for the agent."""
    mail, *others = list(islice(read_mail([path]), 2)) or [BadFile(str(path), f"{path} holds no message")]
    if isinstance(mail, BadFile):
        raise BadInput(mail.error)
    if others or mail.email.sent:
        raise BadInput(f"{path} must hold one message from a customer")
    email = mail.email.model_copy(update={"id": f"test-{uuid.uuid4().hex}", "origin": Origin.UPLOAD})
    Inbox(stage.deployment.blobs).add(email, mail.raw)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (turn := load_turn(stage.deployment.store, email.id)).outcome is None:
        if time.monotonic() > deadline:
            raise Unavailable(f"The agent has not answered in {PATIENCE_SECONDS} s: run {stage.command('doctor')}")
        time.sleep(0.5)
    return turn
