"""The console's Lambda, behind an HTTP API."""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from apig_wsgi import make_lambda_handler
from pydantic import ValidationError

from auto_csr.console.app import create_app
from auto_csr.console.backend import Backend
from auto_csr.console.oidc import OidcSignIn
from csr_agent.config.bundle import Bundle
from csr_agent.deployment import Deployment
from csr_core.aws import aws_errors, client
from csr_core.clock import system_clock
from csr_core.email import Email
from csr_core.errors import BadInput, Unavailable, explain
from csr_core.secrets import AwsSecrets

Event = dict[str, Any]

LINK_SECONDS = 60


class Environment(Deployment, frozen=True):
    oidc_issuer: str
    oidc_client_id: str
    oidc_groups_claim: str = "cognito:groups"
    oidc_logout_url: str = ""
    console_secret: str
    agent_function: str


def handler(event: Event, context: Any) -> Event:
    try:
        environment = Environment()
    except ValidationError as error:
        raise BadInput(f"The console's environment is wrong: {explain(error)}") from error
    return _console(environment)(event, context)


@cache
def _console(environment: Environment) -> Callable[[Event, Any], Event]:
    secret = AwsSecrets().get(environment.console_secret) or {}
    if not secret.get("session_key"):
        raise BadInput(f"The secret {environment.console_secret} has no session_key")
    sign_in = OidcSignIn(
        issuer=environment.oidc_issuer,
        client_id=environment.oidc_client_id,
        client_secret=secret.get("client_secret") or None,
        session_key=secret["session_key"],
        groups_claim=environment.oidc_groups_claim,
        logout_url=environment.oidc_logout_url or None,
    )
    return make_lambda_handler(create_app(partial(_backend, environment), sign_in).wsgi_app)


def _backend(environment: Environment) -> Backend:
    return Backend(
        store=environment.store,
        blobs=environment.blobs,
        config=Bundle.pushed(environment.blobs).parse(),
        clock=system_clock,
        wake=environment.wake,
        dry_run=partial(_ask_agent, environment.agent_function),
        link_to=partial(_presign, environment.inbound_email_bucket),
    )


def _ask_agent(function: str, email: Email) -> Event:
    payload = json.dumps({"dry_run": email.model_dump(mode="json")})
    with aws_errors("ask the agent"):
        answer = client("lambda").invoke(FunctionName=function, Payload=payload)
        if "FunctionError" in answer:
            raise Unavailable("The agent failed on this email: its log says why")
        return dict(json.load(answer["Payload"]))


def _presign(bucket: str, key: str, disposition: str) -> str:
    import boto3
    from botocore.config import Config

    # Left to itself, boto3 presigns with a version that new buckets refuse.
    s3 = boto3.client("s3", config=Config(signature_version="s3v4", s3={"addressing_style": "virtual"}))
    download = {"ResponseContentDisposition": disposition, "ResponseContentType": "application/octet-stream"}
    return str(s3.generate_presigned_url("get_object", {"Bucket": bucket, "Key": key, **download}, LINK_SECONDS))
