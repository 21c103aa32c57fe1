"""Uses the console as a browser without scripts would: by its links and forms."""

from email import message_from_bytes, policy
from functools import partial

from bs4 import BeautifulSoup
from werkzeug.test import Client

from auto_csr.console.app import create_app
from auto_csr.console.backend import Backend, Staff
from auto_csr.console.sessions import LinkSignIn
from csr_agent.workflow.dry_run import dry_run
from tests.standins.gmail import mail

TOKEN = "the-printed-token"


def console_of(world, tier="admin", who="sam", wake=None):
    def wire():
        try_out = partial(dry_run, world.agent.services)
        return Backend(world.store, world.blobs, world.config, world.clock, wake or world.agent.work, try_out)

    return create_app(wire, LinkSignIn(Staff(who, tier), TOKEN, 8765))


def with_attachment(message, name, data, content_type="text/html"):
    mime = message_from_bytes(mail(*message), policy=policy.default)
    mime.add_attachment(data, *content_type.split("/"), filename=name)
    return mime.as_bytes()


def receive_raw(world, raw):
    email_id = world.gmail.deliver(raw)
    world.handle(world.poll())
    return world.turn(email_id)


class Visitor:
    def __init__(self, app, origin="http://127.0.0.1"):
        self.client, self.origin = Client(app), origin

    def request(self, path, method="GET", **options):
        return self.client.open(path, method=method, base_url=self.origin, headers={"Referer": self.origin}, **options)

    def open(self, path, method="GET", **options):
        response = self.request(path, method, **options)
        if response.status_code in (302, 303) and response.location.startswith(("/", self.origin)):
            return self.open(response.location.removeprefix(self.origin))
        return Screen(self, path, response)


class Screen:
    def __init__(self, visitor, path, response):
        self.visitor, self.path, self.response, self.status = visitor, path, response, response.status_code
        self.html = BeautifulSoup(response.text, "lxml")
        self.text = " ".join(self.html.get_text(" ").split())

    def texts(self, selector):
        return [" ".join(found.get_text().split()) for found in self.html.select(selector)]

    def link(self, text):
        return next(link["href"] for link in self.html.select("a") if text in link.get_text())

    def follow(self, text):
        return self.visitor.open(self.link(text))

    def press(self, label, **typed):
        """A typed value of None leaves that field out."""
        button = next(button for button in self.html.select("button") if label in button.get("title", button.text))
        form = button.find_parent("form")
        fields = {
            field["name"]: field.get("value", "") for field in [*form.select("input"), button] if field.get("name")
        }
        fields |= {box["name"]: box.text.removeprefix("\n") for box in form.select("textarea")}
        data = {name: value for name, value in (fields | typed).items() if value is not None}
        action = form.get("action", "").partition("#")[0] or self.path
        return self.visitor.open(action, "POST", data=data)
