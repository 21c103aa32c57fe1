"""Asks the mailbox's owner, in a browser, to let auto-csr read and send its mail."""

import json
from pathlib import Path

from pydantic import BaseModel

from csr_core.errors import BadInput, Unavailable
from csr_core.files import parse_json, read_text
from csr_core.secrets import GMAIL_CLIENT, GMAIL_TOKEN, Secrets

SCOPE = "https://www.googleapis.com/auth/gmail.modify"
_WAIT_SECONDS = 600


class _DesktopClient(BaseModel):
    client_id: str
    client_secret: str
    auth_uri: str
    token_uri: str


class _ClientFile(BaseModel):
    installed: _DesktopClient


def authorize(secrets: Secrets, client_file: Path | None, *, open_browser: bool) -> None:
    """With no file, reconnects with the client that was stored last time."""
    from google_auth_oauthlib.flow import InstalledAppFlow, WSGITimeoutError
    from oauthlib.oauth2 import OAuth2Error
    from requests import RequestException

    client = _client(secrets, client_file).model_dump()
    flow = InstalledAppFlow.from_client_config(client, [SCOPE])
    try:
        # Google gives a refresh token only when it asks for consent.
        credentials = flow.run_local_server(
            host="127.0.0.1", port=0, open_browser=open_browser, timeout_seconds=_WAIT_SECONDS, prompt="consent"
        )
    except OAuth2Error as error:
        raise BadInput(f"Google did not grant access ({error.error}). Run `auto-csr gmail connect` again") from error
    except Warning as error:  # How oauthlib reports that fewer scopes were granted.
        raise BadInput("Access to Gmail was not ticked. Run `auto-csr gmail connect` again and allow it") from error
    except WSGITimeoutError as error:
        raise BadInput("Nobody approved in the browser. Run `auto-csr gmail connect` again") from error
    except RequestException as error:
        raise Unavailable(f"Cannot reach Google to finish connecting: {type(error).__name__}") from error
    secrets.put(GMAIL_CLIENT, client)
    secrets.put(GMAIL_TOKEN, json.loads(credentials.to_json(strip=["token", "expiry"])))


def _client(secrets: Secrets, client_file: Path | None) -> _ClientFile:
    if client_file:
        return parse_json(_ClientFile, read_text(client_file), f"{client_file} is not a Desktop app's OAuth client")
    if stored := secrets.get(GMAIL_CLIENT):
        return parse_json(_ClientFile, json.dumps(stored), f"The secret {GMAIL_CLIENT}")
    raise BadInput(
        "No OAuth client is stored. Download a Desktop app client's JSON from Google Cloud and pass that file"
    )
