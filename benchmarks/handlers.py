"""Times the Lambda handlers against stand-ins, and counts the outside calls that an email costs."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from benchmarks import workload
from csr_agent.config.bundle import PUSHED_KEY, Bundle, read_pages
from csr_agent.handler import handler as agent
from csr_core.aws import client
from email_poller.handler import handler as poller
from tests.standins.aws import moto_server
from tests.standins.gmail import gmail_server
from tests.standins.lambdas import Context, lambda_environment, s3_event, sqs_event
from tests.standins.sagemaker import sagemaker_server


@dataclass
class Run:
    # The handlers' own CPU time, since the rest is spent waiting for stand-ins.
    poller_ms: float
    agent_ms: float
    calls: dict[str, float]


def handle(home: Path, emails: int) -> Run:
    """Each figure is per email, and includes seeing our own reply come back in the next poll."""
    calls, cpu = Counter[str](), {poller: 0.0, agent: 0.0}

    def invoke(handler: Callable[..., Any], event: dict[str, Any]) -> Any:
        started = time.thread_time()
        answer = handler(event, Context())
        cpu[handler] += time.thread_time() - started
        return answer

    with (
        moto_server(),
        sagemaker_server(),
        gmail_server() as gmail,
        lambda_environment(home, gmail, workload.shop()) as deployment,
        redirect_stdout(StringIO()),
    ):
        bundle = Bundle.pushed(deployment.blobs)
        bundle.pages = read_pages(workload.SCENARIOS / "knowledge")
        deployment.blobs.put(PUSHED_KEY, bundle.model_dump_json().encode())
        for service in ("dynamodb", "s3", "secretsmanager", "sagemaker-runtime"):
            client(service).meta.events.register("before-call", lambda name=service, **_: calls.update([name]))
        for raw in workload.emails(emails):
            gmail.deliver(raw)
        while stored := invoke(poller, {})["stored"]:
            for email_id in stored:
                invoke(agent, sqs_event(s3_event(f"emails/{email_id}.json")))
        calls.update({"gmail": gmail.calls.total(), "gmail quota units": gmail.units})
    return Run(1000 * cpu[poller] / emails, 1000 * cpu[agent] / emails, {n: c / emails for n, c in calls.items()})
