"""Sends mail through the real Lambda handlers while calls fail and workers are killed.

    python -m tests.failures.soak 2000

Leases and back-offs last minutes, so whenever the workers fall idle the clock that they share jumps ahead.
"""

import argparse
import json
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter, deque
from datetime import UTC, datetime, timedelta
from multiprocessing.connection import wait
from pathlib import Path

import tests.conftest  # noqa: F401  Sets the dummy AWS keys.
from csr_agent.cases.files import latest_cases, load_turn
from csr_agent.shop.mock import MockShop
from csr_agent.shop.model import Customer
from csr_agent.shop.samples import sample_shop
from csr_core.clock import system_clock
from tests.standins.cloud import ministack
from tests.standins.gmail import gmail_server, mail
from tests.standins.lambdas import lambda_environment, s3_event, sqs_event
from tests.standins.sagemaker import sagemaker_server
from tests.standins.soak_worker import work

WORKERS, FAULT_RATE, KILL_RATE, DUPLICATE_RATE = 8, 0.1, 0.05, 0.1
POLICY = {"  - refund_request\n": "", "per_day: 500.00": "per_day: unlimited", "per_day: 1800": "per_day: 100000"}
KINDS = {
    "refund": ("Refund", "The mugs arrived broken. Please refund $32."),
    "return": ("Return", "I would like to return the mugs. Please send a return label."),
    "tracking": ("My order", "Where is my order? Has it shipped?"),
    "complaint": ("Mugs", "One mug arrived chipped. I am disappointed with the quality."),
    "spam": ("Grow your traffic", "Our SEO agency can double your sales. Book a demo!"),
}


class Fleet:
    """Plays Lambda and SQS: runs events on workers, kills some, and delivers again what did not succeed."""

    def __init__(self, chance):
        self.chance, self.events, self.running, self.idle, self.kills = chance, deque(), {}, [], 0
        self.processes = multiprocessing.get_context("forkserver")
        self.processes.set_forkserver_preload(["tests.standins.soak_worker"])
        self.ahead = timedelta()

    def clock(self):
        return datetime.now(UTC) + self.ahead

    def step(self):
        while self.events and len(self.running) < WORKERS:
            process, pipe = self.idle.pop() if self.idle else self._start()
            event = self.events.popleft()
            pipe.send((event, self.ahead))
            doom = time.monotonic() + self.chance.uniform(0, 1.5) if self.chance.random() < KILL_RATE else None
            self.running[pipe] = (process, event, doom)
        for pipe in wait(list(self.running), timeout=0.05):
            process, event, _ = self.running.pop(pipe)
            self.idle.append((process, pipe))
            if not pipe.recv():
                self.events.append(event)
        for pipe, (process, event, doom) in list(self.running.items()):
            if doom and time.monotonic() > doom:
                process.kill()
                del self.running[pipe]
                self.events.append(event)
                self.kills += 1

    def drain(self):
        while self.events or self.running:
            self.step()

    def stop(self):
        for process, *_ in [*self.idle, *self.running.values()]:
            process.kill()

    def _start(self):
        ours, theirs = self.processes.Pipe()
        arguments = (theirs, dict(os.environ), self.chance.random(), FAULT_RATE)
        process = self.processes.Process(target=work, args=arguments, daemon=True)
        process.start()
        return process, ours


def shop_of(customers):
    seed = sample_shop(system_clock().date())
    mugs = next(order for order in seed.orders if order.id == "ORD-1004")
    seed.customers = [Customer(id=f"C{n}", name="Pat Lee", email=f"pat{n}@mail.example") for n in range(customers)]
    seed.orders = [mugs.model_copy(update={"id": f"ORD-{5000 + n}", "customer_id": f"C{n}"}) for n in range(customers)]
    return seed


def soak(emails, seed, folder):
    """Returns the mix of outcomes, and the faults found."""
    chance = random.Random(seed)
    fleet, kinds = Fleet(chance), chance.choices(list(KINDS), weights=[3, 2, 3, 1, 1], k=emails)
    with (
        sagemaker_server(),
        gmail_server(clock=fleet.clock, seed=seed) as gmail,
        lambda_environment(folder, gmail, shop_of(emails), POLICY) as deployment,
    ):
        gmail.fault_rate = FAULT_RATE
        ids = [gmail.deliver(mail(f"pat{n}@mail.example", *KINDS[kind])) for n, kind in enumerate(kinds)]
        try:
            run_until_quiet(fleet, deployment, ids)
        finally:
            fleet.stop()
        return audit(deployment, gmail, ids, kinds, fleet.kills)


def run_until_quiet(fleet, deployment, ids):
    announced, unfinished = set(), deque(ids)
    for _ in range(len(ids) // 5 + 40):
        fleet.events += ["poll", "poll", {"sweep": True}]
        fleet.drain()
        keys = sorted(set(deployment.blobs.list("emails/")) - announced)
        announced.update(keys)
        keys += [key for key in keys if fleet.chance.random() < DUPLICATE_RATE]
        fleet.chance.shuffle(keys)
        fleet.events += [sqs_event(*map(s3_event, keys[start : start + 3])) for start in range(0, len(keys), 3)]
        fleet.drain()
        while unfinished and (turn := load_turn(deployment.store, unfinished[0])).outcome not in (None, "deferred"):
            unfinished.remove(turn.id)
        if not unfinished:
            return
        fleet.ahead += timedelta(minutes=7)


def audit(deployment, gmail, ids, kinds, kills):
    shop, replies = MockShop(deployment.store, system_clock), Counter(sent.to for sent in gmail.sent)
    outcomes, faults = Counter(), []
    for number, (email_id, kind) in enumerate(zip(ids, kinds, strict=True)):
        turn, answers = load_turn(deployment.store, email_id), replies[f"pat{number}@mail.example"]
        refunds = len(shop.order(f"ORD-{5000 + number}").refunds)
        outcomes[turn.outcome or "lost"] += 1
        if turn.outcome in (None, "deferred", "failed") or answers != (kind != "spam") or refunds != (kind == "refund"):
            faults.append(f"{email_id} ({kind}): {turn.outcome}, {turn.reason}, {answers} replies, {refunds} refunds")
    cases = sum(1 for _ in latest_cases(deployment.store))
    return {"outcomes": outcomes, "cases": cases, "replies": len(gmail.sent), "killed": kills}, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("emails", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    # moto copies its table for each transaction, which a long soak cannot afford.
    with tempfile.TemporaryDirectory() as scratch, ministack(Path(scratch), {}) as url:
        os.environ["AWS_ENDPOINT_URL"] = url
        mix, faults = soak(options.emails, options.seed, Path(scratch, "home"))
    print(*faults, json.dumps(mix), sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
