"""Shopify's Admin GraphQL API: tokens, throttling, paging, and its errors translated into ours."""

import re
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import requests

from csr_agent.shop.port import ShopRefused
from csr_agent.shop.shopify.credentials import Credentials
from csr_agent.shop.shopify.documents import document
from csr_core.clock import Clock
from csr_core.errors import MustWait, Unavailable

Json = dict[str, Any]

VERSION = "2026-10"
LARGEST_PAGE = 250
_TIMEOUT_SECONDS = (5, 30)
_PATIENCE_SECONDS = 10
_TOKEN_MARGIN = timedelta(minutes=5)
_RATE_LIMIT_WAIT = timedelta(minutes=1)
_ACCESS_WAIT = timedelta(minutes=15)
# A user error of this kind leaves open whether an earlier attempt, or this one, took effect. Some carry no code.
_UNSETTLED = re.compile(r"internal_error|idempoten|in progress|try again", re.I)


class NoAccess(MustWait):
    """Only the owner can mend this, so mail waits for them."""

    def __init__(self, message: str, now: datetime) -> None:
        super().__init__(message, now + _ACCESS_WAIT)


class Api:
    def __init__(self, credentials: Credentials, clock: Clock) -> None:
        self._credentials, self._clock = credentials, clock
        self._session = requests.Session()
        self._token, self._token_expires = "", clock()

    def query(self, name: str, **variables: Any) -> Json:
        """Each connection in the answer is read to its end and becomes a list."""
        return dict(self._unfold(self._run("query", name, variables)))

    def nodes(self, name: str, first: int = LARGEST_PAGE, **variables: Any) -> Iterator[Json]:
        """Pages, as far as it is read, through the one connection that a query asks for."""
        variables["first"] = first
        while page := _connection(self._run("query", name, variables)):
            yield from map(self._unfold, page["nodes"])
            if not page["pageInfo"]["hasNextPage"]:
                return
            variables["after"] = page["pageInfo"]["endCursor"]

    def mutate(self, name: str, **variables: Any) -> Json:
        if not self._credentials.writable:
            raise ShopRefused("The Shopify connection is read-only")
        payload: Json = next(iter(self._run("mutation", name, variables).values()))
        if not (faults := payload["userErrors"]):
            return payload
        if any(_UNSETTLED.search(f"{fault.get('code')} {fault['message']}") for fault in faults):
            raise Unavailable(f"Shopify has not settled {name}")
        # Shopify's own message can hold an address, so it is never repeated.
        fields = sorted({".".join(fault["field"] or ["the request"]) for fault in faults})
        raise ShopRefused(f"Shopify refused {name}, objecting to {', '.join(fields)}")

    def _run(self, kind: str, name: str, variables: Json) -> Json:
        """Sends again only what Shopify turned away unexecuted. Shrinks `variables["first"]` to fit the cost limit."""
        waited = 0.0
        while True:
            answer = self._send({"query": document(kind, name), "variables": variables})
            errors = answer.get("errors") or []
            if not errors and answer.get("data"):
                return dict(answer["data"])
            codes = {error.get("extensions", {}).get("code") for error in errors if isinstance(error, dict)}
            if "MAX_COST_EXCEEDED" in codes and variables.get("first", 1) > 1:
                variables["first"] //= 2
            elif "THROTTLED" in codes:
                waited += (seconds := _refill_seconds(answer))
                if waited > _PATIENCE_SECONDS:
                    raise self._rate_limited()
                time.sleep(seconds)
            elif "ACCESS_DENIED" in codes:
                # Scopes that the owner now grants may come only with a new token.
                self._token_expires = self._clock()
                message = f"Shopify denied {name}: grant the app its scopes and protected customer data"
                raise ShopRefused(message) if kind == "mutation" else NoAccess(message, self._clock())
            else:
                raise Unavailable(f"Shopify failed {name} ({', '.join(sorted(filter(None, codes))) or 'no code'})")

    def _send(self, body: Json) -> Json:
        for revoked in (False, True):
            if revoked or self._clock() >= self._token_expires:
                self._renew_token()
            headers = {"X-Shopify-Access-Token": self._token}
            response = self._post(f"/admin/api/{VERSION}/graphql.json", json=body, headers=headers)
            if response.status_code != 401:
                break
        return self._read(response)

    def _renew_token(self) -> None:
        form = self._credentials.model_dump(include={"client_id", "client_secret"})
        grant = self._read(self._post("/admin/oauth/access_token", data=form | {"grant_type": "client_credentials"}))
        self._token = grant["access_token"]
        self._token_expires = self._clock() + timedelta(seconds=grant["expires_in"]) - _TOKEN_MARGIN

    def _post(self, path: str, **content: Any) -> requests.Response:
        url = self._credentials.url + path
        try:
            # A redirect would carry the token to another host.
            return self._session.post(url, timeout=_TIMEOUT_SECONDS, allow_redirects=False, **content)
        except requests.RequestException as error:
            raise Unavailable(f"Shopify did not answer ({type(error).__name__})") from error

    def _read(self, response: requests.Response) -> Json:
        message = f"Shopify answered {response.status_code}"
        match response.status_code:
            case 200:
                try:
                    return dict(response.json())
                except (TypeError, ValueError):
                    raise Unavailable("Shopify's answer was not JSON") from None
            case 429:
                raise self._rate_limited()
            case 402 | 423:
                raise NoAccess(f"{message}: the shop is frozen or locked", self._clock())
            case 400 | 401 | 403 | 404:
                fix = "check the domain, client id and secret, and that the app is installed (`auto-csr shop connect`)"
                raise NoAccess(f"{message}: {fix}", self._clock())
        raise Unavailable(message)

    def _rate_limited(self) -> MustWait:
        return MustWait("Shopify's rate limit was reached", self._clock() + _RATE_LIMIT_WAIT)

    def _unfold(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._unfold(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {
            name: self._whole(value["id"], name, field) if _is_connection(field) else self._unfold(field)
            for name, field in value.items()
        }

    def _whole(self, owner_id: str, name: str, page: Json) -> list[Json]:
        nodes: list[Json] = self._unfold(page["nodes"])
        if page["pageInfo"]["hasNextPage"]:
            nodes += self.nodes(f"More{name[0].upper()}{name[1:]}", id=owner_id, after=page["pageInfo"]["endCursor"])
        return nodes


def _is_connection(value: object) -> bool:
    return isinstance(value, dict) and "pageInfo" in value


def _connection(data: Json) -> Json | None:
    """None when its owner does not exist."""
    inner = next(iter(data.values()))
    return inner if inner is None or _is_connection(inner) else _connection(inner)


def _refill_seconds(answer: Json) -> float:
    match answer.get("extensions", {}).get("cost"):
        case {"requestedQueryCost": cost, "throttleStatus": {"currentlyAvailable": available, "restoreRate": rate}}:
            return max(float((cost - available) / rate), 0.1)
    return 1.0
