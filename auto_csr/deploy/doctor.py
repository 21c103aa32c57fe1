"""Tries each connection for real, with the operator's credentials and with the functions' own roles."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, NamedTuple

import requests

from auto_csr.deploy.changes import WORKING
from auto_csr.deploy.running import depth, ringing_alarms
from auto_csr.deploy.stacks import PARTS, Stage, explained
from auto_csr.deploy.staff import Roster
from auto_csr.site import Site
from csr_agent.config.bundle import Bundle
from csr_agent.config.controls import Controls
from csr_agent.services import connect_shop
from csr_core.aws import client
from csr_core.errors import CsrError
from csr_core.secrets import GMAIL_TOKEN, OPENAI_KEY
from email_categorizer.client import Categorizer
from email_poller.gmail.client import Gmail
from email_poller.poll import last_poll
from email_writer.client import Model
from email_writer.settings import OpenAiSettings

PROBE = {"id": "doctor", "from": "doctor@example.com", "subject": "Delivery", "body": "How long does delivery take?"}
STALE_POLL = timedelta(minutes=15)


class Advice(CsrError):
    """The deployment works without it."""


class Finding(NamedTuple):
    check: str
    verdict: Literal["ok", "advice", "failed"]
    detail: str


@dataclass
class Doctor:
    """Each check returns what it found, or raises an error that names the fix."""

    local: Site
    stage: Stage

    def examine(self) -> Iterator[Finding]:
        for needed in (self.account, self.stacks):
            yield (finding := _run(needed))
            if finding.verdict == "failed":
                return
        yield from map(_run, (self.settings, self.endpoint, self.openai, self.shop, self.gmail, self.poller))
        yield from map(_run, (self.agent, self.queue, self.schedules, self.console, self.staff, self.alarms))

    def account(self) -> str:
        with explained("find the AWS account"):
            return f"{client('sts').get_caller_identity()['Arn']} in {client('cloudformation').meta.region_name}"

    def stacks(self) -> str:
        for part in PARTS:
            status = (self.stage.describe(part) or {}).get("StackStatus", "missing")
            if status not in WORKING:
                raise CsrError(f"{self.stage.named(part)} is {status}: run {self.stage.command('deploy')}")
        return ", ".join(PARTS)

    def settings(self) -> str:
        pushed, home = Bundle.pushed(self.stage.deployment.blobs), self.local.environment.home
        name = pushed.parse().settings.name
        if home.exists() and pushed != Bundle.from_home(home):
            raise Advice(f"The files in {home} differ from the pushed ones: run {self.stage.command('config push')}")
        return name

    def endpoint(self) -> str:
        try:
            labels = Categorizer.endpoint(self.stage.endpoint).categorize(PROBE["subject"], PROBE["body"])
        except CsrError as error:
            raise CsrError(f"{error}: see {self.stage.command('logs categorizer')}") from error
        return f"{self.stage.endpoint} answers: {labels.category}"

    def openai(self) -> str:
        key = (self.stage.deployment.secrets.get(OPENAI_KEY) or {}).get("OPENAI_API_KEY")
        if not key:
            raise Advice("No key, so replies come from the templates: set OPENAI_API_KEY and deploy again")
        deployed = self.stage.parameters("pipeline")
        # Given, even if empty, these overrule this machine's own.
        settings = OpenAiSettings(model=deployed["OpenAiModel"], base_url=deployed["OpenAiBaseUrl"])
        Model(settings, key).complete([{"role": "user", "content": "Say OK."}])
        return f"{settings.model} answers"

    def shop(self) -> str:
        deployment = self.stage.deployment
        shop = connect_shop(deployment.store, deployment.secrets, self.local.clock)
        products = len(shop.product_names())
        if not shop.real:
            raise Advice(f"This is the mock shop: for Shopify, run {self.stage.command('shop connect DOMAIN')}")
        return f"Shopify answers with {products} products"

    def gmail(self) -> str:
        deployment = self.stage.deployment
        if not deployment.secrets.get(GMAIL_TOKEN):
            raise CsrError(f"Not connected: run {self.stage.command('gmail connect --client FILE')}")
        try:
            address = Gmail.connect(deployment.secrets, api_url=self.local.environment.gmail_api_url).address()
        except CsrError as error:
            raise CsrError(
                str(error).replace("`auto-csr gmail connect`", self.stage.command("gmail connect"))
            ) from error
        if self._home_serves(address):
            raise CsrError(f"This machine is connected to {address} too, and both would answer: run `auto-csr deploy`")
        controls = Controls.load(deployment.store)
        if controls.paused:
            raise Advice(f"{address} is paused: run {self.stage.command('resume')}")
        return f"{address}, in {controls.mode} mode"

    def poller(self) -> str:
        if not self._invoke("poller", {})["connected"]:
            return "Runs, and waits for Gmail to be connected"
        poll = last_poll(self.stage.deployment.blobs)
        if not (poll and poll.last_success and poll.last_success > self.local.clock() - STALE_POLL) or poll.last_error:
            raise CsrError(f"{(poll and poll.last_error) or 'No recent poll'}: see {self.stage.command('logs poller')}")
        return f"Polled at {poll.last_success:%H:%M %Z}"

    def agent(self) -> str:
        result = self._invoke("agent", {"dry_run": PROBE})
        if result["outcome"] in ("failed", "deferred"):
            raise CsrError(f"{result['reason']}: see {self.stage.command('logs agent')}")
        return "Handles a dry run"

    def queue(self) -> str:
        with explained("read the queue's trigger"):
            triggers = client("lambda").list_event_source_mappings(FunctionName=self.stage.named("agent"))
        if not any(trigger["State"] == "Enabled" for trigger in triggers["EventSourceMappings"]):
            raise CsrError(f"The queue does not wake the agent: enable the SQS trigger of {self.stage.named('agent')}")
        if dead := depth(self.stage.data["DeadLettersUrl"]):
            raise CsrError(f"{dead} dead letters: see {self.stage.command('logs agent')}, then run `auto-csr redrive`")
        return f"{depth(self.stage.data['QueueUrl'])} queued, no dead letters"

    def schedules(self) -> str:
        with explained("read the schedules"):
            rules = [client("events").describe_rule(Name=self.stage.named(name)) for name in ("poll", "sweep")]
        for rule in rules:
            if rule["State"] != "ENABLED":
                raise CsrError(f"{rule['Name']} is off: run `aws events enable-rule --name {rule['Name']}`")
        return "Poll at {}, sweep at {}".format(*(rule["ScheduleExpression"] for rule in rules))

    def console(self) -> str:
        url = self.stage.outputs("console")["ConsoleUrl"]
        try:
            requests.get(f"{url}/health", timeout=30).raise_for_status()
        except requests.RequestException as error:
            cause = type(error).__name__
            raise CsrError(f"{url} does not answer ({cause}): see {self.stage.command('logs console')}") from error
        return url

    def staff(self) -> str:
        if "UserPoolId" not in self.stage.outputs("console"):
            return "Managed by your own OpenID provider"
        if members := Roster(self.stage).members():
            return f"{len(members)} can sign in"
        raise Advice(f"Nobody can sign in: run {self.stage.command('staff add ADDRESS --tier admin')}")

    def alarms(self) -> str:
        with explained("read the alarms' subscribers"):
            found = client("sns").list_subscriptions_by_topic(TopicArn=self.stage.outputs("pipeline")["TopicArn"])
        if not found["Subscriptions"]:
            raise Advice(f"Nobody is told of alarms: run {self.stage.command('deploy --set AlarmEmail=ADDRESS')}")
        if not any(subscription["SubscriptionArn"].startswith("arn:") for subscription in found["Subscriptions"]):
            raise Advice(
                f"Confirm the subscription in the email that AWS sent to {found['Subscriptions'][0]['Endpoint']}"
            )
        if ringing := ringing_alarms(self.stage):
            raise Advice(f"Ringing: {', '.join(ringing)}. docs/operations.md has a runbook for each")
        return "Subscribed, and none is ringing"

    def _home_serves(self, address: str) -> bool:
        connected = (self.local.environment.home / "secrets").exists() and self.local.secrets.get(GMAIL_TOKEN)
        return bool(connected) and Controls.load(self.local.store).mailbox == address

    def _invoke(self, function: str, event: dict[str, Any]) -> dict[str, Any]:
        with explained(f"invoke the {function}"):
            answer = client("lambda").invoke(FunctionName=self.stage.named(function), Payload=json.dumps(event))
            result: dict[str, Any] = json.load(answer["Payload"])
        if "FunctionError" in answer:
            raise CsrError(f"{result.get('errorMessage')}: see {self.stage.command(f'logs {function}')}")
        return result


def _run(check: Callable[[], str]) -> Finding:
    try:
        return Finding(check.__name__, "ok", check())
    except CsrError as error:
        return Finding(check.__name__, "advice" if isinstance(error, Advice) else "failed", str(error))
