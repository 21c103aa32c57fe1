"""Google's client library, over a transport that sends each request once and that threads can share."""

import threading
from collections.abc import Iterator
from typing import Any

import httplib2
import requests
from google.auth.exceptions import RefreshError, TransportError
from google.auth.transport.requests import AuthorizedSession
from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError

from csr_core.clock import Clock
from csr_core.errors import BadInput, Unavailable
from csr_core.secrets import GMAIL_TOKEN, Secrets
from email_poller.gmail.failures import TokenRevoked, failure_of

Json = dict[str, Any]

_TIMEOUT_SECONDS = (5, 30)
_TOKEN_URI = "https://oauth2.googleapis.com/token"


class _SendOnce:
    """Stands in for httplib2, which repeats a POST when the connection closes unanswered."""

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials
        self._local = threading.local()

    def request(
        self, uri: str, method: str = "GET", body: str | None = None, headers: dict[str, str] | None = None
    ) -> tuple[httplib2.Response, bytes]:
        if not hasattr(self._local, "session"):
            self._local.session = AuthorizedSession(self.credentials)  # type: ignore[no-untyped-call]
        self._local.session.credentials = self.credentials
        answer = self._local.session.request(method, uri, data=body, headers=headers, timeout=_TIMEOUT_SECONDS)
        return httplib2.Response({"status": answer.status_code}), answer.content


class Api:
    def __init__(self, secrets: Secrets, api_url: str | None, clock: Clock) -> None:
        self._secrets, self.clock = secrets, clock
        self._http = _SendOnce(_credentials(secrets))
        service = build("gmail", "v1", http=self._http, static_discovery=True, client_options={"api_endpoint": api_url})
        self._users = service.users()
        # Building a resource takes longer than a call to it.
        self._resources: dict[str, Any] = {}

    def call(self, method: str, **arguments: Any) -> Json:
        """Calls a method of the user's, such as `messages.get`."""
        try:
            return self._execute(method, arguments)
        except TokenRevoked:
            # The owner may have reconnected since this process read the token.
            stored = _credentials(self._secrets)
            if stored.refresh_token == self._http.credentials.refresh_token:
                raise
            self._http.credentials = stored
            return self._execute(method, arguments)

    def pages(self, method: str, **arguments: Any) -> Iterator[Json]:
        page = self.call(method, maxResults=500, **arguments)
        yield page
        while token := page.get("nextPageToken"):
            page = self.call(method, maxResults=500, pageToken=token, **arguments)
            yield page

    def items(self, collection: str, **arguments: Any) -> Iterator[Json]:
        for page in self.pages(f"{collection}.list", **arguments):
            yield from page.get(collection, [])

    def _execute(self, method: str, arguments: Json) -> Json:
        collection, _, verb = method.rpartition(".")
        if collection not in self._resources:
            self._resources[collection] = getattr(self._users, collection)() if collection else self._users
        doing = f"call {method}"
        try:
            answer = getattr(self._resources[collection], verb)(userId="me", **arguments).execute()
        except HttpError as error:
            # Not chained: the library's error repeats Gmail's message, which can hold an address.
            raise failure_of(error.status_code, error.content.decode(errors="replace"), doing, self.clock()) from None
        except RefreshError as error:
            if any(code in str(error) for code in ("invalid_grant", "_client", "invalid_scope", "access_denied")):
                raise TokenRevoked(self.clock()) from error
            raise Unavailable(f"Cannot {doing}: Google did not renew the token") from error
        except (requests.RequestException, TransportError) as error:
            raise Unavailable(f"Cannot {doing}: Gmail did not answer ({type(error).__name__})") from error
        if verb == "delete":
            return {}
        if isinstance(answer, str):
            raise Unavailable(f"Cannot {doing}: Gmail's answer was not JSON")
        return dict(answer)


def _credentials(secrets: Secrets) -> Credentials:
    token = secrets.get(GMAIL_TOKEN) or {}
    needed = {name: token.get(name) for name in ("refresh_token", "client_id", "client_secret")}
    if not all(needed.values()):
        raise BadInput("Gmail is not connected. Run `auto-csr gmail connect`")
    return Credentials(None, token_uri=token.get("token_uri", _TOKEN_URI), **needed)  # type: ignore[no-untyped-call]
