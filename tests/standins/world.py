"""The sample shop with its agent, a Gmail stand-in and a clock that tests move."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache

from auto_csr.home import create_home
from csr_agent.authority.audit import Caller
from csr_agent.cases.files import cases_of, latest_cases, load_turn
from csr_agent.cases.turn import Decision
from csr_agent.config.bundle import Bundle
from csr_agent.config.controls import Mode
from csr_agent.services import Services
from csr_agent.shop.mock import MockOrder, MockShop
from csr_agent.shop.samples import sample_shop
from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from csr_agent.workflow.agent import Agent
from csr_agent.workflow.sweep import sweep
from csr_core.blobs import FolderBlobs
from csr_core.secrets import GMAIL_TOKEN, FolderSecrets
from email_categorizer.client import Categorizer
from email_poller.poll import poll, start_now
from tests.standins.gmail import gmail_server, mail
from tests.standins.sagemaker import model

# Who writes what, to get each kind of case from the sample shop.
TRACKING = ("ben@mail.example", "My order", "Where is my order ORD-1002? Has it shipped?")
RETURN = ("cleo@mail.example", "Return", "I would like to return the green sweater. Please send a return label.")
REFUND = ("dev@mail.example", "Refund", "The mugs arrived broken. Please refund $32 for order ORD-1004.")
BIG_REFUND = ("femi@mail.example", "Refund", "The jacket leaks. Please refund $150 for order ORD-1006.")
COMPLAINT = ("gus@mail.example", "Tote", "The tote arrived with a torn handle. I am disappointed with the quality.")
QUESTION = ("noor@mail.example", "Stock", "Do you have the Canvas Tote in stock?")

AUTOMATIC_REFUNDS = {"  - refund_request\n": ""}


@cache
def answer(request):
    return model().answer(request)


class World:
    def __init__(self, home, table=None, policy=None, settings=""):
        self.home, self.now, self.notices, self.model_calls = home, datetime(2030, 3, 5, 10, tzinfo=UTC), [], 0
        create_home(home, None, self.now.date())
        bundle = Bundle.from_home(home)
        bundle.settings += settings
        for old, new in (policy or {}).items():
            assert old in bundle.policy
            bundle.policy = bundle.policy.replace(old, new)
        self.config, self.store = bundle.parse(), Store(table or SqliteTable(home / "state.db"))
        self.blobs, self.secrets, self.gmail = FolderBlobs(home), FolderSecrets(home / "secrets"), None
        self.shop = MockShop(self.store, self.clock)
        self.shop.seed(sample_shop(self.now.date()))
        self.restart()

    def clock(self):
        return self.now

    def restart(self, **parts):
        usual = {
            "store": self.store,
            "blobs": self.blobs,
            "shop": self.shop,
            "categorizer": Categorizer(self._categorize),
            "gmail_api_url": self.gmail and self.gmail.url,
            "notify": lambda case, overdue: self.notices.append((case.id, overdue)),
        }
        self.agent = Agent(Services(secrets=self.secrets, config=self.config, clock=self.clock, **usual | parts))

    @contextmanager
    def connected(self, **behaviour):
        with gmail_server(clock=self.clock, **behaviour) as self.gmail:
            self.secrets.put(GMAIL_TOKEN, self.gmail.token)
            self.restart()
            self.agent.desk.set_mode(Mode.SEND, [])
            self.agent.desk.set_mailbox(self.gmail.address)
            start_now(self.agent.services.gmail, self.blobs, self.clock)
            yield self

    def deliver(self, sender, subject, text, *, after=None, **options):
        self.now += timedelta(seconds=1)
        thread_id = after and self.gmail.thread_of(after)
        return self.gmail.deliver(mail(sender, subject, text, **options), thread_id=thread_id)

    def poll(self):
        return poll(self.agent.services.gmail, self.blobs, self.clock)

    def handle(self, email_ids):
        for case_id in [case_id for email_id in email_ids for case_id in self.agent.take_in_stored(email_id)]:
            self.agent.work(case_id)

    def receive(self, *message, **options):
        email_id = self.deliver(*message, **options)
        self.handle(self.poll())
        return self.turn(email_id)

    def later(self, **time):
        self.now += timedelta(**time)
        self.handle(self.poll())
        return sweep(self.agent)

    def turn(self, turn_id):
        return load_turn(self.store, turn_id)

    def case(self, address=None):
        return next(cases_of(self.store, address) if address else latest_cases(self.store))

    def decide(self, choice, tier="admin", seen=None, case_id=None, **details):
        decision = Decision(choice=choice, who="sam", tier=tier, **details)
        return self.agent.desk.decide(case_id or self.case().id, decision, seen=seen)

    def call(self, tier, tool, key=None, **arguments):
        return self.agent.gate().call(Caller(who="sam", tier=tier), tool, arguments, key=key)

    def ship(self, order_id):
        stored = self.store.get(MockOrder, order_id)
        stored.order.status = "shipped"
        self.store.commit(stored)

    def refunds(self, order_id):
        return [str(refund.amount) for refund in self.shop.order(order_id).refunds]

    def _categorize(self, request):
        self.model_calls += 1
        return answer(request)
