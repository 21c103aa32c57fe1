"""Shopify's Admin GraphQL API on loopback, executing real operations, with its awkward behaviours.

    with shopify_server(sample_shop(today), clock=clock) as shopify:
        shop = ShopifyShop(shopify.secret(writable=True), clock)
        shopify.fail("CreateRefund", "drop")

`shopify.store` holds the records and `shopify.api` the scopes, paging and jobs.
"""

import math
import secrets
import socket
import threading
import time
from collections import defaultdict, deque
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path

import graphql
from flask import Flask, request

from csr_core.clock import system_clock
from tests.standins.loopback import serve
from tests.standins.shopify_resolvers import Resolvers
from tests.standins.shopify_store import Store

# Each of these answers comes instead of executing the call.
REFUSALS = {
    "before": ("Internal Server Error", 500),
    "429": ({"errors": "Too many requests"}, 429),
    "frozen": ({"errors": "Unavailable Shop"}, 402),
    "html": ("<html>Back soon</html>", 200),
    "internal": ({"errors": [{"message": "Oops", "extensions": {"code": "INTERNAL_SERVER_ERROR"}}]}, 200),
}
# With these the call takes effect, and then comes a 504, or the connection closes unanswered.
LATE_FAULTS = ("after", "drop")
MAX_COST = 1000


@cache
def schema():
    return graphql.build_schema(Path(__file__).with_suffix(".graphql").read_text())


@cache
def parsed(query):
    document = graphql.parse(query)
    assert not (faults := graphql.validate(schema(), document)), faults
    return document


def logarithmic(size):
    return math.floor(2 * math.log(max(size, 2)))


def cost_of(document, variables, weigh=logarithmic):
    """An object costs 1, and a connection 2 and its weighted size times the cost of a node."""
    operation, *rest = document.definitions
    fragments = {fragment.name.value: fragment for fragment in rest}

    def cost(node):
        if isinstance(node, graphql.FragmentSpreadNode):
            node = fragments[node.name.value]
        is_field = isinstance(node, graphql.FieldNode)
        if not node.selection_set or (is_field and node.name.value == "pageInfo"):
            return 0
        inside = sum(map(cost, node.selection_set.selections))
        for argument in (node.arguments or ()) if is_field else ():
            if argument.name.value == "first":
                size = argument.value
                return 2 + inside * weigh(variables[size.name.value] if size.kind == "variable" else int(size.value))
        return inside + is_field

    return cost(operation)


class Shopify:
    domain = "harbor-goods.myshopify.com"

    def __init__(self, seed, clock):
        self.clock, self.url = clock, None
        self.store = Store(seed, clock)
        self.api = Resolvers(self.store)
        self.client_secret = "shpss_test"
        self.tokens = {}
        self.weigh = logarithmic
        # Far more than a real shop's 2,000 points and 100 a second, so that only tests that ask for it wait.
        self.bucket = self.available = self.restore_rate = 1_000_000
        self._filled = time.monotonic()
        # Every request that had a valid token: its operation's name, its text and its variables.
        self.requests = []
        self._faults, self._lock = defaultdict(deque), threading.RLock()
        self.app = Flask(__name__)
        self.app.post("/admin/oauth/access_token")(self._grant)
        self.app.post("/admin/api/2026-10/graphql.json")(self._graphql)

    def secret(self, *, writable=False):
        client = {"client_id": "test-client", "client_secret": self.client_secret}
        return {"domain": self.domain, **client, "writable": writable, "base_url": self.url}

    @property
    def calls(self):
        return [name for name, _, _ in self.requests]

    @property
    def mutations(self):
        return [name for name, query, _ in self.requests if query.startswith("mutation")]

    def fail(self, operation, *faults):
        """Queues faults for an operation, by name.

        "slow" times out and takes effect just ahead of the next such call. A function runs just before the call does.
        """
        self._faults[operation].extend(faults)

    def _grant(self):
        expected = {"grant_type": "client_credentials", "client_id": "test-client", "client_secret": self.client_secret}
        if request.form.to_dict() != expected:
            return "<html>400 - Oauth error invalid_request</html>", 400
        token = secrets.token_hex(16)
        self.tokens[token] = self.clock() + timedelta(seconds=86399)
        return {"access_token": token, "scope": ",".join(self.api.scopes), "expires_in": 86399}

    def _graphql(self):
        with self._lock:
            expires = self.tokens.get(request.headers.get("X-Shopify-Access-Token"))
            if not expires or expires <= self.clock():
                return {"errors": "[API] Invalid API key or access token"}, 401
            query, variables = request.json["query"], request.json["variables"]
            name = parsed(query).definitions[0].name.value
            self.requests.append((name, query, variables))
            fault = self._faults[name].popleft() if self._faults[name] else None
            if fault in REFUSALS:
                return REFUSALS[fault]
            if fault == "slow":
                self._faults[name].appendleft(lambda: self._execute(parsed(query), variables))
                return "Gateway Timeout", 504
            if callable(fault):
                fault()
            answer = self._execute(parsed(query), variables)
            if fault == "drop":
                request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            return ("Gateway Timeout", 504) if fault in LATE_FAULTS else answer

    def _execute(self, document, variables):
        cost, now = cost_of(document, variables, self.weigh), time.monotonic()
        self.available = min(self.bucket, self.available + (now - self._filled) * self.restore_rate)
        self._filled = now
        if cost > MAX_COST or cost > self.available:
            code = "MAX_COST_EXCEEDED" if cost > MAX_COST else "THROTTLED"
            answer = {"errors": [{"message": code.capitalize(), "extensions": {"code": code}}]}
        else:
            self.available -= cost
            result = graphql.execute_sync(
                schema(), document, variable_values=variables, field_resolver=self.api.resolve
            )
            answer = dict(result.formatted)
        status = {"currentlyAvailable": int(self.available), "restoreRate": self.restore_rate}
        return answer | {"extensions": {"cost": {"requestedQueryCost": cost, "throttleStatus": status}}}


@contextmanager
def shopify_server(seed, *, clock=system_clock):
    shopify = Shopify(seed, clock)
    with serve(shopify.app) as shopify.url:
        yield shopify
