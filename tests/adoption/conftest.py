import json
import threading
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from csr_agent.shop.mock import MockOrder
from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from tests.standins.gmail import METHODS, gmail_server, mail


class Owner:
    """A shop's owner at the command line, with Gmail connected."""

    def __init__(self, cli, gmail):
        self.cli, self.gmail = cli, gmail

    def __call__(self, *arguments):
        ran = self.cli(*arguments)
        assert ran.code == 0, ran.err
        return ran.out

    def receive(self, *messages, thread=None):
        """Returns each message's thread."""
        ids = [self.gmail.deliver(mail(*message), thread_id=thread) for message in messages]
        self("run", "--once")
        return [self.gmail.thread_of(id) for id in ids]

    def states(self):
        return {case["customer"].partition("@")[0]: case["state"] for case in self.cli.json("cases", "list")}

    def case(self, address):
        return self.cli.json("cases", "list", "--customer", address)[0]

    def report(self):
        return self.cli.json("report")[0]

    def mailbox_writes(self):
        return sum(self.gmail.calls[method] for method, (verb, _, _) in METHODS.items() if verb != "GET")

    def orders(self):
        """The mock shop stores an order again on every change."""
        store = Store(SqliteTable(self.cli.home / "state.db"))
        return [store.get(MockOrder, f"ORD-{number}") for number in range(1001, 1026)]


def consent(url, **_):
    asked = parse_qs(urlsplit(url).query)
    answer = {"code": "approved", "state": asked["state"][0]}
    threading.Thread(target=requests.get, args=(asked["redirect_uri"][0], answer), kwargs={"timeout": 10}).start()


@pytest.fixture
def owner(cli, tmp_path, monkeypatch):
    with gmail_server() as gmail:
        monkeypatch.setenv("GMAIL_API_URL", gmail.url)
        monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
        monkeypatch.setattr("webbrowser.get", lambda _: SimpleNamespace(open=consent))
        client = tmp_path / "client.json"
        client.write_text(json.dumps({"installed": gmail.token | {"auth_uri": f"{gmail.url}/auth"}}))
        owner = Owner(cli, gmail)
        owner("gmail", "connect", "--client", client, "--mode", "send")
        yield owner
