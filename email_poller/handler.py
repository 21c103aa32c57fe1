"""The Lambda that a schedule calls to poll Gmail into S3."""

from datetime import timedelta
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings

from csr_core.blobs import S3Blobs
from csr_core.clock import system_clock
from csr_core.errors import BadInput, Unavailable, explain
from csr_core.secrets import GMAIL_TOKEN, AwsSecrets
from csr_core.telemetry import logger_for, publish
from email_poller.gmail.client import Gmail, TokenRevoked
from email_poller.poll import last_poll, poll

# Time for a fetch that has just begun to time out, and for the cursor to be saved.
_WIND_DOWN = timedelta(seconds=40)


class Settings(BaseSettings, frozen=True):
    inbound_email_bucket: str
    secret_prefix: str = ""
    gmail_api_url: str | None = None
    stage: str = "prod"
    log_level: str = "INFO"


_connections: dict[Settings, Gmail] = {}


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    try:
        settings = Settings()
    except ValidationError as error:
        raise BadInput(f"The poller's environment is wrong: {explain(error)}") from error
    log, started = logger_for("poller", settings.log_level, "email_poller"), system_clock()
    blobs = S3Blobs(settings.inbound_email_bucket)
    stored: list[str] = []
    succeeded = revoked = False
    try:
        gmail = _connect(settings)
        if gmail is None:
            return {"connected": False, "stored": stored}
        remaining = timedelta(milliseconds=context.get_remaining_time_in_millis()) if context else None
        deadline = started + max(remaining - _WIND_DOWN, remaining / 2) if remaining else None
        stored = poll(gmail, blobs, system_clock, deadline=deadline)
        status = last_poll(blobs)
        # A poll that only found the lease taken must not quiet the alarm.
        succeeded = bool(stored or (status and status.last_success and status.last_success >= started))
        log.info("Polled", email_ids=stored)
    except Unavailable as error:
        # Not raised, because Lambda would retry and the next poll does that anyway.
        revoked = isinstance(error, TokenRevoked)
        log.warning(str(error))
    publish(settings.stage, PollSucceeded=succeeded, TokenRevoked=revoked)
    return {"connected": True, "stored": stored}


def _connect(settings: Settings) -> Gmail | None:
    """Kept between calls, with its access token."""
    secrets = AwsSecrets(settings.secret_prefix)
    if settings not in _connections and (secrets.get(GMAIL_TOKEN) or {}).get("refresh_token"):
        _connections[settings] = Gmail.connect(secrets, api_url=settings.gmail_api_url)
    return _connections.get(settings)
