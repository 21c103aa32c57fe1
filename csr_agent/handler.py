"""The agent's Lambda. It takes S3 events, direct or through SQS, staff's wake-ups, the sweep and dry runs."""

import json
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote_plus

from aws_lambda_powertools import Logger
from pydantic import ValidationError

from csr_agent.config.bundle import Bundle
from csr_agent.deployment import Deployment
from csr_agent.notices import Notices
from csr_agent.services import Services, connect_model, connect_shop
from csr_agent.workflow.agent import Agent
from csr_agent.workflow.dry_run import dry_run
from csr_agent.workflow.sweep import sweep
from csr_core.clock import system_clock
from csr_core.email import Email, email_id_in
from csr_core.errors import BadInput, explain
from csr_core.telemetry import logger_for, publish
from email_categorizer.client import Categorizer
from email_writer.settings import OpenAiSettings

Event = dict[str, Any]

# A pushed policy or a new secret takes effect within this time.
REWIRE_SECONDS = 60
# A case is begun only with this long left. The sweep takes up the rest.
CASE_MILLISECONDS = 90_000


class Environment(Deployment, frozen=True):
    log_level: str = "INFO"


def handler(event: Event, context: Any) -> Event:
    try:
        environment = Environment()
    except ValidationError as error:
        raise BadInput(f"The agent's environment is wrong: {explain(error)}") from error
    log = logger_for("agent", environment.log_level, "csr_agent", "email_writer", "email_poller")
    agent = _agent(environment, int(time.time() // REWIRE_SECONDS))

    def has_time() -> bool:
        return context is None or context.get_remaining_time_in_millis() > CASE_MILLISECONDS

    if "sweep" in event:
        publish(environment.stage, OverdueCases=sweep(agent, has_time))
        return {}
    if "dry_run" in event:
        return dry_run(agent.services, Email.model_validate(event["dry_run"]))
    return _handle_records(agent, event.get("Records", []), has_time, log)


def _handle_records(agent: Agent, records: list[Event], has_time: Callable[[], bool], log: Logger) -> Event:
    """The whole batch is filed before any of it is answered, so that messages that came together are merged."""
    cases: dict[str, Event] = {}
    failed: list[Event] = []

    def attempt(record: Event, step: Callable[[], None]) -> None:
        try:
            step()
        except Exception as error:
            log.error("A record failed", message_id=record.get("messageId"), error=type(error).__name__)
            failed.append(record)

    for record in records:
        attempt(record, lambda: cases.update(dict.fromkeys(_cases_in(agent, record), record)))  # noqa: B023
    for case_id, record in cases.items():
        if has_time():
            attempt(record, lambda: agent.work(case_id))  # noqa: B023
    if any("messageId" not in record for record in failed):
        raise RuntimeError("An S3 event could not be handled")
    return {"batchItemFailures": [{"itemIdentifier": id_} for id_ in {record["messageId"] for record in failed}]}


def _cases_in(agent: Agent, record: Event) -> Iterator[str]:
    body: Event = json.loads(record["body"]) if "body" in record else {"Records": [record]}
    if "case" in body:
        yield body["case"]
    # S3's test event has no records.
    for created in body.get("Records", []):
        if email_id := email_id_in(unquote_plus(created["s3"]["object"]["key"])):
            yield from agent.take_in_stored(email_id)


@lru_cache(maxsize=1)
def _agent(environment: Environment, _period: int) -> Agent:
    store, secrets = environment.store, environment.secrets
    config = Bundle.pushed(environment.blobs).parse()
    return Agent(
        Services(
            store=store,
            blobs=environment.blobs,
            secrets=secrets,
            config=config,
            shop=connect_shop(store, secrets, system_clock),
            categorizer=Categorizer.endpoint(environment.endpoint_name),
            gmail_api_url=environment.gmail_api_url,
            notify=Notices(secrets, environment.console_url, environment.topic_arn),
            model=connect_model(OpenAiSettings.read(), store, secrets, config),
        )
    )
